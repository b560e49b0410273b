//! Shards against a plain model, through every change in the way that they count.

use fastrand::Rng;

use super::{FloatShard, Integer, Recorded, Shard, ShardMemory, TallyShard, Totals, Unit, Values};
use crate::record::memory::Entry;
use crate::stats::bucket;
use crate::stats::distribution::Distribution;
use crate::stats::float_sum::FloatSum;
use crate::stats::series::{Series, Spread};
use crate::stats::summary::Summary;

/// Past the longest log, so that every shape reaches a tally or counters.
const HITS: u64 = if cfg!(miri) { 300 } else { 12_000 };

/// Each gives the bits of a value from the step and a number that is fixed for the run.
const SHAPES: [fn(&mut Rng, u64, u64) -> u64; 14] = [
    |random, _, _| random.u64(..5),
    |random, _, _| random.u64(..12_000),
    |random, _, _| random.i64(-300..40) as u64,
    |random, _, _| random.u64(..),
    |random, _, _| random.u64(..) >> random.u32(..64),
    |random, _, _| (random.i64(..) >> random.u32(..64)) as u64,
    |random, _, fixed| fixed.wrapping_add(random.u64(..1000)),
    |random, step, fixed| if step == HITS / 2 { fixed } else { random.u64(..100) },
    |random, step, fixed| if step < HITS / 2 { fixed } else { !fixed ^ random.u64(..8) },
    |_, step, fixed| fixed.wrapping_add(step),
    |_, step, fixed| fixed.wrapping_sub(step),
    |_, step, fixed| fixed.wrapping_add(step << 38),
    |_, step, fixed| fixed.wrapping_sub(step << 38),
    |random, _, _| {
        [0, 1 << 51, (1 << 51) - 1, !0 << 51, !(1 << 51), 1 << 63, !0][random.usize(..7)]
    },
];

/// Numbers from which a series soon crosses zero, the edge of the huge values or that of its type.
const STARTS: [u64; 6] = [0, 1 << 51, !0 << 51, 1 << 63, 1 << 20, 1_800_000_000_000_000_000];

/// Feeds each shape to one shard, which is cleared in between, and checks it as it goes.
fn check_shapes<S: Shard>(
    add: impl Fn(&Entry<S>, u64, &mut ShardMemory) -> bool,
    check: impl Fn(&Series, &[u64]),
) {
    let mut random = Rng::with_seed(7);
    for (turn, start) in STARTS.into_iter().enumerate() {
        let mut memory = ShardMemory::default();
        let entry: &Entry<S> = &memory.arena.zeroed(1)[0];
        // Miri has time for one shape from each start. These span few octaves, and so reach counters.
        let under_miri = [0, 6, 9, 10, 2, 10][turn];
        for &shape in if cfg!(miri) { &SHAPES[under_miri..=under_miri] } else { &SHAPES[..] } {
            let fixed = start.wrapping_add(random.i64(-9000..9000) as u64);
            let mut added = Vec::new();
            for step in 1..=HITS {
                let bits = shape(&mut random, step, fixed);
                added.extend(add(entry, bits, &mut memory).then_some(bits));
                if [1, 9, 600, HITS].contains(&step) && !added.is_empty() {
                    let mut recorded = Recorded::default();
                    S::read([&entry.shared].into_iter(), Unit::Plain, &mut recorded);
                    assert_eq!(entry.shared.count(), added.len() as u64);
                    check(&recorded.series[0], &added);
                }
            }
            entry.shared.clear(&entry.cache);
        }
    }
}

fn add_integer<V: Integer>(
    entry: &Entry<TallyShard<V>>,
    bits: u64,
    memory: &mut ShardMemory,
) -> bool {
    let (Entry { shared, cache }, value) = (entry, V::from_bits(bits));
    if !shared.try_add(cache, value) && !shared.try_extend(cache, value) {
        shared.add(cache, value, true, memory);
    }
    true
}

fn check_integers<V: Integer>(series: &Series, added: &[u64]) {
    let values = || added.iter().map(|&bits| V::from_bits(bits).into());
    let (min, max) = (values().min().unwrap(), values().max().unwrap());
    let totals = Totals::Int { sum: values().sum(), min, max };
    assert_eq!(series.summary, Summary::new(added.len() as u64, totals));
    let buckets = values().map(|value| (bucket::of_int(value), 1)).collect();
    assert_eq!(series.spread, Spread::Auto(Distribution::new(false, buckets)));
}

