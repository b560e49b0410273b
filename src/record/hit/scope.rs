//! Timed scopes, and the polls of futures.

use std::task::Poll;

use super::call::{Call, SampledCall, enter, leave};
use super::counts::{auxiliary, count};
use crate::record::site::Site;
use crate::record::thread;
use crate::record::tree::{self, Left, Line, Token};
use crate::stats::recorded::AuxCounter;
use crate::sys::clock::Clock;
use crate::sys::{fork, stack};

/// The nanoseconds since `start`, or since `site` was zeroed if that is later.
fn nanos_since(start: i64, site: &Site) -> u64 {
    (Clock::get().now() - start.max(site.zeroed.time())).max(0) as u64
}

/// A `tprof!` scope, which unlike a call may be held across an `.await`.
///
/// The compiler keeps such a guard in its future. Where that is on the heap, as a spawned task is,
/// the guard's address gives it away, and it stays out of the thread's call tree altogether.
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
        if !site.is_stopped() {
            self.open(site);
        }
    }

    #[inline(never)]
    fn open(&mut self, site: &'static Site) {
        let generation = fork::generation();
        if stack::holds(std::ptr::from_mut(self).addr()) {
            self.0 = enter(site, 1).map(|entered| OpenScope {
                site,
                token: Some(entered.token),
                start: entered.at.unwrap_or_else(|| Clock::get().now()),
                generation,
            });
        } else if thread::records(site) {
            count(site);
            self.0 = Some(OpenScope { site, token: None, start: Clock::get().now(), generation });
        }
    }
}

impl Drop for Scope {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(scope) = &self.0
            && let Left::Owed(since) = scope.token.map_or(Left::Owed(None), leave)
        {
            scope.credit_wall_time(since);
        }
    }
}

impl OpenScope {
    #[cold]
    fn credit_wall_time(&self, since: Option<i64>) {
        if self.generation == fork::generation() {
            let nanos = nanos_since(since.unwrap_or(self.start), self.site);
            auxiliary(self.site, AuxCounter::Suspended, 1);
            auxiliary(self.site, AuxCounter::SuspendedTime, nanos);
        }
    }
}

/// How the polls of a future are timed.
#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    None,
    Clock,
    Samples,
}

/// The state of one future of an `async fn`.
pub struct Polls {
    site: &'static Site,
    stage: Stage,
    /// The line at which it is suspended, if its lines are marked.
    line: Option<&'static Line>,
}

/// One of two constants, or the time since which a timed future has been between polls. An enum would add a
/// word to every future.
#[derive(Clone, Copy, PartialEq)]
struct Stage(i64);

impl Stage {
    const UNSTARTED: Stage = Stage(i64::MIN);
    const STARTED: Stage = Stage(i64::MIN + 1);
}

impl Polls {
    /// A future that has not been polled.
    pub fn new(site: &'static Site) -> Polls {
        Polls { site, stage: Stage::UNSTARTED, line: None }
    }

    /// Accounts for one poll, which `poll` makes.
    #[inline(always)]
    pub fn poll<T>(&mut self, timing: Timing, poll: impl FnOnce() -> Poll<T>) -> Poll<T> {
        let is_first = self.before(timing != Timing::None);
        let clocked = (timing == Timing::Clock).then(|| Call::poll(self.site, is_first));
        let sampled = (timing == Timing::Samples).then(|| SampledCall::poll(self.site, is_first));
        let callers_line = tree::stack::line();
        tree::stack::set_line(self.line.or(callers_line));
        let result = poll();
        self.line = tree::stack::line();
        tree::stack::set_line(callers_line);
        drop((clocked, sampled));
        self.after(timing != Timing::None, result.is_ready());
        result
    }

    /// Says whether this is the first poll.
    fn before(&mut self, is_timed: bool) -> bool {
        let is_first = self.stage == Stage::UNSTARTED;
        self.stop_waiting();
        if is_first {
            auxiliary(self.site, AuxCounter::Started, 1);
            if !is_timed {
                count(self.site);
            }
        }
        is_first
    }

    fn after(&mut self, is_timed: bool, is_ready: bool) {
        if is_ready {
            auxiliary(self.site, AuxCounter::Finished, 1);
        } else if is_timed && self.site.is_running() {
            self.stage = Stage(Clock::get().now());
        }
    }

    fn stop_waiting(&mut self) {
        let stage @ Stage(since) = std::mem::replace(&mut self.stage, Stage::STARTED);
        if !matches!(stage, Stage::UNSTARTED | Stage::STARTED) {
            auxiliary(self.site, AuxCounter::Waiting, nanos_since(since, self.site));
        }
    }
}

impl Drop for Polls {
    fn drop(&mut self) {
        self.stop_waiting();
    }
}
