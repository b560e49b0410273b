//! A figure as it was read from a profile, and its text.

use std::fmt;

use super::numbers::{self, DIGITS, LARGE};
use crate::stats::accuracy::Accuracy;
use crate::stats::count_text::grouped;
use crate::stats::number::Number;
use crate::stats::series::Unit;

/// The significant digits that tell any two floats apart.
const ALL_DIGITS: usize = 17;
/// Those of a standard deviation, and of a figure for each call.
pub(super) const ROUGH_DIGITS: usize = 3;

/// What a reading is a number of, which decides how it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Plain,
    Nanos,
    /// So much for each nanosecond.
    PerNano,
    /// A fraction from 0 to 1, which people read as a percentage.
    Rate,
    /// A coefficient from -1 to 1.
    Correlation,
}

impl Measure {
    /// The measure of the sums, extremes and quantiles of values in `unit`.
    pub fn of(unit: Unit) -> Measure {
        if unit == Unit::Nanos { Measure::Nanos } else { Measure::Plain }
    }

    /// The word for this measure in csv.
    pub fn word(self) -> &'static str {
        match self {
            Measure::Plain | Measure::PerNano | Measure::Correlation => "number",
            Measure::Nanos => "ns",
            Measure::Rate => "rate",
        }
    }
}

/// A value, its measure and its accuracy. It displays as people read it in every output.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub value: Number,
    pub measure: Measure,
    pub accuracy: Accuracy,
    /// The significant digits that are worth showing. An exact integer shows all of its own.
    pub(super) digits: usize,
    /// For a mean of integers, their sum and their count, which have more digits than a float.
    pub(super) quotient: Option<(i128, u64)>,
}

impl Reading {
    /// A reading with the digits that are usual for its measure.
    pub fn new(value: impl Into<Number>, measure: Measure, accuracy: Accuracy) -> Reading {
        let digits = if measure == Measure::Nanos { DIGITS - 1 } else { DIGITS };
        Reading { value: value.into(), measure, accuracy, digits, quotient: None }
    }

    /// An exact reading.
    pub fn exact(value: impl Into<Number>, measure: Measure) -> Reading {
        Reading::new(value, measure, Accuracy::Exact)
    }

    /// An exact number with no unit.
    pub fn plain(value: impl Into<Number>) -> Reading {
        Reading::exact(value, Measure::Plain)
    }

    /// An exact time.
    pub fn nanos(value: impl Into<Number>) -> Reading {
        Reading::exact(value, Measure::Nanos)
    }

    /// The same reading, known to come from samples that put it within `margin` of the true figure.
    /// A margin of 0 changes nothing.
    #[must_use]
    pub fn sampled(self, margin: f64) -> Reading {
        let accuracy = Accuracy::Sampled { margin: margin as f32 };
        if margin > 0.0 { Reading { accuracy, ..self } } else { self }
    }

    /// The sum of two readings. The errors of separate samples partly cancel.
    #[must_use]
    pub fn plus(self, other: Reading) -> Reading {
        let value = match (self.value, other.value) {
            (Number::Int(ours), Number::Int(theirs)) => ours.saturating_add(theirs).into(),
            (ours, theirs) => (ours.as_f64() + theirs.as_f64()).into(),
        };
        let worse = if self.accuracy < other.accuracy { other } else { self };
        let sum = Reading { value, quotient: None, ..worse };
        match worse.accuracy {
            Accuracy::Sampled { .. } => {
                sum.sampled(self.accuracy.margin().hypot(other.accuracy.margin()))
            }
            _ => sum,
        }
    }

    /// This amount for each of `count` things, unless there are none.
    pub fn per(self, count: u64) -> Option<Reading> {
        let value = (self.value.as_f64() / count as f64).into();
        let each = Reading { value, digits: ROUGH_DIGITS, quotient: None, ..self };
        (count > 0).then(|| each.sampled(self.accuracy.margin() / count as f64))
    }

