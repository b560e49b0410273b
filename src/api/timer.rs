//! The value that `timer!` gives.

use core::fmt;
use core::task::Poll;

use super::function::{Watched, Watcher};
use super::site::At;
#[cfg(feature = "std")]
use super::value::Via;
use super::value::{key_and_value, value};
use crate::stats::key::Key;
use crate::stats::sample::{Primitive, Sample, Value};
#[cfg(feature = "enabled")]
use crate::sys::clock::Clock;

/// Records the wall time since it was made, when it is dropped. [`timer!`](crate::timer) makes one.
///
/// `K` is the type of its key, if it has one. The timer is `Send` and `Sync` if the key is.
#[must_use = "a timer records when it is dropped; bind it with `let _timer = ..`"]
pub struct Timer<K = ()> {
    at: At,
    key: K,
    /// Records with or without the key. It spares the type a bound that users could not name.
    record: fn(At, &K, Elapsed),
    #[cfg(feature = "enabled")]
    start: i64,
}

/// A `Duration` that stays in nanoseconds, to save dividing them into seconds and back.
struct Elapsed(u64);

impl Value for Elapsed {
    #[inline(always)]
    fn sample(&self) -> Sample {
        Sample { primitive: Primitive::Nanos(self.0), clamped: false }
    }
}

/// `timer!` without a key.
#[inline(always)]
pub fn timer<const INLINED: bool>(at: At<INLINED>) -> Timer {
    Timer::start(at.kept(), (), |at, (), elapsed| _ = value(elapsed, at))
}

/// `timer!` with a key.
#[inline(always)]
pub fn keyed_timer<K: Key<Via>, #[cfg(not(feature = "std"))] Via, const INLINED: bool>(
    at: At<INLINED>,
    key: K,
) -> Timer<K> {
    Timer::start(at.kept(), key, |at, key, elapsed| _ = key_and_value(key, elapsed, at))
}

impl<K> Timer<K> {
    #[inline(always)]
    fn start(at: At, key: K, record: fn(At, &K, Elapsed)) -> Timer<K> {
        when_enabled!({ Timer { at, key, record, start: Clock::get().now() } } else () { Timer { at, key, record } })
    }
}

impl<K> Drop for Timer<K> {
    #[inline(always)]
    fn drop(&mut self) {
        when_enabled!({
            // The clocks of two cores may differ by a little, and a task can move between them.
            let nanos = Clock::get().now().wrapping_sub(self.start).max(0);
            (self.record)(self.at, &self.key, Elapsed(nanos as u64));
        } else ());
    }
}

impl<K: fmt::Debug> fmt::Debug for Timer<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timer").field("key", &self.key).finish_non_exhaustive()
    }
}

/// A timer that runs from a future's first poll until it finishes or is dropped.
pub struct FutureTimer {
    at: At,
    running: Option<Timer>,
}

/// `#[vprof::time(quantiles)]` on an `async fn`.
#[inline(always)]
pub fn with_timer<F: Future, const INLINED: bool>(
    at: At<INLINED>,
    future: F,
) -> Watched<F, FutureTimer> {
    Watched::new(future, FutureTimer { at: at.kept(), running: None })
}

impl<T> Watcher<T> for FutureTimer {
    #[inline]
    fn watch(&mut self, poll: impl FnOnce() -> Poll<T>) -> Poll<T> {
        let running = self.running.take().unwrap_or_else(|| timer(self.at));
        let result = poll();
        self.running = result.is_pending().then_some(running);
        result
    }
}
