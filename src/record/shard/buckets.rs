//! A shard's count for each bucket of the automatic distribution.
//!
//! Counters take 1 KiB for each power of two that the values span, which is a waste for a few hits. So
//! a shard starts with a *log*, which lists the bucket of each hit. It changes to counters when the log
//! has as many entries as there would be counters.

use std::hint::black_box;
use std::ops::RangeInclusive;

use super::scalar::Integer;
use super::sum::{HUGE, HUGE_SHIFT};
use crate::record::memory::sync::Ordering::{Acquire, Relaxed, Release};
use crate::record::memory::sync::{AtomicU32, AtomicU64};
use crate::record::memory::{Arena, Counter, GrowingArray, Segment, zeroable};
use crate::stats::bucket::{self, LEAST_EXPONENT};
use crate::stats::summary::Totals;

/// Buckets in one power of two, which is called an *octave*.
pub const STEPS: i64 = bucket::PER_OCTAVE as i64;
/// What a float adds to its exponent in order to store it.
pub const BIAS: i64 = 1023;
/// The low bits of a float, which do not choose its bucket.
pub const FINE_BITS: u32 = 45;
/// The octaves that a finite float can have. Those below 1 are of the subnormals.
pub const OCTAVES: RangeInclusive<i64> = LEAST_EXPONENT as i64 + BIAS..=2 * BIAS;

const FIRST_LOG_LEN: usize = 8;
/// A log never has more entries than this, however far apart the values are.
const LOG_LIMIT: usize = 4096;
/// Stands for the length of the log once the counters have replaced it.
const REPLACED: u64 = u64::MAX;

/// The counters of one octave.
pub type Octave = [Counter; STEPS as usize];

/// A bucket, numbered in the way that is quickest to find: by the top bits of a float.
///
/// An integer `v` has the bucket of the float `2v + 1`, which costs one conversion. Using the odd number
/// puts zero next to one, and mirrors `v` and `!v`, as the buckets of [`bucket`] do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BucketId {
    /// 1 if the value is negative, else 0.
    pub sign: usize,
    /// The float's stored exponent and the seven bits after it.
    pub index: i64,
}

impl BucketId {
    /// What a set sign bit adds to the top bits of a float.
    pub const SIGN_BIT: i64 = 1 << (63 - FINE_BITS);

    /// The sign, exponent and seven more bits of the float `2 * value + 1`. The value must not be huge.
    #[inline(always)]
    pub fn top_bits(value: i64) -> i64 {
        (((2 * value + 1) as f64).to_bits() >> FINE_BITS) as i64
    }

    /// The bucket of an integer.
    #[inline(always)]
    pub fn of_int<V: Integer>(value: V) -> BucketId {
        let shift = if (-HUGE..HUGE).contains(&value.into()) { 0 } else { HUGE_SHIFT };
        let top_bits = BucketId::top_bits(value.shifted(shift)) + i64::from(shift) * STEPS;
        BucketId { sign: usize::from(value.into() < 0), index: top_bits % BucketId::SIGN_BIT }
    }

    /// The bucket of a finite float other than zero.
    #[inline(always)]
    pub fn of_float(value: f64) -> BucketId {
        let (exponent, fraction) = bucket::split(value);
        let index = (i64::from(exponent) + BIAS) * STEPS + (fraction >> FINE_BITS) as i64;
        BucketId { sign: usize::from(value < 0.0), index }
    }

    /// The octave that holds this bucket.
    #[inline(always)]
    pub fn octave(self) -> i64 {
        self.index.div_euclid(STEPS)
    }

    #[inline(always)]
    fn step(self) -> usize {
        self.index.rem_euclid(STEPS) as usize
    }

    /// The number that [`bucket`] gives to this bucket of an integer.
    #[inline]
    pub fn int_bucket(self) -> i32 {
        // From 128 up, an integer has as many buckets in an octave as a float has.
        const OCTAVE_OF_128: i64 = BIAS + 8;
        let magnitude = match self.octave() - OCTAVE_OF_128 {
            0.. => self.index - (OCTAVE_OF_128 - 1) * STEPS,
            below => (STEPS + self.step() as i64) >> -below,
        } as i32;
        if self.sign == 0 { magnitude } else { !magnitude }
    }

    /// The number that [`bucket`] gives to this bucket of a float.
    pub fn float_bucket(self) -> i32 {
        let magnitude = bucket::of_octave((self.octave() - BIAS) as i32, self.step() as i32);
        if self.sign == 0 { magnitude } else { -magnitude }
    }

    fn packed(self) -> u32 {
        (self.index << 1) as u32 | self.sign as u32
    }

    fn unpacked(entry: u32) -> BucketId {
        BucketId { sign: entry as usize & 1, index: i64::from(entry as i32 >> 1) }
    }
}

