//! A distribution's buckets, gathered into few enough bins to draw.
//!
//! A bin's edges are always edges of buckets, so its count is exact.

use vprof::__cli::bucket::{self, PER_OCTAVE};
use vprof::__cli::{Distribution, Series};
use vprof::Number;

const MOST_BINS: i64 = 64;
/// Integers of a smaller magnitude have a bucket each.
const EXACT_BELOW: f64 = 256.0;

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
    /// Each integer has a bin, up to this one, whose bin also takes all that are greater.
    Tailed(i64),
    /// So many bins to each doubling. Zero has a bin to itself, just before the first.
    Logarithmic(f64),
}

impl Scale {
    /// Linear, unless that would crowd most hits into the first few bins.
    pub fn suiting(series: &Series, distribution: &Distribution) -> Scale {
        let at = |fraction| series.quantile(fraction).map_or(0.0, |found| found.0.as_f64());
        let (min, max, most) = (at(0.0), at(1.0), MOST_BINS as f64);
        let widths = distribution.ranges().map(|(low, high, _)| high.as_f64() - low.as_f64());
        let widest = widths.fold(if distribution.float { 5e-324 } else { 1.0 }, f64::max);
        // Halving first keeps the span of the largest floats finite.
        let width = power_of_two_from(widest.max((max / 2.0 - min / 2.0) / (most / 2.0)));
        if at(0.75) - min >= (max - min) / 12.0 || (!distribution.float && width == 1.0) {
            return Scale::Linear(width);
        }
        let tail = min + (at(0.99) - min + 1.0).clamp(most / 4.0, most);
        if !distribution.float && min >= -EXACT_BELOW && tail < EXACT_BELOW && at(0.9) < tail {
            return Scale::Tailed(tail as i64);
        }
        match middles(distribution).find(|&(middle, _)| middle != 0.0) {
            Some((least, _)) if min >= 0.0 => {
                // Finer bins would hold one bucket or integer more by turns, and look like a comb.
                let finest = if distribution.float || at(0.25) >= 64.0 { 8.0 } else { 2.0 };
                let doublings = (max.log2() - least.log2()).max(1.0);
                Scale::Logarithmic(power_of_two_from(doublings / most).recip().min(finest))
            }
            _ => Scale::Linear(width),
        }
    }

    /// The word for this scale in the page's data.
    pub fn word(self) -> &'static str {
        match self {
            Scale::Linear(_) => "linear",
            Scale::Tailed(_) => "tailed",
            Scale::Logarithmic(_) => "logarithmic",
        }
    }

    fn bin_of(self, value: f64) -> i64 {
        match self {
            // The quotient of a tiny negative value can round to zero.
            Scale::Linear(width) if value < 0.0 => (value / width).floor().min(-1.0) as i64,
            Scale::Linear(width) => (value / width) as i64,
            Scale::Tailed(tail) => tail.min(value as i64),
            Scale::Logarithmic(per_doubling) => {
                let buckets = f64::from(bucket::of_float(value) - 1) / f64::from(PER_OCTAVE);
                ((buckets.floor() + (1.0 + buckets.fract()).log2()) * per_doubling) as i64
            }
        }
    }

    fn start_of(self, bin: i64) -> f64 {
        match self {
            Scale::Linear(width) => bin as f64 * width,
            Scale::Tailed(tail) if bin > tail => f64::INFINITY,
            Scale::Tailed(_) => bin as f64,
            Scale::Logarithmic(per_doubling) => {
                let doublings = bin as f64 / per_doubling;
                let step = ((doublings.fract().exp2() - 1.0) * f64::from(PER_OCTAVE)).ceil();
                let first = (1.0 + doublings.floor() * f64::from(PER_OCTAVE) + step) as i32;
                match bucket::FLOAT_BUCKETS.contains(&first) {
                    true => bucket::float_range(first).0,
                    false => f64::INFINITY,
                }
            }
        }
    }
}

/// The least power of two that is not below `least`.
fn power_of_two_from(least: f64) -> f64 {
    least.log2().ceil().exp2()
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
        for bin in next.unwrap_or(last)..=last {
            let (start, end) = (scale.start_of(bin), scale.start_of(bin + 1));
            let (low, high) = match distribution.float {
                true => (Number::Float(start), Number::Float(end)),
                false => (Number::Int(start.ceil() as i128), Number::Int(end.ceil() as i128 - 1)),
            };
            if low <= high {
                bins.push(Bin { low: within(low), high: within(high), count: 0 });
            }
        }
        next = Some(last + 1);
        if let Some(bin) = bins.last_mut() {
            bin.count = bin.count.saturating_add(count);
        }
    }
    bins
}
