//! One figure of one profile, and how it differs from the same figure of another.

use vprof::__cli::figure::{self, Scale};
use vprof::__cli::{Deviation, Precision, Series, Summary};
use vprof::{Number, Unit};

/// The part of a float sum that the order of its terms can change.
pub const ROUNDING: f64 = 1e-12;

/// What a figure is a number of, which decides how it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Plain,
    Nanos,
    /// A fraction from 0 to 1, which people read as a percentage.
    Rate,
}

impl Measure {
    /// The measure of the sums, extremes and quantiles of values in `unit`.
    pub fn of(unit: Unit) -> Measure {
        if unit == Unit::Nanos { Measure::Nanos } else { Measure::Plain }
    }

    /// The word for this measure in csv.
    pub fn word(self) -> &'static str {
        match self {
            Measure::Plain => "number",
            Measure::Nanos => "ns",
            Measure::Rate => "rate",
        }
    }
}

/// How well a figure is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accuracy {
    Exact,
    /// It comes from the buckets of a distribution.
    Estimate,
    /// It is only an upper bound.
    AtMost,
}

/// A figure as it was read from a profile.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub value: Number,
    pub measure: Measure,
    pub accuracy: Accuracy,
}

impl Reading {
    pub fn exact(value: impl Into<Number>, measure: Measure) -> Reading {
        Reading { value: value.into(), measure, accuracy: Accuracy::Exact }
    }

    pub fn count(count: impl Into<Number>) -> Reading {
        Reading::exact(count, Measure::Plain)
    }

    fn of_values(value: impl Into<Number>, unit: Unit, is_exact: bool) -> Reading {
        let accuracy = if is_exact { Accuracy::Exact } else { Accuracy::Estimate };
        Reading { value: value.into(), measure: Measure::of(unit), accuracy }
    }

    /// The quantile of `series` at `fraction`, unless it is a histogram's.
    pub fn quantile(series: &Series, fraction: f64) -> Option<Reading> {
        let found = series.quantile(fraction)?;
        Some(Reading::of_values(found.value, series.unit, found.exact))
    }

    /// The standard deviation of `series`, unless it is a histogram's.
    pub fn deviation(series: &Series) -> Option<Reading> {
        let (value, accuracy) = match series.deviation()? {
            Deviation::Exact(value) => (value, Accuracy::Exact),
            Deviation::Estimate(value) => (value, Accuracy::Estimate),
            Deviation::AtMost(value) => (value, Accuracy::AtMost),
        };
        Some(Reading { value: value.into(), measure: Measure::of(series.unit), accuracy })
    }

    /// The least and the greatest value, each if it is known. A window may have only an estimate.
    pub fn extremes(summary: &Summary, unit: Unit) -> [Option<Reading>; 2] {
        let [of_min, of_max] = summary.precision();
        [(summary.min(), of_min), (summary.max(), of_max)].map(|(value, precision)| {
            Some(Reading::of_values(value?, unit, precision == Precision::Exact))
        })
    }

    /// Zero of the same measure.
    pub fn zero(self) -> Reading {
        Reading::exact(0, self.measure)
    }

    /// The figure for people, with `extra` digits beyond the usual ones.
    fn written(self, extra: usize) -> String {
        let (value, digits) = (self.value.as_f64(), figure::DIGITS + extra);
        let text = match (self.measure, self.value) {
            (Measure::Nanos, _) if extra > 0 => Scale::of(Unit::Nanos).bound(self.value),
            (Measure::Nanos, _) => figure::duration(value),
            // A rate that is not 100% must not read as if it were.
            (Measure::Rate, _) if value < 1.0 && figure::float(value, digits) == "1" => {
                return self.written(extra + 1);
            }
            (Measure::Rate, _) => format!("{}%", figure::float(value * 100.0, digits)),
            (_, Number::Float(float)) => figure::float(float, digits),
            _ => figure::number(self.value),
        };
        match self.accuracy {
            Accuracy::Exact => text,
            Accuracy::Estimate => format!("~{text}"),
            Accuracy::AtMost => format!("≤{text}"),
        }
    }

    /// The figure for people, with the digits that it takes to tell it from `other`.
    pub fn text_beside(self, other: Option<Number>) -> String {
        let other = other.filter(|&other| differs(other, self.value));
        let differ = |&extra: &usize| {
            other
                .is_none_or(|value| Reading { value, ..self }.written(extra) != self.written(extra))
        };
        self.written((0..=17 - figure::DIGITS).find(differ).unwrap_or(0))
    }
}

/// `new - old`, which is exact for integers however large they are.
pub fn difference(old: Number, new: Number) -> Number {
    match old.as_i128().zip(new.as_i128()) {
        Some((old, new)) => new.saturating_sub(old).into(),
        None => (new.as_f64() - old.as_f64()).into(),
    }
}

/// Whether two figures differ by more than rounding.
pub fn differs(old: Number, new: Number) -> bool {
    let exact = difference(old, new).as_i128().is_some();
    old != new && (exact || percent(old, new).abs() > 100.0 * ROUNDING)
}

/// The rise in percent of the old magnitude. From zero it is infinite, unless it stays at zero.
pub fn percent(old: Number, new: Number) -> f64 {
    if old == new {
        return 0.0;
    }
    let (difference, old) = (difference(old, new).as_f64(), old.as_f64().abs());
    // Multiplying first keeps a rise of exactly 7% from being rounded to just above it.
    let ways = [difference * 100.0 / old, difference / old * 100.0];
    let finite = ways.into_iter().find(|percent| percent.is_finite());
    finite.unwrap_or(f64::INFINITY.copysign(difference))
}

/// The change for people. It has the digits that it takes to tell it from a `limit` in percent.
pub fn percent_text(old: Number, new: Number, limit: Option<f64>) -> String {
    if !differs(old, new) {
        return "same".to_owned();
    }
    if old == 0 {
        return "from 0".to_owned();
    }
    let percent = percent(old, new);
    let differ = |&digits: &usize| {
        limit.is_none_or(|limit| figure::float(limit, digits) != figure::float(percent, digits))
    };
    let sign = if percent < 0.0 { "-" } else { "+" };
    format!("{sign}{}%", figure::float(percent.abs(), (3..=12).find(differ).unwrap_or(3)))
}

/// The csv columns that [`csv_cells`] fills.
pub const CSV_TITLES: [&str; 5] = ["old", "new", "change_percent", "unit", "estimated"];

/// Two readings as cells of csv. One that is missing or not finite leaves its cell empty.
pub fn csv_cells(old: Option<Reading>, new: Option<Reading>) -> [String; 5] {
    let plain = |number: Option<Number>| {
        number.filter(|number| number.as_f64().is_finite()).map(|it| it.to_string())
    };
    let [was, is] = [old, new].map(|reading| reading.map(|reading| reading.value));
    let change = was.zip(is).map(|(was, is)| percent(was, is).into());
    let is_estimate = old.iter().chain(&new).any(|reading| reading.accuracy != Accuracy::Exact);
    let unit = new.or(old).map(|reading| reading.measure.word().to_owned());
    let estimated = new.or(old).map(|_| u8::from(is_estimate).to_string());
    [plain(was), plain(is), plain(change), unit, estimated].map(Option::unwrap_or_default)
}
