//! Finding out whether there is memory for a report.
//!
//! A failed allocation aborts the process, which would replace the host's exit status with that of a
//! crash. So a report starts only if an estimate of its needs can be allocated.

use std::hint::black_box;

use crate::record::read;
use crate::record::site::registry;

/// What is written in place of the report.
pub const COMPLAINT: &str = "vprof: there is not enough memory for the report\n";

/// Bytes that any report may need.
const BASE: usize = 512 << 10;
/// Bytes that a report may need for each site, apart from its figures.
const FOR_EACH_SITE: usize = 8 << 10;

/// Whether the global allocator can spare what a report is likely to need.
pub fn is_enough() -> bool {
    // The figures of all threads are added up as they are read, so they take about the room of one.
    let figures = read::largest_table_size();
    let sites = registry::sites().count().saturating_mul(FOR_EACH_SITE);
    let estimate = sites.saturating_add(figures).saturating_add(BASE);
    let mut trial: Vec<u8> = Vec::new();
    let is_enough = trial.try_reserve_exact(estimate).is_ok();
    // The optimiser removes an allocation that is not used, and takes it to have succeeded.
    black_box(&mut trial);
    is_enough
}
