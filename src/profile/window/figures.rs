//! Subtracting an earlier reading of a site from a later one, which leaves a **window**: the
//! figures of the hits in between.
//!
//! Counts, sums and buckets are subtracted exactly, so consecutive windows add up to the whole.
//! Two things set a window's figures apart from others, and [`Summary::window`] marks them:
//!
//! - A minimum or maximum cannot be subtracted. It is known only if the window set a new record or
//!   if its bucket holds a single value. Otherwise it is estimated from the bucket, or unknown.
//! - A snapshot can see a running thread's hit in the count and not yet in the sum, or the reverse.
//!   The next window gets the other half. So a window's sum need not lie between its count times
//!   its extremes, and a window can even have a sum and no hits.

use crate::stats::accuracy::Accuracy;
use crate::stats::distribution::Distribution;
use crate::stats::float_sum::FloatSum;
use crate::stats::key_counts::KeyCounts;
use crate::stats::number::Number;
use crate::stats::pairs::Pairs;
use crate::stats::recorded::{AuxCounter, Recorded};
use crate::stats::series::{Series, Spread};
use crate::stats::summary::{Summary, Totals};

impl Recorded {
    /// What was recorded after `earlier`, a reading of the same site that has not been zeroed since.
    ///
    /// Registers are left out, because a hook may keep anything in them.
    pub(super) fn since(&self, earlier: &Recorded) -> Recorded {
        let mut auxiliary = self.auxiliary;
        for (count, earlier) in auxiliary.0.iter_mut().zip(earlier.auxiliary.0) {
            *count = count.saturating_sub(earlier);
        }
        // This one counts the timers that are open now, so it falls as well as rises.
        auxiliary.0[AuxCounter::Unended as usize] = 0;
        Recorded {
            count: self.count.saturating_sub(earlier.count),
            total_nanos: self.total_nanos.saturating_sub(earlier.total_nanos),
            total_noise: self.total_noise.since(earlier.total_noise),
            own: self.own.since(&earlier.own),
            calls_without_allocs: self
                .calls_without_allocs
                .saturating_sub(earlier.calls_without_allocs),
            series: by_unit(&self.series, &earlier.series, |series| series.unit, Series::since),
            lifetimes: by_unit(&self.lifetimes, &earlier.lifetimes, |it| it.unit, Series::since),
            keys: by_unit(&self.keys, &earlier.keys, |keys| keys.unit, KeyCounts::since),
            pairs: by_unit(&self.pairs, &earlier.pairs, Pairs::units, Pairs::since),
            census: match (&self.census, &earlier.census) {
                (Some(now), Some(then)) => Some(Box::new(now.since(then))),
                (now, _) => now.clone(),
            },
            auxiliary,
            registers: Default::default(),
            zeroings: self.zeroings.saturating_sub(earlier.zeroings),
        }
    }

    /// The number of hits, whatever the kind of site.
    pub(super) fn hits(&self) -> u64 {
        let values = self.series.iter().map(|series| series.summary.count);
        let keys = self.keys.iter().map(|keys| keys.total().count);
        let pairs = self.pairs.iter().map(|pairs| pairs.count);
        values.chain(keys).chain(pairs).fold(self.count, u64::saturating_add)
    }
}

/// What is left of each of `later` `since` the one of `earlier` that has its unit.
fn by_unit<T: Clone, U: PartialEq>(
    later: &[T],
    earlier: &[T],
    unit: fn(&T) -> U,
    since: fn(&T, &T) -> Option<T>,
) -> Vec<T> {
    let window = |now: &T| match earlier.iter().find(|then| unit(then) == unit(now)) {
        Some(then) => since(now, then),
        None => Some(now.clone()),
    };
    later.iter().filter_map(window).collect()
}

