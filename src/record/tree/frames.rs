//! Entering and leaving timed calls.
//!
//! Frames mostly leave in order. The exception is a `tprof!` scope in a future on the stack, which
//! stays open while the future is suspended: it can be left from under other frames, or still be
//! there when the call around it returns.

use std::num::NonZero;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use super::paths::{Function, Path, Role, Usage};
use super::{SharedTree, Tree, overhead};
use crate::record::memory::cold_path;
use crate::record::site::{Name, Site};
use crate::stats::kind::Kind;
use crate::sys::clock::{Clock, CycleCounter};

/// Suspended scopes of which a thread remembers how much time they were given.
const DETACHED_LIMIT: usize = 256;

/// Stands for all that is outside timed calls. Its id is 0, like no registered site's.
static ROOT: Site = Site::unplaced(Kind::Time, Name::Expression("(root)"));

/// Names a frame, among those of all threads. It is odd.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token(NonZero<u64>);

impl Token {
    /// Names no frame, but the innermost call that is not timed.
    pub const UNTIMED: Token = Token(NonZero::new(2).expect("not zero"));
}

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

/// A call that is open.
#[derive(Clone, Copy)]
pub struct Frame {
    /// What the intervals are charged to while this frame is the innermost.
    pub path: &'static Path,
    pub function: &'static Function,
    pub token: Token,
    /// The own clock at the entry.
    entered: i64,
    /// It is the outermost frame of its probe, and so runs the function's stopwatch.
    pub is_outermost: bool,
    /// It is the root, or its site was halted, so that `path` and `function` are those of its caller.
    pub is_inert: bool,
    /// A frame below was left first, so this one is no recursive call, whatever it looks like.
    is_interleaved: bool,
    /// It is neither interleaved nor without room in the tree, so it can be left the quick way.
    is_plain: bool,
}

impl Frame {
    #[inline(always)]
    fn new(path: &'static Path, function: &'static Function, token: Token, now: i64) -> Frame {
        Frame {
            path: path.folds_into.unwrap_or(path),
            function,
            token,
            entered: now,
            is_outermost: function.is_open.get() == 0,
            is_inert: false,
            is_interleaved: false,
            is_plain: true,
        }
    }

    /// What this frame becomes when its site is halted: part of `caller`.
    pub fn merged_into(self, caller: Frame) -> Frame {
        Frame { token: self.token, is_outermost: false, is_inert: true, ..caller }
    }

    #[inline(always)]
    fn open(&self) {
        if self.is_outermost {
            self.function.is_open.set(1);
            self.function.total.start(self.entered);
        }
    }

    #[inline(always)]
    fn close(&self, now: i64) {
        if self.is_outermost {
            self.function.total.stop(now);
            self.function.is_open.set(0);
        }
    }
}

impl SharedTree {
    /// Adds the time and allocations of the interval to `usages`, and gives the time on the own clock.
    #[inline(always)]
    fn charge<const N: usize>(&self, usages: [&Usage; N], real: i64, interval_cost: i64) -> i64 {
        let last = self.last.get() as i64;
        let now = (real - self.lag.get() as i64 - interval_cost).max(last);
        self.lag.set((real - now) as u64);
        // Before the usage, so that a reader can miss this interval but never see it twice.
        self.last.set(now as u64);
        fence(Release);
        usages.iter().for_each(|usage| usage.nanos.add((now - last) as u64));
        if !self.meter.is_empty() {
            cold_path();
            let allocations = self.meter.take();
            fence(Release);
            usages.iter().for_each(|usage| usage.add(allocations));
        }
        now
    }
}

impl Tree {
    /// The clock, if it has been started and is read without a call.
    #[inline(always)]
    pub fn cycle_counter(&self) -> Option<CycleCounter> {
        self.clock?.cycle_counter()
    }

    /// Enters a call on a known path, if nothing else has to be done first. With `calls` at 0, it is a
    /// later poll of a call.
    ///
    /// PERF: the cycle counter overlaps with little, so each instruction here adds to a call's cost.
    /// With no call in them, this and `try_leave` have few registers to save.
    #[inline(always)]
    pub fn try_enter(
        &mut self,
        read_clock: impl FnOnce() -> i64,
        site: &'static Site,
        calls: u64,
    ) -> Option<Entered> {
        let (shared, top) = (self.shared, self.frames.last()?.path);
        if !self.is_settled() {
            return None;
        }
        let path = self.index.find(top, site.id())?;
        let at = read_clock();
        let now = shared.charge([&top.usage], at, self.interval_cost);
        let token = self.next_token();
        let frame = Frame::new(path, path.function, token, now);
        if !self.frames.try_push(frame) {
            return None;
        }
        shared.top_path.store(Some(frame.path));
        path.usage.calls.add(calls);
        frame.open();
        Some(Entered { token, at })
    }

    /// Leaves the innermost frame, if that is `token` and nothing else has to be done first. Gives the
    /// frame's site, and its time on the own clock.
    #[inline(always)]
    pub fn try_leave(
        &mut self,
        read_clock: impl FnOnce() -> i64,
        token: Token,
    ) -> Option<(&'static Site, u64)> {
        let [.., ref below, ref top] = *self.frames else { return None };
        if top.token != token || !top.is_plain || !self.is_settled() {
            return None;
        }
        let (shared, below, top) = (self.shared, below.path, *top);
        self.frames.truncate(self.frames.len() - 1);
        let now = shared.charge([&top.path.usage], read_clock(), self.interval_cost);
        top.close(now);
        shared.top_path.store(Some(below));
        Some((top.function.site, (now - top.entered) as u64))
    }

