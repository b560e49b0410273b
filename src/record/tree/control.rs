//! What a control function does to a call tree.
//!
//! The function only marks sites, with the time. The owner applies the marks at its next entry or exit,
//! so they always fall within its present interval. Until then, readers work out the same figures.

use super::paths::{Function, Path};
use super::{SharedTree, Tree};
use crate::record::memory::sync::Ordering::{Acquire, Relaxed, Release};
use crate::record::site::Site;
use crate::record::site::epoch::{Mark, TIMED, ZEROED};
use crate::stats::recorded::Cost;

/// The part of a tree's present interval that has passed, on the own clock.
pub struct Interval {
    start: i64,
    now: i64,
    lag: i64,
    /// The epoch up to which marks have been applied.
    applied: u64,
}

impl Interval {
    /// The interval of `tree` up to the time `real`, with the marks after the epoch `applied`.
    pub fn of(tree: &SharedTree, real: i64, applied: u64) -> Interval {
        let (start, lag) = (tree.last.get() as i64, tree.lag.get() as i64);
        Interval { start, now: (real - lag).max(start), lag, applied }
    }

    fn time_of(&self, mark: &Mark) -> Option<i64> {
        (mark.epoch() > self.applied).then(|| (mark.time() - self.lag).clamp(self.start, self.now))
    }

    fn zeroes(&self, site: &Site) -> bool {
        self.time_of(&site.zeroed).is_some()
    }

    /// Whether `site` was paused or stopped in this interval, which ends its open frames.
    fn halts(&self, site: &Site) -> bool {
        self.time_of(&site.halted).is_some()
    }

    /// The part of the interval after `from` that an open frame of `site` is owed.
    fn owed(&self, site: &Site, from: i64) -> u64 {
        let end = self.time_of(&site.halted).unwrap_or(self.now);
        (end - self.time_of(&site.zeroed).unwrap_or(from).max(from)).max(0) as u64
    }

    /// What the `open` frames, from the innermost, have used in this interval. The innermost has it all,
    /// unless a control function has ended that frame and left the rest to its caller.
    pub fn shares<'a>(
        &self,
        open: impl Iterator<Item = (&'a Path, &'a Function)>,
        mut allocations: Cost,
    ) -> impl Iterator<Item = (&'a Path, &'a Function, Cost)> {
        let mut next = Some(self.start);
        open.map_while(move |(path, function)| {
            let (from, site) = (next?, function.site);
            next = self.time_of(&site.halted).map(|halted| halted.max(from));
            // Allocations have no time, so they all count as made before the control function.
            let made = std::mem::take(&mut allocations);
            let kept = if self.zeroes(site) { Cost::default() } else { made };
            Some((path, function, Cost { nanos: self.owed(site, from), ..kept }))
        })
    }

    /// The total time of `function`, and whether its stopwatch goes on running.
    pub fn total(&self, function: &Function) -> (u64, bool) {
        let (site, (before, is_running)) = (function.site, function.total.at(self.start));
        let before = if self.zeroes(site) { 0 } else { before.max(0) as u64 };
        let during = if is_running { self.owed(site, self.start) } else { 0 };
        (before + during, is_running && !self.halts(site))
    }
}

impl Tree {
    /// After a control function on this thread: applies it at once, so that what the open frames
    /// allocate from now on is told from what they allocated before. Otherwise it reads no clock.
    pub fn apply_control(&mut self) {
        self.charge_untimed();
        if !self.has_applied_control() {
            self.apply_control_at(self.clock.map_or(0, |clock| clock.now()));
        }
    }

    /// Whether no timed site has been marked since the last entry or exit.
    #[inline(always)]
    pub(super) fn has_applied_control(&self) -> bool {
        TIMED.load(Relaxed) == self.shared.applied.load(Relaxed)
    }

    /// Brings the figures to what a reader would see at the time `real`, if any site has been marked.
    pub(super) fn apply_control_at(&mut self, real: i64) {
        if self.has_applied_control() {
            return;
        }
        let (shared, epoch) = (self.shared, TIMED.load(Acquire));
        let interval = Interval::of(shared, real, shared.applied.load(Relaxed));
        let settle = |function: &Function| {
            let (total, is_running) = interval.total(function);
            function.total.set(total, is_running, interval.now);
        };
        if ZEROED.load(Acquire) > interval.applied {
            shared.functions.iter().for_each(settle);
            let paths = shared.paths.iter().map(|path| (path.function, &path.usage));
            let usages = paths.chain(shared.functions.iter().map(|known| (known, &known.overflow)));
            let zeroed = usages.filter(|(function, _)| interval.zeroes(function.site));
            zeroed.for_each(|(_, usage)| usage.clear());
        } else {
            // Halting changes only the functions that are open.
            let outermost = self.frames.iter().filter(|frame| frame.is_outermost);
            outermost.for_each(|frame| settle(frame.function));
        }
        let open = self.frames.iter().rev().map(|frame| (frame.path, frame.function));
        for (path, function, cost) in interval.shares(open, shared.meter.take()) {
            path.usages(function).for_each(|usage| usage.add(cost));
        }
        for at in 1..self.frames.len() {
            let (caller, frame) = (self.frames[at - 1], &mut self.frames[at]);
            if frame.is_inert || interval.halts(frame.function.site) {
                if frame.is_outermost {
                    frame.function.is_open.set(0);
                }
                *frame = frame.merged_into(caller);
            }
        }
        self.publish_top();
        shared.last.set(interval.now as u64);
        shared.applied.store(epoch, Release);
    }
}
