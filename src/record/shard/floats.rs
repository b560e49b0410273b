//! Floats with their automatic distribution.
//!
//! Once the shard has counters, it keeps a sum of significands for each octave. That is a sum of
//! integers, so adding to it is exact and waits for no floating-point unit.

use super::Shard;
use super::buckets::{BIAS, Buckets, OCTAVES, Place};
use super::sum::IntSum;
use super::totals::RunningTotals;
use super::values::{ValueSum, Values, add_series};
use super::window::{FRACTION_BITS, FloatWindow};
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
    type Cache = FloatWindow;
}

impl Values for FloatShard {
    type Value = f64;

    #[inline(always)]
    fn try_add(&self, window: &FloatWindow, value: f64) -> bool {
        let Some((counter, sum)) = window.find(value) else { return try_add_zero(self, value) };
        let is_added = sum.try_add((value.to_bits() % LEADING_BIT + LEADING_BIT) as i64);
        if is_added {
            counter.add(1);
        }
        is_added
    }

    #[inline]
    fn try_extend(&self, window: &FloatWindow, value: f64) -> bool {
        if try_add_zero(self, value) {
            return true;
        }
        let place = Place::of_float(value);
        let has_sum = self.significands[place.sign].get(place.octave()).is_some();
        let is_added = (has_sum || !self.buckets.has_counters()) && self.buckets.try_add(place);
        if is_added {
            self.add_to_totals(window, value, place);
        }
        is_added
    }

    fn add(&self, window: &FloatWindow, value: f64, arena: &mut Arena) {
        if self.try_extend(window, value) {
            return;
        }
        let place = Place::of_float(value);
        self.buckets.add(place, arena);
        if self.buckets.has_counters() {
            self.significands[place.sign].cover(place.octave()..=place.octave(), OCTAVES, arena);
            // The sums may have moved, and the window must not lead to the old ones.
            window.close();
        }
        self.add_to_totals(window, value, place);
    }

    #[inline]
    fn bypass_buckets(&self, window: &FloatWindow) -> &RunningTotals<f64> {
        window.close();
        &self.totals
    }

    fn read_into(&self, sum: &mut ValueSum) {
        sum.add(&self.buckets, self.zeros.get(), || self.totals());
    }
}

out_of_line! {
    /// Zero is in no window, but is common enough to be spared the slow path.
    fn try_add_zero(shard: &FloatShard, value: f64) -> bool {
        if value == 0.0 {
            shard.zeros.add(1);
            shard.totals.widen(value);
        }
        value == 0.0
    }
}

impl FloatShard {
    /// Adds `value`, which has been counted at `place`, to the totals, and fits the window to them.
    #[inline]
    fn add_to_totals(&self, window: &FloatWindow, value: f64, place: Place) {
        let sums = self.significands[place.sign].segment().filter(|_| self.buckets.has_counters());
        let Some((sums, sum)) = sums.and_then(|sums| Some((sums, sums.get(place.octave())?)))
        else {
            return self.totals.add(value);
        };
        self.totals.widen(value);
        sum.add((bucket::split(value).1 + LEADING_BIT).into());
        if let (Some((min, max)), Some(counters)) =
            (self.totals.range(), self.buckets.counters(place.sign))
        {
            let (nearest, farthest) = if place.sign == 0 { (min, max) } else { (-max, -min) };
            window.open(place.sign, nearest.max(0.0)..=farthest, counters, sums);
        }
    }
}

impl Shard for FloatShard {
    fn clear(&self, window: &FloatWindow) {
        self.bypass_buckets(window).clear();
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
