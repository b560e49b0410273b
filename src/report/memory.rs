//! Finding out whether there is memory for a report.
//!
//! A failed allocation aborts the process, which would replace the host's exit status with that of a
//! crash. So a report starts only if an estimate of its needs can be allocated.

use std::hint::black_box;

use crate::profile::tree::Node;
use crate::record::site::registry;
use crate::record::tree::SharedTree;
use crate::record::{read, thread};
use crate::stats::kind::Kind;

/// What is written in place of the report.
pub const COMPLAINT: &str = "vprof: there is not enough memory for the report\n";

// The constants are peaks that were measured in writing the table, csv and json, with a margin. The
// loads are those of `short_of_memory.rs` in the tests.

/// Bytes that any report may need.
const BASE: usize = 512 << 10;
/// Bytes for each site, key and path of calls, apart from the distributions.
const FOR_EACH_SITE: usize = 4 << 10;
const FOR_EACH_KEY: usize = 1 << 10;
const FOR_EACH_PATH: usize = 256 + 6 * size_of::<Node>();
/// Bytes for each path of each thread, since all threads' trees are copied before they are added up.
const FOR_EACH_COPIED_PATH: usize = 2 * size_of::<Node>();
/// How many times its size in a thread's shelf a distribution or a key's text takes in the report.
const GROWTH: usize = 3;

/// Whether the global allocator can spare what a report is likely to need.
pub fn is_enough() -> bool {
    let mut trial: Vec<u8> = Vec::new();
    let is_enough = trial.try_reserve_exact(estimate()).is_ok();
    // The optimiser removes an allocation that is not used, and takes it to have succeeded.
    black_box(&mut trial);
    is_enough
}

/// Threads are taken to record alike, so that their sum needs the room of the largest. An estimate that
/// added them all up would refuse reports that fit.
fn estimate() -> usize {
    let key_sites = registry::sites().filter(|site| site.declared.kind == Kind::Key);
    let paths = || thread::trees().map(SharedTree::path_count);
    let needs = [
        (registry::sites().count(), FOR_EACH_SITE),
        (key_sites.map(read::most_keys).sum(), FOR_EACH_KEY),
        (paths().max().unwrap_or(0), FOR_EACH_PATH),
        (paths().sum(), FOR_EACH_COPIED_PATH),
        (read::largest_shelf_size(), GROWTH),
    ];
    let bytes = needs.map(|(count, each): (usize, usize)| count.saturating_mul(each));
    bytes.into_iter().fold(BASE, usize::saturating_add)
}
