//! Values of one unit: their summary and how they are spread.

use super::accuracy::Accuracy;
use super::distribution::Distribution;
use super::number::Number;
use super::summary::Summary;

/// What a probe's numbers stand for. Values of different units are never added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Unit {
    /// An integer or a float, or a `char` as its code point.
    Plain,
    /// 0 is false and 1 is true.
    Bool,
    /// A `Duration`, in nanoseconds.
    Nanos,
}

impl Unit {
    /// The word for this unit in csv and json: `number`, `bool` or `ns`.
    pub fn word(self) -> &'static str {
        match self {
            Unit::Plain => "number",
            Unit::Bool => "bool",
            Unit::Nanos => "ns",
        }
    }
}

/// How values are spread.
#[derive(Clone, Debug, PartialEq)]
pub enum Spread {
    /// Over the automatic buckets.
    Auto(Distribution),
    /// Over the site's bounds: one count more than there are bounds.
    Bounded(Vec<u64>),
}

/// Values of one unit. The counts of `spread` add up to `summary.count`, which is not zero
/// except in a window.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub unit: Unit,
    pub summary: Summary,
    pub spread: Spread,
}

impl Series {
    /// Adds `other`, which has the same unit and bounds.
    pub fn merge(&mut self, other: &Series) {
        self.summary.merge(&other.summary);
        match (&mut self.spread, &other.spread) {
            (Spread::Auto(ours), Spread::Auto(theirs)) => ours.merge(theirs),
            (Spread::Bounded(ours), Spread::Bounded(theirs)) => {
                ours.iter_mut()
                    .zip(theirs)
                    .for_each(|(ours, theirs)| *ours = ours.saturating_add(*theirs));
            }
            _ => debug_assert!(false, "series with different bounds are kept apart"),
        }
    }

    /// The nearest-rank quantile at `fraction`, from 0 to 1, of an automatic distribution.
    pub fn quantile(&self, fraction: f64) -> Option<(Number, Accuracy)> {
        let (Spread::Auto(distribution), true) = (&self.spread, (0.0..=1.0).contains(&fraction))
        else {
            return None;
        };
        let (min, max) = self.summary.range().filter(|_| self.summary.count > 0)?;
        let [exact_min, exact_max] = self.summary.accuracy().map(|it| it == Accuracy::Exact);
        // The product can round to just above a whole number, as 0.07 * 100 does.
        let rank = (fraction * self.summary.count as f64 * (1.0 - f64::EPSILON)).ceil() as u64;
        let (value, exact) = match rank {
            _ if fraction == 1.0 || rank >= self.summary.count => (max, exact_max),
            _ if rank <= 1 || min == max => (min, exact_min),
            _ => match distribution.at_rank(rank)? {
                (value, _) if value < min => (min, false),
                (value, _) if value > max => (max, false),
                found => found,
            },
        };
        Some((value, Accuracy::exact_or_bucket(exact)))
    }
}
