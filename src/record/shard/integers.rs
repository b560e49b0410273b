//! Integers with their automatic distribution.

use std::ops::RangeInclusive;

use super::Shard;
use super::buckets::{BucketId, Buckets};
use super::scalar::Integer;
use super::span::IntSpan;
use super::sum::{HUGE, HUGE_SHIFT};
use super::totals::RunningTotals;
use super::values::{ValueSum, Values, add_series};
use crate::record::memory::{Arena, Stored, zeroable};
use crate::stats::recorded::Recorded;
use crate::stats::series::Unit;
use crate::stats::summary::Totals;

zeroable! {
    /// A shard of integers. Once it has counters, they cover all values between its extremes.
    pub struct IntShard<V: Integer> {
        pub(super) totals: RunningTotals<V>,
        pub(super) buckets: Buckets,
    }
}

zeroable! {
    /// The spans of an [`IntShard`]. Together they hold all values between its extremes.
    pub struct IntSpans<V: Integer> {
        /// The values that are not huge.
        moderate: IntSpan<V, 0>,
        /// The huge values. If they have both signs it spans the others too, so it is tried second.
        huge: IntSpan<V, HUGE_SHIFT>,
    }
}

impl<V: Integer> Stored for IntShard<V> {
    type Cache = IntSpans<V>;
}

impl<V: Integer> Values for IntShard<V> {
    type Value = V;

    #[inline(always)]
    fn try_add(&self, spans: &IntSpans<V>, value: V) -> bool {
        let totals = &self.totals;
        let (on_max, on_min) = (|| totals.raise_max(value), || totals.lower_min(value));
        if let Some(counter) = spans.moderate.counter(value, on_max, on_min) {
            if !totals.sum.try_add(value.bits() as i64) {
                return false;
            }
            counter.add(1);
        } else if let Some(counter) = spans.huge.counter(value, on_max, on_min) {
            if !totals.sum.try_add_huge(value.into()) {
                return false;
            }
            counter.add(1);
        } else {
            return false;
        }
        true
    }

    #[inline]
    fn try_extend(&self, spans: &IntSpans<V>, value: V) -> bool {
        let is_ready = !self.buckets.has_counters() || self.open_spans(spans, value);
        is_ready && self.buckets.try_add(BucketId::of_int(value), || self.totals.add(value))
    }

    fn add(&self, spans: &IntSpans<V>, value: V, arena: &mut Arena) {
        self.totals.add(value);
        self.buckets.add(BucketId::of_int(value), arena);
        if self.buckets.has_counters() {
            // Each extreme has a counter. So there can be a gap only between the two signs.
            if self.buckets.counters(0).and(self.buckets.counters(1)).is_some() {
                self.buckets.cover(BucketId::of_int(0_i64), arena);
                self.buckets.cover(BucketId::of_int(-1_i64), arena);
            }
            let is_open = self.open_spans(spans, value);
            debug_assert!(is_open);
        }
    }

    #[inline]
    fn bypass_buckets(&self, spans: &IntSpans<V>) -> &RunningTotals<V> {
        spans.moderate.close();
        spans.huge.close();
        &self.totals
    }

    fn read_into(&self, sum: &mut ValueSum) {
        sum.add(&self.buckets, 0, || self.totals.get());
    }
}

impl<V: Integer> IntShard<V> {
    /// The range of the values so far and of `value`.
    pub(super) fn range_with(&self, value: V) -> RangeInclusive<i128> {
        let (min, max) = self.totals.range().unwrap_or((value, value));
        min.into().min(value.into())..=max.into().max(value.into())
    }

    /// Fits the spans to the values so far and to `value`, and says whether all have counters.
    /// Counters come in whole octaves, so a span may grow to the ends of its outer octaves.
    fn open_spans(&self, spans: &IntSpans<V>, value: V) -> bool {
        self.bypass_buckets(spans);
        let (min, max) = self.range_with(value).into_inner();
        let (least, greatest) = (*octave_of(min).start(), *octave_of(max).end());
        let counters = [self.buckets.counters(0), self.buckets.counters(1)];

        let moderate = |first: i128, last: i128| first.max(-HUGE)..=last.min(HUGE - 1);
        let values = moderate(min, max);
        if !values.is_empty() && !spans.moderate.open(values, moderate(least, greatest), counters) {
            return false;
        }
        let huge = |first: i128, last: i128| {
            let first = if min < -HUGE { first } else { first.max(HUGE) };
            first..=if max >= HUGE { last } else { last.min(-HUGE - 1) }
        };
        let values = huge(min, max);
        let is_open = values.is_empty() || spans.huge.open(values, huge(least, greatest), counters);
        if !is_open {
            spans.moderate.close();
        }
        is_open
    }
}

/// The integers that share an octave with `value`.
fn octave_of(value: i128) -> RangeInclusive<i128> {
    if value < 0 {
        let (first, last) = octave_of(!value).into_inner();
        return !last..=!first;
    }
    let end = 1 << (i128::BITS - value.leading_zeros());
    end / 2..=end - 1
}

impl<V: Integer> Shard for IntShard<V> {
    fn clear(&self, spans: &IntSpans<V>) {
        self.bypass_buckets(spans).clear();
        self.buckets.clear();
    }

    fn read(shards: impl Iterator<Item = &'static Self>, unit: Unit, recorded: &mut Recorded) {
        add_series(recorded, unit, ValueSum::of(shards).finish());
    }

    fn count(&self) -> u64 {
        self.buckets.count()
    }

    fn totals(&self) -> Totals {
        self.totals.get()
    }
}
