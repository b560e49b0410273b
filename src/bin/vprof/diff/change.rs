//! The figures that differ between two readings of one probe, and how much each change matters.
//!
//! A change's *weight* is its size as a part of the whole profile. That of a count is its difference
//! over all the counts of its sort. That of any other figure is its relative change, times the share
//! that its probe or key has of all hits, or of all time if it is a time.

use std::collections::HashMap;

use vprof::__cli::figure::Scale;
use vprof::__cli::{self, KeyRow, Series, Summary};
use vprof::{Entry, Kind, Number, Unit};

use super::scales::Scales;
use crate::compare::reading::{self, Accuracy, Measure, Reading};

const QUANTILES: [(&str, f64); 3] = [("p50", 0.5), ("p90", 0.9), ("p99", 0.99)];
/// What a quantile or a deviation weighs beside a mean. They often move with it, and the several of
/// one probe should not crowd out the mean of the next.
const SPREAD: f64 = 0.5;
/// The same for a min or a max, which tells of one hit only.
const EXTREME: f64 = 0.1;

/// One figure that differs.
pub struct Change<'a> {
    /// The probe, in the new profile.
    pub entry: &'a Entry,
    /// The key or the bucket, if the figure is not the whole probe's.
    pub part: Option<String>,
    pub figure: &'static str,
    pub old: Reading,
    pub new: Reading,
    pub nature: Nature,
    pub weight: f64,
}

/// Whether a figure can fail the gate, and why not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    Gated,
    /// Nanoseconds, which differ from run to run.
    Time,
    /// Of a key that only one side has, or whose count is not exact. The probe's totals are gated.
    LooseKey,
    /// Such as a mean or a quantile, which says how values changed and not how much work there was.
    Shape,
}

impl Change<'_> {
    pub fn percent(&self) -> f64 {
        reading::percent(self.old.value, self.new.value)
    }

    /// Whether it is of a count or a sum, which the same work always gives alike.
    pub fn is_count(&self) -> bool {
        matches!(self.nature, Nature::Gated | Nature::LooseKey)
    }
}

/// The unit of the values of `entry`, if it has any. A timed function has none.
pub fn value_unit(entry: &Entry) -> Option<Unit> {
    entry.unit().filter(|_| entry.kind() != Kind::Time)
}

/// What differs between `old` and `new`.
pub fn changes<'a>(old: &'a Entry, new: &'a Entry, scales: &Scales) -> Vec<Change<'a>> {
    let unit = match (value_unit(old), value_unit(new)) {
        (Some(was), Some(is)) => Some(is).filter(|_| was == is),
        (None, unit) => unit.filter(|_| old.count() == 0),
        (unit, None) => unit.filter(|_| new.count() == 0),
    };
    let mut found = Comparison { entries: [old, new], unit, scales, changes: Vec::new() };
    let summaries = [old, new].map(|entry| &__cli::data(entry).summary);
    found.summaries(None, summaries, Nature::Gated);
    let series = [old, new].map(|entry| __cli::data(entry).all_values());
    found.spread(None, summaries, series.each_ref().map(Option::as_deref));
    found.pairs();
    found.keys();
    found.buckets();
    found.costs();
    found.changes
}

/// One probe's changes, while they are being collected. Each pair is the old side and the new.
struct Comparison<'a, 'b> {
    entries: [&'a Entry; 2],
    /// The unit of the values, if there are any and the two sides can be compared.
    unit: Option<Unit>,
    scales: &'b Scales,
    changes: Vec<Change<'a>>,
}

impl<'a> Comparison<'a, '_> {
    /// The probe's part of all hits, on the side where it has more.
    fn share_of_hits(&self) -> f64 {
        larger(self.entries.map(|entry| entry.count().into())) / self.scales.hits
    }

