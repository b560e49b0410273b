//! How far the time of a function can be believed, given what timing itself costs.

use crate::profile::entry::EntryData;
use crate::profile::model::Model;
use crate::stats::recorded::{AuxCounter, Recorded};

/// Whether most of a function's calls were too short to time, in a profile of format version 2.
pub fn is_too_short(recorded: &Recorded) -> bool {
    recorded.timed_calls() < recorded.count.div_ceil(2)
}

/// The profiler's own cost for one timed call, as a mean over the runs.
#[derive(Clone, Copy)]
pub struct Overhead {
    nanos: u64,
}

impl Overhead {
    pub fn of(model: &Model) -> Overhead {
        let clocks = || model.runs.iter().filter_map(|run| run.clock.as_ref());
        let sum = clocks().map(|clock| clock.overhead_nanos).fold(0, u64::saturating_add);
        Overhead { nanos: sum.checked_div(clocks().count() as u64).unwrap_or(0) }
    }

    /// What it came to for one function, in nanoseconds. A sampled call reads no clock.
    pub fn in_all(self, recorded: &Recorded) -> u64 {
        let clocked = if recorded.total_noise.is_sampled() { 0 } else { recorded.timed_calls() };
        clocked.saturating_mul(self.nanos)
    }

    /// Whether timing a function took longer than its own work. What is left after the subtraction
    /// is then mostly the error of that subtraction.
    pub fn outweighs(self, entry: &EntryData) -> bool {
        let recorded = &*entry.recorded;
        recorded.own.nanos < self.in_all(recorded)
            && !is_too_short(recorded)
            && !recorded.own.noise.is_sampled()
            // A scope that is held across an `.await` has no self time.
            && recorded.auxiliary.get(AuxCounter::Suspended) == 0
    }
}
