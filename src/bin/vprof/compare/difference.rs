//! How a figure of one profile differs from the same figure of another.

use vprof::__cli::figure::{self, Accuracy, Reading};
use vprof::Number;

/// The part of a float sum that the order of its terms can change.
pub const ROUNDING: f64 = 1e-12;

/// The text of `reading`, with the digits that it takes to tell it from `other`.
pub fn text_beside(reading: Reading, other: Option<Number>) -> String {
    let other = other.filter(|&other| is_beyond_rounding(other, reading.value));
    other.map_or_else(|| reading.to_string(), |other| reading.text_beside(other))
}

/// `new - old`, which is exact for integers however large they are.
pub fn between(old: Number, new: Number) -> Number {
    match old.as_i128().zip(new.as_i128()) {
        Some((old, new)) => new.saturating_sub(old).into(),
        None => (new.as_f64() - old.as_f64()).into(),
    }
}

/// Whether two readings differ by more than rounding and the chance of their samples can explain.
pub fn differs(old: Reading, new: Reading) -> bool {
    is_beyond_rounding(old.value, new.value)
        && between(old.value, new.value).as_f64().abs() > margin(old, new, 0.0)
}

/// How far chance may have moved `new`, from where a rise of so many `percent` would put it.
pub fn margin(old: Reading, new: Reading, percent: f64) -> f64 {
    (old.accuracy.margin() * (1.0 + percent / 100.0)).hypot(new.accuracy.margin())
}

fn is_beyond_rounding(old: Number, new: Number) -> bool {
    let exact = between(old, new).as_i128().is_some();
    old != new && (exact || percent(old, new).abs() > 100.0 * ROUNDING)
}

/// The rise in percent of the old magnitude. From zero it is infinite, unless it stays at zero.
pub fn percent(old: Number, new: Number) -> f64 {
    if old == new {
        return 0.0;
    }
    let (difference, old) = (between(old, new).as_f64(), old.as_f64().abs());
    // Multiplying first keeps a rise of exactly 7% from being rounded to just above it.
    let ways = [difference * 100.0 / old, difference / old * 100.0];
    let finite = ways.into_iter().find(|percent| percent.is_finite());
    finite.unwrap_or(f64::INFINITY.copysign(difference))
}

/// The change for people. It has the digits that it takes to tell it from a `limit` in percent.
pub fn percent_text(old: Reading, new: Reading, limit: Option<f64>) -> String {
    let margin = margin(old, new, 0.0);
    if !differs(old, new) {
        return if margin > 0.0 { "within error" } else { "same" }.to_owned();
    }
    if old.value == 0 {
        return "from 0".to_owned();
    }
    let percent = percent(old.value, new.value);
    if margin > 0.0 {
        let sign = if percent < 0.0 { "-" } else { "+" };
        let size = Reading::plain(percent.abs()).with_digits(3);
        let size = size.sampled(100.0 * margin / old.value.as_f64().abs()).to_string();
        return format!("~{sign}{}%", size.trim_start_matches('~'));
    }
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
    let change = old.zip(new).map(|(old, new)| Reading::plain(percent(old.value, new.value)));
    let [was, is, change] = [old, new, change].map(|reading| reading?.unrounded());
    let is_estimate = old.iter().chain(&new).any(|reading| reading.accuracy != Accuracy::Exact);
    let unit = new.or(old).map(|reading| reading.measure.word().to_owned());
    let estimated = new.or(old).map(|_| u8::from(is_estimate).to_string());
    [was, is, change, unit, estimated].map(Option::unwrap_or_default)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_within_the_error_of_the_samples_is_none() {
        let sampled = |nanos: u64| Reading::nanos(nanos).sampled(30.0);
        let changes = [1000, 1040, 1045, 1567, 500].map(|new| {
            let (old, new) = (sampled(1000), sampled(new));
            (differs(old, new), percent_text(old, new, None))
        });
        let expected = ["within error", "within error", "~+5%", "~+57%", "~-50%"];
        assert_eq!(changes, expected.map(|text| (text != "within error", text.to_owned())));
        assert!(differs(Reading::nanos(1000), Reading::nanos(1001)));
    }
}
