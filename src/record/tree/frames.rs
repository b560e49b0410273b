//! Entering and leaving timed calls.
//!
//! Frames mostly leave in order. The exception is a `tprof!` scope in a future on the stack, which
//! stays open while the future is suspended: it can be left from under other frames, or still be
//! there when the call around it returns.

use std::num::NonZero;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::paths::{Function, Path};
use super::{LAP_COST, Private, Tree};
use crate::record::control::EPOCH;
use crate::record::site::{Name, Site};
use crate::record::{memory, thread};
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
}

impl Frame {
    pub fn site(&self) -> Option<&'static Site> {
        (!self.inert).then_some(self.function.site)
    }

    #[inline(always)]
    fn close(&self, now: i64) {
        if self.outermost {
            self.function.total.add((2 * now - 1) as u64);
            self.function.open_flag().set(0);
        }
    }
}

impl Tree {
    /// Enters a call of `site`, or a later poll of one if `calls` is 0. `None` if it is not timed.
    #[inline(always)]
    pub fn enter(site: &'static Site, calls: u64) -> Option<Entered> {
        #[inline(never)]
        fn enter(site: &'static Site, calls: u64) -> Option<Entered> {
            let tree = (!thread::is_muted()).then(thread::take_tree)?;
            tree.with_private(|private| tree.push(private, site, calls))
        }
        if site.is_running() { enter(site, calls) } else { None }
    }

    /// Leaves the frame `token`, on whichever thread it was entered.
    #[inline(never)]
    pub fn leave(token: Token) -> Left {
        let Some(tree) = thread::tree() else { return Left::Owed(None) };
        let (left, idle) =
            tree.with_private(|private| (tree.pop(private, token), private.is_idle()));
        if idle {
            thread::tree_is_idle();
        }
        left
    }

    #[inline(always)]
    fn push(&self, private: &mut Private, site: &'static Site, calls: u64) -> Option<Entered> {
        let clock = private.clock.unwrap_or_else(|| self.start(private, lap_cost()));
        let (top, now, at) = self.lap(private, clock);
        let (path, function) = match private.index.find(top, site) {
            Some(path) => (path, path.function),
            None => self.new_path(private, clock, top, site)?,
        };
        path.usage.calls.add(calls);
        function.usage.calls.add(calls);
        let outermost = function.open_flag().own() == 0;
        if outermost {
            function.open_flag().set(1);
            function.total.add((1 - 2 * now) as u64);
        }
        let (path, token) = (path.folds_into.unwrap_or(path), private.next_token());
        private.frames.push(Frame {
            path,
            function,
            token,
            outermost,
            inert: false,
            interleaved: false,
        });
        self.top_path.set(Some(path));
        self.top_function.set(Some(function));
        Some(Entered { token, at })
    }

    #[inline(always)]
    fn pop(&self, private: &mut Private, token: Token) -> Left {
        let Some(clock) = private.clock else { return Left::Owed(None) };
        let (_, now, at) = self.lap(private, clock);
        match *private.frames {
            [.., below, top] if top.token == token && !top.interleaved => {
                top.close(now);
                private.frames.truncate(private.frames.len() - 1);
                self.show_top(&below);
                Left::Credited
            }
            _ => self.pop_out_of_order(private, token, now, at),
        }
    }

    /// Charges the time and allocations since the last lap to the top frame. Gives that frame's
    /// path, the thread's own time and the real time.
    #[inline(always)]
    fn lap(&self, private: &mut Private, clock: Clock) -> (&'static Path, i64, i64) {
        let real = clock.now();
        if EPOCH.get() != self.settled.own() {
            self.take_in_verbs(private, real);
        }
        let Frame { path, function, .. } = private.frames[private.frames.len() - 1];
        let last = self.last.own() as i64;
        let now = (real - self.lag.own() as i64 - private.lap_cost).max(last);
        self.lag.set((real - now) as u64);
        // Before the usage, so that a reader can miss this lap but never see it twice.
        self.last.set(now as u64);
        for usage in [&path.usage, &function.usage] {
            usage.nanos.publish(usage.nanos.own() + (now - last) as u64);
        }
        if self.meter.allocs.own() != 0 {
            let (allocs, bytes) = self.take_allocations();
            for usage in [&path.usage, &function.usage] {
                usage.allocs.add(allocs);
                usage.bytes.add(bytes);
            }
        }
        (path, now, real)
    }

