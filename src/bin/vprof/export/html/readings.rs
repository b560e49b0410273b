//! Readings as the page's scripts are given them. The scripts lay them out, and work out none.
//!
//! A reading is `[value, text, unit, brief]`. The value is for sorting, bars and tooltips. The last two
//! are there only for a time, and for a text that is too long for a cell.

use serde_json::{Map, Value, json};
use vprof::__cli::figure::{Absence, Accuracy, Figure, Item, Legend, Measure, Reading};

use super::json::{SAFE, number};

/// From here up, an integer in full would widen every row of its table.
const LONG: f64 = 1e15;

/// Writes readings, and keeps track of the marks that the page must explain.
pub struct Readings {
    /// The length of the window, if the profile is one.
    seconds: f64,
    legend: Legend,
    has_unknown: bool,
}

/// Readings by name, and whether any has a mark.
#[derive(Default)]
pub struct Row {
    pub figures: Map<String, Value>,
    pub is_marked: bool,
}

impl Row {
    /// Adds the share that `part` has of a whole. It sorts as `part` does.
    pub fn add_share(&mut self, name: &str, part: impl Into<vprof::Number>, text: String) {
        self.figures.insert(name.to_owned(), json!([number(part), text]));
    }
}

impl Readings {
    pub fn new(seconds: f64) -> Readings {
        Readings { seconds, legend: Legend::default(), has_unknown: false }
    }

    /// Those of `figures` that `item` has.
    pub fn of(&mut self, item: Item<'_>, figures: &[Figure]) -> Row {
        let mut row = Row::default();
        figures.iter().for_each(|&figure| self.add(&mut row, figure, item));
        row
    }

    /// Every figure that `item` has, with its `count` for each second of a window.
    pub fn all(&mut self, item: Item<'_>, count: u64) -> Row {
        let mut row = self.of(item, Figure::ALL);
        self.add_per_second(&mut row, count);
        row
    }

    /// A `count` that is a part of a `whole`, for a row with a bar. `share` writes its share.
    pub fn part(&self, count: u64, whole: u64, share: fn(u64, u64) -> String) -> Row {
        let mut row = Row::default();
        row.figures.insert(Figure::Count.name(), json(Reading::plain(count)));
        row.add_share("share", count, share(count, whole));
        self.add_per_second(&mut row, count);
        row
    }

    /// Adds the `figure` of `item` to `row`, if it has one.
    pub fn add(&mut self, row: &mut Row, figure: Figure, item: Item<'_>) {
        if let Some(reading) = figure.shown(item) {
            self.legend.note(figure, reading);
            row.is_marked |= reading.accuracy != Accuracy::Exact;
            row.figures.insert(figure.name(), json(reading));
        } else if matches!(figure, Figure::Min | Figure::Max)
            && !item.is_rate()
            && matches!(figure.read(item), Err(Absence::Unknown(_)))
        {
            (self.has_unknown, row.is_marked) = (true, true);
            row.figures.insert(figure.name(), json!([null, "?"]));
        }
    }

    fn add_per_second(&self, row: &mut Row, count: u64) {
        let rate = Reading::per_second(count, self.seconds);
        row.figures.extend(rate.map(|rate| ("per second".to_owned(), json(rate))));
    }

    /// What the marks on all readings so far mean.
    pub fn legend(&self) -> Option<String> {
        let unknown = "? marks an extreme that the window does not know".to_owned();
        let parts = self.legend.sentence().into_iter().chain(self.has_unknown.then_some(unknown));
        parts.reduce(|first, second| format!("{first}; {second}")).map(|all| all + ".")
    }
}

/// One reading.
pub fn json(reading: Reading) -> Value {
    let size = reading.value.as_f64().abs();
    // A mean of integers can have more whole digits than its float.
    let whole_digits = (size > SAFE as f64).then(|| reading.unrounded()).flatten();
    let value = match whole_digits.filter(|digits| *digits != reading.value.to_string()) {
        Some(digits) => digits.split('.').next().into(),
        None => number(reading.value),
    };
    match reading.measure {
        Measure::Nanos => json!([value, reading.to_string(), "ns"]),
        Measure::Plain if size >= LONG => {
            let brief = Reading::new(reading.value.as_f64(), Measure::Plain, reading.accuracy);
            json!([value, reading.to_string(), null, brief.to_string()])
        }
        _ => json!([value, reading.to_string()]),
    }
}
