//! The automatic distribution: counts in the buckets that [`bucket`] numbers.

use super::bucket::{self, PER_OCTAVE};
use super::number::Number;

/// Floats this many powers of two below the largest magnitude join zero's bucket.
const FLOAT_OCTAVES: i32 = 64;

/// The buckets that were hit.
///
/// They are a sorted list and not an HDR histogram, whose least size is 2 KiB for each sign: a
/// profile may hold 100,000 probes with a few values each, and floats need the list in any case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Distribution {
    /// Whether the buckets are numbered as floats.
    pub float: bool,
    /// Bucket numbers, strictly rising, each with a count above zero.
    pub buckets: Vec<(i32, u64)>,
    /// Floats in zero's bucket that were not zero.
    pub tiny: u64,
}

impl Distribution {
    /// The distribution of `buckets`, which may be in any order and repeat.
    pub fn new(float: bool, mut buckets: Vec<(i32, u64)>) -> Distribution {
        buckets.retain(|&(_, count)| count > 0);
        buckets.sort();
        let mut distribution = Distribution { float, buckets, tiny: 0 };
        distribution.tidy();
        distribution
    }

    /// The number of values.
    pub fn count(&self) -> u64 {
        self.buckets.iter().fold(0, |total, &(_, count)| total.saturating_add(count))
    }

    /// Each bucket's least value, greatest value and count. A float bucket holds only the edge that
    /// is nearer to zero.
    pub fn ranges(&self) -> impl Iterator<Item = (Number, Number, u64)> + '_ {
        self.buckets.iter().map(|&(number, count)| {
            if self.float {
                let (low, high) = bucket::float_range(number);
                (Number::Float(low), Number::Float(high), count)
            } else {
                let (low, high) = bucket::int_range(number);
                (Number::Int(low), Number::Int(high), count)
            }
        })
    }

    /// Adds `other`. Integers and floats merge as floats.
    pub fn merge(&mut self, other: &Distribution) {
        match (self.float, other.float) {
            (false, true) => *self = self.as_floats(),
            (true, false) => return self.merge(&other.as_floats()),
            _ => {}
        }
        self.tiny = self.tiny.saturating_add(other.tiny);
        // PERF: after a few merges most buckets are there already, and are added to in place.
        let known = self.buckets.len();
        let mut at = 0;
        for &(number, count) in &other.buckets {
            while at < known && self.buckets[at].0 < number {
                at += 1;
            }
            match self.buckets[..known].get_mut(at) {
                Some((found, ours)) if *found == number => *ours = ours.saturating_add(count),
                _ => self.buckets.push((number, count)),
            }
        }
        if self.buckets.len() > known {
            self.buckets.sort();
            self.tidy();
        }
    }

    /// The value of the given rank, counted from 1, and whether it is exact. An estimate is the
    /// middle of a bucket.
    pub fn at_rank(&self, rank: u64) -> Option<(Number, bool)> {
        // An HDR histogram ranks through a float, and its running total overflows at 2^64.
        #[cfg(any(feature = "enabled", feature = "load"))]
        if !self.float && self.count() < 1 << 48 {
            return self.int_at_rank(rank);
        }
        let mut seen: u64 = 0;
        let (low, high, _) = self.ranges().find(|&(_, _, count)| {
            seen = seen.saturating_add(count);
            seen >= rank
        })?;
        if let (Number::Int(low), Number::Int(high)) = (low, high) {
            return Some((Number::Int(low + (high - low + 1) / 2), low == high));
        }
        let middle = low.as_f64() + (high.as_f64() - low.as_f64()) / 2.0;
        Some((Number::Float(middle), middle == 0.0 && self.tiny == 0))
    }

    #[cfg(any(feature = "enabled", feature = "load"))]
    fn int_at_rank(&self, rank: u64) -> Option<(Number, bool)> {
        // An HDR histogram has no negatives, so those go in complemented and rank from the top.
        let (negative, positive) =
            self.buckets.split_at(self.buckets.partition_point(|&(number, _)| number < 0));
        let below = negative.iter().fold(0_u64, |total, &(_, count)| total.saturating_add(count));
        let (side, rank, flip) = match rank.checked_sub(below) {
            Some(above @ 1..) => (positive, above, 0),
            _ => (negative, (below - rank).saturating_add(1), !0),
        };
        let mut histogram = hdrhistogram::Histogram::<u64>::new(2).ok()?;
        for &(number, count) in side.iter().rev() {
            histogram.record_n(bucket::int_range(number ^ flip).0 as u64, count).ok()?;
        }
        let found = histogram.value_at_quantile((rank as f64 - 0.5) / histogram.len() as f64);
        let middle = i128::from(histogram.median_equivalent(found));
        Some((Number::Int(middle ^ i128::from(flip)), histogram.equivalent_range(found) == 1))
    }

    fn as_floats(&self) -> Distribution {
        let middle =
            |low: Number, high: Number| bucket::of_float((low.as_f64() + high.as_f64()) / 2.0);
        Distribution::new(
            true,
            self.ranges().map(|(low, high, count)| (middle(low, high), count)).collect(),
        )
    }

    /// These values in the buckets that they have in `later`, a distribution of floats that includes
    /// them. Its larger values may have made some of these tiny.
    pub fn numbered_like(&self, later: &Distribution) -> Distribution {
        let mut floats = if self.float { self.clone() } else { self.as_floats() };
        floats.tidy_beside(later.largest_magnitude());
        floats
    }

    /// The greatest magnitude that a [tiny](Distribution::tiny) float can have.
    pub fn tiny_limit(&self) -> f64 {
        let least_kept = self.largest_magnitude() - FLOAT_OCTAVES * PER_OCTAVE;
        bucket::float_range(least_kept.max(1)).0.next_down()
    }

    /// The greatest of the buckets' numbers without their signs.
    fn largest_magnitude(&self) -> i32 {
        self.buckets.iter().map(|&(number, _)| number.abs()).max().unwrap_or(0)
    }

    fn tidy(&mut self) {
        self.tidy_beside(self.largest_magnitude());
    }

    /// Moves floats that are tiny beside the bucket `largest` to zero's bucket, and joins neighbours
    /// that have one number.
    fn tidy_beside(&mut self, largest: i32) {
        if self.float {
            let least = largest - FLOAT_OCTAVES * PER_OCTAVE;
            for (number, count) in &mut self.buckets {
                if *number != 0 && number.abs() < least {
                    *number = 0;
                    self.tiny = self.tiny.saturating_add(*count);
                }
            }
        }
        self.buckets.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 = kept.1.saturating_add(next.1);
            }
            same
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_that_add_up_past_64_bits_still_have_ranks() {
        let half = u64::MAX / 2;
        let distribution = Distribution::new(false, vec![(1, half), (2, 1), (3, u64::MAX)]);
        let found = [half, half + 1, half + 2].map(|rank| distribution.at_rank(rank));
        assert_eq!(found, [1, 2, 3].map(|value| Some((Number::Int(value), true))));
    }
}
