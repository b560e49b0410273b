//! The figures that differ between two readings of one probe, and how much each change matters.
//!
//! A change's *weight* is its size as a part of the whole profile. That of a count is its difference
//! over all the counts of its sort. That of any other figure is its relative change, times the share
//! that its probe or key has of all hits, or of all time if it is a time.

use vprof::__cli::figure::{self, Figure, Item, Measure, Quantity, Reading};
use vprof::{Entry, Kind, Unit};

use super::weights::Weights;
use crate::compare::{difference, listing, pairing};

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
    pub figure: Figure,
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
    pub fn figure_name(&self) -> String {
        listing::figure_name(self.figure, self.entry)
    }

    pub fn percent(&self) -> f64 {
        difference::percent(self.old.value, self.new.value)
    }

    /// Whether it is of a count or a sum, which the same work always gives alike.
    pub fn is_count(&self) -> bool {
        matches!(self.nature, Nature::Gated | Nature::LooseKey)
    }
}

/// The units of what `entry` has recorded, if it has any.
pub fn units(entry: &Entry) -> Option<[Unit; 2]> {
    entry.correlation().map(|it| it.units()).or(entry.unit().map(|it| [it; 2]))
}

/// What differs between `old` and `new`.
pub fn changes<'a>(old: &'a Entry, new: &'a Entry, weights: &Weights) -> Vec<Change<'a>> {
    let same_units = units(old).zip(units(new)).is_none_or(|(old, new)| old == new);
    let mut found = Comparison { entries: [old, new], same_units, weights, changes: Vec::new() };
    found.figures(None, [old, new].map(|entry| Some(entry.into())), Nature::Gated);
    found.keys();
    found.buckets();
    found.changes
}

/// One probe's changes, while they are being collected. Each pair is the old side and the new.
struct Comparison<'a, 'b> {
    entries: [&'a Entry; 2],
    /// Whether the values of the two sides can be compared.
    same_units: bool,
    weights: &'b Weights,
    changes: Vec<Change<'a>>,
}

/// The probe or one of its keys. A side that lacks the key has `None`.
type Items<'a> = [Option<Item<'a>>; 2];

