//! Entering and leaving timed calls.
//!
//! Frames mostly leave in order. The exception is a `tprof!` scope in a future on the stack, which
//! stays open while the future is suspended: it can be left from under other frames, or still be
//! there when the call around it returns.

use std::num::NonZero;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::paths::{Function, Path, Usage};
use super::{Private, Role, Tree, overhead};
use crate::record::control::EPOCH;
use crate::record::site::{Name, Site};
use crate::record::thread;
use crate::stats::kind::Kind;
use crate::sys::clock::Clock;

/// Suspended scopes of which a thread remembers how much time they were given.
const DETACHED_LIMIT: usize = 256;

/// Stands for the time outside any call. Its id is 0, like no registered site's.
static ROOT: Site = Site::unplaced(Kind::Time, Name::Expression("(root)"));

/// Names a frame, among those of all threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token(NonZero<u64>);

/// A frame that was entered, and the real time then.
#[derive(Clone, Copy, Debug)]
pub struct Entered {
    pub token: Token,
    pub at: i64,
}

/// How a frame was left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Left {
    /// Its function's total has all the time that it should.
    Credited,
    /// It was suspended, and the total lacks the time since then, or since its entry if `None`.
    Owed(Option<i64>),
}

#[derive(Clone, Copy)]
pub struct Frame {
    /// What the laps are charged to while this frame is on top.
    path: &'static Path,
    function: &'static Function,
    token: Token,
    /// The outermost frame of its probe, which keeps the total.
    outermost: bool,
    /// Its site was paused, so `path` and `function` are those of the frame below. So is the root.
    inert: bool,
    /// A frame below was left first, so this one is no recursive call, whatever it looks like.
    interleaved: bool,
    /// Neither interleaved nor without room in the tree, so that it can be left the quick way.
    plain: bool,
}

impl Frame {
    #[inline(always)]
    fn new(
        path: &'static Path,
        function: &'static Function,
        token: Token,
        outermost: bool,
        plain: bool,
    ) -> Frame {
        let path = path.folds_into.unwrap_or(path);
        Frame { path, function, token, outermost, inert: false, interleaved: false, plain }
    }

    pub fn site(&self) -> Option<&'static Site> {
        (!self.inert).then_some(self.function.site)
    }

    #[inline(always)]
    fn open(&self, now: i64) {
        if self.outermost {
            self.function.open.set(1);
            self.function.total.add((1 - 2 * now) as u64);
        }
    }

    #[inline(always)]
    fn close(&self, now: i64) {
        if self.outermost {
            self.function.total.add((2 * now - 1) as u64);
            self.function.open.set(0);
        }
    }
}

impl Tree {
    /// Enters a call of `site`, or a later poll of one if `calls` is 0. `None` if it is not timed.
    #[inline(always)]
    pub fn enter(site: &'static Site, calls: u64) -> Option<Entered> {
        #[inline(never)]
        fn enter(site: &'static Site, calls: u64) -> Option<Entered> {
            if let Some(tree) = thread::tree()
                && let Some(clock) = Clock::started()
                && clock.counts_cycles()
                && !thread::is_muted()
                && let Some(entered) = tree.push_quickly(clock, site, calls)
            {
                return Some(entered);
            }
            enter_slowly(site, calls)
        }
        #[cold]
        #[inline(never)]
        fn enter_slowly(site: &'static Site, calls: u64) -> Option<Entered> {
            (!thread::is_muted()).then(thread::take_tree)?.push(site, calls)
        }
        if site.is_running() { enter(site, calls) } else { None }
    }

    /// Leaves the frame `token`, on whichever thread it was entered.
    #[inline(never)]
    pub fn leave(token: Token) -> Left {
        #[cold]
        #[inline(never)]
        fn leave_slowly(token: Token) -> Left {
            let Some(tree) = thread::tree() else { return Left::Owed(None) };
            let left = tree.pop(token);
            if tree.with_private(|private| private.is_idle()) {
                thread::tree_is_idle();
            }
            left
        }
        if let Some(tree) = thread::tree()
            && let Some(clock) = Clock::started()
            && clock.counts_cycles()
            && !thread::has_ended()
            && tree.pop_quickly(clock, token)
        {
            return Left::Credited;
        }
        leave_slowly(token)
    }