impl Series {
    /// The values that came after `earlier`, or `None` if nothing has changed.
    pub(super) fn since(&self, earlier: &Series) -> Option<Series> {
        let (summary, spread) = match (&self.spread, &earlier.spread) {
            (Spread::Auto(later), Spread::Auto(before)) => {
                let buckets = later.since(before);
                (self.summary.since_with_buckets(&earlier.summary, &buckets), Spread::Auto(buckets))
            }
            (Spread::Bounded(later), Spread::Bounded(before)) => {
                let counts = later.iter().zip(before).map(|(now, then)| now.saturating_sub(*then));
                let counts: Vec<u64> = counts.collect();
                let count = counts.iter().copied().fold(0, u64::saturating_add);
                (self.summary.since(&earlier.summary, count), Spread::Bounded(counts))
            }
            _ => return None,
        };
        (!summary.is_empty()).then_some(Series { unit: self.unit, summary, spread })
    }
}

impl Distribution {
    /// The buckets' counts less those of `earlier`.
    pub(super) fn since(&self, earlier: &Distribution) -> Distribution {
        let renumbered;
        let earlier = if self.float {
            renumbered = earlier.numbered_like(self);
            &renumbered
        } else {
            earlier
        };
        let mut before = earlier.buckets.iter().peekable();
        let buckets = self.buckets.iter().filter_map(|&(number, count)| {
            while before.next_if(|&&(other, _)| other < number).is_some() {}
            let then = before.next_if(|&&(other, _)| other == number).map_or(0, |&(_, then)| then);
            (count > then).then(|| (number, count - then))
        });
        let buckets: Vec<(i32, u64)> = buckets.collect();
        let zeros = buckets.iter().find(|&&(number, _)| number == 0).map_or(0, |&(_, count)| count);
        let tiny = self.tiny.saturating_sub(earlier.tiny).min(zeros);
        Distribution { float: self.float, buckets, tiny }
    }
}

impl Summary {
    /// The `count` hits that came after `earlier`. An extreme is known only if it is a new record.
    pub(super) fn since(&self, earlier: &Summary, count: u64) -> Summary {
        let Some((min, max)) = self.range() else { return Summary::counted(count) };
        let Some((old_min, old_max)) = earlier.range() else { return Summary { count, ..*self } };
        let known = |record: bool| match count > 0 && (record || min == max) {
            true => Accuracy::Exact,
            false => Accuracy::Unknown,
        };
        let window = Some([known(min < old_min), known(max > old_max)]);
        Summary { count, totals: self.totals.less(earlier.totals), window }
    }

    /// The hits that came after `earlier`, whose `buckets` tell more about their extremes.
    pub(super) fn since_with_buckets(&self, earlier: &Summary, buckets: &Distribution) -> Summary {
        let summary = self.since(earlier, buckets.count());
        let (Some((min, max)), Some([of_min, of_max])) = (summary.range(), summary.window) else {
            return summary;
        };
        let mut ranges = buckets.ranges();
        let Some(first) = ranges.next() else { return summary };
        let last = ranges.last().unwrap_or(first);
        // The values of a bucket also lie within the extremes of the whole run.
        let narrowed = |(low, high, _): (Number, Number, u64)| {
            let has_tiny = buckets.tiny > 0 && low == 0 && high == 0;
            let [low, high] = [low, high].map(|edge| match edge {
                edge if edge < min => min,
                edge if edge > max => max,
                edge => edge,
            });
            (low, high, low == high && !has_tiny)
        };
        let (least, _, single) = narrowed(first);
        let of_min =
            Accuracy::exact_or_bucket(single || (of_min == Accuracy::Exact && least == min));
        let (_, greatest, single) = narrowed(last);
        let of_max =
            Accuracy::exact_or_bucket(single || (of_max == Accuracy::Exact && greatest == max));
        let totals = summary.totals.with_range(least, greatest);
        Summary { totals, window: Some([of_min, of_max]), ..summary }
    }
}

impl Totals {
    /// The same extremes, and the sum less that of `earlier`.
    fn less(self, earlier: Totals) -> Totals {
        match (self, earlier, earlier.floats()) {
            (Totals::Int { sum, min, max }, Totals::Int { sum: before, .. }, _) => {
                Totals::Int { sum: sum.saturating_sub(before), min, max }
            }
            (Totals::Float { mut sum, min, max }, _, Some((before, ..))) => {
                let FloatSum { rounded, error, huge } = before;
                sum.merge(&FloatSum { rounded: -rounded, error: -error, huge: -huge });
                Totals::Float { sum, min, max }
            }
            _ => self,
        }
    }
}
