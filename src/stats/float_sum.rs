//! A sum of floats that is right to rounding and cannot overflow on the way.

/// 2^`exponent`, for the exponents of normal floats.
pub const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The sum `rounded + error + huge * 2^128`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FloatSum {
    pub rounded: f64,
    /// What rounding took from `rounded`.
    pub error: f64,
    /// The terms of `HUGE` and above, divided by 2^128.
    pub huge: f64,
}

impl FloatSum {
    /// 2^64 terms of less than this magnitude cannot overflow.
    pub const HUGE: f64 = power_of_two(900);
    const SCALE: f64 = power_of_two(128);

    /// The sum of `count` terms that are all `term`.
    pub fn product(term: f64, count: u64) -> FloatSum {
        let mut sum = FloatSum::default();
        if term.abs() >= Self::HUGE {
            sum.huge = term / Self::SCALE * count as f64;
        } else {
            sum.add(term * count as f64);
        }
        sum
    }

    /// Adds a finite term.
    #[inline(always)]
    pub fn add(&mut self, term: f64) {
        if term.abs() >= Self::HUGE {
            self.huge += term / Self::SCALE;
            return;
        }
        // Knuth's two-sum, which finds the rounding error of an addition exactly.
        let sum = self.rounded + term;
        let absorbed = sum - self.rounded;
        self.error += (self.rounded - (sum - absorbed)) + (term - absorbed);
        self.rounded = sum;
    }

    /// Adds `int * 2^exponent`, where `exponent` is that of a float's last bit.
    pub fn add_scaled(&mut self, int: i128, exponent: i32) {
        let high = int as f64;
        for part in [high, int.saturating_sub(high as i128) as f64] {
            if exponent > 700 {
                self.huge += part * power_of_two(exponent - 128);
            } else {
                // In two steps, since 2^exponent may be below the normal floats.
                self.add(part * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2));
            }
        }
    }

    /// Adds `other`.
    pub fn merge(&mut self, other: &FloatSum) {
        self.add(other.rounded);
        self.error += other.error;
        self.huge += other.huge;
    }

    /// The sum divided by `divisor`. It is infinite only if the true quotient is beyond `f64`.
    pub fn divided_by(&self, divisor: f64) -> f64 {
        (self.rounded + self.error) / divisor + self.huge / divisor * Self::SCALE
    }

    /// The sum.
    pub fn value(&self) -> f64 {
        self.divided_by(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sum(terms: &[f64]) -> FloatSum {
        let mut sum = FloatSum::default();
        terms.iter().for_each(|&term| sum.add(term));
        sum
    }

    #[test]
    fn small_terms_survive_large_ones() {
        assert_eq!(sum(&[1e100, 1.0, -1e100]).value(), 1.0);
        assert_eq!(sum(&[f64::MAX, f64::MAX, 0.5, -f64::MAX, -f64::MAX]).value(), 0.5);
    }

    #[test]
    fn a_sum_beyond_the_floats_still_has_a_mean() {
        let sum = sum(&[f64::MAX, f64::MAX]);
        assert_eq!((sum.value(), sum.divided_by(2.0)), (f64::INFINITY, f64::MAX));
    }
}
