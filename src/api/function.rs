//! What the attributes and `tprof!` call.
//!
//! Unsafe code: `Watched` pins its future structurally. It never moves it, and has no `Drop`.
#![allow(unsafe_code)]

use core::pin::Pin;
use core::task::{Context, Poll};

use super::site::At;
#[cfg(feature = "enabled")]
use super::site::inlined_if;
#[cfg(feature = "enabled")]
use crate::{record::hit, record::site::Site, stats::recorded::AuxCounter};

/// Counts a call or a block.
#[inline(always)]
pub fn count<const INLINED: bool>(at: At<INLINED>) {
    when_enabled!({ if INLINED { hit::count(at.0) } else { count_by_call(at.0) } } else (at));
}

/// [`count`], for a block that is not to have it inlined.
#[cfg(feature = "enabled")]
#[inline(always)]
pub fn count_out_of_line<const INLINED: bool>(at: At<INLINED>) {
    count_by_call(at.0);
}

/// It is not generic, so it is as optimised as this crate is.
#[cfg(feature = "enabled")]
#[inline(never)]
fn count_by_call(site: &'static Site) {
    hit::count(site);
}

/// Counts a future that an `async fn` has returned.
#[inline(always)]
pub fn created<const INLINED: bool>(at: At<INLINED>) {
    when_enabled!({ inlined_if!(INLINED, hit::auxiliary(at.0, AuxCounter::Created, 1)) } else (at));
}

/// Times a function until it is dropped.
pub struct Call {
    #[cfg(feature = "enabled")]
    _call: hit::Call,
}

impl Call {
    /// Enters the function.
    #[inline(always)]
    pub fn enter<const INLINED: bool>(at: At<INLINED>) -> Call {
        when_enabled!({
            if INLINED { Call { _call: hit::Call::enter(at.0) } } else { Call::by_call(at.0) }
        } else (at) { Call {} })
    }

    #[cfg(feature = "enabled")]
    #[inline(never)]
    fn by_call(site: &'static Site) -> Call {
        Call { _call: hit::Call::enter(site) }
    }
}

/// Counts a call, and lets the sampler see it until this is dropped.
pub struct SampledCall {
    #[cfg(feature = "enabled")]
    _call: hit::SampledCall,
}

impl SampledCall {
    /// Enters the function.
    #[inline(always)]
    pub fn enter<const INLINED: bool>(at: At<INLINED>) -> SampledCall {
        when_enabled!({
            if INLINED { SampledCall { _call: hit::SampledCall::enter(at.0) } } else { SampledCall::by_call(at.0) }
        } else (at) { SampledCall {} })
    }

    #[cfg(feature = "enabled")]
    #[inline(never)]
    fn by_call(site: &'static Site) -> SampledCall {
        SampledCall { _call: hit::SampledCall::enter(site) }
    }
}

/// Times a `tprof!` scope until it is dropped.
pub struct Scope(#[cfg(feature = "enabled")] hit::Scope);

impl Scope {
    /// A scope that is not yet open.
    #[inline(always)]
    pub fn closed() -> Scope {
        when_enabled!({ Scope(hit::Scope::default()) } else () { Scope() })
    }

    /// Opens the scope, in the place where it will stay.
    #[inline(always)]
    pub fn enter<const INLINED: bool>(&mut self, at: At<INLINED>) {
        when_enabled!({ inlined_if!(INLINED, self.0.enter(at.0)) } else (at));
    }
}

/// The body of an `async fn`, with something that sees each of its polls.
pub struct Watched<F, W> {
    future: F,
    watcher: W,
}

impl<F, W> Watched<F, W> {
    #[inline(always)]
    pub(super) fn new(future: F, watcher: W) -> Self {
        Watched { future, watcher }
    }
}

/// What sees the polls of a future that gives a `T`.
pub trait Watcher<T> {
    /// Makes one poll, by calling `poll`.
    fn watch(&mut self, poll: impl FnOnce() -> Poll<T>) -> Poll<T>;
}

impl<F: Future, W: Watcher<F::Output>> Future for Watched<F, W> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        // SAFETY: `future` is pinned again at once, and nothing is moved.
        let this = unsafe { self.get_unchecked_mut() };
        // SAFETY: see the top of the file.
        let future = unsafe { Pin::new_unchecked(&mut this.future) };
        this.watcher.watch(|| future.poll(context))
    }
}

/// Counts a future as started and finished, and perhaps times it, by the clock or by samples.
pub struct Polls<const TIMED: bool, const SAMPLED: bool = false>(
    #[cfg(feature = "enabled")] hit::Polls,
);

impl<const TIMED: bool, const SAMPLED: bool> Polls<TIMED, SAMPLED> {
    #[cfg(feature = "enabled")]
    const TIMING: hit::Timing = match (TIMED, SAMPLED) {
        (false, _) => hit::Timing::None,
        (true, false) => hit::Timing::Clock,
        (true, true) => hit::Timing::Samples,
    };

    #[inline(always)]
    fn new(at: At) -> Self {
        when_enabled!({ Polls(hit::Polls::new(at.0)) } else (at) { Polls() })
    }
}

impl<T, const TIMED: bool, const SAMPLED: bool> Watcher<T> for Polls<TIMED, SAMPLED> {
    #[inline(always)]
    fn watch(&mut self, poll: impl FnOnce() -> Poll<T>) -> Poll<T> {
        when_enabled!({ self.0.poll(Self::TIMING, poll) } else () { poll() })
    }
}

/// Counts `future` as started and finished.
#[inline(always)]
pub fn counted<F: Future, const INLINED: bool>(
    at: At<INLINED>,
    future: F,
) -> Watched<F, Polls<false>> {
    Watched::new(future, Polls::new(at.kept()))
}

/// Counts `future` as started and finished, and times its polls and the waits between them.
#[inline(always)]
pub fn timed<F: Future, const INLINED: bool>(
    at: At<INLINED>,
    future: F,
) -> Watched<F, Polls<true>> {
    Watched::new(future, Polls::new(at.kept()))
}

/// As [`timed`], but the polls are sampled.
#[inline(always)]
pub fn sampled<F: Future, const INLINED: bool>(
    at: At<INLINED>,
    future: F,
) -> Watched<F, Polls<true, true>> {
    Watched::new(future, Polls::new(at.kept()))
}
