//! Every type of value against a sorted vector.
//!
//! A `capture` would send each hit down the slow path, so these tests run alone and read snapshots.

use std::num::NonZero;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use vprof::{Entry, Number, Profile, Value, nhprof, nkprof, nvprof};

use crate::support::{cell, isolated};

const BOUNDS: [i64; 6] = [-1000, 0, 1, 100, 5000, 1 << 40];
const FRACTIONS: [f64; 9] = [0.0, 0.001, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 1.0];

/// Afresh, gives `values` to one probe of each kind, from `threads` threads.
fn record<T: Value + Copy + Sync>(values: &[T], threads: usize) -> Profile {
    let hit = |values: &[T]| {
        for &value in values {
            nvprof!("exact value", value);
            nhprof!("exact histogram", value, BOUNDS);
            nkprof!("exact key", 0, value);
        }
    };
    vprof::restart("exact *");
    let mut parts = values.chunks(values.len().div_ceil(threads));
    let own = parts.next().unwrap();
    thread::scope(|scope| {
        parts.for_each(|part| _ = scope.spawn(move || hit(part)));
        hit(own);
    });
    vprof::snapshot().filter("exact *")
}

fn probes(profile: &Profile) -> [&Entry; 3] {
    ["exact value", "exact histogram", "exact key"].map(|name| profile.get(name).unwrap())
}

fn nearest_rank<T: Copy>(sorted: &[T], fraction: f64) -> T {
    let thousandths = (fraction * 1000.0).round() as usize;
    sorted[(thousandths * sorted.len()).div_ceil(1000).max(1) - 1]
}

fn buckets<T: Copy>(values: &[T], is_below: impl Fn(T, i64) -> bool) -> Vec<u64> {
    let mut counts = vec![0; BOUNDS.len() + 1];
    for &value in values {
        counts[BOUNDS.iter().position(|&bound| is_below(value, bound)).unwrap_or(BOUNDS.len())] +=
            1;
    }
    counts
}

fn check_ints(profile: &Profile, mut sorted: Vec<i128>) {
    sorted.sort_unstable();
    let (min, max, sum) = (sorted[0], sorted[sorted.len() - 1], sorted.iter().sum::<i128>());
    for probe in probes(profile) {
        let int = |number: Option<Number>| number.and_then(Number::as_i128);
        let found = (probe.count(), probe.sum().as_i128(), int(probe.min()), int(probe.max()));
        assert_eq!(found, (sorted.len() as u64, Some(sum), Some(min), Some(max)), "{probe:?}");
    }
    let [value, histogram, _] = probes(profile);
    assert_eq!(histogram.buckets().unwrap(), buckets(&sorted, |value, bound| value < bound.into()));
    for fraction in FRACTIONS {
        let exact = nearest_rank(&sorted, fraction);
        let found = value.quantile(fraction).unwrap().as_i128().unwrap();
        let slack = if exact.abs() < 256 { 0 } else { exact.abs() / 100 };
        assert!((found - exact).abs() <= slack, "at {fraction}: {found}, not {exact}");
        assert!((min..=max).contains(&found));
    }
}

/// A series from `least` to `greatest`, in one of the shapes that take different paths.
fn series(random: &mut Rng, least: i128, greatest: i128) -> Vec<i128> {
    let any = |random: &mut Rng| (random.i128(least..=greatest) >> random.u32(..64)).max(least);
    let (start, step) = (any(random), random.i128(-3..=3) << random.u32(..40));
    let edges = [least, greatest, 0, -1, 1, 255, 256, -256, 1 << 51, (1 << 51) - 1, -(1 << 51)];
    let shape = random.u8(..8);
    let value = |at: i128| match shape {
        0 => any(random),
        1 => random.i128(least..=greatest),
        2 => start + at * step,
        3 => start + random.i128(-300..300),
        4 => random.i128(-300..300),
        5 => random.i128(-16_384..16_384) >> random.u32(..14),
        6 => random.i128(-16_400..16_400),
        _ => random.choice(edges).unwrap() + random.i128(-1..=1),
    };
    let len = [1, 2, 50, 1500][start.rem_euclid(4) as usize];
    (0..len).map(value).map(|value| value.clamp(least, greatest)).collect()
}

fn check_type<T: Value + Copy + Sync>(least: i128, greatest: i128, make: impl Fn(i128) -> T) {
    let mut random = Rng::with_seed(greatest as u64);
    for round in 0..32 {
        let ints = series(&mut random, least, greatest);
        let values: Vec<T> = ints.iter().map(|&int| make(int)).collect();
        check_ints(&record(&values, if round % 3 == 2 { 4 } else { 1 }), ints);
    }
}

macro_rules! check_types {
    ($($int:ty)*) => {$(check_type(<$int>::MIN as i128, <$int>::MAX as i128, |int| int as $int);)*};
}

#[test]
fn unsigned_integers_are_exact() {
    isolated(|| {
        check_types!(u8 u16 u32 u64 usize);
        check_type(0, u64::MAX.into(), |int| int as u128);
    });
}

#[test]
fn signed_integers_are_exact() {
    isolated(|| {
        check_types!(i8 i16 i32 i64 isize);
        check_type(i64::MIN.into(), u64::MAX.into(), |int| int);
    });
}