impl<'a> Comparison<'a, '_> {
    /// What a change of `figure` weighs beside one of a count or a mean. It is `None` for a figure
    /// that would only repeat others.
    fn importance(&self, figure: Figure, items: Items<'_>) -> Option<f64> {
        use Figure::*;
        let varies = items.iter().flatten().any(Item::varies);
        // A busy machine makes a function wait, which must not pass for a change in its work.
        let is_divided = items.iter().all(|item| item.and_then(|it| SelfRunning.of(it)).is_some());
        match figure {
            // A line says where its function's change is. Its other figures would repeat that one's.
            Peak | Live if self.entries[1].kind() == Kind::Heap => Some(SPREAD),
            _ if self.entries[1].kind() == Kind::Heap => None,
            Peak | Live => Some(1.0),
            Resizes | Temporary => Some(SPREAD),
            Grown | Lifetime(_) => None,
            SelfTime => (!is_divided).then_some(1.0),
            SelfRunning | SelfWaiting => is_divided.then_some(1.0),
            // A timed function's total would repeat each change for every caller, but a scope that is
            // held across an `.await` has nothing else.
            Sum => (larger(SelfTime, items) == 0.0 && !is_divided).then_some(1.0),
            Mean => (self.entries[1].kind() != Kind::Time).then_some(1.0),
            Count | NonFinite | Clamped | Allocs | Bytes | HeapBytes | R => Some(1.0),
            SpareBytes | DuplicateBytes | UnusedBytes => Some(SPREAD),
            // Keys that are all listed have said it.
            Distinct => {
                let is_listed = |it: &&Entry| it.distinct() == Some(it.keys().len() as u64);
                (!self.entries.iter().all(is_listed)).then_some(SPREAD)
            }
            Repeats => None,
            Quantile(_) | Sd => varies.then_some(SPREAD),
            Min | Max => varies.then_some(EXTREME),
            Slope | MeanX | SdX | MeanY | SdY => Some(SPREAD),
            Calls | Blocks | Hits | Rate | Keys | SelfPerCall | AllocsPerCall | BytesPerCall => {
                None
            }
            Created | Started | Finished | Waiting => None,
        }
    }

    /// Adds the figures of the probe, or of one `key`, whose counts and sums have this `nature`.
    fn figures(&mut self, key: Option<&str>, items: Items<'_>, nature: Nature) {
        let kind = self.entries[1].kind();
        let of_times = kind == Kind::Pair
            && units(self.entries[1]).is_some_and(|it| it.contains(&Unit::Nanos));
        for &figure in Figure::ALL.iter().filter(|figure| figure.is_of(kind)) {
            let of_values = matches!(figure.quantity(), Quantity::Values | Quantity::Fraction);
            let importance =
                self.importance(figure, items).filter(|_| self.same_units || !of_values);
            let Some(importance) = importance else { continue };
            let Some([old, new]) = readings(figure, items) else { continue };
            let nature = match figure.adds_up() {
                _ if new.measure == Measure::Nanos || (of_times && of_values) => Nature::Time,
                // Bytes move between the rows whenever the peak comes at another moment.
                true if figure == Figure::Peak => Nature::Shape,
                true => nature,
                false => Nature::Shape,
            };
            let by = difference::between(old.value, new.value).as_f64().abs();
            let weight = importance * self.weigh(figure, items, new.measure, by);
            self.add(key, figure, [old, new], nature, weight);
        }
    }

    /// The part of the whole profile that it is, if `figure` changes `by` so much.
    fn weigh(&self, figure: Figure, items: Items<'_>, measure: Measure, by: f64) -> f64 {
        let (kind, weights) = (self.entries[1].kind(), self.weights);
        let share_of_hits = |items| larger(Figure::Count, items) / weights.of(Figure::Count, kind);
        let is_rate = items.iter().flatten().any(Item::is_rate);
        match figure {
            Figure::Sum if measure == Measure::Nanos => by / weights.nanos,
            Figure::Sum if is_rate => by / weights.of(Figure::Count, kind),
            Figure::Sum => {
                let probes = self.entries.map(|entry| Some(entry.into()));
                (by / larger(Figure::Sum, probes) * share_of_hits(probes)).min(1.0)
            }
            _ if figure.adds_up() => by / weights.of(figure, kind),
            // The change of a fraction is already a part of its whole range.
            _ if is_rate || figure.quantity() == Quantity::Fraction => {
                by.min(1.0) * share_of_hits(items)
            }
            _ if measure == Measure::Nanos && Figure::Sum.is_of(kind) => {
                (by / larger(figure, items)).min(1.0) * larger(Figure::Sum, items) / weights.nanos
            }
            _ => (by / larger(figure, items)).min(1.0) * share_of_hits(items),
        }
    }

    /// Adds a figure if it differs.
    fn add(
        &mut self,
        part: Option<&str>,
        figure: Figure,
        [old, new]: [Reading; 2],
        nature: Nature,
        weight: f64,
    ) {
        if difference::differs(old, new) {
            let weight = if weight.is_nan() { 0.0 } else { weight };
            let (entry, part) = (self.entries[1], part.map(str::to_owned));
            self.changes.push(Change { entry, part, figure, old, new, nature, weight });
        }
    }

    fn keys(&mut self) {
        for pair in pairing::keys(self.entries) {
            let nature = if pair.is_exact { Nature::Gated } else { Nature::LooseKey };
            self.figures(Some(pair.text), pair.sides, nature);
        }
    }

    /// The buckets of a histogram whose share of the hits moved. Where all only grew with the count,
    /// that has said it.
    fn buckets(&mut self) {
        let [old, new] = self.entries;
        let (Some(unit), Some(was), Some(is)) = (new.unit(), old.buckets(), new.buckets()) else {
            return;
        };
        if !self.same_units || old.bounds() != new.bounds() {
            return;
        }
        let share =
            self.weights.share(Figure::Count, old).max(self.weights.share(Figure::Count, new));
        for (at, (&was, &is)) in was.iter().zip(is).enumerate() {
            let moved = (is as f64 / new.count() as f64 - was as f64 / old.count() as f64).abs();
            if moved > 0.0 {
                let (range, counts) =
                    (figure::bucket(unit, new.bounds(), at), [was, is].map(Reading::plain));
                let nature = if unit == Unit::Nanos { Nature::Time } else { Nature::Shape };
                self.add(Some(&range), Figure::Count, counts, nature, moved * share);
            }
        }
    }
}

/// The `figure` of both sides, if they know it. A missing key has none of what adds up.
fn readings(figure: Figure, items: Items<'_>) -> Option<[Reading; 2]> {
    let [old, new] = items.map(|item| match item {
        Some(item) if figure.adds_up() => figure.of(item),
        Some(item) => figure.shown(item),
        None => figure.adds_up().then(|| Reading::plain(0)),
    });
    let (mut old, mut new) =
        old.zip(new).filter(|it| it.0.accuracy.is_close() && it.1.accuracy.is_close())?;
    // The sum of no values has no measure of its own.
    if old.value == 0 && old.measure == Measure::Plain {
        old.measure = new.measure;
    } else {
        new.measure = old.measure;
    }
    Some([old, new])
}

/// The larger magnitude that `figure` has on the two sides.
fn larger(figure: Figure, items: Items<'_>) -> f64 {
    let readings = items.into_iter().filter_map(|item| figure.of(item?));
    readings.map(|reading| reading.value.as_f64().abs()).fold(0.0, f64::max)
}
