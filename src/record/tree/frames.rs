//! Entering and leaving timed calls.
//!
//! Frames mostly leave in order. The exception is a `tprof!` scope in a future on the stack, which
//! stays open while the future is suspended: it can be left from under other frames, or still be
//! there when the call around it returns.
//!
//! A frame is *dormant* while its site is paused or stopped. What happens in it is then its caller's.

use std::num::NonZero;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use super::overhead::{self, Calibration};
use super::paths::{Function, Path, Role, Usage};
use super::{SharedTree, Tree, stack};
use crate::record::memory::cold_path;
use crate::record::site::Site;
use crate::record::site::call_word::Word;
use crate::sys::clock::{Clock, CycleCounter};

/// Suspended scopes of which a thread remembers how much time they were given.
const DETACHED_LIMIT: usize = 256;

/// Names a frame, among those of all threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token(NonZero<u64>);

/// A frame that was entered, and the real time then if the clock was read.
#[derive(Clone, Copy, Debug)]
pub struct Entered {
    pub token: Token,
    pub at: Option<i64>,
}

/// How a frame was left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Left {
    /// Its function's total has all the time that it should.
    Credited,
    /// It was suspended, and the total lacks the time since then, or since its entry if `None`.
    Owed(Option<i64>),
}

/// An open call that reads the clock.
#[derive(Clone, Copy)]
pub struct Frame {
    /// What the intervals are charged to while this frame is the innermost, and that path's function.
    pub path: &'static Path,
    pub charged: &'static Function,
    /// The function that was called.
    pub function: &'static Function,
    pub token: Token,
    /// The thread's call word before the call.
    pub below: Word,
    /// It is the outermost frame of its probe, and so runs the function's stopwatch.
    pub is_outermost: bool,
    pub is_dormant: bool,
    /// It has been handed over to the sampler. Its intervals go to the root, where nothing reads them.
    pub is_sampled: bool,
    /// A frame below was left first, so this one is no recursive call, whatever it looks like.
    is_interleaved: bool,
    /// Nothing above is true of it but the first, and it has room in the tree. It can be left the quick way.
    is_plain: bool,
}

impl Frame {
    #[inline(always)]
    fn new(path: &'static Path, function: &'static Function, token: Token, below: Word) -> Frame {
        Frame {
            path: path.folds_into.unwrap_or(path),
            charged: function,
            function,
            token,
            below,
            is_outermost: function.is_open.get() == 0,
            is_dormant: false,
            is_sampled: false,
            is_interleaved: false,
            is_plain: true,
        }
    }

    /// Has the intervals of this frame charged to `function` on `path`.
    pub fn charge_to(&mut self, path: &'static Path, function: &'static Function) {
        (self.path, self.charged, self.is_plain) = (path, function, false);
    }

    /// Leaves its self time to the sampler. It is now on the stack, above the word `below`.
    pub fn leave_to_sampler(&mut self, below: Word, root: Frame) {
        (self.below, self.is_sampled) = (below, true);
        self.charge_to(root.path, root.function);
    }

    /// Makes it dormant. Its function's stopwatch must have been stopped.
    pub fn fall_asleep(&mut self) {
        if self.is_outermost {
            self.function.is_open.set(0);
        }
        (self.is_outermost, self.is_dormant, self.is_plain) = (false, true, false);
        self.function.dormant.add(1);
    }

    /// Ends its sleep at the time `now`.
    pub fn wake(&mut self, now: i64) {
        self.close(now);
        (self.is_outermost, self.is_dormant) = (self.function.is_open.get() == 0, false);
        self.open(now);
    }

    #[inline(always)]
    fn open(&self, now: i64) {
        if self.is_outermost {
            self.function.is_open.set(1);
            self.function.total.start(now);
        }
    }

    #[inline(always)]
    fn close(&self, now: i64) {
        if self.is_outermost {
            self.function.total.stop(now);
            self.function.is_open.set(0);
        } else if self.is_dormant {
            self.function.dormant.set(self.function.dormant.get() - 1);
        }
    }

