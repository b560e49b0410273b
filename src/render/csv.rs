//! Comma-separated values: a header, then a row for each probe and each key.

use super::{Options, classic, remarks, text};
use crate::figure::{Accuracy, Figure, Item, Quantity, Reading};
use crate::profile::Profile;
use crate::profile::entry::{Entry, KeyRow, Place};
use crate::stats::key_text::KeyType;
use crate::stats::kind::Kind;
use crate::stats::recorded::AuxCounter;
use crate::stats::series::Unit;

/// What a column holds.
#[derive(Clone, Copy)]
enum Content {
    Figure(Figure),
    /// 1 if any of these figures is an estimate, and 0 if all are exact.
    Estimated(&'static [Figure]),
    /// How far this figure can be off, if it comes from samples.
    Margin(Figure),
    Counter(AuxCounter),
    /// The cell, ready for csv.
    Other(fn(&Record<'_>) -> Option<String>),
}

/// The titles and contents. Readers rely on the order, so a new column goes last.
fn columns() -> Vec<(String, Content)> {
    let figures = |figures: &[Figure]| {
        Vec::from_iter(figures.iter().map(|&it| (it.name(), Content::Figure(it))))
    };
    let titled = |title: &str, content| vec![(title.to_owned(), content)];
    let other = |title, cell| titled(title, Content::Other(cell));
    let counter = |counter: AuxCounter| (counter.word().to_owned(), Content::Counter(counter));
    // All but the last of these have their columns in the middle.
    let [first_counters @ .., dropped] = AuxCounter::ALL;
    const _: () = assert!(AuxCounter::ALL.len() == 16, "a new counter's column must go last");
    [
        other("kind", |it| Some(it.entry.kind().word().to_owned())),
        other("name", |it| Some(text::csv_cell(it.entry.name()))),
        other("key", |it| it.key.map(key_cell)),
        other("file", |it| Some(text::csv_cell(it.entry.file()))),
        other("line", |it| Some(it.entry.line().to_string())),
        figures(&[Figure::Count, Figure::Sum, Figure::Min, Figure::Max, Figure::Mean]),
        figures(&Figure::QUANTILES),
        figures(&[Figure::SelfTime, Figure::Allocs, Figure::Bytes]),
        other("unit", |it| it.entry.unit().map(Unit::word).map(str::to_owned)),
        other("note", |it| Some(text::csv_cell(&it.note()))),
        other("module", |it| Some(text::csv_cell(&it.entry.0.first_site().module))),
        other("column", |it| Some(it.entry.0.first_site().column.to_string())),
        other("block", |it| {
            (it.entry.kind() == Kind::Block).then(|| it.entry.0.first_site().block.to_string())
        }),
        other("sites", |it| it.sites()),
        titled("estimated", Content::Estimated(&Figure::QUANTILES)),
        other("buckets", |it| Some(text::csv_cell(&classic::buckets(it.entry).join(" ")))),
        other("registers", |it| it.registers()),
        other("key_type", |it| {
            Some(it.key?.key.as_ref().map_or("other", |key| key.key_type.word()).to_owned())
        }),
        other("slack", |it| Some(it.key?.slack.to_string())),
        other("profile_note", |it| Some(text::csv_cell(&it.profile_note))),
        first_counters.map(counter).into(),
        figures(&[Figure::Sd]),
        titled("sd_estimated", Content::Estimated(&[Figure::Sd])),
        figures(&[Figure::R, Figure::Slope]),
        titled("x_mean", Content::Figure(Figure::MeanX)),
        titled("x_sd", Content::Figure(Figure::SdX)),
        other("x_unit", |it| Some(it.entry.correlation()?.units()[0].word().to_owned())),
        titled("y_mean", Content::Figure(Figure::MeanY)),
        titled("y_sd", Content::Figure(Figure::SdY)),
        other("y_unit", |it| Some(it.entry.correlation()?.units()[1].word().to_owned())),
        vec![counter(dropped)],
        figures(&[Figure::HeapBytes, Figure::SpareBytes]),
        other("distinct", |it| {
            let is_known = |distinct: &Reading| it.first && distinct.accuracy.is_close();
            Figure::Distinct.of(it.entry).filter(is_known)?.unrounded()
        }),
        titled("self_running", Content::Figure(Figure::SelfRunning)),
        titled("self_waiting", Content::Figure(Figure::SelfWaiting)),
        titled("self_margin", Content::Margin(Figure::SelfTime)),
        titled("sum_margin", Content::Margin(Figure::Sum)),
        titled("peak_bytes", Content::Figure(Figure::Peak)),
        titled("live_bytes", Content::Figure(Figure::Live)),
        figures(&[Figure::Resizes, Figure::Temporary]),
        titled("grown_bytes", Content::Figure(Figure::Grown)),
        titled("lifetime_p50", Content::Figure(Figure::LIFETIMES[0])),
        titled("lifetime_p99", Content::Figure(Figure::LIFETIMES[1])),
    ]
    .concat()
}

/// The rows of the probes and keys that `options` lists.
pub fn render(profile: &Profile, options: &Options) -> String {
    let (columns, mut csv) = (columns(), String::new());
    let mut add_row = |cell: &dyn Fn(&str, Content) -> Option<String>| {
        let cells =
            columns.iter().map(|(title, content)| cell(title, *content).unwrap_or_default());
        csv.extend([&Vec::from_iter(cells).join(","), "\n"]);
    };
    add_row(&|title, _| Some(title.to_owned()));
    let mut notes = profile.model.notes.join(" ");
    for entry in options.probes(profile) {
        let keys = entry.keys().iter().map(|key| &key.0);
        let reaching = keys.filter(|key| key.summary.count >= options.limit.unwrap_or(0));
        let (mut keys, other): (Vec<&KeyRow>, Vec<_>) = reaching.partition(|row| row.key.is_some());
        options.arrange(&mut keys, options.top.unwrap_or(usize::MAX));
        let keys = keys.into_iter().chain(other).map(Some);
        for (at, key) in keys.chain(entry.keys().is_empty().then_some(None)).enumerate() {
            let (item, profile_note) =
                (key.map_or(entry.into(), Item::from), std::mem::take(&mut notes));
            let record = Record { entry, key, item, first: at == 0, profile_note };
            add_row(&|_, content| record.cell(content));
        }
    }
    // The row has a kind of its own, so that those of `time` add up to the timed functions'.
    if let Some(outside) = Item::outside(&profile.model) {
        add_row(&|title, content| match (title, content) {
            ("kind", _) => Some("outside".to_owned()),
            ("name", _) => Some(remarks::OUTSIDE.to_owned()),
            ("line", _) => Some("0".to_owned()),
            ("profile_note", _) => Some(text::csv_cell(&notes)),
            (_, Content::Figure(it))
                if !matches!(it.quantity(), Quantity::Time | Quantity::Values) =>
            {
                it.of(outside)?.unrounded()
            }
            _ => None,
        });
    }
    csv
}

/// What one row is about.
struct Record<'a> {
    entry: &'a Entry,
    key: Option<&'a KeyRow>,
    item: Item<'a>,
    /// What concerns a whole key probe stands in its first row only, so that columns add up.
    first: bool,
    profile_note: String,
}

impl Record<'_> {
    fn cell(&self, content: Content) -> Option<String> {
        let read = |figure: Figure| figure.of(self.item).filter(|it| it.accuracy.is_close());
        match content {
            // Only its first hit shows whether a key probe has values to sum.
            Content::Figure(Figure::Sum)
                if self.entry.unit().is_none() && self.entry.kind() == Kind::Key =>
            {
                None
            }
            Content::Figure(figure) => read(figure)?.unrounded(),
            Content::Estimated(figures) => {
                let or_estimate =
                    |any, &figure| Some(any | (read(figure)?.accuracy != Accuracy::Exact));
                Some(u8::from(figures.iter().try_fold(false, or_estimate)?).to_string())
            }
            Content::Margin(figure) => Some(read(figure)?.accuracy.margin())
                .filter(|&it| it > 0.0)
                .map(|it| format!("{it:.0}")),
            Content::Counter(counter) => {
                let count = self.entry.0.recorded.auxiliary.get(counter);
                (self.first && count > 0).then(|| count.to_string())
            }
            Content::Other(cell) => cell(self),
        }
    }

    fn note(&self) -> String {
        let mut notes = if self.first { remarks::of(&self.entry.0) } else { Vec::new() };
        if Figure::Sum.of(self.item).is_some_and(|sum| sum.unrounded().is_none()) {
            notes.push("the sum is beyond the range of f64".to_owned());
        }
        for extreme in [Figure::Min, Figure::Max] {
            if extreme.of(self.item).is_some_and(|it| it.accuracy != Accuracy::Exact) {
                notes.push(format!("{} is an estimate", extreme.name()));
            }
        }
        for figure in [Figure::HeapBytes, Figure::Distinct].into_iter().filter(|_| self.first) {
            if figure
                .of(self.entry)
                .is_some_and(|it| matches!(it.accuracy, Accuracy::Estimate { .. }))
            {
                notes.push(format!("{} is an estimate", figure.name()));
            }
        }
        notes.join("; ")
    }

    fn sites(&self) -> Option<String> {
        let places = Some(&self.entry.0.places).filter(|places| self.first && places.len() > 1)?;
        let site = |place: &Place| format!("{}:{}", place.file, place.line);
        Some(text::csv_cell(&Vec::from_iter(places.iter().map(site)).join("; ")))
    }

    fn registers(&self) -> Option<String> {
        let (int, float) = (|int: i64| int.to_string(), |float: f64| float.to_string());
        let registers = remarks::registers(&self.entry.0.recorded.registers, int, float);
        let written = registers.iter().map(|(array, at, value)| format!("{array}[{at}]={value}"));
        self.first.then(|| Vec::from_iter(written).join(" "))
    }
}

/// A negative integer is no formula. A file can call any text an integer key, so the type alone does
/// not make it safe.
fn key_cell(row: &KeyRow) -> String {
    let is_int = row.key.as_ref().is_some_and(|key| key.key_type == KeyType::Int);
    let digits = row.text.strip_prefix('-').unwrap_or(&row.text);
    match is_int && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        true => row.text.clone(),
        false => text::csv_cell(&row.text),
    }
}
