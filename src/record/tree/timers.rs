//! The timers of `ntprof_begin!` that are open on a thread.

use crate::record::memory::SystemVec;
use crate::record::site::Site;

/// Timers that a thread can have open. One more makes the oldest a begin that never ended.
const OPEN_LIMIT: usize = 1024;

/// A begin that has had no end.
#[derive(Clone, Copy)]
pub struct OpenTimer {
    pub site: &'static Site,
    /// The clock at the begin. `None` if the site was paused, so that its end is still matched.
    pub start: Option<i64>,
    /// The epoch at which the site had last been zeroed.
    pub zeroed: u64,
}

/// A thread's open timers, oldest first.
#[derive(Default)]
pub struct OpenTimers(SystemVec<OpenTimer>);

impl OpenTimers {
    /// Whether none is open.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether one is open that has the name of `site`.
    pub fn has(&self, site: &Site) -> bool {
        self.latest(site).is_some()
    }

    /// Adds `timer`.
    pub fn push(&mut self, timer: OpenTimer) {
        if self.0.len() == OPEN_LIMIT {
            self.0.remove(0);
        }
        self.0.push(timer);
    }

    /// Takes out the latest timer that has the name of `site`.
    pub fn take(&mut self, site: &Site) -> Option<OpenTimer> {
        self.latest(site).map(|at| self.0.remove(at))
    }

    fn latest(&self, site: &Site) -> Option<usize> {
        self.0.iter().rposition(|timer| timer.site.event() == site.event())
    }
}
