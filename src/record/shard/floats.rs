//! Floats with their automatic distribution.
//!
//! Once the shard has counters, it keeps a sum of significands for each octave. That is a sum of
//! integers, so adding to it is exact and waits for no floating-point unit.

use super::Shard;
use super::buckets::{BIAS, BucketId, Buckets, OCTAVES};
use super::span::{FRACTION_BITS, FloatSpan};
use super::sum::IntSum;
use super::totals::RunningTotals;
use super::values::{ValueSum, Values, add_series};
use crate::record::memory::{Arena, Counter, GrowingArray, Stored, out_of_line, zeroable};
use crate::stats::bucket;
use crate::stats::recorded::Recorded;
use crate::stats::series::Unit;
use crate::stats::summary::Totals;

/// The leading bit of a significand, which a float does not store.
const LEADING_BIT: u64 = 1 << FRACTION_BITS;

zeroable! {
    /// A shard of finite floats.
    pub struct FloatShard {
        /// The extremes of all values, and the sum of those that are not in `significands`.
        totals: RunningTotals<f64>,
        zeros: Counter,
        buckets: Buckets,
        /// The sums for each sign, by octave.
        significands: [GrowingArray<IntSum>; 2],
    }
}

impl Stored for FloatShard {
    type Cache = FloatSpan;
}

impl Values for FloatShard {
    type Value = f64;

    #[inline(always)]
    fn try_add(&self, span: &FloatSpan, value: f64) -> bool {
        let Some((counter, sum)) = span.find(value) else { return try_add_zero(self, value) };
        let is_added = sum.try_add((value.to_bits() % LEADING_BIT + LEADING_BIT) as i64);
        if is_added {
            counter.add(1);
        }
        is_added
    }

    #[inline]
    fn try_extend(&self, span: &FloatSpan, value: f64) -> bool {
        if try_add_zero(self, value) {
            return true;
        }
        let id = BucketId::of_float(value);
        let has_sum = self.significands[id.sign].get(id.octave()).is_some();
        (has_sum || !self.buckets.has_counters())
            && self.buckets.try_add(id, || self.add_to_totals(span, value, id))
    }

    fn add(&self, span: &FloatSpan, value: f64, arena: &mut Arena) {
        if self.try_extend(span, value) {
            return;
        }
        let id = BucketId::of_float(value);
        self.totals.widen(value);
        self.buckets.add(id, arena);
        if self.buckets.has_counters() {
            self.significands[id.sign].cover(id.octave()..=id.octave(), OCTAVES, arena);
            // The sums may have moved, and the span must not lead to the old ones.
            span.close();
        }
        self.add_to_totals(span, value, id);
    }

    #[inline]
    fn bypass_buckets(&self, span: &FloatSpan) -> &RunningTotals<f64> {
        span.close();
        &self.totals
    }

    fn read_into(&self, sum: &mut ValueSum) {
        sum.add(&self.buckets, self.zeros.get(), || self.totals());
    }
}

out_of_line! {
    /// Zero is in no span, but is common enough to be spared the slow path.
    fn try_add_zero(shard: &FloatShard, value: f64) -> bool {
        if value == 0.0 {
            shard.zeros.add(1);
            shard.totals.widen(value);
        }
        value == 0.0
    }
}

impl FloatShard {
    /// Adds `value`, whose bucket is `id`, to the totals, and fits the span to them.
    #[inline]
    fn add_to_totals(&self, span: &FloatSpan, value: f64, id: BucketId) {
        let sums = self.significands[id.sign].segment().filter(|_| self.buckets.has_counters());
        let Some((sums, sum)) = sums.and_then(|sums| Some((sums, sums.get(id.octave())?))) else {
            return self.totals.add(value);
        };
        self.totals.widen(value);
        sum.add((bucket::split(value).1 + LEADING_BIT).into());
        if let (Some((min, max)), Some(counters)) =
            (self.totals.range(), self.buckets.counters(id.sign))
        {
            let (nearest, farthest) = if id.sign == 0 { (min, max) } else { (-max, -min) };
            span.open(id.sign, nearest.max(0.0)..=farthest, counters, sums);
        }
    }
}

impl Shard for FloatShard {
    fn clear(&self, span: &FloatSpan) {
        self.bypass_buckets(span).clear();
        self.zeros.clear();
        if self.buckets.has_counters() {
            self.significands.iter().flat_map(GrowingArray::items).for_each(IntSum::clear);
        }
        self.buckets.clear();
    }

    fn read(shards: impl Iterator<Item = &'static Self>, unit: Unit, recorded: &mut Recorded) {
        add_series(recorded, unit, ValueSum::of(shards).finish());
    }

    fn count(&self) -> u64 {
        self.buckets.count() + self.zeros.get()
    }

    fn totals(&self) -> Totals {
        let mut totals = self.totals.get();
        if let Totals::Float { sum, .. } = &mut totals {
            for (sign, sums) in [1, -1].into_iter().zip(&self.significands) {
                let Some(sums) = sums.segment() else { continue };
                let octaves = (sums.first..).zip(sums.items.iter().map(IntSum::get));
                for (octave, significands) in octaves.filter(|&(_, sum)| sum != 0) {
                    let last_bit = (octave - BIAS) as i32 - FRACTION_BITS as i32;
                    sum.add_scaled(significands.saturating_mul(sign), last_bit);
                }
            }
        }
        totals
    }
}
