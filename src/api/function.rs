//! What the attributes and `tprof!` call.
//!
//! Unsafe code: `Tracked` pins its future structurally. It never moves it, and has no `Drop`.
#![allow(unsafe_code)]

use core::pin::Pin;
use core::task::{Context, Poll};

use super::site::At;
#[cfg(feature = "enabled")]
use crate::{
    record::{hit, scope},
    stats::recorded::AuxCounter,
};

/// Counts a call or a block.
#[cfg_attr(not(all(feature = "enabled", debug_assertions)), inline(always))]
pub fn count(at: At) {
    when_enabled!({ hit::count(at.0) } else (at));
}

/// Counts a future that an `async fn` has returned.
#[cfg_attr(not(all(feature = "enabled", debug_assertions)), inline(always))]
pub fn created(at: At) {
    when_enabled!({ hit::auxiliary(at.0, AuxCounter::Created, 1) } else (at));
}

/// Times a function until it is dropped.
pub struct Call {
    #[cfg(feature = "enabled")]
    _call: scope::Call,
}

impl Call {
    /// Enters the function.
    #[cfg_attr(not(all(feature = "enabled", debug_assertions)), inline(always))]
    pub fn enter(at: At) -> Call {
        when_enabled!({ Call { _call: scope::Call::enter(at.0) } } else (at) { Call {} })
    }
}

/// Times a `tprof!` scope until it is dropped.
pub struct Scope(#[cfg(feature = "enabled")] scope::Scope);

impl Scope {
    /// A scope that is not yet open.
    #[inline(always)]
    pub fn closed() -> Scope {
        when_enabled!({ Scope(scope::Scope::default()) } else () { Scope() })
    }

    /// Opens the scope, in the place where it will stay.
    #[cfg_attr(not(all(feature = "enabled", debug_assertions)), inline(always))]
    pub fn enter(&mut self, at: At) {
        when_enabled!({ self.0.enter(at.0) } else (at));
    }
}

/// The body of an `async fn`, counted and perhaps timed.
pub struct Tracked<F, const TIMED: bool> {
    future: F,
    #[cfg(feature = "enabled")]
    polls: scope::Polls,
}

#[inline(always)]
fn tracked<F, const TIMED: bool>(at: At, future: F) -> Tracked<F, TIMED> {
    when_enabled!({ Tracked { future, polls: scope::Polls::new(at.0) } } else (at) { Tracked { future } })
}

/// Counts `future` as started and finished.
#[inline(always)]
pub fn counted<F: Future>(at: At, future: F) -> Tracked<F, false> {
    tracked(at, future)
}

/// Counts `future` as started and finished, and times its polls and the waits between them.
#[inline(always)]
pub fn timed<F: Future>(at: At, future: F) -> Tracked<F, true> {
    tracked(at, future)
}

impl<F: Future, const TIMED: bool> Future for Tracked<F, TIMED> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        // SAFETY: `future` is pinned again at once, and nothing is moved.
        let this = unsafe { self.get_unchecked_mut() };
        // SAFETY: see the top of the file.
        let future = unsafe { Pin::new_unchecked(&mut this.future) };
        when_enabled!({ this.polls.poll(TIMED, || future.poll(context)) } else () { future.poll(context) })
    }
}