    /// Enters a call on a known path, if nothing else has to be done first.
    ///
    /// PERF: the cycle counter overlaps with little, so each instruction here adds to a call's cost.
    /// With no call in them, this and `pop_quickly` have few registers to save.
    #[inline(always)]
    pub(super) fn push_quickly(
        &self,
        clock: Clock,
        site: &'static Site,
        calls: u64,
    ) -> Option<Entered> {
        self.with_private(
            #[inline(always)]
            |private| {
                let top = private.frames.last()?.path;
                if EPOCH.get() != self.settled.own() || private.frames.is_full() {
                    return None;
                }
                let path = private.index.find(top, site.id.load(Relaxed))?;
                let (at, lap_cost) = (clock.now(), private.lap_cost);
                let token = private.next_token();
                let outermost = path.function.open.own() == 0;
                let frame = Frame::new(path, path.function, token, outermost, true);
                private.frames.push(frame);
                frame.open(self.charge([&top.usage], at, lap_cost));
                path.usage.calls.add(calls);
                self.top_path.set(Some(frame.path));
                Some(Entered { token, at })
            },
        )
    }

    /// Leaves the top frame, if that is `token` and nothing else has to be done first.
    #[inline(always)]
    pub(super) fn pop_quickly(&self, clock: Clock, token: Token) -> bool {
        self.with_private(
            #[inline(always)]
            |private| match *private.frames {
                [.., ref below, ref top]
                    if top.token == token && top.plain && EPOCH.get() == self.settled.own() =>
                {
                    let (below, top) = (below.path, *top);
                    private.frames.truncate(private.frames.len() - 1);
                    top.close(self.charge([&top.path.usage], clock.now(), private.lap_cost));
                    self.top_path.set(Some(below));
                    true
                }
                _ => false,
            },
        )
    }

    pub(super) fn push(&self, site: &'static Site, calls: u64) -> Option<Entered> {
        let started = self.with_private(|private| private.clock);
        let clock = started.unwrap_or_else(|| self.start(overhead::lap_cost()));
        if let Some(entered) = self.push_quickly(clock, site, calls) {
            return Some(entered);
        }
        self.with_private(|private| {
            let (top, now, at) = self.lap(private, clock);
            let (path, function) = match private.index.find(top, site.id.load(Relaxed)) {
                Some(path) => (path, path.function),
                None => self.new_path(private, clock, top, site)?,
            };
            path.usages(function).for_each(|usage| usage.calls.add(calls));
            let (token, outermost) = (private.next_token(), function.open.own() == 0);
            let frame = Frame::new(path, function, token, outermost, path.role != Role::Other);
            frame.open(now);
            private.frames.push(frame);
            self.show_top(&frame);
            Some(Entered { token, at })
        })
    }

    pub(super) fn pop(&self, token: Token) -> Left {
        match self.with_private(|private| private.clock) {
            None => Left::Owed(None),
            Some(clock) if self.pop_quickly(clock, token) => Left::Credited,
            Some(clock) => self.with_private(|private| {
                let (_, now, real) = self.lap(private, clock);
                self.pop_from_anywhere(private, token, now, real)
            }),
        }
    }

    /// Takes in any verbs, and charges the top frame. Gives that frame's path, the thread's own time
    /// and the real time.
    fn lap(&self, private: &mut Private, clock: Clock) -> (&'static Path, i64, i64) {
        let real = clock.now();
        if EPOCH.get() != self.settled.own() {
            self.take_in_verbs(private, real);
        }
        let Frame { path, function, .. } = private.frames[private.frames.len() - 1];
        let now = match path.role {
            Role::Other => self.charge([&path.usage, &function.homeless], real, private.lap_cost),
            _ => self.charge([&path.usage], real, private.lap_cost),
        };
        (path, now, real)
    }

    /// Adds the time and allocations since the last lap to `usages`, and gives the thread's own time.
    #[inline(always)]
    fn charge<const N: usize>(&self, usages: [&Usage; N], real: i64, lap_cost: i64) -> i64 {
        let last = self.last.own() as i64;
        let now = (real - self.lag.own() as i64 - lap_cost).max(last);
        self.lag.set((real - now) as u64);
        // Before the usage, so that a reader can miss this lap but never see it twice.
        self.last.set(now as u64);
        for usage in usages {
            usage.nanos.publish(usage.nanos.own() + (now - last) as u64);
        }
        if self.meter.allocs.own() != 0 {
            let (allocs, bytes) = self.take_allocations();
            for usage in usages {
                usage.allocs.add(allocs);
                usage.bytes.add(bytes);
            }
        }
        now
    }

    #[inline(always)]
    fn take_allocations(&self) -> (u64, u64) {
        let taken = (self.meter.allocs.own(), self.meter.bytes.own());
        self.meter.allocs.set(0);
        self.meter.bytes.set(0);
        taken
    }

