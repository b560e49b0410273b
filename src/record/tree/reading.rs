//! Reading a tree from any thread, with its open frames counted up to now.

use std::collections::HashMap;
use std::iter::successors;
use std::ptr;

use super::Tree;
use super::paths::{Function, Path, Usage};
use crate::record::control::EPOCH;
use crate::record::site::{Mark, Site};
use crate::stats::recorded::Cost;
use crate::sys::clock::Clock;

/// What a path stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Call,
    /// Calls back into an ancestor, which takes their cost.
    Recursion,
    /// All paths below the parent for which there was no room.
    Other,
}

/// One site's figures in one tree.
#[derive(Clone, Copy)]
pub struct FunctionReading {
    pub site: &'static Site,
    pub calls: u64,
    pub own: Cost,
    pub total_nanos: u64,
}

/// One path's figures.
#[derive(Clone, Copy)]
pub struct PathReading {
    /// An earlier path. Only the first, which stands for no call, has none.
    pub parent: Option<usize>,
    pub site: &'static Site,
    pub role: Role,
    pub calls: u64,
    pub own: Cost,
}

/// A tree at one moment. Both lists are in the order in which their items were made.
#[derive(Clone, Default)]
pub struct Reading {
    pub functions: Vec<FunctionReading>,
    pub paths: Vec<PathReading>,
    epoch: u64,
}

/// The span from a tree's last lap until now, in the thread's own time. Every verb that the tree has
/// yet to take in was given within it, since each lap looks for them.
pub struct Moment {
    last: i64,
    pub now: i64,
    lag: i64,
    settled: u64,
}

impl Moment {
    fn marked(&self, mark: &Mark) -> Option<i64> {
        (mark.epoch.observe() > self.settled)
            .then(|| (mark.time.get() as i64 - self.lag).clamp(self.last, self.now))
    }

    /// Whether a verb has zeroed `site` in this span.
    pub fn zeroes(&self, site: &Site) -> bool {
        self.marked(&site.zeroed).is_some()
    }

    /// Whether a verb has paused or stopped `site` in this span. That ends its open frames.
    pub fn halts(&self, site: &Site) -> bool {
        self.marked(&site.halted).is_some()
    }

    /// The part of the span after `from` that an open frame of `site` is owed.
    fn owed(&self, site: &Site, from: i64) -> u64 {
        let end = self.marked(&site.halted).unwrap_or(self.now);
        (end - self.marked(&site.zeroed).unwrap_or(from).max(from)).max(0) as u64
    }

    /// What the `open` frames, from the top, have used in this span. The top one has it all, unless a
    /// verb has ended it and left the rest to its caller.
    pub fn shares<'a>(
        &self,
        open: impl Iterator<Item = (&'a Path, &'a Function)>,
        mut allocations: (u64, u64),
    ) -> impl Iterator<Item = (&'a Path, &'a Function, Cost)> {
        let mut next = Some(self.last);
        open.map_while(move |(path, function)| {
            let (from, site) = (next?, function.site);
            next = self.marked(&site.halted).map(|halted| halted.max(from));
            // Allocations have no time, so they all count as made before the verb.
            let made = std::mem::take(&mut allocations);
            let (allocs, bytes) = if self.zeroes(site) { (0, 0) } else { made };
            Some((path, function, Cost { nanos: self.owed(site, from), allocs, bytes }))
        })
    }

    /// The total time of `function`.
    pub fn total(&self, function: &Function) -> u64 {
        let word = function.total.get() as i64;
        let open = word & 1;
        let before = if self.zeroes(function.site) { 0 } else { (word >> 1) + open * self.last };
        (before + open * self.owed(function.site, self.last) as i64).max(0) as u64
    }
}

impl Tree {
    pub(super) fn moment(&self, real: i64) -> Moment {
        let (last, lag) = (self.last.get() as i64, self.lag.get() as i64);
        Moment { last, now: (real - lag).max(last), lag, settled: self.settled.observe() }
    }

    /// The figures now. If the owner is running they may lack its latest laps.
    pub fn read(&self) -> Reading {
        let (epoch, settled) = (EPOCH.observe(), self.settled.observe());
        let usage = |site: &Site, usage: &Usage| {
            if site.zeroed.epoch.observe() > settled { Default::default() } else { usage.read() }
        };
        let mut paths: Vec<PathReading> = Vec::from_iter(self.paths.iter().map(|path| {
            let (calls, own) = usage(path.site, &path.usage);
            PathReading {
                parent: path.parent.map(|parent| parent.number),
                site: path.site,
                role: path.role,
                calls,
                own,
            }
        }));
        paths.reverse();
        let homeless =
            |function: &'static Function| (function, usage(function.site, &function.homeless));
        let mut functions = Vec::from_iter(self.functions.iter().map(homeless));
        functions.reverse();

        // After the usages, so that no lap is in them and pending too.
        std::sync::atomic::fence(std::sync::atomic::Ordering::Acquire);
        let moment = Moment { settled, ..self.moment(Clock::started().map_or(0, Clock::now)) };
        // The frames are the owner's alone, so the top path stands in for them.
        let top = self.top_path.get().map(|path| match path.role {
            Role::Other => (path, self.top_function.get().unwrap_or(path.function)),
            _ => (path, path.function),
        });
        let callers = successors(top.and_then(|(path, _)| path.parent), |path| path.parent)
            .map(|path| (path, path.function))
            .filter(|(_, function)| function.open.get() != 0);
        let allocations = (self.meter.allocs.get(), self.meter.bytes.get());
        let mut functions =
            Vec::from_iter(functions.into_iter().map(|(function, (calls, own))| FunctionReading {
                site: function.site,
                calls,
                own,
                total_nanos: moment.total(function),
            }));
        let places: HashMap<*const Site, usize> =
            functions.iter().zip(0..).map(|(known, at)| (ptr::from_ref(known.site), at)).collect();
        let mut add = |site: &Site, calls: u64, cost: &Cost| {
            if let Some(&at) = places.get(&ptr::from_ref(site)) {
                functions[at].calls += calls;
                functions[at].own.merge(cost);
            }
        };
        for (path, function, cost) in moment.shares(top.into_iter().chain(callers), allocations) {
            paths.get_mut(path.number).into_iter().for_each(|path| path.own.merge(&cost));
            if path.role == Role::Other {
                add(function.site, 0, &cost);
            }
        }
        let named = paths.iter().filter(|path| path.role != Role::Other);
        named.for_each(|path| add(path.site, path.calls, &path.own));
        Reading { functions, paths, epoch }
    }
}

impl Reading {
    /// What has been added since `earlier`, a reading of the same tree.
    pub fn since(mut self, earlier: &Reading) -> Reading {
        let kept = |site: &Site| site.zeroed.epoch.observe() <= earlier.epoch;
        let less = |now: Cost, then: Cost| Cost {
            nanos: now.nanos.saturating_sub(then.nanos),
            allocs: now.allocs.saturating_sub(then.allocs),
            bytes: now.bytes.saturating_sub(then.bytes),
        };
        for (now, then) in
            self.functions.iter_mut().zip(&earlier.functions).filter(|(now, _)| kept(now.site))
        {
            (now.calls, now.own) = (now.calls.saturating_sub(then.calls), less(now.own, then.own));
            now.total_nanos = now.total_nanos.saturating_sub(then.total_nanos);
        }
        for (now, then) in
            self.paths.iter_mut().zip(&earlier.paths).filter(|(now, _)| kept(now.site))
        {
            (now.calls, now.own) = (now.calls.saturating_sub(then.calls), less(now.own, then.own));
        }
        self
    }
}
