//! A sum in two parts that only grow, which is what a Prometheus counter needs.

/// The sum of the positive values, and that of the magnitudes of the negative ones. Both are finite.
///
/// Rounding never makes a float smaller by adding to it. So a part never falls as values come in, as
/// long as they are added in the same order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SignedSum(pub [f64; 2]);

impl SignedSum {
    /// The sum of one `value`. It also stands for a sum of which only the balance is known.
    #[inline(always)]
    pub fn of(value: f64) -> SignedSum {
        // PERF: unlike `max`, these comparisons are one instruction each.
        SignedSum([if value > 0.0 { value } else { 0.0 }, if -value > 0.0 { -value } else { 0.0 }])
    }

    /// The sum of both, which may be infinite until it is [`finite`](SignedSum::finite).
    #[inline(always)]
    pub fn plus(self, other: SignedSum) -> SignedSum {
        SignedSum([self.0[0] + other.0[0], self.0[1] + other.0[1]])
    }

    /// The same, where a part that has overflowed is the greatest float.
    pub fn finite(self) -> SignedSum {
        SignedSum(self.0.map(|part| part.min(f64::MAX)))
    }

    /// What was added after `earlier`.
    pub fn since(self, earlier: SignedSum) -> SignedSum {
        SignedSum([0, 1].map(|sign| (self.0[sign] - earlier.0[sign]).max(0.0)))
    }
}