    #[inline(always)]
    fn take_allocations(&self) -> (u64, u64) {
        let taken = (self.meter.allocs.own(), self.meter.bytes.own());
        self.meter.allocs.set(0);
        self.meter.bytes.set(0);
        taken
    }

    #[inline(always)]
    fn show_top(&self, top: &Frame) {
        self.top_path.set(Some(top.path));
        self.top_function.set(Some(top.function));
    }

    #[cold]
    fn start(&self, private: &mut Private, lap_cost: i64) -> Clock {
        static TREES: AtomicU64 = AtomicU64::new(0);
        private.last_token = TREES.fetch_add(1, Relaxed) << 46;
        private.lap_cost = lap_cost;
        let function = private.index.function(&ROOT, self);
        let (path, token) = (private.index.add_root(function, self), private.next_token());
        private.frames.push(Frame {
            path,
            function,
            token,
            outermost: false,
            inert: true,
            interleaved: false,
        });
        let clock = Clock::get();
        self.lag.set(clock.now() as u64);
        *private.clock.insert(clock)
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

    #[cold]
    fn pop_out_of_order(&self, private: &mut Private, token: Token, now: i64, real: i64) -> Left {
        let Some(at) = private.frames.iter().rposition(|frame| frame.token == token) else {
            let known = private.detached.iter().position(|&(detached, _)| detached == token);
            return Left::Owed(known.and_then(|at| private.detached.remove(at).1));
        };
        let frame = private.frames.remove(at);
        if matches!(frame.function.site.declared.name, Name::Event(_)) && !frame.inert {
            private.frames[at..].iter_mut().for_each(|above| above.interleaved = true);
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
            paths.chain(self.functions.iter().map(|function| (function.site, &function.usage)));
        usages.filter(|(site, _)| moment.zeroes(site)).for_each(|(_, usage)| usage.clear());
        let open = private.frames.iter().rev().map(|frame| (frame.path, frame.function));
        for (path, function, cost) in moment.shares(open, self.take_allocations()) {
            for usage in [&path.usage, &function.usage] {
                usage.nanos.add(cost.nanos);
                usage.allocs.add(cost.allocs);
                usage.bytes.add(cost.bytes);
            }
        }
        for at in 1..private.frames.len() {
            let (below, frame) = (private.frames[at - 1], &mut private.frames[at]);
            if frame.inert || moment.halts(frame.function.site) {
                if frame.outermost {
                    frame.function.open_flag().set(0);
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
        self.last_token += 1;
        Token(NonZero::new(self.last_token).unwrap_or(NonZero::<u64>::MAX))
    }
}

/// What one lap costs, measured once on a tree that no report sees.
#[cold]
fn lap_cost() -> i64 {
    const CALLS: i64 = 32;
    static EMPTY: Site = Site::unplaced(Kind::Time, Name::Expression("(calibration)"));
    if LAP_COST.load(Relaxed) == 0 {
        // It counts as registered, so that it never is.
        EMPTY.id.store(1, Relaxed);
        let tree: &Tree = memory::leak(Tree::default());
        let clock = tree.with_private(|private| tree.start(private, 0));
        let batch = |_| {
            let start = clock.now();
            for _ in 0..CALLS {
                let entered = tree
                    .with_private(|private| tree.push(private, std::hint::black_box(&EMPTY), 1));
                entered
                    .map(|entered| tree.with_private(|private| tree.pop(private, entered.token)));
            }
            (clock.now() - start) / (2 * CALLS)
        };
        let least = (0..12).map(batch).min().unwrap_or(0).max(0);
        let _ = LAP_COST.compare_exchange(0, least as u64 + 1, Relaxed, Relaxed);
    }
    LAP_COST.load(Relaxed) as i64 - 1
}