#[test]
fn other_types_are_exact() {
    #[derive(Clone, Copy)]
    struct Own(i32);
    impl Value for Own {
        fn sample(&self) -> vprof::Sample {
            self.0.sample()
        }
    }
    isolated(|| {
        check_type(0, 1, |int| int == 1);
        check_type(0, 0xD7FF, |int| char::from_u32(int as u32).unwrap());
        check_type(0, u64::MAX.into(), |int| Duration::from_nanos(int as u64));
        check_type(1, 255, |int| NonZero::new(int as u8).unwrap());
        check_type(i64::MIN.into(), -1, |int| NonZero::new(int as i64).unwrap());
        let referents = Vec::from_iter(-5000..=5000_i16);
        check_type(-5000, 5000, |int| &referents[(int + 5000) as usize]);
        check_type(-9000, 9000, |int| Own(int as i32));
    });
}

fn check_floats(profile: &Profile, mut sorted: Vec<f64>) {
    sorted.sort_by(f64::total_cmp);
    let (min, max) = (sorted[0], sorted[sorted.len() - 1]);
    let largest = min.abs().max(max.abs());
    let sum: f64 = sorted.iter().sum();
    let rounding = largest * f64::EPSILON * (sorted.len() * sorted.len()) as f64;
    for probe in probes(profile) {
        let found = (probe.count(), probe.min().unwrap().as_f64(), probe.max().unwrap().as_f64());
        assert_eq!(found, (sorted.len() as u64, min, max), "{probe:?}");
        assert!((probe.sum().as_f64() - sum).abs() <= rounding, "{probe:?}, not {sum}");
    }
    let [value, histogram, _] = probes(profile);
    assert_eq!(histogram.buckets().unwrap(), buckets(&sorted, |value, bound| value < bound as f64));
    for fraction in FRACTIONS {
        let exact = nearest_rank(&sorted, fraction);
        let found = value.quantile(fraction).unwrap().as_f64();
        let tiny = largest * 0.5_f64.powi(64);
        let slack = if exact.abs() < tiny { tiny } else { exact.abs() / 100.0 };
        assert!((found - exact).abs() <= slack, "at {fraction}: {found:e}, not {exact:e}");
        assert!((min..=max).contains(&found));
    }
}

#[test]
fn floats_are_right_to_rounding() {
    isolated(|| {
        let mut random = Rng::with_seed(5);
        for round in 0..90 {
            let (scale, octaves) = (random.i32(-1070..900), [1, 8, 100][round / 3 % 3]);
            let scale = if round % 2 == 0 { scale % 20 } else { scale };
            let len = random.choice([1, 2, 50, 1500]).unwrap();
            let value = |at: i32| match round % 5 {
                0 => f64::from(at) * f64::from(scale).exp2(),
                1 if at % 4 == 0 => [0.0, -0.0][random.usize(..2)],
                _ => {
                    (random.f64() - 0.3)
                        * f64::from(scale + random.i32(..octaves).rem_euclid(octaves)).exp2()
                }
            };
            let values: Vec<f64> = (0..len).map(value).collect();
            let threads = if round % 3 == 2 { 4 } else { 1 };
            check_floats(&record(&values, threads), values.clone());
            if scale.abs() < 20 {
                let narrow: Vec<f32> = values.iter().map(|&value| value as f32).collect();
                check_floats(&record(&narrow, threads), narrow.iter().map(|&v| v.into()).collect());
            }
        }
    });
}

#[test]
fn a_float_sum_neither_overflows_on_the_way_nor_loses_small_terms() {
    isolated(|| {
        for (values, sum) in [
            (vec![f64::MAX, f64::MAX, f64::MIN, f64::MIN, f64::MAX], f64::MAX),
            ([vec![1e16], vec![1.0; 1000]].concat(), 1e16 + 1000.0),
            (vec![f64::from_bits(1); 3], f64::from_bits(3)),
        ] {
            for probe in probes(&record(&values, 1)) {
                assert!((probe.sum().as_f64() - sum).abs() <= sum * f64::EPSILON, "{probe:?}");
            }
        }
    });
}

#[test]
fn values_that_are_not_finite_are_counted_apart() {
    isolated(|| {
        let inf = f64::INFINITY;
        let profile = record(&[f64::NAN, 1.0, inf, -inf, 3.0, -f64::NAN, inf, 2.0, inf], 1);
        check_floats(&profile, vec![1.0, 2.0, 3.0]);
        for probe in probes(&profile) {
            let apart = ["nan", "infinity", "negative_infinity"]
                .map(|column| cell(&profile, probe.name(), column));
            assert_eq!(apart, ["2", "3", "1"]);
        }
    });
}

#[test]
fn values_beyond_64_bits_are_clamped_and_counted() {
    isolated(|| {
        let (least, greatest) = (i128::from(i64::MIN), i128::from(u64::MAX));
        for (profile, expected) in [
            (record(&[i128::MIN, 7, greatest + 1], 1), vec![least, 7, greatest]),
            (record(&[u128::MAX, u64::MAX.into(), 1 << 64], 1), vec![greatest; 3]),
            (record(&[Duration::MAX; 2], 1), vec![greatest; 2]),
        ] {
            check_ints(&profile, expected);
            for probe in probes(&profile) {
                assert_eq!(cell(&profile, probe.name(), "clamped"), "2");
            }
        }
    });
}

#[test]
fn eight_threads_with_a_million_hits_each_give_eight_million() {
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                (0..1_000_000_u64).for_each(|at| _ = nvprof!("eight million", at % 1000))
            });
        }
    });
    let profile = vprof::snapshot();
    let probe = profile.get("eight million").unwrap();
    assert_eq!((probe.count(), probe.sum().as_i128()), (8_000_000, Some(8000 * 499_500)));
}
