//! `ntprof_begin!` and `ntprof_end!`: timers that pair up by name within a thread.

use super::counts::{auxiliary, retract};
use super::values::value;
use crate::record::site::Site;
use crate::record::thread;
use crate::record::tree::OpenTimer;
use crate::stats::recorded::AuxCounter;
use crate::stats::sample::{Primitive, Sample};
use crate::sys::clock::Clock;

/// Opens a timer. It counts as never ended until it is.
pub fn begin(site: &'static Site) {
    let is_running = thread::records(site);
    auxiliary(site, AuxCounter::Unended, 1);
    let overlaps = thread::with_tree(|tree| {
        let (overlaps, zeroed) = (tree.timers.has(site), site.zeroed.epoch());
        tree.timers.push(OpenTimer { site, zeroed, start: is_running.then(|| Clock::get().now()) });
        overlaps
    });
    if overlaps == Some(true) {
        auxiliary(site, AuxCounter::Overlapped, 1);
    }
}

/// Closes the latest open timer with the name of `site`, and records its time at the begin's site.
pub fn end(site: &'static Site) {
    let now = Clock::started().map_or(0, Clock::now);
    match thread::with_tree(|tree| tree.timers.take(site)).flatten() {
        Some(OpenTimer { site, start: Some(start), zeroed }) if zeroed == site.zeroed.epoch() => {
            retract(site, AuxCounter::Unended);
            let primitive = Primitive::Nanos((now - start).max(0) as u64);
            value(site, Sample { primitive, clamped: false });
        }
        Some(_) => {}
        None => auxiliary(site, AuxCounter::Unbegun, 1),
    }
}
