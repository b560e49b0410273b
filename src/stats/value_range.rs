//! The buckets of a series as ranges of values, whether they are automatic or between bounds.

use super::bound::Bound;
use super::distribution::Distribution;
use super::number::Number;
use super::series::{Series, Spread};

/// Some of a probe's values, and the range that they lie in. See
/// [`Entry::distribution`](crate::Entry::distribution).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bucket {
    low: Number,
    high: Number,
    count: u64,
}

impl Bucket {
    /// The least value that this bucket can hold.
    pub fn low(&self) -> Number {
        self.low
    }

    /// The greatest value that this bucket can hold. If it equals [`low`](Bucket::low), the values
    /// are known exactly.
    pub fn high(&self) -> Number {
        self.high
    }

    /// The number of values, which is never zero.
    pub fn count(&self) -> u64 {
        self.count
    }
}

impl Series {
    /// The buckets that hold values, in rising order and narrowed to the series' extremes. `bounds`
    /// are those of the site, which only a histogram has.
    pub fn buckets(&self, bounds: &[Number]) -> Vec<Bucket> {
        let Some((min, max)) = self.summary.range() else { return Vec::new() };
        let mut buckets = match &self.spread {
            Spread::Auto(distribution) => automatic(distribution),
            Spread::Bounded(counts) => bounded(counts, bounds, (min, max)),
        };
        buckets.retain(|bucket| bucket.count > 0);
        for edge in buckets.iter_mut().flat_map(|bucket| [&mut bucket.low, &mut bucket.high]) {
            if *edge < min {
                *edge = min;
            } else if *edge > max {
                *edge = max;
            }
        }
        buckets
    }
}

fn automatic(distribution: &Distribution) -> Vec<Bucket> {
    let mut buckets = Vec::with_capacity(distribution.buckets.len());
    for (mut low, mut high, count) in distribution.ranges() {
        match (low, high) {
            // A float bucket holds only the edge that is nearer to zero. The outermost ones are
            // cut off at the largest float, which they do hold.
            (Number::Float(from), Number::Float(to)) if from < to && from > 0.0 => {
                high = if to == f64::MAX { high } else { to.next_down().into() };
            }
            (Number::Float(from), Number::Float(to)) if from < to => {
                low = if from == f64::MIN { low } else { from.next_up().into() };
            }
            // Zero's bucket also holds the floats that were too small to have one of their own.
            _ if low == 0 && high == 0 && distribution.tiny > 0 => {
                let limit = distribution.tiny_limit();
                (low, high) = ((-limit).into(), limit.into());
            }
            _ => {}
        }
        buckets.push(Bucket { low, high, count });
    }
    buckets
}

fn bounded(counts: &[u64], bounds: &[Number], (min, max): (Number, Number)) -> Vec<Bucket> {
    let of_floats = min.as_i128().is_none();
    let from = |&bound: &Number| Bound::new(bound).least_reaching(of_floats);
    let before = |&bound: &Number| Bound::new(bound).greatest_below(of_floats);
    let bucket = |(at, &count): (usize, &u64)| Bucket {
        low: at.checked_sub(1).and_then(|below| bounds.get(below)).map_or(min, from),
        high: bounds.get(at).map_or(max, before),
        count,
    };
    counts.iter().enumerate().map(bucket).collect()
}
