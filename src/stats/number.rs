//! The one number type of hooks and profiles.

use core::cmp::Ordering;
use core::fmt;

/// A sum, an extreme or a quantile: an exact integer, or a float.
///
/// A `bool` counts as 0 or 1, a `char` as its code point and a `Duration` as nanoseconds. A
/// `Number` compares exactly with another one and with the primitive numbers.
///
/// ```
/// use vprof::Number;
///
/// assert_eq!(Number::Int(3), 3);
/// assert_eq!(Number::Int(3), Number::Float(3.0));
/// assert!(Number::Float(2.5) < 3);
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Number {
    /// From a probe that saw only integers.
    Int(i128),
    /// From a probe that saw a float.
    Float(f64),
}

impl Number {
    /// The nearest `f64`.
    pub const fn as_f64(self) -> f64 {
        #[inline(never)]
        const fn wide(int: i128) -> f64 {
            int as f64
        }
        match self {
            // The processor converts 64 bits itself, while 128 take a call.
            Number::Int(int) if int as i64 as i128 == int => int as i64 as f64,
            Number::Int(int) => wide(int),
            Number::Float(float) => float,
        }
    }

    /// The exact integer, or `None` for a float.
    pub const fn as_i128(self) -> Option<i128> {
        match self {
            Number::Int(int) => Some(int),
            Number::Float(_) => None,
        }
    }

    /// Compares without rounding the integer to a float. `None` if either is NaN.
    pub(crate) const fn compare(self, other: Number) -> Option<Ordering> {
        const fn order(less: bool, greater: bool) -> Option<Ordering> {
            Some(match (less, greater) {
                (true, _) => Ordering::Less,
                (_, true) => Ordering::Greater,
                _ => Ordering::Equal,
            })
        }
        let (left, right) = (self.as_f64(), other.as_f64());
        match (self, other) {
            (Number::Int(a), Number::Int(b)) => order(a < b, a > b),
            _ if left.is_nan() || right.is_nan() => None,
            (Number::Int(a), Number::Float(b)) if left == right => {
                order(a < b as i128, a > b as i128)
            }
            (Number::Float(a), Number::Int(b)) if left == right => {
                order((a as i128) < b, a as i128 > b)
            }
            _ => order(left < right, left > right),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Number::Int(int) => int.fmt(f),
            Number::Float(float) => float.fmt(f),
        }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        self.compare(*other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        self.compare(*other)
    }
}

// `Number` is only ever the left side: an impl on a primitive would break type inference in the
// crate being probed.
macro_rules! primitives {
    ($variant:ident as $wide:ty: $($primitive:ty)*) => {$(
        impl From<$primitive> for Number {
            fn from(primitive: $primitive) -> Number {
                Number::$variant(primitive as $wide)
            }
        }

        impl PartialEq<$primitive> for Number {
            fn eq(&self, other: &$primitive) -> bool {
                *self == Number::from(*other)
            }
        }

        impl PartialOrd<$primitive> for Number {
            fn partial_cmp(&self, other: &$primitive) -> Option<Ordering> {
                self.compare(Number::from(*other))
            }
        }
    )*};
}
primitives!(Int as i128: u8 u16 u32 u64 usize i8 i16 i32 i64 i128 isize);
primitives!(Float as f64: f32 f64);

#[cfg(test)]
mod tests {
    use super::Number::{Float, Int};

    #[test]
    fn an_integer_is_not_rounded_to_compare_with_a_float() {
        let big = 1_i128 << 60;
        assert!(Int(big + 1) > Float(big as f64));
        assert!(Float(big as f64) > Int(big - 1));
        assert_eq!(Int(big), Float(big as f64));
        assert_eq!(Int(0).partial_cmp(&Float(f64::NAN)), None);
    }
}
