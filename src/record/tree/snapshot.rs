//! Reading a call tree from any thread, with its open frames counted up to now.

use std::collections::HashMap;
use std::iter::successors;
use std::ptr;
use std::sync::atomic::Ordering::Acquire;
use std::sync::atomic::fence;
use std::thread::yield_now;

use super::SharedTree;
use super::control::Interval;
use super::paths::{Function, Path, Role, Usage};
use crate::record::site::Site;
use crate::record::site::epoch::TIMED;
use crate::stats::noise::Noise;
use crate::stats::recorded::Cost;
use crate::sys::clock::Clock;

/// How often a reader tries for a moment at which the owner is not applying control functions.
const TRIES: usize = 1000;

/// One site's figures in one tree.
#[derive(Clone, Copy)]
pub struct FunctionSnapshot {
    pub site: &'static Site,
    pub calls: u64,
    pub own: Cost,
    pub total_nanos: u64,
    pub total_noise: Noise,
}

/// One path's figures.
#[derive(Clone, Copy)]
pub struct PathSnapshot {
    /// An earlier path. Only the first, which stands for no call, has none.
    pub parent: Option<usize>,
    pub path: &'static Path,
    pub site: &'static Site,
    pub role: Role,
    pub calls: u64,
    pub own: Cost,
}

/// A tree at one moment. Both lists are in the order in which their items were made.
#[derive(Clone, Default)]
pub struct TreeSnapshot {
    pub functions: Vec<FunctionSnapshot>,
    pub paths: Vec<PathSnapshot>,
    /// The epoch in which it was taken.
    epoch: u64,
}

impl SharedTree {
    /// The allocations outside all timed calls. It allocates nothing.
    pub fn allocations_outside(&self) -> Cost {
        self.root.load().map(|root| root.usage.get().1.allocations()).unwrap_or_default()
    }

    /// The number of paths. It allocates nothing.
    pub fn path_count(&self) -> usize {
        let sampled = self.samples().map_or(0, |samples| samples.tree.path_count());
        sampled + self.paths.iter().next().map_or(0, |newest| newest.number + 1)
    }

    /// The figures now: those that the owner has recorded, and those of the sampler.
    pub fn snapshots(&self) -> [TreeSnapshot; 2] {
        [self.snapshot(), self.samples().map(|it| it.tree.snapshot()).unwrap_or_default()]
    }

    fn snapshot(&self) -> TreeSnapshot {
        for _ in 0..TRIES {
            let before = self.applications.get();
            fence(Acquire);
            let snapshot =
                before.is_multiple_of(2).then(|| self.read(Clock::started().map_or(0, Clock::now)));
            fence(Acquire);
            match snapshot.filter(|_| self.applications.get() == before) {
                Some(snapshot) => return snapshot,
                None => yield_now(),
            }
        }
        self.read(0)
    }

    /// The figures at the time `real`. If the owner is running they may lack its latest intervals.
    fn read(&self, real: i64) -> TreeSnapshot {
        let (epoch, applied) = (TIMED.load(Acquire), self.applied.load(Acquire));
        let unless_zeroed = |site: &Site, usage: &Usage| {
            if site.zeroed.epoch() > applied { Default::default() } else { usage.get() }
        };
        let read_path = |path: &'static Path| {
            let (site, parent) = (path.function.site, path.parent.map(|parent| parent.number));
            let (calls, own) = unless_zeroed(site, &path.usage);
            PathSnapshot { parent, path, site, role: path.role, calls, own }
        };
        let mut paths: Vec<PathSnapshot> = self.paths.iter().map(read_path).collect();
        paths.reverse();
        let read_overflow =
            |known: &'static Function| (known, unless_zeroed(known.site, &known.overflow));
        let overflows = Vec::from_iter(self.functions.iter().map(read_overflow));

