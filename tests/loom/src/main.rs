//! Checks vprof's own shard code in every order of events that loom can find.
//!
//! The files of `src/record` are compiled as they stand, with [`atomic`] in the place of std's.

mod atomic;
mod models;

#[allow(dead_code)]
#[path = "../../../src/stats/mod.rs"]
mod stats;

#[allow(dead_code)]
#[path = "../../../src/sys"]
mod sys {
    pub mod fork;
    pub mod lock;
}

#[allow(dead_code)]
#[path = "../../../src/record"]
mod record {
    pub mod list;
    pub mod memory;
    pub mod pool;
    pub mod run;
    pub mod shard;
    pub mod table;
    pub mod word;

    use {crate::atomic, loom::thread::yield_now};

    const PATIENCE: std::time::Duration = std::time::Duration::MAX;
}

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const ENABLED: bool = true;

/// Runs the models whose names contain the argument, or all.
fn main() {
    static EXECUTIONS: AtomicU64 = AtomicU64::new(0);
    let filter = std::env::args().nth(1).unwrap_or_default();
    for (name, model) in models::ALL.into_iter().filter(|(name, _)| name.contains(&filter)) {
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound.get_or_insert(2);
        builder.max_branches = 10_000;
        builder.check(move || {
            EXECUTIONS.fetch_add(1, Relaxed);
            atomic::start_execution();
            model();
        });
        println!("{name}: holds in {} executions", EXECUTIONS.swap(0, Relaxed));
    }
}