    /// `count` for each of so many `seconds`, unless there were none.
    pub fn per_second(count: u64, seconds: f64) -> Option<Reading> {
        (seconds > 0.0).then(|| Reading::plain(count as f64 / seconds).with_digits(DIGITS - 1))
    }

    /// The same reading with this many significant digits.
    #[must_use]
    pub fn with_digits(self, digits: usize) -> Reading {
        Reading { digits, ..self }
    }

    /// The same reading with the digits that tell apart the values from `min` to `max`, and that keep
    /// the rounding of an estimate from taking it outside them.
    pub(super) fn between(mut self, min: Number, max: Number) -> Reading {
        let [low, high] = [min, max].map(Number::as_f64);
        if low < high {
            let shared = (low.abs().max(high.abs()) / (high - low)).log10() as usize;
            self.digits = self.digits.max(shared.saturating_add(2).min(ALL_DIGITS));
        }
        while self.measure == Measure::Plain
            && self.accuracy != Accuracy::Exact
            && self.value.as_f64().abs().log10() >= self.digits as f64
            && self.digits < 2 * ALL_DIGITS
            && !(min..=max).contains(&self.rounded())
        {
            self.digits += 1;
        }
        self
    }

    /// What is written for this reading. One from samples ends at the first digit of its margin, and
    /// is a bound if it cannot be told from zero.
    pub(super) fn supported(self) -> Reading {
        let Accuracy::Sampled { margin } = self.accuracy else { return self };
        let (value, margin) = (self.value.as_f64(), f64::from(margin));
        if value.abs() <= margin {
            return Reading::new(value + margin, self.measure, Accuracy::AtMost).with_digits(1);
        }
        let digits = numbers::exponent(value, ALL_DIGITS) - numbers::exponent(margin, 1) + 1;
        self.with_digits(self.digits.min(digits.max(1) as usize))
    }

    /// The value without the digits that its accuracy does not support. A bound stays a bound.
    fn rounded(&self) -> Number {
        match (self.accuracy, self.value) {
            (Accuracy::AtMost, value) => {
                numbers::rounded(value.as_f64(), self.digits, f64::ceil).into()
            }
            (Accuracy::Sampled { .. }, value) => {
                numbers::rounded(value.as_f64(), self.digits, f64::round).into()
            }
            (Accuracy::Estimate { .. }, _) if self.measure == Measure::Plain => match self.value {
                Number::Int(int) => numbers::rounded_int(int, self.digits),
                Number::Float(float) => numbers::rounded(float, self.digits, f64::round).into(),
            },
            _ => self.value,
        }
    }

    /// The value for a program to read: unrounded and unmarked. It is `None` unless it is finite.
    pub fn unrounded(&self) -> Option<String> {
        let finite = || self.value.as_f64().is_finite().then(|| self.value.to_string());
        self.large_mean().or_else(finite)
    }

    /// The text of a number of bytes, in the unit that suits them: `812 B`, `~4.10 MB`.
    pub fn size(self) -> String {
        let bytes = self.supported().value.as_f64();
        let units = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
        match units
            .into_iter()
            .find(|&(unit, _)| numbers::rounded(bytes, ROUGH_DIGITS, f64::round) >= unit)
        {
            Some((unit, name)) => {
                let value = (self.value.as_f64() / unit).into();
                let scaled = Reading { value, digits: ROUGH_DIGITS, quotient: None, ..self };
                format!("{} {name}", scaled.sampled(self.accuracy.margin() / unit))
            }
            None => format!("{} B", self.with_digits(ROUGH_DIGITS)),
        }
    }

    /// A mean of integers whose whole digits are too many for a float.
    fn large_mean(&self) -> Option<String> {
        let (sum, count) = self.quotient.filter(|_| self.value.as_f64().abs() >= LARGE)?;
        Some(numbers::quotient(sum, count))
    }