#[test]
fn unsigned_integers_are_exact() {
    check_shapes(add_integer::<u64>, check_integers::<u64>);
}

#[test]
fn signed_integers_are_exact() {
    check_shapes(add_integer::<i64>, check_integers::<i64>);
}

#[test]
fn floats_are_exact() {
    let conversions: [fn(u64) -> f64; 2] = [|bits| bits as i64 as f64 / 7.0, f64::from_bits];
    for float in conversions {
        let add = |entry: &Entry<FloatShard>, bits: u64, memory: &mut ShardMemory| {
            let (Entry { shared, cache }, value) = (entry, float(bits));
            if !shared.try_add(cache, value)
                && value.is_finite()
                && !shared.try_extend(cache, value)
            {
                shared.add(cache, value, &mut memory.arena);
            }
            value.is_finite()
        };
        let check = |series: &Series, added: &[u64]| {
            let values = || added.iter().map(|&bits| float(bits));
            let (min, max) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
            assert_eq!(series.summary.range(), Some((min.into(), max.into())));
            let mut sum = FloatSum::default();
            values().for_each(|value| sum.add(value));
            let error = series.summary.mean().unwrap() - sum.divided_by(added.len() as f64);
            // A `FloatSum` keeps no rounding error for its huge terms.
            let tolerance = if max.max(-min) < FloatSum::HUGE { 1e-15 } else { 1e-12 };
            assert!(error.abs() <= tolerance * max.max(-min) + 1e-323, "{error:e}");
            let buckets = values().map(|value| (bucket::of_float(value), 1)).collect();
            assert_eq!(series.spread, Spread::Auto(Distribution::new(true, buckets)));
        };
        check_shapes(add, check);
    }
}

#[test]
#[cfg_attr(miri, ignore = "it takes many hits")]
fn memory_follows_the_hits_and_then_stays() {
    let (mut random, mut memory) = (Rng::with_seed(8), ShardMemory::default());
    let entries: &[Entry<TallyShard<u64>>] = memory.arena.zeroed(20);
    let mut bytes_after = |hits: usize| {
        for entry in (0..hits).flat_map(|_| entries) {
            add_integer(entry, random.u64(1 << 10..1 << 30), &mut memory);
        }
        memory.arena.size() / entries.len()
    };
    assert!(bytes_after(10) < 512);
    assert!(bytes_after(290) < 6 << 10);
    assert!(bytes_after(20_000) < 128 << 10);
}

#[test]
#[cfg_attr(miri, ignore = "it takes many hits")]
fn a_tally_that_widens_to_the_other_sign_leaves_few_copies_behind() {
    for sign in [1, -1] {
        let (mut random, mut memory) = (Rng::with_seed(10), ShardMemory::default());
        let entry: &Entry<TallyShard<i64>> = &memory.arena.zeroed(1)[0];
        let spread = Vec::from_iter((0..HITS).map(|_| random.i64(1..12_000)));
        for value in spread.into_iter().chain((1..12_000).map(|step| -step)) {
            add_integer(entry, (sign * value) as u64, &mut memory);
        }
        assert_eq!(entry.shared.count(), HITS + 11_999);
        assert!(memory.arena.size() < 3 * (256 << 10), "{}", memory.arena.size());
    }
}

#[test]
#[cfg_attr(miri, ignore = "it takes many hits")]
fn nearly_all_hits_of_a_steady_load_take_the_inlined_path() {
    let mut random = Rng::with_seed(9);
    for (number, shape) in SHAPES.into_iter().enumerate().take(7) {
        let mut memory = ShardMemory::default();
        let ints: &Entry<TallyShard<i64>> = &memory.arena.zeroed(1)[0];
        let floats: &Entry<FloatShard> = &memory.arena.zeroed(1)[0];
        let mut declined = [0, 0];
        for step in 0..2 * HITS {
            let bits = shape(&mut random, step, 1 << 60);
            if !ints.shared.try_add(&ints.cache, bits as i64) {
                add_integer(ints, bits, &mut memory);
                declined[0] += u64::from(step >= HITS);
            }
            let float = bits as i64 as f64 + 0.5;
            if !floats.shared.try_add(&floats.cache, float) {
                floats.shared.add(&floats.cache, float, &mut memory.arena);
                declined[1] += u64::from(step >= HITS);
            }
        }
        assert!(declined.iter().all(|&hits| hits < HITS / 200), "shape {number}: {declined:?}");
    }
}