    fn show_top(&self, top: &Frame) {
        self.top_function.set(Some(top.function));
        self.top_path.set(Some(top.path));
    }

    #[cold]
    pub(super) fn start(&self, lap_cost: i64) -> Clock {
        static TREES: AtomicU64 = AtomicU64::new(0);
        self.with_private(|private| {
            private.last_token = TREES.fetch_add(1, Relaxed) << 46;
            private.lap_cost = lap_cost;
            let function = private.index.function(&ROOT, self);
            let (path, token) = (private.index.add_root(function, self), private.next_token());
            let root = Frame { inert: true, ..Frame::new(path, function, token, false, false) };
            private.frames.push(root);
            let clock = Clock::get();
            self.lag.set(clock.now() as u64);
            *private.clock.insert(clock)
        })
    }

    #[cold]
    fn new_path(
        &self,
        private: &mut Private,
        clock: Clock,
        parent: &'static Path,
        site: &'static Site,
    ) -> Option<(&'static Path, &'static Function)> {
        if !thread::records(site) {
            return None;
        }
        let function = private.index.function(site, self);
        let path = private.index.extend(parent, function, self);
        // None of this was the program's time.
        self.lag.set((clock.now() - self.last.get() as i64) as u64);
        Some((path, function))
    }

    fn pop_from_anywhere(&self, private: &mut Private, token: Token, now: i64, real: i64) -> Left {
        let Some(at) = private.frames.iter().rposition(|frame| frame.token == token) else {
            let known = private.detached.iter().position(|&(detached, _)| detached == token);
            return Left::Owed(known.and_then(|at| private.detached.remove(at).1));
        };
        let frame = private.frames.remove(at);
        if matches!(frame.function.site.declared.name, Name::Event(_)) && !frame.inert {
            private.frames[at..]
                .iter_mut()
                .for_each(|above| (above.interleaved, above.plain) = (true, false));
        } else {
            // A function returns only after its callees, so what is above it is suspended.
            while private.frames.len() > at {
                let above = private.frames.remove(private.frames.len() - 1);
                above.close(now);
                if private.detached.len() == DETACHED_LIMIT {
                    private.detached.remove(0);
                }
                private.detached.push((above.token, above.outermost.then_some(real)));
            }
        }
        frame.close(now);
        self.show_top(&private.frames[private.frames.len() - 1]);
        if frame.interleaved && !frame.outermost && !frame.inert {
            Left::Owed(None)
        } else {
            Left::Credited
        }
    }

    pub(super) fn close_all(&self, private: &mut Private) {
        if let Some(clock) = private.clock {
            let (_, now, _) = self.lap(private, clock);
            private.frames.iter().for_each(|frame| frame.close(now));
            private.frames.truncate(1);
            self.show_top(&private.frames[0]);
        }
    }

    /// Brings the figures to what a reader would see at `real`, after the verbs since the last lap.
    #[cold]
    pub(super) fn take_in_verbs(&self, private: &mut Private, real: i64) {
        let epoch = EPOCH.observe();
        let moment = self.moment(real);
        for function in self.functions.iter() {
            let (open, total) = (function.total.get() & 1 == 1, moment.total(function));
            let goes_on = open && !moment.halts(function.site);
            function.total.set(if goes_on {
                2 * (total as i64 - moment.now) + 1
            } else {
                2 * total as i64
            } as u64);
        }
        let paths = self.paths.iter().map(|path| (path.site, &path.usage));
        let usages =
            paths.chain(self.functions.iter().map(|function| (function.site, &function.homeless)));
        usages.filter(|(site, _)| moment.zeroes(site)).for_each(|(_, usage)| usage.clear());
        let open = private.frames.iter().rev().map(|frame| (frame.path, frame.function));
        for (path, function, cost) in moment.shares(open, self.take_allocations()) {
            path.usages(function).for_each(|usage| usage.add(cost));
        }
        for at in 1..private.frames.len() {
            let (below, frame) = (private.frames[at - 1], &mut private.frames[at]);
            if frame.inert || moment.halts(frame.function.site) {
                if frame.outermost {
                    frame.function.open.set(0);
                }
                *frame = Frame { token: frame.token, outermost: false, inert: true, ..below };
            }
        }
        self.show_top(&private.frames[private.frames.len() - 1]);
        self.last.set(moment.now as u64);
        self.settled.publish(epoch);
    }
}

impl Private {
    #[inline(always)]
    fn next_token(&mut self) -> Token {
        self.last_token += 2;
        Token(NonZero::<u64>::MIN | self.last_token)
    }
}
