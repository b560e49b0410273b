//! Tallies. A *tally* has a counter for each value, so that a hit is one increment.
//!
//! The sum, the extremes and the buckets follow from the counters. A `bool` and a `u8` always have a
//! tally. Other integers get one while they are all small, and have been hit often enough to be worth it.

use super::Shard;
use super::buckets::DenseSums;
use super::integers::{IntShard, IntSpans};
use super::scalar::Integer;
use super::shelf::ShardMemory;
use super::span::TallySpan;
use super::values::{ValueSum, Values, add_series};
use crate::record::memory::{Counter, GrowingArray, Stored, zeroable};
use crate::stats::bucket;
use crate::stats::distribution::Distribution;
use crate::stats::recorded::Recorded;
use crate::stats::series::Unit;
use crate::stats::summary::{Summary, Totals};

/// A tally takes values from the negative of this up to just below it.
const LIMIT: i128 = 1 << 14;
/// The counters that one thread may have in tallies which are larger than their hits so far justify.
/// More would not fit in a processor's cache, and would be slower than buckets.
const BUDGET: usize = 1 << 17;

zeroable! {
    /// A shard of integers, with a tally in front of it.
    ///
    /// Once the buckets need counters, the tally takes no more hits. That spares a wide distribution a
    /// branch that would go either way.
    pub struct TallyShard<V: Integer> {
        others: IntShard<V>,
        tally: GrowingArray<Counter>,
    }
}

zeroable! {
    /// The cache of a [`TallyShard`].
    pub struct TallyCache<V: Integer> {
        /// It is closed while the tally takes no hits.
        tally: TallySpan<V>,
        spans: IntSpans<V>,
    }
}

impl<V: Integer> Stored for TallyShard<V> {
    type Cache = TallyCache<V>;
}

impl<V: Integer> TallyCache<V> {
    #[inline(always)]
    fn try_add(&self, value: V) -> bool {
        self.tally.counter(value).map(|counter| counter.add(1)).is_some()
    }
}

impl<V: Integer> TallyShard<V> {
    /// Adds `value`, if it is in the tally or if a span has it or can grow to it.
    #[inline(always)]
    pub fn try_add(&self, cache: &TallyCache<V>, value: V) -> bool {
        cache.try_add(value) || self.others.try_add(&cache.spans, value)
    }

    /// Adds `value`, which is not in the tally, if that needs no more memory.
    #[inline]
    pub fn try_extend(&self, cache: &TallyCache<V>, value: V) -> bool {
        self.others.try_extend(&cache.spans, value)
    }

    /// Adds `value`. Totals take long to read from a tally, so a site with a hook may not have one.
    pub fn add(&self, cache: &TallyCache<V>, value: V, may_tally: bool, memory: &mut ShardMemory) {
        if self.try_add(cache, value) {
            return;
        }
        if may_tally {
            self.widen_tally(cache, value, memory);
        }
        if !cache.try_add(value) {
            self.others.add(&cache.spans, value, &mut memory.arena);
            if self.others.buckets.has_counters() {
                cache.tally.close();
            }
        }
    }

    /// If the log is full: widens the tally to all values so far, provided that this pays off.
    fn widen_tally(&self, cache: &TallyCache<V>, value: V, memory: &mut ShardMemory) {
        let Some(logged) = self.others.buckets.full_log_len() else { return };
        let (min, max) = self.others.range_with(value).into_inner();
        if min < -LIMIT || max >= LIMIT {
            return;
        }
        let round_up = |count: i128| (count as u64).next_power_of_two() as i64;
        let first = if min < 0 { -round_up(-min) } else { 0 };
        let values = first..=round_up(max.max(0) + 1) - 1;
        let (len, held) = ((values.end() - first + 1) as usize, self.tally.items().len());
        let is_held = self.tally.get(first).and(self.tally.get(*values.end())).is_some();
        // A tally that grows is copied, so it doubles even if it lacks only a few values.
        let added = if is_held { 0 } else { len.saturating_sub(held).max(held) };
        if added > 2 * logged {
            if memory.tally_counters + added > BUDGET || !self.others.buckets.needs_counters() {
                return;
            }
            memory.tally_counters += added;
        }
        let tally = self.tally.cover(values, -LIMIT as i64..=LIMIT as i64 - 1, &mut memory.arena);
        cache.tally.open(tally);
    }

    fn tally_summary(&self) -> Summary {
        self.tally.segment().map(|tally| summary_of(tally.first, tally.items)).unwrap_or_default()
    }
}

impl<V: Integer> Shard for TallyShard<V> {
    fn clear(&self, cache: &TallyCache<V>) {
        cache.tally.close();
        self.tally.items().iter().for_each(Counter::clear);
        self.others.clear(&cache.spans);
    }

    fn read(shards: impl Iterator<Item = &'static Self>, unit: Unit, recorded: &mut Recorded) {
        let (mut tallies, mut others) = (DenseSums::default(), ValueSum::default());
        for shard in shards {
            shard.tally.segment().inspect(|tally| tallies.add(tally.first, tally.items));
            shard.others.read_into(&mut others);
        }
        add_series(recorded, unit, others.finish());
        add_series(recorded, unit, figures(&tallies));
    }

    fn count(&self) -> u64 {
        self.tally_summary().count + self.others.count()
    }

    fn totals(&self) -> Totals {
        let mut all = self.tally_summary();
        all.merge(&Summary::new(0, self.others.totals()));
        all.totals
    }
}

impl<const N: usize> Stored for [Counter; N] {
    type Cache = ();
}

/// The tally of a `bool` or a `u8`, which never needs more memory.
impl<const N: usize> Shard for [Counter; N] {
    fn clear(&self, (): &()) {
        self.iter().for_each(Counter::clear);
    }

    fn read(shards: impl Iterator<Item = &'static Self>, unit: Unit, recorded: &mut Recorded) {
        let mut tallies = DenseSums::default();
        shards.for_each(|tally| tallies.add(0, tally));
        add_series(recorded, unit, figures(&tallies));
    }

    fn count(&self) -> u64 {
        summary_of(0, self).count
    }

    fn totals(&self) -> Totals {
        summary_of(0, self).totals
    }
}

/// The summary of `counters`, which are those of the values from `first` up.
fn summary_of(first: i64, counters: &[Counter]) -> Summary {
    summarise((first..).zip(counters.iter().map(Counter::get)).filter(|&(_, count)| count > 0))
}

/// The summary of rising values, each with its count.
fn summarise(counts: impl Iterator<Item = (i64, u64)>) -> Summary {
    let (mut total, mut sum, mut range) = (0_u64, 0_i128, None);
    for (value, count) in counts.map(|(value, count)| (i128::from(value), count)) {
        (total, sum) = (total + count, sum + value * i128::from(count));
        range = Some((range.map_or(value, |(min, _)| min), value));
    }
    Summary::new(total, range.map_or(Totals::None, |(min, max)| Totals::Int { sum, min, max }))
}

fn figures(tallies: &DenseSums) -> (Summary, Distribution) {
    let mut buckets: Vec<(i32, u64)> = Vec::new();
    for (value, count) in tallies.filled() {
        match (buckets.last_mut(), bucket::of_int(value.into())) {
            (Some((last, total)), number) if *last == number => *total += count,
            (_, number) => buckets.push((number, count)),
        }
    }
    (summarise(tallies.filled()), Distribution::new(false, buckets))
}