        // In this order no interval is both in the usages and still open, or is given to a later frame.
        fence(Acquire);
        let open = self.open_frames();
        let interval = Interval::of(self, real, applied);
        let pending = Vec::from_iter(interval.shares(open));
        let read_function = |(function, (calls, own)): (&Function, (u64, Cost))| {
            let (site, total_nanos) = (function.site, interval.total(function));
            let variance =
                if site.zeroed.epoch() > applied { 0 } else { function.total_variance.get() };
            FunctionSnapshot {
                site,
                calls,
                own,
                total_nanos,
                total_noise: Noise { variance, gap: 0 },
            }
        };
        let mut functions = Vec::from_iter(overflows.into_iter().rev().map(read_function));

        let places: HashMap<*const Site, usize> =
            functions.iter().zip(0..).map(|(known, at)| (ptr::from_ref(known.site), at)).collect();
        let mut add = |site: &Site, calls: u64, cost: &Cost| {
            if let Some(&at) = places.get(&ptr::from_ref(site)) {
                functions[at].calls += calls;
                functions[at].own.merge(cost);
            }
        };
        for (path, function, nanos) in pending {
            let cost = Cost { nanos, ..Cost::default() };
            let place = path.and_then(|path| paths.get_mut(path.number));
            place.into_iter().for_each(|path| path.own.merge(&cost));
            if path.is_none_or(|path| path.role == Role::Other) {
                add(function.site, 0, &cost);
            }
        }
        let named = paths.iter().filter(|path| path.role != Role::Other);
        named.for_each(|path| add(path.site, path.calls, &path.own));
        TreeSnapshot { functions, paths, epoch }
    }

    /// The frames are the owner's alone, so the innermost path and its ancestors stand in for them. A
    /// dormant frame has no path until its owner wakes it.
    fn open_frames(&self) -> impl Iterator<Item = (Option<&'static Path>, &'static Function)> {
        let top = self.top_path.load().map(|path| match path.role {
            Role::Other => (path, self.top_function.load().unwrap_or(path.function)),
            _ => (path, path.function),
        });
        let callers = successors(top.and_then(|(path, _)| path.parent), |path| path.parent);
        let open = callers.filter(|path| path.function.is_open.get() != 0);
        let with_paths = top.into_iter().chain(open.map(|path| (path, path.function)));
        let dormant = self.top_dormant.load().map(|function| (None, function));
        dormant.into_iter().chain(with_paths.map(|(path, function)| (Some(path), function)))
    }
}

impl TreeSnapshot {
    /// The allocations outside all timed calls.
    pub fn allocations_outside(&self) -> Cost {
        self.paths.first().map(|root| root.own.allocations()).unwrap_or_default()
    }

    /// Drops the figures of the sites that have been zeroed since. `zeroed` gives a site's last such epoch.
    pub fn forget_zeroed(&mut self, zeroed: impl Fn(&Site) -> u64) {
        self.functions.retain(|function| zeroed(function.site) <= self.epoch);
        for path in self.paths.iter_mut().filter(|path| zeroed(path.site) > self.epoch) {
            (path.calls, path.own) = Default::default();
        }
    }

    /// What has been added since `earlier`, a snapshot of the same tree.
    pub fn since(mut self, earlier: &TreeSnapshot) -> TreeSnapshot {
        let is_kept = |site: &Site| site.zeroed.epoch() <= earlier.epoch;
        let functions = self.functions.iter_mut().zip(&earlier.functions);
        for (now, then) in functions.filter(|(now, _)| is_kept(now.site)) {
            (now.calls, now.own) = (now.calls.saturating_sub(then.calls), now.own.since(&then.own));
            now.total_nanos = now.total_nanos.saturating_sub(then.total_nanos);
            now.total_noise = now.total_noise.since(then.total_noise);
        }
        let paths = self.paths.iter_mut().zip(&earlier.paths);
        for (now, then) in paths.filter(|(now, _)| is_kept(now.site)) {
            (now.calls, now.own) = (now.calls.saturating_sub(then.calls), now.own.since(&then.own));
        }
        self
    }
}
