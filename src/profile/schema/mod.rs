//! The saved profile's one list of members, from which both the writer and the loader work.
//!
//! `docs/saved-profile.md` says what each member means. To add one:
//!
//! 1. Give the model's type a field, and add an `optional` line for it to that type's list here.
//!    A new [`AuxCounter`] needs no line.
//! 2. If some values of the field would break later code, refuse them in `load::check`.
//! 3. If the field's default would be wrong for an older profile, fill it in `load::upgrade`.
//! 4. Raise [`VERSION`] if the current version has been released, and add a file to `tests/fixtures`.

mod census;
mod figures;
mod members;

use super::model::{Age, Build, Clock, Model, Run, Site, Source};
use super::tree::{Callee, Node};
use crate::stats::heap::{HeapUse, ProcessHeap};
use crate::stats::noise::Noise;
use crate::stats::recorded::{AuxCounter, AuxCounts, Cost, Recorded, Registers};
pub use census::*;
pub use figures::*;
use members::members;
#[cfg(feature = "load")]
pub use members::{MemberReader, Read};
pub use members::{MemberWriter, Members, Write};

/// The value of the member `format`, which marks a file as a profile.
pub const FORMAT: &str = "vprof";
/// The version of the format that this release writes. It reads every version from 1 to this.
pub const VERSION: u32 = 3;

/// The first members of the outermost object, which say how to read the others.
#[derive(Default)]
pub struct Header {
    pub format: String,
    pub version: u32,
}

members!(Header {
    required "format" => format,
    required "version" => version,
});

/// The outermost object.
#[cfg(feature = "load")]
#[derive(Default)]
pub struct Document {
    pub header: Header,
    pub model: Model,
}

#[cfg(feature = "load")]
members!(Document {
    flatten => header,
    flatten => model,
});

members!(Model {
    required "runs" => runs,
    required "sources" => sources,
    required "sites" => sites,
    required "tree" => tree,
    optional "heap" => heap,
    required "notes" => notes,
});

members!(Run {
    required "program" => program,
    required "pid" => pid,
    required "time_ms" => time_ms,
    optional "built_ms" => built_ms,
    optional "build" => build,
    optional "clock" => clock,
    required "allocations" => allocations,
    optional "outside" => outside,
    optional "panic_frames" => panic_frames,
    optional "earlier" => earlier,
    optional "started_us" => started_micros,
    optional "uptime_ns" => uptime_nanos,
    optional "window_ns" => window_nanos,
});

members!(Build {
    required "target" => target,
    optional "optimised" => optimised,
    optional "debug_assertions" => debug_assertions,
});

members!(Clock {
    required "name" => name,
    required "overhead_ns" => overhead_nanos,
});

members!(Source {
    required "package" => package,
    required "path" => path,
    optional "fingerprint" => fingerprint,
    optional "last_run" => age,
});

members!(Age {
    required "built_ms" => built_ms,
    required "time_ms" => time_ms,
});

members!(Site {
    required "kind" => kind,
    required "name" => name,
    required "naming" => naming,
    optional "function" => function,
    required "module" => module,
    required "source" => source,
    required "line" => line,
    required "column" => column,
    optional "block" => block,
    optional "ordinal" => ordinal,
    optional "bounds" => bounds,
    flatten => recorded,
});

members!(Recorded {
    optional "count" => count,
    optional "total_ns" => total_nanos,
    optional "total_noise" => total_noise,
    flatten => own,
    optional "calls_without_allocs" => calls_without_allocs,
    optional "series" => series,
    optional "lifetimes" => lifetimes,
    optional "keys" => keys,
    optional "pairs" => pairs,
    optional "census" => census,
    flatten => auxiliary,
    flatten => registers,
    optional "zeroings" => zeroings,
});

members!(Cost {
    optional "self_ns" => nanos,
    optional "self_running_ns" => running,
    optional "self_waiting_ns" => waiting,
    optional "self_noise" => noise,
    optional "allocs" => allocs,
    optional "bytes" => bytes,
    flatten => heap,
});

members!(HeapUse {
    optional "peak_bytes" => peak_bytes,
    optional "peak_blocks" => peak_blocks,
    optional "live_bytes" => live_bytes,
    optional "live_blocks" => live_blocks,
    optional "grown_bytes" => grown_bytes,
    optional "resizes" => resizes,
    optional "temporary" => temporary,
});

members!(ProcessHeap {
    flatten => all,
    required "peak_after_bytes" => peak_after,
    required "allocated_bytes" => allocated,
    required "history" => history,
    required "step_bytes" => step,
    required "pid" => pid,
    optional "started_us" => started_micros,
    optional "is_sum" => is_sum,
});

members!(Noise {
    required "variance_us2" => variance,
    required "gap_ns" => gap,
});

members!(Registers {
    optional "ivar" => ivar,
    optional "i64var" => i64var,
    optional "dvar" => dvar,
});

/// Each counter is an optional member, under its own word.
impl Members for AuxCounts {
    fn write_members(&self, writer: &mut impl MemberWriter) {
        for counter in AuxCounter::ALL {
            writer.optional(counter.word(), &self.get(counter));
        }
    }

    #[cfg(feature = "load")]
    fn read_members<R: MemberReader>(
        &mut self,
        reader: &mut R,
    ) -> std::ops::ControlFlow<R::Outcome> {
        let mut counters = AuxCounter::ALL.into_iter();
        counters
            .try_for_each(|counter| reader.optional(counter.word(), &mut self.0[counter as usize]))
    }
}

/// A [`Node`] of the call tree as it is saved. It has a `site`, a `recursion` or neither.
#[derive(Default)]
pub struct SavedNode {
    pub parent: Option<usize>,
    pub site: Option<usize>,
    pub recursion: Option<usize>,
    pub calls: u64,
    pub own: Cost,
}

members!(SavedNode {
    optional "parent" => parent,
    optional "site" => site,
    optional "recursion" => recursion,
    required "calls" => calls,
    flatten => own,
});

impl From<&Node> for SavedNode {
    fn from(&Node { parent, callee, calls, own }: &Node) -> SavedNode {
        let (site, recursion) = match callee {
            Callee::Function(site) => (Some(site), None),
            Callee::Recursion(site) => (None, Some(site)),
            Callee::Other => (None, None),
        };
        SavedNode { parent, site, recursion, calls, own }
    }
}
