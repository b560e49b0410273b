//! A distribution as a line of a few bars.

use crate::stats::number::Number;
use crate::stats::series::{Series, Spread};

/// The most bars in a shape.
const BARS: usize = 8;

/// Bars of equal steps from p1 to p99, so that an outlier does not squeeze all else into one.
/// A step with no values is a dot.
pub fn of(series: &Series) -> Option<String> {
    let Spread::Auto(distribution) = &series.spread else { return None };
    let (min, max) = series.summary.range()?;
    let (low, high) = match (series.quantile(0.01)?.0, series.quantile(0.99)?.0) {
        (low, high) if low < high => (low, high),
        _ => (min, max),
    };
    // An integer stands for the step from itself to the next. Halves keep a span of floats finite.
    let (step, halved) = (if distribution.float { 0.0 } else { 0.5 }, |n: Number| n.as_f64() / 2.0);
    let span = halved(high) - halved(low) + step;
    let bars = if distribution.float { BARS } else { ((2.0 * span) as usize).clamp(1, BARS) };
    if min == max || span <= 0.0 {
        return Some("█".to_owned());
    }

    let mut heights = vec![0.0; bars];
    let position = |half: f64| ((half - halved(low)) / span * bars as f64).clamp(0.0, bars as f64);
    for (from, to, count) in
        distribution.ranges().filter(|&(from, to, _)| low <= to && from <= high)
    {
        let (from, to) = (position(halved(from)), position(halved(to) + step));
        let first = (from as usize).min(bars - 1);
        if to > from {
            for (bar, height) in heights.iter_mut().enumerate().skip(first) {
                let part = (to.min(bar as f64 + 1.0) - from.max(bar as f64)) / (to - from);
                // Rounding can push an edge a hair into the next bar.
                if part > 1e-9 {
                    *height += count as f64 * part;
                }
            }
        } else {
            heights[first] += count as f64;
        }
    }
    let tallest = heights.iter().copied().fold(0.0, f64::max);
    let bar = |&height: &f64| match height > 0.0 {
        true => ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(height / tallest * 7.0).round() as usize],
        false => '·',
    };
    Some(heights.iter().map(bar).collect())
}
