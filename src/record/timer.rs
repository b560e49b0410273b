//! `ntprof_begin!` and `ntprof_end!`: timers that pair up by name within a thread.

use std::time::Duration;

use super::pile::Pile;
use super::site::Site;
use super::{hit, thread, tree};
use crate::stats::recorded::AuxCounter;
use crate::stats::sample::Value;
use crate::sys::clock::Clock;

/// Timers that a thread can have open. One more makes the oldest a begin that never ended.
pub const OPEN_LIMIT: usize = 1024;

/// A thread's open timers, oldest first.
pub type Open = Pile<Timer>;

/// A begin that has had no end.
#[derive(Clone, Copy)]
pub struct Timer {
    site: &'static Site,
    /// The clock at the begin. `None` if the site was paused, so that its end is still matched.
    start: Option<i64>,
    /// The epoch at which the site had last been zeroed.
    zeroed: u64,
}

/// Opens a timer. It counts as never ended until it is.
pub fn begin(site: &'static Site) {
    let running = thread::records(site);
    hit::auxiliary(site, AuxCounter::Unended, 1);
    tree::with_timers(|open| {
        if open.len() == OPEN_LIMIT {
            open.remove(0);
        }
        open.push(Timer {
            site,
            zeroed: site.zeroed.epoch.observe(),
            start: running.then(|| Clock::get().now()),
        });
    });
}

/// Closes the latest open timer with the name of `site`, and records its time at the begin's site.
pub fn end(site: &'static Site) {
    let now = Clock::started().map_or(0, Clock::now);
    let timer = tree::with_timers(|open| {
        open.iter().rposition(|timer| timer.site.shares_probe_with(site)).map(|at| open.remove(at))
    });
    match timer {
        Some(Timer { site, start: Some(start), zeroed })
            if zeroed == site.zeroed.epoch.observe() =>
        {
            hit::retract(site, AuxCounter::Unended);
            hit::value(site, Duration::from_nanos((now - start).max(0) as u64).sample());
        }
        Some(_) => {}
        None => hit::auxiliary(site, AuxCounter::Unbegun, 1),
    }
}
