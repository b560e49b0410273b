//! Checks vprof's own engine in every order of events that loom can find.
//!
//! All of `src/record` is compiled as it stands. Only its atomics, its thread-locals and its lock are
//! replaced, by [`sync`], [`thread`] and [`lock`].

mod lock;
mod models;
mod sync;
mod thread;

#[allow(dead_code)]
#[path = "../../../src/pattern.rs"]
mod pattern;

#[allow(dead_code, unused_imports)]
#[path = "../../../src/record/mod.rs"]
mod record;

#[allow(dead_code)]
#[path = "../../../src/stats/mod.rs"]
mod stats;

#[allow(dead_code)]
#[path = "../../../src/sys"]
mod sys {
    pub(crate) use crate::lock;

    pub mod clock;
    pub mod cpu_clock;
    pub mod memory;
    pub mod stack;

    /// No model samples.
    pub mod background {
        pub fn spawn(_: fn()) -> std::io::Result<()> {
            Err(std::io::ErrorKind::Unsupported.into())
        }

        pub fn ask_to_wake_promptly() {}

        pub fn host_has_ended() -> bool {
            true
        }
    }

    pub mod crash;
    #[expect(unused_imports, reason = "only the report catches signals")]
    pub mod signal;

    pub mod fork {
        /// Each execution counts as a new process, so that the engine builds its indexes anew.
        pub fn generation() -> u32 {
            crate::EXECUTIONS.load(crate::Relaxed)
        }

        pub fn depth() -> usize {
            0
        }
    }

    /// Loom's threads have only the modelled thread-locals.
    pub mod thread_exit {
        pub const IS_SUPPORTED: bool = false;

        pub fn call(_: fn()) -> bool {
            false
        }

        pub fn cancel() {}
    }

    mod process {
        pub const HAS_SYSTEM: bool = true;
    }
}

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

const ENABLED: bool = true;

static EXECUTIONS: AtomicU32 = AtomicU32::new(0);

/// Runs the models whose names contain the argument, or all.
fn main() {
    let filter = std::env::args().nth(1).unwrap_or_default();
    for &(name, model) in models::ALL.iter().filter(|(name, _)| name.contains(&filter)) {
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound.get_or_insert(2);
        builder.max_branches = 100_000;
        let before = EXECUTIONS.load(Relaxed);
        builder.check(move || {
            EXECUTIONS.fetch_add(1, Relaxed);
            sync::start_execution();
            // Loom's first thread has too small a stack.
            let first = loom::thread::Builder::new().stack_size(1 << 16);
            first.spawn(move || thread::live(model)).unwrap().join().unwrap();
        });
        println!("{name}: holds in {} executions", EXECUTIONS.load(Relaxed) - before);
    }
}
