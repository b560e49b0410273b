//! Count, sum, min and max.

use super::float_sum::FloatSum;
use super::number::Number;

/// The sum and the extremes of some values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Totals {
    /// There were no values: no hits, or hits that were only counted.
    #[default]
    None,
    Int {
        sum: i128,
        min: i128,
        max: i128,
    },
    Float {
        sum: FloatSum,
        min: f64,
        max: f64,
    },
}

impl Totals {
    fn floats(self) -> Option<(FloatSum, f64, f64)> {
        match self {
            Totals::None => None,
            Totals::Int { sum: int, min, max } => {
                let mut sum = FloatSum::default();
                sum.add_scaled(int, 0);
                Some((sum, min as f64, max as f64))
            }
            Totals::Float { sum, min, max } => Some((sum, min, max)),
        }
    }

    fn merged(self, other: Totals) -> Totals {
        if let (Totals::Int { sum, min, max }, Totals::Int { sum: more, min: low, max: high }) =
            (self, other)
        {
            return Totals::Int {
                sum: sum.saturating_add(more),
                min: min.min(low),
                max: max.max(high),
            };
        }
        match (self.floats(), other.floats()) {
            (Some((mut sum, min, max)), Some((more, low, high))) => {
                sum.merge(&more);
                Totals::Float { sum, min: min.min(low), max: max.max(high) }
            }
            (Some(_), None) => self,
            (None, _) => other,
        }
    }
}

/// A number of hits and the totals of their values.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    pub count: u64,
    pub totals: Totals,
}

impl Summary {
    /// `count` hits whose values have these totals.
    pub fn new(count: u64, totals: Totals) -> Summary {
        Summary { count, totals }
    }

    /// Hits without values.
    pub fn counted(count: u64) -> Summary {
        Summary { count, totals: Totals::None }
    }

    /// `count` hits of one integer.
    pub fn repeated(value: i128, count: u64) -> Summary {
        let totals =
            Totals::Int { sum: value.saturating_mul(count.into()), min: value, max: value };
        if count == 0 { Summary::default() } else { Summary { count, totals } }
    }

    /// Adds `other`. Integers and floats merge as floats.
    pub fn merge(&mut self, other: &Summary) {
        self.count = self.count.saturating_add(other.count);
        self.totals = self.totals.merged(other.totals);
    }

    /// The sum of the values, if there are any.
    pub fn sum(&self) -> Option<Number> {
        match self.totals {
            Totals::None => None,
            Totals::Int { sum, .. } => Some(Number::Int(sum)),
            Totals::Float { sum, .. } => Some(Number::Float(sum.value())),
        }
    }

    /// The least and the greatest value, if there are any.
    pub fn range(&self) -> Option<(Number, Number)> {
        match self.totals {
            Totals::None => None,
            Totals::Int { min, max, .. } => Some((Number::Int(min), Number::Int(max))),
            Totals::Float { min, max, .. } => Some((Number::Float(min), Number::Float(max))),
        }
    }

    /// The least value.
    pub fn min(&self) -> Option<Number> {
        Some(self.range()?.0)
    }

    /// The greatest value.
    pub fn max(&self) -> Option<Number> {
        Some(self.range()?.1)
    }

    /// The mean, which rounding never takes outside the range.
    pub fn mean(&self) -> Option<f64> {
        let (sum, min, max) = self.totals.floats()?;
        Some(sum.divided_by(self.count as f64).max(min).min(max))
    }
}
