//! A distribution's buckets, gathered into few enough bins to draw.
//!
//! A bin's edges are always edges of buckets, so its count is exact.

use vprof::__cli::{Distribution, Series, bucket};
use vprof::Number;

const MOST_BINS: i64 = 64;

/// The values from `low` to `high`. Between float bins the edge belongs to the one further from 0.
pub struct Bin {
    pub low: Number,
    pub high: Number,
    pub count: u64,
}

/// How values are cut into numbered bins.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// Bin `n` starts at `n` times this power of two.
    Linear(f64),
    /// Each bin is so many float buckets. Zero has a bin to itself, just before the first.
    Logarithmic(i64),
}

impl Scale {
    /// Logarithmic where a linear scale would crowd most hits into its first bins.
    pub fn suiting(series: &Series, distribution: &Distribution) -> Scale {
        let edge = |fraction| series.quantile(fraction).map_or(0.0, |found| found.value.as_f64());
        let (min, usual, max) = (edge(0.0), edge(0.75), edge(1.0));
        let widest = distribution.ranges().map(|(low, high, _)| high.as_f64() - low.as_f64());
        let least = widest.fold(if distribution.float { 5e-324 } else { 1.0 }, f64::max);
        // Halving first keeps the span of the largest floats finite.
        let wanted = least.max((max / 2.0 - min / 2.0) / (MOST_BINS / 2) as f64);
        let linear = Scale::Linear(wanted.log2().ceil().exp2());
        let one_each = !distribution.float && linear == Scale::Linear(1.0);
        let crowded = min >= 0.0 && usual - min < (max - min) / 12.0 && !one_each;
        let middles = || middles(distribution).map(|(middle, _)| middle).filter(|&at| at > 0.0);
        let (true, Some(first), Some(last)) = (crowded, middles().next(), middles().last()) else {
            return linear;
        };
        let buckets = (bucket::of_float(last) - bucket::of_float(first)).unsigned_abs();
        let step = (u64::from(buckets) / MOST_BINS as u64 + 1).next_power_of_two() as i64;
        // Finer bins would hold one integer or two by turns, and look like a comb.
        let finest = if distribution.float { 1 } else { bucket::PER_OCTAVE / 4 };
        Scale::Logarithmic(step.max(finest.into()))
    }

    fn bin_of(self, value: f64) -> i64 {
        match self {
            // The quotient of a tiny negative value can round to zero.
            Scale::Linear(width) => ((value / width).floor() as i64).min(match value < 0.0 {
                true => -1,
                false => i64::MAX,
            }),
            Scale::Logarithmic(step) => i64::from(bucket::of_float(value) - 1) / step,
        }
    }

    fn start_of(self, bin: i64) -> f64 {
        match self {
            Scale::Linear(width) => bin as f64 * width,
            Scale::Logarithmic(step) => match i32::try_from(bin * step + 1) {
                Ok(first) if bucket::FLOAT_BUCKETS.contains(&first) => bucket::float_range(first).0,
                _ => f64::INFINITY,
            },
        }
    }
}

fn middles(distribution: &Distribution) -> impl Iterator<Item = (f64, u64)> {
    distribution
        .ranges()
        .map(|(low, high, count)| (low.as_f64() + (high.as_f64() - low.as_f64()) / 2.0, count))
}

/// The bins from that of the least value to that of the greatest, the empty ones too.
pub fn gather(series: &Series, distribution: &Distribution, scale: Scale) -> Vec<Bin> {
    let Some((min, max)) = series.summary.range() else { return Vec::new() };
    let within = |edge: Number| match edge {
        _ if edge < min => min,
        _ if edge > max => max,
        _ => edge,
    };
    let mut bins: Vec<Bin> = Vec::new();
    let mut next: Option<i64> = None;
    for (middle, count) in middles(distribution) {
        if middle == 0.0 && matches!(scale, Scale::Logarithmic(_)) {
            bins.push(Bin { low: Number::Int(0), high: Number::Int(0), count });
            continue;
        }
        let last = scale.bin_of(middle);
        // The bound matters only for a file whose extremes disagree with its buckets.
        for bin in next.unwrap_or(last).max(last.saturating_sub(2 * MOST_BINS))..=last {
            let (start, end) = (scale.start_of(bin), scale.start_of(bin.saturating_add(1)));
            let (low, high) = match distribution.float {
                true => (Number::Float(start), Number::Float(end)),
                false => (Number::Int(start.ceil() as i128), Number::Int(end.ceil() as i128 - 1)),
            };
            if low <= high {
                bins.push(Bin { low: within(low), high: within(high), count: 0 });
            }
        }
        next = Some(last.saturating_add(1));
        if let Some(bin) = bins.last_mut() {
            bin.count = bin.count.saturating_add(count);
        }
    }
    bins
}