    /// The thread's call word while this is the innermost call.
    fn word(&self) -> Word {
        match self.function.site.call_key.get() {
            key if self.is_sampled && key.is_given() => self.below.enter(key),
            _ if self.is_sampled => self.below,
            _ => self.below.clocked(),
        }
    }

    fn is_scope(&self) -> bool {
        self.function.site.event().is_some()
    }
}

impl SharedTree {
    /// Adds the time of the interval to `usages`, and gives the time on the own clock.
    #[inline(always)]
    fn charge<const N: usize>(
        &self,
        usages: [&Usage; N],
        real: i64,
        calibration: Calibration,
    ) -> i64 {
        let last = self.last.get() as i64;
        let own = real - self.lag.get() as i64 - calibration.interval_cost;
        let now = own.max(last);
        // A clock that ticks coarsely gives most intervals too little, and a later one makes up for that.
        self.lag.set((real - own.max(last - calibration.tick)) as u64);
        // Before the usage, so that a reader can miss this interval but never see it twice.
        self.last.set(now as u64);
        fence(Release);
        usages.iter().for_each(|usage| usage.nanos.add((now - last) as u64));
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
        let (shared, below, (caller, _)) = (self.shared, stack::top(), self.try_innermost()?);
        let &Frame { path: top, is_dormant, .. } = self.frames.last()?;
        let path = self.index.find(caller, site.id()).filter(|_| top.role != Role::Other)?;
        let token = self.next_token();
        let frame = Frame::new(path, path.function, token, below);
        if !self.frames.try_push(frame) {
            return None;
        }
        let at = read_clock();
        let now = shared.charge([&top.usage], at, self.calibration);
        stack::set_top(below.clocked());
        if is_dormant {
            cold_path();
            shared.top_dormant.store(None);
        }
        shared.top_path.store(Some(frame.path));
        path.usage.calls.add(calls);
        frame.open(now);
        Some(Entered { token, at: Some(at) })
    }

    /// Leaves the innermost frame, if that is `token` and nothing else has to be done first.
    #[inline(always)]
    pub fn try_leave(&mut self, read_clock: impl FnOnce() -> i64, token: Token) -> bool {
        let [.., ref caller, ref top] = *self.frames else { return false };
        let is_innermost = top.token == token && stack::top() == top.below.clocked();
        if !is_innermost || !top.is_plain || !self.has_applied_control() {
            return false;
        }
        let shared = self.shared;
        top.close(shared.charge([&top.path.usage], read_clock(), self.calibration));
        stack::set_top(top.below);
        shared.top_path.store(Some(caller.path));
        if caller.is_dormant {
            cold_path();
            shared.top_dormant.store(Some(caller.function));
        }
        self.frames.truncate(self.frames.len() - 1);
        true
    }

    /// Enters a call of `site`, which is registered, or a later poll of one if `calls` is 0.
    pub fn enter(&mut self, site: &'static Site, calls: u64) -> Entered {
        let clock = self.clock.unwrap_or_else(|| self.start_clock(overhead::calibration()));
        if let Some(entered) = self.try_enter(|| clock.now(), site, calls) {
            return entered;
        }
        let (now, at) = self.end_interval(clock);
        let (caller, _) = self.innermost();
        let (path, function) = self.index.find_or_add(caller, site, self.shared);
        path.usages(function).for_each(|usage| usage.calls.add(calls));
        let frame = Frame::new(path, function, self.next_token(), stack::top());
        self.push(Frame { is_plain: path.role != Role::Other, ..frame });
        frame.open(now);
        // None of this was the program's time.
        self.shared.lag.set((clock.now() - now) as u64);
        Entered { token: frame.token, at: Some(at) }
    }

    /// Enters a call of `site`, which is paused. It is not counted, and mostly reads no clock.
    pub fn enter_dormant(&mut self, site: &'static Site) -> Token {
        let clock = self.clock.unwrap_or_else(|| self.start_clock(overhead::calibration()));
        self.apply_control();
        let (caller, function) = (self.top(), self.index.function(site, self.shared));
        let mut frame = Frame::new(caller.path, function, self.next_token(), stack::top());
        frame.is_outermost = false;
        frame.charge_to(caller.path, caller.charged);
        frame.fall_asleep();
        self.push(frame);
        // The caller's time is the sampler's, so this frame's must be too.
        if frame.below.unclocked() != Word::ROOT {
            self.end_interval(clock);
            self.hand_over();
        }
        frame.token
    }

