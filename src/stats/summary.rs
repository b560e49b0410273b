//! Count, sum, min and max.

use std::cmp::Reverse;

use super::accuracy::Accuracy;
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
    /// The sum, the least and the greatest value as floats, if there are values.
    pub fn floats(self) -> Option<(FloatSum, f64, f64)> {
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

    /// The same sum with other extremes.
    pub fn with_range(self, least: Number, greatest: Number) -> Totals {
        match (self, least, greatest) {
            (Totals::Int { sum, .. }, Number::Int(min), Number::Int(max)) => {
                Totals::Int { sum, min, max }
            }
            (Totals::Float { sum, .. }, ..) => {
                Totals::Float { sum, min: least.as_f64(), max: greatest.as_f64() }
            }
            _ => self,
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
    /// For values that come from a subtraction: how well the least and the greatest are known. Even
    /// where one is unknown, no value lies beyond the number that stands for it. Such a summary can
    /// have a sum and a count of 0, for the reason that `profile::window` gives.
    pub window: Option<[Accuracy; 2]>,
}

impl Summary {
    /// `count` hits whose values have these totals.
    pub fn new(count: u64, totals: Totals) -> Summary {
        Summary { count, totals, window: None }
    }

    /// Hits without values.
    pub fn counted(count: u64) -> Summary {
        Summary::new(count, Totals::None)
    }

    /// `count` hits of one integer.
    pub fn repeated(value: i128, count: u64) -> Summary {
        let totals =
            Totals::Int { sum: value.saturating_mul(count.into()), min: value, max: value };
        if count == 0 { Summary::default() } else { Summary::new(count, totals) }
    }

    /// Adds `other`. Integers and floats merge as floats.
    pub fn merge(&mut self, other: &Summary) {
        let ours = *self;
        self.count = self.count.saturating_add(other.count);
        self.totals = self.totals.merged(other.totals);
        if ours.window.is_some() || other.window.is_some() {
            self.choose_extremes([&ours, other]);
        }
    }

    /// Takes each extreme, with its accuracy, from the one of `parts` that has hits and reaches
    /// furthest.
    fn choose_extremes(&mut self, parts: [&Summary; 2]) {
        let hit = parts.into_iter().filter(|part| part.count > 0);
        let ranges = || hit.clone().filter_map(|part| Some((part.range()?, part.accuracy())));
        let least = ranges().map(|((min, _), [of_min, _])| (min, of_min));
        let least = least.reduce(|a, b| if b < a { b } else { a });
        let greatest = ranges().map(|((_, max), [_, of_max])| (max, Reverse(of_max)));
        let greatest = greatest.reduce(|a, b| if b > a { b } else { a });
        self.window = Some([Accuracy::Unknown; 2]);
        if let Some(((min, of_min), (max, Reverse(of_max)))) = least.zip(greatest) {
            self.totals = self.totals.with_range(min, max);
            self.window = Some([of_min, of_max]);
        }
    }

    /// Whether it has neither hits nor the sum of integers that a window can have without them.
    pub fn is_empty(&self) -> bool {
        self.count == 0 && !matches!(self.totals, Totals::Int { sum, .. } if sum != 0)
    }

    /// How well the least and the greatest value are known.
    pub fn accuracy(&self) -> [Accuracy; 2] {
        self.window.unwrap_or([Accuracy::Exact; 2])
    }

    /// The sum of the values, if there are any.
    pub fn sum(&self) -> Option<Number> {
        match self.totals {
            Totals::None => None,
            Totals::Int { sum, .. } => Some(Number::Int(sum)),
            Totals::Float { sum, .. } => Some(Number::Float(sum.value())),
        }
    }

    /// Two numbers between which all values lie, if there are any. Except in a window, they are the
    /// least and the greatest value.
    pub fn range(&self) -> Option<(Number, Number)> {
        match self.totals {
            Totals::None => None,
            Totals::Int { min, max, .. } => Some((Number::Int(min), Number::Int(max))),
            Totals::Float { min, max, .. } => Some((Number::Float(min), Number::Float(max))),
        }
    }

    /// The least value or an estimate of it, if either is known.
    pub fn min(&self) -> Option<Number> {
        Some(self.range()?.0).filter(|_| self.accuracy()[0] != Accuracy::Unknown)
    }

    /// The greatest value or an estimate of it, if either is known.
    pub fn max(&self) -> Option<Number> {
        Some(self.range()?.1).filter(|_| self.accuracy()[1] != Accuracy::Unknown)
    }

    /// The mean, which rounding never takes outside the range.
    pub fn mean(&self) -> Option<f64> {
        let (sum, min, max) = self.totals.floats().filter(|_| self.count > 0)?;
        Some(sum.divided_by(self.count as f64).max(min).min(max))
    }
}
