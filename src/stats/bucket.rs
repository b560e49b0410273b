//! The numbering of the automatic distribution's buckets. Saved profiles hold these numbers.
//!
//! Each power of two is cut into 128 equal buckets, so the middle of one is within 0.4% of all
//! that it holds. Numbers rise with the values.
//!
//! - **Integers** from 0 to 255 are their own numbers, and each later power of two takes 128 more.
//!   These are the buckets of an HDR histogram with two significant digits. A negative `v` has the
//!   number `!n`, where `n` is the number of `!v`.
//! - **Floats:** zero has the number 0. Positive floats count up from 1 for 2^-1074, and a negative
//!   one has the negated number of its magnitude.

use super::float_sum::power_of_two;

/// Buckets in one power of two.
pub const PER_OCTAVE: i32 = 128;
/// The exponent of the least positive float.
pub const LEAST_EXPONENT: i32 = -1074;
/// The numbers that integers can have.
#[cfg(any(test, feature = "load"))]
pub const INT_BUCKETS: std::ops::RangeInclusive<i32> =
    !of_magnitude(i64::MAX as u64)..=of_magnitude(u64::MAX);
/// The numbers that finite floats can have.
#[cfg(any(test, feature = "load"))]
pub const FLOAT_BUCKETS: std::ops::RangeInclusive<i32> =
    -of_octave(1023, 127)..=of_octave(1023, 127);

/// The bucket of an integer that is not negative.
pub const fn of_magnitude(value: u64) -> i32 {
    let dropped_bits = 56_u32.saturating_sub(value.leading_zeros());
    dropped_bits as i32 * PER_OCTAVE + (value >> dropped_bits) as i32
}

/// The bucket of an integer from `i64::MIN` to `u64::MAX`.
pub const fn of_int(value: i128) -> i32 {
    if value < 0 { !of_magnitude(!value as u64) } else { of_magnitude(value as u64) }
}

/// The least and the greatest integer in `bucket`, one of [`INT_BUCKETS`].
pub fn int_range(bucket: i32) -> (i128, i128) {
    if bucket < 0 {
        let (low, high) = int_range(!bucket);
        return (!high, !low);
    }
    let dropped_bits = (bucket / PER_OCTAVE - 1).max(0);
    let low = i128::from(bucket - dropped_bits * PER_OCTAVE) << dropped_bits;
    (low, low + (1 << dropped_bits) - 1)
}

/// The bucket of the positive floats from `(1 + step / 128) * 2^exponent`.
pub const fn of_octave(exponent: i32, step: i32) -> i32 {
    1 + (exponent - LEAST_EXPONENT) * PER_OCTAVE + step
}

/// The exponent and the 52 fraction bits of a finite float other than zero. A subnormal is
/// normalised, so that it is bucketed as finely as any other.
#[inline(always)]
pub fn split(value: f64) -> (i32, u64) {
    let (normal, shift) =
        if value.is_normal() { (value, 0) } else { (value * power_of_two(64), 64) };
    let bits = normal.abs().to_bits();
    ((bits >> 52) as i32 - 1023 - shift, bits & ((1 << 52) - 1))
}

/// The bucket of a finite float.
pub fn of_float(value: f64) -> i32 {
    if value == 0.0 {
        return 0;
    }
    let (exponent, fraction) = split(value);
    let magnitude = of_octave(exponent, (fraction >> 45) as i32);
    if value < 0.0 { -magnitude } else { magnitude }
}

/// The edges of `bucket`, one of [`FLOAT_BUCKETS`], lower first. It holds the one nearer to zero.
pub fn float_range(bucket: i32) -> (f64, f64) {
    if bucket <= 0 {
        let (low, high) = if bucket == 0 { return (0.0, 0.0) } else { float_range(-bucket) };
        return (-high, -low);
    }
    let exponent = (bucket - 1) / PER_OCTAVE + LEAST_EXPONENT;
    let edge = |step: i32| {
        let scaled = (1.0 + f64::from(step) / f64::from(PER_OCTAVE)) * power_of_two(exponent / 2);
        (scaled * power_of_two(exponent - exponent / 2)).min(f64::MAX)
    };
    let step = (bucket - 1) % PER_OCTAVE;
    (edge(step), edge(step + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integer_buckets_tile_the_64_bit_range() {
        let mut next = i128::from(i64::MIN);
        for bucket in INT_BUCKETS {
            let (low, high) = int_range(bucket);
            assert_eq!(low, next);
            if bucket >= 0 {
                assert_eq!([low, high].map(|edge| of_magnitude(edge as u64)), [bucket; 2]);
            }
            next = high + 1;
        }
        assert_eq!(next, 1 << 64);
    }

    #[test]
    fn a_float_lies_between_the_edges_of_its_bucket() {
        let mut random = fastrand::Rng::with_seed(1);
        let floats = (0..20_000).map(|_| f64::from_bits(random.u64(..) >> random.u32(0..64)));
        for value in floats.chain([f64::MAX, f64::MIN, -0.0]).filter(|value| value.is_finite()) {
            let (low, high) = float_range(of_float(value));
            assert!(FLOAT_BUCKETS.contains(&of_float(value)));
            assert!(low <= value && value <= high, "{low:e} {value:e} {high:e}");
            assert!(high - low <= value.abs() / 127.0 + 5e-324, "{low:e} {value:e} {high:e}");
        }
    }
}