    fn push(&mut self, frame: Frame) {
        self.frames.push(frame);
        stack::set_top(frame.below.clocked());
        self.publish_top();
    }

    /// Leaves the frame `token`, wherever it is.
    pub fn leave(&mut self, token: Token) -> Left {
        let Some(clock) = self.clock else { return Left::Owed(None) };
        if self.try_leave(|| clock.now(), token) {
            return Left::Credited;
        }
        let top = self.top();
        let is_unseen = top.token == token && top.is_dormant && !top.is_sampled;
        let (now, real) = match is_unseen && self.has_applied_control() {
            true => (0, 0),
            false => self.end_interval(clock),
        };
        self.remove_frame(token, now, real)
    }

    /// The innermost frame.
    pub(super) fn top(&self) -> Frame {
        self.frames[self.frames.len() - 1]
    }

    /// Charges the present interval. Gives the time on the own clock and on the real one.
    pub(super) fn end_interval(&mut self, clock: Clock) -> (i64, i64) {
        let real = clock.now();
        self.apply_control_at(real);
        let Frame { path, charged, .. } = self.top();
        let (shared, calibration) = (self.shared, self.calibration);
        let now = match path.role {
            Role::Other => shared.charge([&path.usage, &charged.overflow], real, calibration),
            _ => shared.charge([&path.usage], real, calibration),
        };
        (now, real)
    }

    /// Shows readers the innermost frame.
    pub(super) fn publish_top(&self) {
        let top = self.top();
        let is_unseen = top.is_dormant && !top.is_sampled;
        self.shared.top_dormant.store(is_unseen.then_some(top.function));
        self.shared.top_function.store(Some(top.charged));
        self.shared.top_path.store(Some(top.path));
    }

    #[inline(always)]
    fn next_token(&mut self) -> Token {
        self.last_token += 2;
        Token(NonZero::<u64>::MIN | self.last_token)
    }

    pub(super) fn push_root(&mut self, path: &'static Path) {
        static TREES: AtomicU64 = AtomicU64::new(0);
        self.last_token = TREES.fetch_add(1, Relaxed) << 46;
        let root = Frame::new(path, path.function, self.next_token(), Word::ROOT);
        self.frames.push(Frame { is_plain: false, is_outermost: false, ..root });
        self.publish_top();
    }

    #[cold]
    pub(super) fn start_clock(&mut self, calibration: Calibration) -> Clock {
        let clock = Clock::get();
        self.calibration = calibration;
        self.shared.lag.set(clock.now() as u64);
        *self.clock.insert(clock)
    }

    fn remove_frame(&mut self, token: Token, now: i64, real: i64) -> Left {
        let Some(at) = self.frames.iter().rposition(|frame| frame.token == token) else {
            let known = self.detached.iter().position(|&(detached, _)| detached == token);
            return Left::Owed(known.and_then(|at| self.detached.remove(at).1));
        };
        let frame = self.frames.remove(at);
        if frame.is_scope() {
            for above in &mut self.frames[at..] {
                (above.is_interleaved, above.is_plain) = (true, false);
            }
            match self.frames.get_mut(at) {
                Some(next) if next.below == frame.word() && !next.is_sampled => {
                    next.below = frame.below
                }
                None if stack::top() == frame.word() => stack::set_top(frame.below),
                // A sampled call around it has returned meanwhile, or has yet to.
                _ => {}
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
            stack::set_top(frame.below);
        }
        frame.close(now);
        self.publish_top();
        let is_owed = frame.is_interleaved && !frame.is_outermost && !frame.is_dormant;
        if is_owed { Left::Owed(None) } else { Left::Credited }
    }

    pub(super) fn close_all(&mut self) {
        if let Some(clock) = self.clock {
            let (now, _) = self.end_interval(clock);
            self.frames.iter().for_each(|frame| frame.close(now));
            self.frames.truncate(1);
            stack::set_top(stack::top().unclocked());
            self.publish_top();
        }
    }
}
