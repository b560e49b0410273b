//! What the macros for values, keys and timers call.

use super::site::At;
#[cfg(feature = "enabled")]
use crate::record::hit;
use crate::stats::bound::Bound;
use crate::stats::key::Key;
use crate::stats::sample::Value;

/// Without `std` this is a parameter, for the compiler to infer.
#[cfg(feature = "std")]
pub(super) type Via = ();

/// `vprof!` and `nvprof!`.
#[cfg_attr(not(all(feature = "enabled", debug_assertions)), inline(always))]
pub fn value<T: Value>(value: T, at: At) -> T {
    when_enabled!({ hit::value(at.0, value.sample()) } else (at));
    value
}

/// `hprof!` and `nhprof!`. The bounds are the site's own, passed so that they fold into the code.
#[cfg_attr(not(all(feature = "enabled", debug_assertions)), inline(always))]
pub fn bounded<T: Value>(value: T, (at, bounds): (At, &'static [Bound])) -> T {
    when_enabled!({ hit::bounded(at.0, bounds, value.sample()) } else (at, bounds));
    value
}

/// `kprof!` and `nkprof!` without a value.
#[cfg_attr(not(all(feature = "enabled", debug_assertions)), inline(always))]
pub fn key<K: Key<Via> + ?Sized, #[cfg(not(feature = "std"))] Via>(key: &K, at: At) {
    when_enabled!({ hit::key(at.0, key) } else (at, key));
}

/// `kprof!` and `nkprof!` with a value.
#[cfg_attr(not(all(feature = "enabled", debug_assertions)), inline(always))]
pub fn key_and_value<K: Key<Via> + ?Sized, T: Value, #[cfg(not(feature = "std"))] Via>(
    key: &K,
    value: T,
    at: At,
) -> T {
    when_enabled!({ hit::key_and_value(at.0, key, value.sample()) } else (at, key));
    value
}

/// `xyprof!` and `nxyprof!`.
#[cfg_attr(not(all(feature = "enabled", debug_assertions)), inline(always))]
pub fn pair<X: Value, Y: Value>(x: X, y: Y, at: At) -> (X, Y) {
    when_enabled!({ hit::pair(at.0, x.sample(), y.sample()) } else (at));
    (x, y)
}

/// `ntprof_begin!`.
#[inline(always)]
pub fn begin(at: At) {
    when_enabled!({ hit::begin(at.0) } else (at));
}

/// `ntprof_end!`.
#[inline(always)]
pub fn end(at: At) {
    when_enabled!({ hit::end(at.0) } else (at));
}
