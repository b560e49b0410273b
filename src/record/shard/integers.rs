//! Integers with their automatic distribution.

use std::ops::RangeInclusive;

use super::Shard;
use super::buckets::{Buckets, Place};
use super::scalar::Integer;
use super::sum::{HUGE, HUGE_SHIFT};
use super::totals::RunningTotals;
use super::values::{ValueSum, Values, add_series};
use super::window::IntWindow;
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
    /// The windows of an [`IntShard`]. Together they hold all values between its extremes.
    pub struct IntWindows<V: Integer> {
        /// The values that are not huge.
        moderate: IntWindow<V, 0>,
        /// The huge values. If they have both signs it spans the others too, so it is tried second.
        huge: IntWindow<V, HUGE_SHIFT>,
    }
}

impl<V: Integer> Stored for IntShard<V> {
    type Cache = IntWindows<V>;
}

impl<V: Integer> Values for IntShard<V> {
    type Value = V;

    #[inline(always)]
    fn try_add(&self, windows: &IntWindows<V>, value: V) -> bool {
        let totals = &self.totals;
        if let Some(counter) = windows.moderate.counter(value, || totals.set_max(value)) {
            if !totals.sum.try_add(value.bits() as i64) {
                return false;
            }
            counter.add(1);
        } else if let Some(counter) = windows.huge.counter(value, || totals.set_max(value)) {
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
    fn try_extend(&self, windows: &IntWindows<V>, value: V) -> bool {
        if self.try_add_minimum(windows, value) {
            return true;
        }
        let is_ready = !self.buckets.has_counters() || self.open_windows(windows, value);
        let is_added = is_ready && self.buckets.try_add(Place::of_int(value));
        if is_added {
            self.totals.add(value);
        }
        is_added
    }

    fn add(&self, windows: &IntWindows<V>, value: V, arena: &mut Arena) {
        self.buckets.add(Place::of_int(value), arena);
        self.totals.add(value);
        if self.buckets.has_counters() {
            // Each extreme has a counter. So only a range with both signs can have a gap.
            if self.range_with(value).contains(&-1) && self.range_with(value).contains(&0) {
                self.buckets.cover(Place::of_int(0_i64), arena);
                self.buckets.cover(Place::of_int(-1_i64), arena);
            }
            let is_open = self.open_windows(windows, value);
            debug_assert!(is_open);
        }
    }

    #[inline]
    fn bypass_buckets(&self, windows: &IntWindows<V>) -> &RunningTotals<V> {
        windows.moderate.close();
        windows.huge.close();
        &self.totals
    }

    fn read_into(&self, sum: &mut ValueSum) {
        sum.add(&self.buckets, 0, || self.totals.get());
    }
}

impl<V: Integer> IntShard<V> {
    /// Adds `value`, if it is a new minimum to which a window can grow, as in a falling series.
    #[inline(always)]
    pub(super) fn try_add_minimum(&self, windows: &IntWindows<V>, value: V) -> bool {
        (windows.moderate.try_lower(value) || windows.huge.try_lower(value)) && {
            self.totals.widen(value);
            self.try_add(windows, value)
        }
    }

    /// The range of the values so far and of `value`.
    pub(super) fn range_with(&self, value: V) -> RangeInclusive<i128> {
        let (min, max) = self.totals.range().unwrap_or((value, value));
        min.into().min(value.into())..=max.into().max(value.into())
    }

    /// Fits the windows to the values so far and to `value`, and says whether all have counters.
    /// Counters come in whole octaves, so a window may grow to the ends of its outer octaves.
    fn open_windows(&self, windows: &IntWindows<V>, value: V) -> bool {
        self.bypass_buckets(windows);
        let (min, max) = self.range_with(value).into_inner();
        let (least, greatest) = (*octave_of(min).start(), *octave_of(max).end());
        let counters = [self.buckets.counters(0), self.buckets.counters(1)];

        let moderate = |first: i128, last: i128| first.max(-HUGE)..=last.min(HUGE - 1);
        let values = moderate(min, max);
        if !values.is_empty() && !windows.moderate.open(values, moderate(least, greatest), counters)
        {
            return false;
        }
        let huge = |first: i128, last: i128| {
            let first = if min < -HUGE { first } else { first.max(HUGE) };
            first..=if max >= HUGE { last } else { last.min(-HUGE - 1) }
        };
        let values = huge(min, max);
        let is_open =
            values.is_empty() || windows.huge.open(values, huge(least, greatest), counters);
        if !is_open {
            windows.moderate.close();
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
    fn clear(&self, windows: &IntWindows<V>) {
        self.bypass_buckets(windows).clear();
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
