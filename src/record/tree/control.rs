//! What a control function does to a call tree.
//!
//! The function only marks sites, with the time. The owner applies the marks at its next entry, exit or
//! allocation, so they always fall within its present interval. Until then, readers work out the same figures.

use super::paths::Function;
use super::{SharedTree, Tree, stack};
use crate::record::memory::Stopwatch;
use crate::record::memory::sync::Ordering::{Acquire, Relaxed, Release};
use crate::record::memory::sync::fence;
use crate::record::site::call_word::Word;
use crate::record::site::epoch::{TIMED, ZEROED};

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

    fn zeroes(&self, function: &Function) -> bool {
        function.site.zeroed.epoch() > self.applied
    }

    /// How long the site of `function` has been running in this interval, and how much of that has come
    /// since it was last zeroed.
    fn ran(&self, function: &Function) -> (u64, u64) {
        let time = &function.site.running_time;
        let (now, _) = time.watch.at(self.now + self.lag);
        let since = |then: i64| (now - then).clamp(0, self.now - self.start) as u64;
        let ran = since(function.running_time.at(self.start + self.lag).0);
        (ran, if self.zeroes(function) { since(time.at_zeroing()).min(ran) } else { ran })
    }

    /// The self time that each of the `open` frames, from the innermost, has had in this interval. The
    /// innermost has it all, but for the time in which its site was not running.
    pub fn shares<'a, T>(
        &self,
        open: impl Iterator<Item = (T, &'a Function)>,
    ) -> impl Iterator<Item = (T, &'a Function, u64)> {
        let mut given = 0;
        open.map_while(move |(frame, function)| {
            let (ran, since_zeroing) = self.ran(function);
            let share =
                (given < (self.now - self.start) as u64).then(|| ran.saturating_sub(given))?;
            given += share;
            Some((frame, function, share.min(since_zeroing)))
        })
    }

    /// The total time of `function`.
    pub fn total(&self, function: &Function) -> u64 {
        let (before, is_running) = function.total.at(self.start);
        let is_waking = function.dormant.get() > 0 && function.is_open.get() == 0;
        let during = if is_running || is_waking { self.ran(function).1 } else { 0 };
        (if self.zeroes(function) { 0 } else { before } + during as i64).max(0) as u64
    }
}

impl SharedTree {
    /// Forgets the calls of the sites that were zeroed after the epoch `applied`, but not their total times.
    pub(super) fn clear_zeroed(&self, applied: u64) {
        if ZEROED.load(Acquire) > applied {
            let is_zeroed = |function: &Function| function.site.zeroed.epoch() > applied;
            self.paths.iter().filter(|it| is_zeroed(it.function)).for_each(|it| it.usage.clear());
            for function in self.functions.iter().filter(|it| is_zeroed(it)) {
                function.overflow.clear();
                function.total_variance.clear();
            }
        }
    }
}

impl Tree {
    /// Applies the control functions that have been called since the last entry or exit, if there are any.
    #[inline]
    pub fn apply_control(&mut self) {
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
        shared.applications.add(1);
        fence(Release);
        shared.clear_zeroed(interval.applied);
        self.wake_frames(&interval);
        let open = self.frames.iter().rev().take_while(|frame| !frame.is_sampled);
        let open = open.filter(|frame| !frame.is_dormant).map(|frame| (frame.path, frame.function));
        for (path, function, nanos) in interval.shares(open) {
            path.usages(function).for_each(|usage| usage.nanos.add(nanos));
        }
        for function in shared.functions.iter() {
            let (total, (_, was_running)) = (interval.total(function), function.total.at(0));
            function.running_time.copy_from(&function.site.running_time.watch);
            let goes_on = was_running && is_running(&function.running_time);
            function.total.set(total as i64, goes_on, interval.now);
        }
        for at in 1..self.frames.len() {
            let (caller, frame) = (self.frames[at - 1], &mut self.frames[at]);
            if !frame.is_dormant && !is_running(&frame.function.running_time) {
                frame.fall_asleep();
            }
            if frame.is_dormant && !frame.is_sampled {
                frame.charge_to(caller.path, caller.charged);
            }
        }
        self.resolver.forget();
        // Only the sampler can give a dormant frame's time to a sampled caller.
        if stack::top().unclocked() != Word::ROOT && !stack::top().is_sampled() {
            self.hand_over();
        }
        self.publish_top();
        shared.last.set(interval.now as u64);
        shared.applied.store(epoch, Release);
        fence(Release);
        shared.applications.add(1);
    }

    /// Wakes the frames whose sites have run in `interval` or are running now. They get their places in the
    /// tree, and so do the frames above them.
    fn wake_frames(&mut self, interval: &Interval) {
        let mut has_woken = false;
        for at in 1..self.frames.len() {
            let (caller, frame) = (self.frames[at - 1], &mut self.frames[at]);
            let site = frame.function.site;
            if frame.is_dormant
                && (is_running(&site.running_time.watch) || interval.ran(frame.function).0 > 0)
            {
                frame.wake(interval.start);
                has_woken = true;
            }
            if has_woken && frame.is_dormant && !frame.is_sampled {
                frame.charge_to(caller.path, caller.charged);
            } else if has_woken && !frame.is_sampled {
                let (path, function) = self.index.find_or_add(caller.path, site, self.shared);
                frame.charge_to(path.folds_into.unwrap_or(path), function);
            }
        }
    }
}

fn is_running(watch: &Stopwatch) -> bool {
    watch.at(0).1
}