    /// Adds a figure if it differs. `weigh` is given the size of the difference.
    fn add(
        &mut self,
        (part, figure): (Option<&str>, &'static str),
        [old, new]: [Reading; 2],
        nature: Nature,
        weigh: impl FnOnce(f64) -> f64,
    ) {
        if reading::differs(old.value, new.value) {
            let weight = weigh(reading::difference(old.value, new.value).as_f64().abs());
            let weight = if weight.is_nan() { 0.0 } else { weight };
            let (entry, part) = (self.entries[1], part.map(str::to_owned));
            self.changes.push(Change { entry, part, figure, old, new, nature, weight });
        }
    }

    /// Adds a figure that describes the values of `summaries`, if both sides have it. It weighs
    /// `importance` times as much as their mean would.
    fn add_shape(
        &mut self,
        name: (Option<&str>, &'static str),
        readings: [Option<Reading>; 2],
        summaries: [&Summary; 2],
        importance: f64,
    ) {
        let known = readings.map(|it| it.filter(|it| it.accuracy != Accuracy::AtMost));
        let [Some(old), Some(new)] = known else { return };
        let (nature, share) = match new.measure {
            Measure::Nanos => (Nature::Time, larger(summaries.map(sum)) / self.scales.nanos),
            _ => (Nature::Shape, larger(summaries.map(|it| it.count.into())) / self.scales.hits),
        };
        // The change of a rate is already a part of the hits.
        let size = if new.measure == Measure::Rate { 1.0 } else { larger([old.value, new.value]) };
        let share = share * importance;
        self.add(name, [old, new], nature, |difference| (difference / size).min(1.0) * share);
    }

    /// The count, the sum and the mean of the probe, or of one `key`.
    fn summaries(&mut self, key: Option<&str>, summaries: [&Summary; 2], nature: Nature) {
        let (kind, scales) = (self.entries[1].kind(), self.scales);
        let count = match kind {
            Kind::Calls | Kind::Time => "calls",
            Kind::Block => "block",
            _ => "count",
        };
        let counts = summaries.map(|summary| Reading::count(summary.count));
        self.add((key, count), counts, nature, |difference| difference / scales.of_count(kind));

        let Some(unit) = self.unit else { return };
        let measure = Measure::of(unit);
        let sums = summaries.map(|summary| Reading::exact(sum(summary), measure));
        let share = self.share_of_hits();
        let (figure, nature, whole) = match unit {
            Unit::Nanos => ("sum", Nature::Time, scales.nanos),
            Unit::Bool => ("true", nature, scales.hits),
            _ => ("sum", nature, larger(self.entries.map(Entry::sum)) / share),
        };
        self.add((key, figure), sums, nature, |difference| (difference / whole).min(1.0));

        let (figure, measure) =
            if unit == Unit::Bool { ("rate", Measure::Rate) } else { ("mean", measure) };
        let means = summaries.map(|summary| Some(Reading::exact(summary.mean()?, measure)));
        self.add_shape((key, figure), means, summaries, 1.0);
    }

    /// The quantiles, the deviation and the extremes of the probe, or of one `key`.
    fn spread(
        &mut self,
        key: Option<&str>,
        summaries: [&Summary; 2],
        series: [Option<&Series>; 2],
    ) {
        // For bools, and for values that never varied, these would only repeat the mean.
        let Some(unit) = self.unit.filter(|&unit| unit != Unit::Bool) else { return };
        if summaries.iter().all(|summary| summary.range().is_none_or(|(min, max)| min == max)) {
            return;
        }
        for (figure, fraction) in QUANTILES {
            let quantiles = series.map(|series| Reading::quantile(series?, fraction));
            self.add_shape((key, figure), quantiles, summaries, SPREAD);
        }
        self.add_shape((key, "sd"), series.map(|it| Reading::deviation(it?)), summaries, SPREAD);
        let [was, is] = summaries.map(|summary| Reading::extremes(summary, unit));
        self.add_shape((key, "min"), [was[0], is[0]], summaries, EXTREME);
        self.add_shape((key, "max"), [was[1], is[1]], summaries, EXTREME);
    }

    /// The correlation of a pair probe, and the mean and the deviation of each side.
    fn pairs(&mut self) {
        let [Some(old), Some(new)] = self.entries.map(Entry::correlation) else { return };
        if old.units() != new.units() {
            return;
        }
        let share = self.share_of_hits();
        let nature = if new.units().contains(&Unit::Nanos) { Nature::Time } else { Nature::Shape };
        let [x, y] = new.units().map(Measure::of);
        for (figure, values, measure) in [
            ("r", [old, new].map(|it| it.r()), Measure::Plain),
            ("slope", [old, new].map(|it| it.slope()), Measure::Plain),
            ("mean x", [old, new].map(|it| Some(it.means()[0])), x),
            ("mean y", [old, new].map(|it| Some(it.means()[1])), y),
            ("sd x", [old, new].map(|it| it.sds()[0]), x),
            ("sd y", [old, new].map(|it| it.sds()[1]), y),
        ] {
            let [Some(was), Some(is)] = values else { continue };
            // The range of r is fixed, so its change is measured against 1.
            let (size, importance) =
                if figure == "r" { (1.0, 1.0) } else { (was.abs().max(is.abs()), SPREAD) };
            let readings = [was, is].map(|value| Reading::exact(value, measure));
            self.add((None, figure), readings, nature, |by| {
                (by / size).min(1.0) * share * importance
            });
        }
    }

    fn keys(&mut self) {
        let [old, new] = self.entries;
        let rows = |entry: &'a Entry| entry.keys().iter().map(__cli::key_row);
        let exact = |row: &KeyRow| row.key.is_some() && row.slack == 0;
        let mut unmatched: HashMap<_, &KeyRow> =
            rows(old).map(|row| (row.identity(), row)).collect();
        for row in rows(new) {
            let was = unmatched.remove(&row.identity());
            let gated = exact(row) && was.is_some_and(exact);
            let nature = if gated { Nature::Gated } else { Nature::LooseKey };
            let summaries = [&was.map(|was| was.summary).unwrap_or_default(), &row.summary];
            self.summaries(Some(&row.text), summaries, nature);
            self.spread(Some(&row.text), summaries, [was.and_then(KeyRow::series), row.series()]);
        }
        for row in rows(old).filter(|row| unmatched.contains_key(&row.identity())) {
            self.summaries(Some(&row.text), [&row.summary, &Summary::default()], Nature::LooseKey);
        }
    }

    /// The buckets of a histogram whose share of the hits moved. Where all only grew with the count,
    /// that has said it.
    fn buckets(&mut self) {
        let [old, new] = self.entries;
        let (Some(unit), Some(was), Some(is)) = (self.unit, old.buckets(), new.buckets()) else {
            return;
        };
        if old.bounds() != new.bounds() {
            return;
        }
        let share = self.share_of_hits();
        for (at, (&was, &is)) in was.iter().zip(is).enumerate() {
            let moved = (is as f64 / new.count() as f64 - was as f64 / old.count() as f64).abs();
            if moved > 0.0 {
                let range = Scale::of(unit).bucket(new.bounds(), at);
                let counts = [was, is].map(Reading::count);
                let nature = if unit == Unit::Nanos { Nature::Time } else { Nature::Shape };
                self.add((Some(&range), "count"), counts, nature, |_| moved * share);
            }
        }
    }

    /// A timed function's own time and allocations.
    fn costs(&mut self) {
        let (entries, scales) = (self.entries, self.scales);
        let [Some(was), Some(is)] = entries.map(Entry::self_time) else { return };
        // A total would repeat each change for every caller, but a scope that is held across an
        // `.await` has nothing else.
        let (figure, times) = match was.is_zero() && is.is_zero() {
            true => ("total", entries.map(Entry::sum)),
            false => ("self", [was, is].map(|time| Number::Int(time.as_nanos() as i128))),
        };
        let times = times.map(|time| Reading::exact(time, Measure::Nanos));
        self.add((None, figure), times, Nature::Time, |difference| difference / scales.nanos);
        for (figure, amounts, whole) in [
            ("allocs", entries.map(Entry::allocs), scales.allocs),
            ("bytes", entries.map(Entry::bytes), scales.bytes),
        ] {
            if let [Some(was), Some(is)] = amounts {
                let amounts = [was, is].map(Reading::count);
                self.add((None, figure), amounts, Nature::Gated, |difference| difference / whole);
            }
        }
    }
}

fn sum(summary: &Summary) -> Number {
    summary.sum().unwrap_or(Number::Int(0))
}

/// The larger magnitude of two.
fn larger(numbers: [Number; 2]) -> f64 {
    numbers[0].as_f64().abs().max(numbers[1].as_f64().abs())
}
