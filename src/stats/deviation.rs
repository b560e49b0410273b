//! The standard deviation of a series, worked out from its buckets so that a hit pays nothing for it.
//!
//! A bucket does not say where its values lie in its range. So the deviation is bounded first: it is
//! least if each value is as near to the mean as its bucket allows, and greatest if each is as far
//! from it. The estimate, which takes each value to be in the middle of its bucket, is given only if
//! it is close to both bounds.

use super::accuracy::Accuracy;
use super::number::Number;
use super::series::{Series, Spread};
use super::summary::{Summary, Totals};

/// The greatest relative error that an estimate may have.
const TOLERANCE: f64 = 0.1;

impl Series {
    /// The standard deviation, unless only a bound on it is known.
    pub fn sd(&self) -> Option<f64> {
        self.deviation().filter(|(_, accuracy)| accuracy.is_close()).map(|(sd, _)| sd)
    }

    /// The standard deviation of an automatic distribution, or an upper bound where the buckets are too
    /// wide for an estimate.
    pub fn deviation(&self) -> Option<(f64, Accuracy)> {
        let Spread::Auto(_) = self.spread else { return None };
        let axis = Axis::of(&self.summary)?;
        let buckets = self.buckets(&[]);
        let ranges = Vec::from_iter(buckets.iter().map(|bucket| {
            (axis.position(bucket.low()), axis.position(bucket.high()), bucket.count() as f64)
        }));
        let count = Some(ranges.iter().map(|range| range.2).sum::<f64>()).filter(|&n| n > 0.0)?;
        let average = |of: &dyn Fn(f64, f64) -> f64| {
            ranges.iter().map(|&(low, high, values)| of(low, high) * values).sum::<f64>() / count
        };

        let centre = average(&|low, high| low.midpoint(high));
        let estimate = average(&|low, high| (low.midpoint(high) - centre).powi(2)).sqrt();
        if buckets.iter().all(|bucket| bucket.low() == bucket.high()) {
            return Some((axis.length(estimate), Accuracy::Exact));
        }

        // The sum of a window can be a hit ahead of its buckets.
        let mean = axis.mean.max(average(&|low, _| low)).min(average(&|_, high| high));
        let nearest = |low: f64, high: f64| ((low - mean).max(mean - high) - axis.blur).max(0.0);
        let least = average(&|low, high| nearest(low, high).powi(2)).sqrt();
        // The Bhatia-Davis inequality gives a second bound, from the mean and the extremes alone.
        let from_extremes = (axis.end - mean + axis.blur) * (mean + axis.blur);
        let from_buckets = average(&|low, high| (mean - low).max(high - mean).powi(2));
        let greatest = from_buckets.min(from_extremes).max(0.0).sqrt().min(axis.end / 2.0);

        let estimate = estimate.max(least).min(greatest);
        let close =
            estimate <= least * (1.0 + TOLERANCE) && estimate >= greatest * (1.0 - TOLERANCE);
        Some(match close {
            true => (axis.length(estimate), Accuracy::Estimate { error: TOLERANCE as f32 }),
            false => (axis.length(greatest), Accuracy::AtMost),
        })
    }
}

/// Positions measured from the least value, so that large values close together keep their
/// differences. Floats are also scaled to 1 at the greatest, so that squares cannot overflow.
struct Axis {
    min: Number,
    /// Floats are first divided by this, which is 2 if the width of their range is beyond `f64`.
    shrink: f64,
    /// What one step of position stands for, after shrinking.
    step: f64,
    /// The position of the greatest value.
    end: f64,
    /// The position of the mean.
    mean: f64,
    /// How far rounding may have moved `mean`.
    blur: f64,
}

impl Axis {
    fn of(summary: &Summary) -> Option<Axis> {
        let ((min, max), mean) = (summary.range()?, summary.mean()?);
        let magnitude = min.as_f64().abs().max(max.as_f64().abs());
        let mut axis = Axis { min, shrink: 1.0, step: 1.0, end: 0.0, mean: 0.0, blur: 0.0 };
        if let Totals::Int { sum, min, .. } = summary.totals {
            let above_min = sum.saturating_sub(min.saturating_mul(summary.count.into()));
            axis.mean = above_min as f64 / summary.count as f64;
        } else if min < max {
            axis.shrink = if (max.as_f64() - min.as_f64()).is_finite() { 1.0 } else { 2.0 };
            axis.step = max.as_f64() / axis.shrink - min.as_f64() / axis.shrink;
            axis.mean = axis.position(mean.into());
            axis.blur = 2.0 * (magnitude - magnitude.next_down()) / axis.step;
        }
        axis.end = axis.position(max);
        Some(axis)
    }

    fn position(&self, value: Number) -> f64 {
        match (value, self.min) {
            (Number::Int(value), Number::Int(min)) => value.saturating_sub(min) as f64,
            _ => (value.as_f64() / self.shrink - self.min.as_f64() / self.shrink) / self.step,
        }
    }

    /// The difference of values that a difference of positions stands for.
    fn length(&self, positions: f64) -> f64 {
        positions * self.step * self.shrink
    }
}
