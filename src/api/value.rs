//! What the macros for values, keys and timers call.

use super::site::At;
#[cfg(feature = "enabled")]
use super::site::inlined_if;
#[cfg(feature = "enabled")]
use crate::record::hit;
use crate::stats::bound::Bound;
use crate::stats::key::Key;
use crate::stats::sample::Value;

/// Without `std` this is a parameter, for the compiler to infer.
#[cfg(feature = "std")]
pub(super) type Via = ();

/// `vprof!` and `nvprof!`.
#[inline(always)]
pub fn value<T: Value, const INLINED: bool>(value: T, at: At<INLINED>) -> T {
    when_enabled!({ inlined_if!(INLINED, hit::value(at.0, value.sample())) } else (at));
    value
}

/// `hprof!` and `nhprof!`. The bounds are the site's own, passed so that they fold into the code.
#[inline(always)]
pub fn bounded<T: Value, const INLINED: bool>(
    value: T,
    (at, bounds): (At<INLINED>, &'static [Bound]),
) -> T {
    when_enabled!({ inlined_if!(INLINED, hit::bounded(at.0, bounds, value.sample())) } else (at, bounds));
    value
}

/// `kprof!` and `nkprof!` without a value.
#[inline(always)]
pub fn key<K: Key<Via> + ?Sized, #[cfg(not(feature = "std"))] Via, const INLINED: bool>(
    key: &K,
    at: At<INLINED>,
) {
    when_enabled!({ inlined_if!(INLINED, hit::key(at.0, key)) } else (at, key));
}

/// `kprof!` and `nkprof!` with a value.
#[inline(always)]
pub fn key_and_value<
    K: Key<Via> + ?Sized,
    T: Value,
    #[cfg(not(feature = "std"))] Via,
    const INLINED: bool,
>(
    key: &K,
    value: T,
    at: At<INLINED>,
) -> T {
    when_enabled!({ inlined_if!(INLINED, hit::key_and_value(at.0, key, value.sample())) } else (at, key));
    value
}

/// `xyprof!` and `nxyprof!`.
#[inline(always)]
pub fn pair<X: Value, Y: Value, const INLINED: bool>(x: X, y: Y, at: At<INLINED>) -> (X, Y) {
    when_enabled!({ inlined_if!(INLINED, hit::pair(at.0, x.sample(), y.sample())) } else (at));
    (x, y)
}

/// `ntprof_begin!`.
#[inline(always)]
pub fn begin<const INLINED: bool>(at: At<INLINED>) {
    when_enabled!({ inlined_if!(INLINED, hit::begin(at.0)) } else (at));
}

/// `ntprof_end!`.
#[inline(always)]
pub fn end<const INLINED: bool>(at: At<INLINED>) {
    when_enabled!({ inlined_if!(INLINED, hit::end(at.0)) } else (at));
}
