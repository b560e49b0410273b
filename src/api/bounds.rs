//! Turning the bounds of `hprof!` into constants, with errors that point at the guilty one.
//!
//! A failed `assert!` in a constant would underline the whole macro. An unmet trait bound underlines
//! the argument, so each check is a `const bool` in a trait that only `true` implements.

use core::time::Duration;

use crate::stats::bound::Bound;
use crate::stats::number::Number;

/// A bound as the user wrote it.
pub struct Written<T>(pub T);

// Methods that take `self` are tried first, so an untyped literal becomes an `i128` or an `f64`, and
// `1 << 40` does not overflow an `i32`. The method's name is what the error shows for other types.
macro_rules! conversions {
    ($($type:ty: $receiver:ty => $variant:ident),*) => {$(
        impl Written<$type> {
            /// The bound.
            pub const fn a_bound_must_be_a_number_or_a_duration(self: $receiver) -> Bound {
                Bound::new(Number::$variant(self.0 as _))
            }
        }
    )*};
}
conversions!(
    i128: Self => Int, f64: Self => Float, f32: &Self => Float,
    i8: &Self => Int, i16: &Self => Int, i32: &Self => Int, i64: &Self => Int, isize: &Self => Int,
    u8: &Self => Int, u16: &Self => Int, u32: &Self => Int, u64: &Self => Int, usize: &Self => Int
);

impl Written<u128> {
    /// The bound.
    pub const fn a_bound_must_be_a_number_or_a_duration(&self) -> Bound {
        let fits = self.0 <= i128::MAX as u128;
        Bound::new(if fits { Number::Int(self.0 as i128) } else { Number::Float(self.0 as f64) })
    }
}

impl Written<Duration> {
    /// The bound, in the nanoseconds in which a `Duration` is recorded.
    pub const fn a_bound_must_be_a_number_or_a_duration(&self) -> Bound {
        Bound::new(Number::Int(self.0.as_nanos() as i128))
    }
}

/// The outcome of a check. As a turbofish it would draw the underline away from the argument.
pub struct Holds<const HOLDS: bool>;

/// Implemented where a bound is in its right place.
#[diagnostic::on_unimplemented(
    message = "the bounds of a histogram must be finite and strictly rising",
    label = "this bound is not above the one before it, or is not finite",
    note = "list each bound once, from the least to the greatest: `[16, 256, 4096]`"
)]
pub trait Rises<const RISES: bool> {}

#[diagnostic::do_not_recommend]
impl<T> Rises<true> for T {}

/// Passes on a bound, if `RISES`.
pub const fn rising<const RISES: bool, T: Rises<RISES>>(_: Holds<RISES>, bound: T) -> Written<T> {
    Written(bound)
}

/// Whether there are bounds, and each may follow the one before it.
pub const fn all_rise(bounds: &[Bound]) -> bool {
    let (mut previous, mut rest) = (None, bounds);
    while let [bound, later @ ..] = rest
        && bound.follows(previous)
    {
        (previous, rest) = (Some(*bound), later);
    }
    rest.is_empty() && !bounds.is_empty()
}

/// Implemented where the C spelling's count is right.
#[diagnostic::on_unimplemented(
    message = "the count does not match the number of bounds after it",
    label = "this must be the number of bounds",
    note = "write `hprof!(n, 3, 16, 256, 4096)`, or leave the count out: `hprof!(n, [16, 256, 4096])`"
)]
pub trait Counts<const MATCHES: bool> {}

#[diagnostic::do_not_recommend]
impl<T> Counts<true> for T {}

/// Accepts a count, if `MATCHES`.
pub const fn counting<const MATCHES: bool, T: Counts<MATCHES> + Copy>(_: Holds<MATCHES>, _: T) {}

/// Whether `count` is `len`.
pub const fn counts(count: Bound, len: usize) -> bool {
    matches!(count.number, Number::Int(count) if count == len as i128)
}