zeroable! {
    /// The buckets of one shard.
    pub struct Buckets {
        /// The number of entries in the log, or [`REPLACED`].
        logged: AtomicU64,
        log: GrowingArray<AtomicU32>,
        /// The counters of each sign, by octave.
        octaves: [GrowingArray<Octave>; 2],
    }
}

impl Buckets {
    /// Whether the counters have replaced the log.
    #[inline(always)]
    pub fn has_counters(&self) -> bool {
        self.logged.load(Relaxed) == REPLACED
    }

    /// The counters of this sign.
    #[inline(always)]
    pub fn counters(&self, sign: usize) -> Option<&'static Segment<Octave>> {
        self.octaves[sign].segment()
    }

    /// Calls `first` and then counts a hit at `id`, unless that may need more memory.
    #[inline(always)]
    pub fn try_add(&self, id: BucketId, first: impl FnOnce()) -> bool {
        let logged = self.logged.load(Relaxed);
        if logged == REPLACED {
            return self.counter(id).inspect(|_| first()).map(|counter| counter.add(1)).is_some();
        }
        if self.full_log_len().is_some() {
            return false;
        }
        first();
        self.append(id);
        true
    }

    /// Counts a hit at `id`.
    pub fn add(&self, id: BucketId, arena: &mut Arena) {
        if self.try_add(id, || ()) {
            return;
        }
        if self.needs_counters() {
            self.log_entries().for_each(|id| self.cover(id, arena).add(1));
            self.logged.store(REPLACED, Release);
        }
        if let Some(len) = self.full_log_len() {
            self.log.reserve((2 * len).max(FIRST_LOG_LEN), arena);
            self.append(id);
        } else {
            self.cover(id, arena).add(1);
        }
    }

    /// The length of the log, if it is full. It is full whenever it has doubled, so that its owner can
    /// think again about how to count.
    #[inline(always)]
    pub fn full_log_len(&self) -> Option<usize> {
        let len = self.logged.load(Relaxed);
        (len == 0 || (len >= FIRST_LOG_LEN as u64 && len.is_power_of_two())).then_some(len as usize)
    }

    /// Whether the next hit replaces the log.
    pub fn needs_counters(&self) -> bool {
        let Some(len) = self.full_log_len().filter(|&len| len >= STEPS as usize) else {
            return false;
        };
        let octaves_of = |sign: usize| {
            let octaves = self.log_entries().filter(|id| id.sign == sign).map(BucketId::octave);
            octaves.clone().max().zip(octaves.min()).map_or(0, |(last, first)| last - first + 1)
        };
        len >= LOG_LIMIT || len as i64 >= (octaves_of(0) + octaves_of(1)) * STEPS
    }

    /// The counter of `id`, which is made if there is none.
    pub fn cover(&self, id: BucketId, arena: &mut Arena) -> &'static Counter {
        let octave = id.octave();
        let segment = self.octaves[id.sign].cover(octave..=octave, OCTAVES, arena);
        &segment.items[(octave - segment.first) as usize][id.step()]
    }

    /// The number of hits. It allocates nothing.
    pub fn count(&self) -> u64 {
        match self.logged.load(Acquire) {
            REPLACED => self.all_counters().map(Counter::get).sum(),
            logged => logged,
        }
    }

    /// Forgets all hits, and starts the log again.
    pub fn clear(&self) {
        if self.has_counters() {
            self.all_counters().for_each(Counter::clear);
        }
        self.logged.store(0, Relaxed);
    }

    #[inline(always)]
    fn counter(&self, id: BucketId) -> Option<&'static Counter> {
        Some(&self.octaves[id.sign].get(id.octave())?[id.step()])
    }

    fn all_counters(&self) -> impl Iterator<Item = &'static Counter> {
        self.octaves.iter().flat_map(|octaves| octaves.items().as_flattened())
    }

    #[inline(always)]
    fn append(&self, id: BucketId) {
        let logged = self.logged.load(Relaxed);
        self.log.items()[logged as usize].store(id.packed(), Relaxed);
        self.logged.store(logged + 1, Release);
    }

    fn log_entries(&self) -> impl Iterator<Item = BucketId> + Clone {
        self.first_entries(self.logged.load(Relaxed))
    }

    fn first_entries(&self, len: u64) -> impl Iterator<Item = BucketId> + Clone {
        let entries = self.log.items().iter().take(len as usize);
        entries.map(|entry| BucketId::unpacked(entry.load(Relaxed)))
    }
}

/// A reader's sum of the [`Buckets`] of any number of shards.
#[derive(Default)]
pub struct BucketSums([DenseSums; 2]);

