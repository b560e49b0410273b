//! Timed scopes, and the polls of futures.

use std::cell::Cell;

use super::site::Site;
use super::tree::{Left, Token, Tree};
use super::{hit, thread};
use crate::stats::recorded::AuxCounter;
use crate::sys::clock::Clock;
use crate::sys::fork;

/// A guard at most this far above the stack pointer is taken to be on the stack.
const STACK_REACH: usize = 1 << 20;

/// Whether `guard` is in this thread's stack, which reaches down to `below`.
fn is_on_stack(guard: usize, below: usize) -> bool {
    thread_local!(static BEYOND: Cell<u8> = const { Cell::new(0) });
    // Threads keep their locals just above their stacks, and a heap may well be mapped above that.
    let beyond = BEYOND.with(|local| local.as_ptr().addr());
    guard.wrapping_sub(below) < STACK_REACH.min(beyond.wrapping_sub(below))
}

fn nanos_since(start: i64) -> u64 {
    (Clock::get().now() - start).max(0) as u64
}

/// A timed call of a function, which ends when this is dropped.
pub struct Call(Option<Token>);

impl Call {
    /// Enters a call of `site`.
    #[inline(always)]
    pub fn enter(site: &'static Site) -> Call {
        Call(Tree::enter(site, 1).map(|entered| entered.token))
    }
}

impl Drop for Call {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(token) = self.0 {
            Tree::leave(token);
        }
    }
}

/// A `tprof!` scope, which unlike a call may be held across an `.await`.
///
/// The compiler keeps such a guard in its future. Where that is on the heap, as a spawned task is,
/// the guard's address gives it away, and it stays off the thread's stack altogether.
#[derive(Default)]
pub struct Scope(Option<OpenScope>);

struct OpenScope {
    site: &'static Site,
    token: Option<Token>,
    start: i64,
    generation: u32,
}

impl Scope {
    /// Opens the scope. It must be where it will stay.
    #[inline(always)]
    pub fn enter(&mut self, site: &'static Site) {
        if site.is_running() {
            self.open(site);
        }
    }

    #[inline(never)]
    fn open(&mut self, site: &'static Site) {
        let generation = fork::generation();
        if is_on_stack(std::ptr::from_mut(self).addr(), (&raw const generation).addr()) {
            self.0 = Tree::enter(site, 1).map(|entered| OpenScope {
                site,
                token: Some(entered.token),
                start: entered.at,
                generation,
            });
        } else if thread::records(site) {
            hit::count(site);
            self.0 = Some(OpenScope { site, token: None, start: Clock::get().now(), generation });
        }
    }
}

impl Drop for Scope {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(scope) = &self.0
            && let Left::Owed(since) = scope.token.map_or(Left::Owed(None), Tree::leave)
        {
            scope.credit_wall_time(since);
        }
    }
}

impl OpenScope {
    #[cold]
    fn credit_wall_time(&self, since: Option<i64>) {
        if self.generation == fork::generation() {
            let start = since.unwrap_or(self.start).max(self.site.zeroed.time.get() as i64);
            hit::auxiliary(self.site, AuxCounter::Suspended, 1);
            hit::auxiliary(self.site, AuxCounter::SuspendedTime, nanos_since(start));
        }
    }
}

/// The state of one future of an `async fn`.
pub struct Polls {
    site: &'static Site,
    stage: Stage,
}

#[derive(Clone, Copy)]
enum Stage {
    Unstarted,
    Started,
    /// Timed, and between polls since this time.
    Waiting(i64),
}

impl Polls {
    /// A future that has not been polled.
    pub fn new(site: &'static Site) -> Polls {
        Polls { site, stage: Stage::Unstarted }
    }

    /// Accounts for one poll, which `poll` makes.
    #[inline(always)]
    pub fn poll<T>(
        &mut self,
        timed: bool,
        poll: impl FnOnce() -> std::task::Poll<T>,
    ) -> std::task::Poll<T> {
        let call = self.before(timed);
        let result = poll();
        drop(call);
        self.after(timed, result.is_ready());
        result
    }

    fn before(&mut self, timed: bool) -> Call {
        let first = matches!(self.stage, Stage::Unstarted);
        self.stop_waiting();
        if first {
            hit::auxiliary(self.site, AuxCounter::Started, 1);
            if !timed {
                hit::count(self.site);
            }
        }
        Call(
            timed
                .then(|| Tree::enter(self.site, first.into()))
                .flatten()
                .map(|entered| entered.token),
        )
    }

    fn after(&mut self, timed: bool, ready: bool) {
        if ready {
            hit::auxiliary(self.site, AuxCounter::Finished, 1);
        } else if timed && self.site.is_running() {
            self.stage = Stage::Waiting(Clock::get().now());
        }
    }

    fn stop_waiting(&mut self) {
        if let Stage::Waiting(since) = std::mem::replace(&mut self.stage, Stage::Started) {
            hit::auxiliary(
                self.site,
                AuxCounter::Waiting,
                nanos_since(since.max(self.site.zeroed.time.get() as i64)),
            );
        }
    }
}

impl Drop for Polls {
    fn drop(&mut self) {
        self.stop_waiting();
    }
}
