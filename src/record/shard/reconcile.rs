//! Making figures agree with each other that were read while their owner went on recording.
//!
//! The counts are taken as they were read, and the totals are moved to the nearest that fit them. The
//! figures of a thread at rest come back unchanged.
//!
//! A value widens the extremes before it is counted. So for values that are not negative, no sum is
//! moved above what it will be or below what it was, and a later reading never gives a smaller one.

use crate::stats::bucket;
use crate::stats::distribution::Distribution;
use crate::stats::float_sum::FloatSum;
use crate::stats::summary::{Summary, Totals};

/// The summary that `count` values can have whose totals are nearest to `totals`.
pub fn with_count(count: u64, totals: Totals) -> Summary {
    let others = i128::from(count) - 1;
    let totals = match totals {
        _ if count == 0 => return Summary::default(),
        Totals::None => return Summary::default(),
        Totals::Int { sum, min, max } if count == 1 => {
            return Summary::repeated(sum.clamp(min, max), 1);
        }
        Totals::Int { sum, min, max } => {
            // The least value may not be counted yet, so it gives way and the sum does not.
            let sum = sum.clamp(max + others * min, max + others * max);
            Totals::Int { sum, min: min.max(sum - others * max), max }
        }
        Totals::Float { sum, min, max } => {
            let mean = sum.divided_by(count as f64);
            let near = mean.max(min).min(max);
            let sum = if near == mean { sum } else { FloatSum::product(near, count) };
            let (min, max) = if count == 1 { (near, near) } else { (min, max) };
            Totals::Float { sum, min, max }
        }
    };
    Summary::new(count, totals)
}

/// The figures of `buckets`, which have the numbers of [`bucket`], with the totals that are nearest to
/// `totals`. A bucket beyond the extremes holds a hit that is not finished, and is left out.
pub fn with_buckets(totals: Totals, mut buckets: Vec<(i32, u64)>) -> (Summary, Distribution) {
    let extremes = match totals {
        Totals::None => return Default::default(),
        Totals::Int { min, max, .. } => bucket::of_int(min)..=bucket::of_int(max),
        Totals::Float { min, max, .. } => bucket::of_float(min)..=bucket::of_float(max),
    };
    buckets.retain(|(number, count)| *count > 0 && extremes.contains(number));
    let numbers = buckets.iter().map(|&(number, _)| number);
    let Some(outer) = numbers.clone().min().zip(numbers.max()) else { return Default::default() };
    let count = buckets.iter().map(|&(_, count)| count).sum();
    let (is_float, totals) = match totals {
        Totals::Int { sum, min, max } => (false, int_totals(sum, (min, max), outer, &buckets)),
        Totals::Float { sum, min, max } => (true, float_totals(sum, (min, max), outer, &buckets)),
        Totals::None => (false, Totals::None),
    };
    (with_count(count, totals), Distribution::new(is_float, buckets))
}

fn int_totals(
    sum: i128,
    (min, max): (i128, i128),
    (lowest, highest): (i32, i32),
    buckets: &[(i32, u64)],
) -> Totals {
    let (min, max) = (min.max(bucket::int_range(lowest).0), max.min(bucket::int_range(highest).1));
    let (mut least_sum, mut greatest_sum) = (0, 0);
    for &(number, count) in buckets {
        let (low, high) = bucket::int_range(number);
        least_sum += low.max(min) * i128::from(count);
        greatest_sum += high.min(max) * i128::from(count);
    }
    Totals::Int { sum: sum.clamp(least_sum, greatest_sum), min, max }
}

fn float_totals(
    sum: FloatSum,
    (min, max): (f64, f64),
    (lowest, highest): (i32, i32),
    buckets: &[(i32, u64)],
) -> Totals {
    let within = |number: i32, extreme: f64| {
        let (low, high) = bucket::float_range(number);
        let inside = if number < 0 { high } else { low };
        if bucket::of_float(extreme) == number { extreme } else { inside.max(min).min(max) }
    };
    let max = within(highest, max);
    let min = within(lowest, min).min(max);

    // Means cannot overflow, as sums could.
    let count: u64 = buckets.iter().map(|&(_, count)| count).sum();
    let (mut least_mean, mut greatest_mean) = (0.0, 0.0);
    for &(number, hits) in buckets {
        let ((low, high), share) = (bucket::float_range(number), hits as f64 / count as f64);
        least_mean += low * share;
        greatest_mean += high * share;
    }
    let rounding = min.abs().max(max.abs()) * 1e-12 + f64::MIN_POSITIVE;
    let mean = sum.divided_by(count as f64);
    let near = mean.max(least_mean - rounding).min(greatest_mean + rounding);
    Totals::Float { sum: if near == mean { sum } else { FloatSum::product(near, count) }, min, max }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_minimum_that_is_not_counted_yet_does_not_lower_the_sum() {
        let summary = with_count(10, Totals::Int { sum: 1000, min: 0, max: 100 });
        assert_eq!(summary.totals, Totals::Int { sum: 1000, min: 100, max: 100 });
    }
}