impl BucketSums {
    /// Adds the hits of `buckets`. Counters beyond the `extremes` are spare room, and are not read.
    pub fn add(&mut self, buckets: &Buckets, extremes: Totals) {
        let logged = buckets.logged.load(Acquire);
        if logged != REPLACED {
            let entries = buckets.first_entries(logged);
            return entries.for_each(|id| self.0[id.sign].add_one(id.index));
        }
        for (sign, sums) in self.0.iter_mut().enumerate() {
            let Some((segment, (first, last))) =
                buckets.counters(sign).zip(octaves_between(extremes, sign))
            else {
                continue;
            };
            let (first, last) = (first.max(segment.first), last.min(segment.last()));
            if first <= last {
                let used = (first - segment.first) as usize..=(last - segment.first) as usize;
                sums.add(first * STEPS, segment.items[used].as_flattened());
            }
        }
    }

    /// The places that were hit, with their counts, from the least value to the greatest.
    pub fn filled(&self) -> impl Iterator<Item = (BucketId, u64)> {
        let of_sign = |sign: usize| {
            self.0[sign].filled().map(move |(index, count)| (BucketId { sign, index }, count))
        };
        of_sign(1).rev().chain(of_sign(0))
    }
}

/// The first and the last octave of this `sign` that a value between the `extremes` can be in.
fn octaves_between(extremes: Totals, sign: usize) -> Option<(i64, i64)> {
    let places = match extremes {
        Totals::None => return None,
        Totals::Int { min, max, .. } => [min, max].map(|int| match u64::try_from(int) {
            Ok(unsigned) => Some(BucketId::of_int(unsigned)),
            Err(_) => Some(BucketId::of_int(int as i64)),
        }),
        Totals::Float { min, max, .. } => {
            [min, max].map(|float| (float != 0.0).then(|| BucketId::of_float(float)))
        }
    };
    let [near, far] = [sign, 1 - sign].map(|at| places[at].filter(|id| id.sign == sign));
    Some((near.map_or(i64::MIN, BucketId::octave), far?.octave()))
}

/// A reader's counts for a range of indices, which widens as needed.
#[derive(Default)]
pub struct DenseSums {
    first: i64,
    counts: Vec<u64>,
}

impl DenseSums {
    /// Adds `counters`, the first of which has the index `first`.
    pub fn add(&mut self, first: i64, counters: &[Counter]) {
        // Another thread's counters are seldom in the cache. One load from each cache line has the
        // processor fetch many lines at once, where the additions would wait for one after another.
        black_box(counters.iter().step_by(8).fold(0, |any, counter| any | counter.get()));
        let sums = self.cover(first, counters.len()).iter_mut().zip(counters);
        sums.for_each(|(sum, counter)| *sum = sum.wrapping_add(counter.get()));
    }

    #[inline(always)]
    fn add_one(&mut self, index: i64) {
        match self.counts.get_mut((index - self.first) as usize) {
            Some(count) => *count += 1,
            None => self.cover(index, 1)[0] += 1,
        }
    }

    /// The indices whose counts are not zero, in rising order, with those counts.
    pub fn filled(&self) -> impl DoubleEndedIterator<Item = (i64, u64)> {
        let filled = self.counts.iter().enumerate().filter(|&(_, &count)| count != 0);
        filled.map(|(at, &count)| (self.first + at as i64, count))
    }

    #[inline]
    fn cover(&mut self, first: i64, len: usize) -> &mut [u64] {
        if self.counts.is_empty() {
            self.first = first;
        } else if first < self.first {
            // Doubling keeps a falling series from moving all counts at each step.
            let added = ((self.first - first) as usize).max(self.counts.len());
            self.counts.splice(..0, std::iter::repeat_n(0, added));
            self.first -= added as i64;
        }
        let start = (first - self.first) as usize;
        if self.counts.len() < start + len {
            self.counts.resize(start + len, 0);
        }
        &mut self.counts[start..start + len]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_names_the_bucket_of_its_value() {
        let mut random = fastrand::Rng::with_seed(2);
        let samples = if cfg!(miri) { 100 } else { 20_000 };
        let scattered = Vec::from_iter((0..samples).map(|_| random.u64(..) >> random.u32(0..64)));
        let edges = (0..64).flat_map(|power| [(1 << power) - 1, 1 << power, u64::MAX >> power]);
        for bits in
            (0..samples.min(600)).chain(edges).chain(scattered).flat_map(|bits| [bits, !bits])
        {
            let logged = |id: BucketId| BucketId::unpacked(id.packed());
            let (signed, float) = (bits as i64, f64::from_bits(bits));
            assert_eq!(logged(BucketId::of_int(bits)).int_bucket(), bucket::of_int(bits.into()));
            assert_eq!(
                logged(BucketId::of_int(signed)).int_bucket(),
                bucket::of_int(signed.into())
            );
            if float.is_finite() && float != 0.0 {
                assert_eq!(
                    logged(BucketId::of_float(float)).float_bucket(),
                    bucket::of_float(float)
                );
            }
        }
    }
}