    /// Enters a call of `site`, which is registered, or a later poll of one if `calls` is 0.
    pub fn enter(&mut self, site: &'static Site, calls: u64) -> Entered {
        let clock = self.clock.unwrap_or_else(|| self.start_clock(overhead::interval_cost()));
        if let Some(entered) = self.try_enter(|| clock.now(), site, calls) {
            return entered;
        }
        let (now, at) = self.end_interval(clock);
        let (path, function) = self.index.find_or_add(self.top().path, site, self.shared);
        path.usages(function).for_each(|usage| usage.calls.add(calls));
        let frame = Frame::new(path, function, self.next_token(), now);
        self.frames.push(Frame { is_plain: path.role != Role::Other, ..frame });
        frame.open();
        self.publish_top();
        // None of this was the program's time.
        self.shared.lag.set((clock.now() - now) as u64);
        Entered { token: frame.token, at }
    }

    /// Leaves the frame `token`, wherever it is. If it was the innermost, this also gives what
    /// [`Tree::try_leave`] does.
    pub fn leave(&mut self, token: Token) -> (Left, Option<(&'static Site, u64)>) {
        let Some(clock) = self.clock else { return (Left::Owed(None), None) };
        if let Some(timed) = self.try_leave(|| clock.now(), token) {
            return (Left::Credited, Some(timed));
        }
        let (now, real) = self.end_interval(clock);
        let top = Some(self.top()).filter(|top| top.token == token && !top.is_inert);
        let timed = top.map(|top| (top.function.site, (now - top.entered) as u64));
        (self.remove_frame(token, now, real), timed)
    }

    /// The innermost frame.
    pub(super) fn top(&self) -> Frame {
        self.frames[self.frames.len() - 1]
    }

    /// Whether the present interval can be charged to the innermost frame as it is.
    #[inline(always)]
    fn is_settled(&self) -> bool {
        self.has_applied_control() && (self.untimed.is_empty() || self.shared.meter.is_empty())
    }

    /// Charges the present interval. Gives the time on the own clock and on the real one.
    fn end_interval(&mut self, clock: Clock) -> (i64, i64) {
        let real = clock.now();
        self.charge_untimed();
        self.apply_control_at(real);
        let Frame { path, function, .. } = self.top();
        let (shared, cost) = (self.shared, self.interval_cost);
        let now = match path.role {
            Role::Other => shared.charge([&path.usage, &function.overflow], real, cost),
            _ => shared.charge([&path.usage], real, cost),
        };
        (now, real)
    }

    /// Shows readers the innermost frame.
    pub(super) fn publish_top(&self) {
        self.shared.top_function.store(Some(self.top().function));
        self.shared.top_path.store(Some(self.top().path));
    }

    #[inline(always)]
    fn next_token(&mut self) -> Token {
        self.last_token += 2;
        Token(NonZero::<u64>::MIN | self.last_token)
    }

    pub(super) fn push_root(&mut self) {
        static TREES: AtomicU64 = AtomicU64::new(0);
        self.last_token = TREES.fetch_add(1, Relaxed) << 46;
        let path = self.index.add_root(&ROOT, self.shared);
        let root = Frame::new(path, path.function, self.next_token(), 0);
        self.frames.push(Frame { is_plain: false, ..root.merged_into(root) });
        self.shared.root.store(Some(path));
        self.publish_top();
    }

    #[cold]
    pub(super) fn start_clock(&mut self, interval_cost: i64) -> Clock {
        let clock = Clock::get();
        self.interval_cost = interval_cost;
        self.shared.lag.set(clock.now() as u64);
        *self.clock.insert(clock)
    }

    fn remove_frame(&mut self, token: Token, now: i64, real: i64) -> Left {
        let Some(at) = self.frames.iter().rposition(|frame| frame.token == token) else {
            let known = self.detached.iter().position(|&(detached, _)| detached == token);
            return Left::Owed(known.and_then(|at| self.detached.remove(at).1));
        };
        let frame = self.frames.remove(at);
        if frame.function.site.event().is_some() && !frame.is_inert {
            for above in &mut self.frames[at..] {
                (above.is_interleaved, above.is_plain) = (true, false);
            }
        } else {
            // A function returns only after its callees, so what is above it is suspended.
            while self.frames.len() > at {
                let above = self.frames.remove(self.frames.len() - 1);
                above.close(now);
                if self.detached.len() == DETACHED_LIMIT {
                    self.detached.remove(0);
                }
                self.detached.push((above.token, above.is_outermost.then_some(real)));
            }
        }
        frame.close(now);
        self.publish_top();
        let is_owed = frame.is_interleaved && !frame.is_outermost && !frame.is_inert;
        if is_owed { Left::Owed(None) } else { Left::Credited }
    }

    pub(super) fn close_all(&mut self) {
        if let Some(clock) = self.clock {
            let (now, _) = self.end_interval(clock);
            self.frames.iter().for_each(|frame| frame.close(now));
            self.frames.truncate(1);
            self.publish_top();
        }
    }
}