    /// The text, with any further digits that it takes to tell this reading from `other`.
    pub fn text_beside(self, other: Number) -> String {
        let other = Reading { value: other, quotient: None, ..self };
        let texts = |digits| [self, other].map(|it| it.with_digits(digits).to_string());
        let apart = (self.digits..=ALL_DIGITS).map(texts).find(|[ours, theirs]| ours != theirs);
        apart.map_or_else(|| self.to_string(), |[ours, _]| ours)
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.supported();
        let mark = match shown.accuracy {
            Accuracy::Exact => "",
            Accuracy::Estimate { .. } | Accuracy::Sampled { .. } => "~",
            Accuracy::AtMost => "≤",
            Accuracy::Over => "over ",
            Accuracy::Unknown => return f.write_str("?"),
        };
        let (value, digits) = (shown.rounded(), shown.digits);
        let text = match (self.measure, value, self.large_mean()) {
            (Measure::Plain, _, Some(mean)) => grouped(mean.split('.').next().unwrap_or_default()),
            (Measure::Plain, Number::Int(int), _) => numbers::count(int),
            (Measure::Plain, ..) => numbers::float(value.as_f64(), digits),
            (Measure::Nanos, ..) => numbers::duration_to(value.as_f64(), digits),
            (Measure::PerNano, ..) => numbers::float(value.as_f64(), digits) + "/ns",
            (Measure::Correlation, ..) => numbers::coefficient(value.as_f64(), digits - 1),
            (Measure::Rate, ..) if shown.accuracy != Accuracy::Exact => {
                numbers::float(value.as_f64() * 100.0, digits) + "%"
            }
            (Measure::Rate, ..) => {
                const WHOLE: u64 = 10_u64.pow(18);
                let near = ((value.as_f64() * WHOLE as f64) as i128, WHOLE);
                let (part, whole) = self.quotient.unwrap_or(near);
                numbers::percentage(part.clamp(0, whole.into()) as u64, whole, digits as u32 - 2)
            }
        };
        write!(f, "{mark}{text}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_range_gets_more_digits() {
        let narrow = |reading: Reading| reading.between(100_000.into(), 100_001.into()).to_string();
        assert_eq!(narrow(Reading::plain(100_000.5)), "100,000.5");
        assert_eq!(narrow(Reading::nanos(100_001)), "100.0010 µs");
    }

    #[test]
    fn an_estimate_is_rounded_but_stays_among_the_values() {
        let estimate = Reading::new(999_957, Measure::Plain, Accuracy::BUCKET);
        let texts =
            [2_000_000, 999_990].map(|max| estimate.between(0.into(), max.into()).to_string());
        assert_eq!(texts, ["~1,000,000", "~999,960"]);
    }

    #[test]
    fn a_sampled_reading_has_the_digits_that_its_margin_supports() {
        let text = |(millis, margin): (f64, f64)| {
            Reading::nanos(millis * 1e6).sampled(margin * 1e6).to_string()
        };
        let readings = [(123.4, 0.01), (123.4, 6.0), (123.4, 15.0), (7.4, 3.0), (996.0, 40.0)];
        assert_eq!(readings.map(text), ["~123 ms", "~123 ms", "~120 ms", "~7 ms", "~1.0 s"]);
        assert_eq!([(0.0, 1.2), (0.4, 0.9), (5.0, 0.0)].map(text), ["≤2 ms", "≤2 ms", "5.00 ms"]);
    }

    #[test]
    fn a_margin_follows_sums_and_quotients() {
        let sum = Reading::nanos(100).sampled(30.0).plus(Reading::nanos(900).sampled(40.0));
        let each = sum.plus(Reading::nanos(1000)).per(10).unwrap();
        assert_eq!((each.value.as_f64(), each.accuracy.margin()), (200.0, 5.0));
    }

    #[test]
    fn a_bound_is_rounded_away_from_the_figure() {
        let bound = Reading::new(1.2301, Measure::Plain, Accuracy::AtMost);
        assert_eq!(bound.to_string(), "≤1.231");
    }

    #[test]
    fn readings_that_differ_get_the_digits_that_show_it() {
        assert_eq!(Reading::nanos(1_200_400).text_beside(1_200_000.into()), "1.2004 ms");
        assert_eq!(Reading::exact(0.900_01, Measure::Rate).text_beside(0.9.into()), "90.001%");
    }
}
