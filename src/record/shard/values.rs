//! What integers and floats with an automatic distribution have in common.

use super::Shard;
use super::buckets::{BucketId, BucketSums, Buckets};
use super::reconcile;
use super::scalar::Scalar;
use super::totals::RunningTotals;
use crate::record::memory::Arena;
use crate::stats::distribution::Distribution;
use crate::stats::recorded::Recorded;
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::summary::{Summary, Totals};

/// A shard of values with their automatic distribution. It has no count beside those of its buckets.
pub trait Values: Shard {
    type Value: Scalar;

    /// Adds `value`, in the common case, which is that it is in the span.
    fn try_add(&self, cache: &Self::Cache, value: Self::Value) -> bool;

    /// Adds `value`, which is finite, if that needs no more memory.
    fn try_extend(&self, cache: &Self::Cache, value: Self::Value) -> bool;

    /// Adds `value`, which is finite.
    fn add(&self, cache: &Self::Cache, value: Self::Value, arena: &mut Arena);

    /// Closes the span, and gives the totals, for values that are to go in no bucket.
    fn bypass_buckets(&self, cache: &Self::Cache) -> &RunningTotals<Self::Value>;

    /// Adds this shard's hits to `sum`.
    fn read_into(&self, sum: &mut ValueSum);
}

/// A reader's sum of any number of shards of one type.
#[derive(Default)]
pub struct ValueSum {
    buckets: BucketSums,
    /// Floats that were zero, which has no place.
    zeros: u64,
    totals: Summary,
}

impl ValueSum {
    /// The sum of `shards`.
    pub fn of<'a, S: Values>(shards: impl Iterator<Item = &'a S>) -> ValueSum {
        let mut sum = ValueSum::default();
        shards.for_each(|shard| shard.read_into(&mut sum));
        sum
    }

    /// Adds one shard. Its totals are read again at the end, so that they include all values that were counted.
    pub fn add(&mut self, buckets: &Buckets, zeros: u64, totals: impl Fn() -> Totals) {
        self.buckets.add(buckets, totals());
        self.zeros += zeros;
        self.totals.merge(&Summary::new(0, totals()));
    }

    /// The figures, which agree with each other even if the owners were running.
    pub fn finish(self) -> (Summary, Distribution) {
        let numbered = |number: fn(BucketId) -> i32| {
            self.buckets.filled().map(move |(place, count)| (number(place), count))
        };
        let buckets = match self.totals.totals {
            Totals::None => Vec::new(),
            Totals::Int { .. } => numbered(BucketId::int_bucket).collect(),
            Totals::Float { .. } => {
                numbered(BucketId::float_bucket).chain([(0, self.zeros)]).collect()
            }
        };
        reconcile::with_buckets(self.totals.totals, buckets)
    }
}

/// Adds values of this `unit` to `recorded`, if there are any.
pub fn add_series(recorded: &mut Recorded, unit: Unit, figures: (Summary, Distribution)) {
    let (summary, distribution) = figures;
    if summary.count > 0 {
        recorded.add_series(&Series { unit, summary, spread: Spread::Auto(distribution) });
    }
}
