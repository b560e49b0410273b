//! What a figure is read from, and the arithmetic that reads it.

use std::borrow::Cow;

use super::numbers::DIGITS;
use super::reading::{Measure, ROUGH_DIGITS, Reading};
use crate::profile::entry::{Entry, EntryData, KeyEntry, KeyRow, Place};
use crate::profile::model::Model;
use crate::profile::tree::{Callee, Node};
use crate::stats::heap::HeapUse;
use crate::stats::key_counts::KeyCounts;
use crate::stats::kind::Kind;
use crate::stats::noise::Noise;
use crate::stats::pairs::Pairs;
use crate::stats::recorded::{AuxCounter, Cost, Recorded};
use crate::stats::series::{Series, Unit};
use crate::stats::summary::{Summary, Totals};

/// The significant digits of a sum of floats, which is compared with others more closely than a typical value is.
const SUM_DIGITS: usize = DIGITS + 2;

pub(super) const NOT_COUNTED: Absence =
    Absence::Unknown("allocations were not counted; make vprof::Alloc the global allocator");
const NO_DISTRIBUTION: Absence = Absence::Unknown(
    "the keys are too many to have distributions, or were saved in format version 1",
);
const TOO_SPREAD: Absence = Absence::Unknown("the values lie too far apart for f64");

/// Why there is no reading.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Absence {
    /// Such a probe has no such figure.
    Lacking,
    /// It was never hit, and the figure is one that no values have, such as a mean.
    NeverHit,
    /// The figure exists, but the profile does not hold it. This is why.
    Unknown(&'static str),
}

pub(super) type Found = Result<Reading, Absence>;

/// Whatever has figures: a probe, one of its sites or keys, or a path of calls.
///
/// The figures of a key probe are those of all its keys together.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub(super) kind: Kind,
    pub(super) summary: Summary,
    /// The unit of the values, if there are any.
    unit: Option<Unit>,
    series: Option<&'a Series>,
    pub(super) keys: Option<&'a KeyCounts>,
    pairs: Option<&'a Pairs>,
    /// `None` for a key or a path.
    pub(super) recorded: Option<&'a Recorded>,
    /// What a timed function or a path used itself, and its total time.
    cost: Option<(Cost, u64)>,
    total_noise: Noise,
    /// Whether it is a path whose calls were not counted.
    lacks_calls: bool,
    /// Whether `cost` has real counts of allocations.
    allocations: bool,
    /// Its blocks, if the heap was followed.
    pub(super) heap: Option<HeapUse>,
    pub(super) is_window: bool,
}

impl<'a> From<&'a EntryData> for Item<'a> {
    fn from(probe: &'a EntryData) -> Item<'a> {
        let (series, keys, recorded) = (probe.series(), probe.key_counts(), &*probe.recorded);
        Item {
            unit: series.map(|series| series.unit).or_else(|| keys?.unit),
            series,
            keys,
            pairs: recorded.pairs.first(),
            recorded: Some(recorded),
            cost: (probe.kind == Kind::Time).then(|| (recorded.own, recorded.total_time())),
            total_noise: recorded.total_noise,
            allocations: probe.allocations,
            heap: probe.heap(),
            is_window: probe.heap().is_some() && probe.model().window_length().is_some(),
            ..Item::new(probe.kind, probe.summary)
        }
    }
}

impl<'a> From<&'a KeyRow> for Item<'a> {
    fn from(key: &'a KeyRow) -> Item<'a> {
        Item { unit: key.unit, series: key.series(), ..Item::new(Kind::Key, key.summary) }
    }
}

impl<'a> From<&'a Entry> for Item<'a> {
    fn from(probe: &'a Entry) -> Item<'a> {
        Item::from(&probe.0)
    }
}

impl<'a> From<&'a KeyEntry> for Item<'a> {
    fn from(key: &'a KeyEntry) -> Item<'a> {
        Item::from(&key.0)
    }
}

impl<'a> Item<'a> {
    fn new(kind: Kind, summary: Summary) -> Item<'a> {
        let (unit, series, keys, pairs, recorded, cost, allocations) = Default::default();
        let (total_noise, lacks_calls, heap, is_window) = Default::default();
        Item {
            kind,
            summary,
            unit,
            series,
            keys,
            pairs,
            recorded,
            cost,
            total_noise,
            lacks_calls,
            allocations,
            heap,
            is_window,
        }
    }

    /// The part of `probe` that was recorded at `place`, which is one of its sites in `model`.
    pub fn of_site(model: &'a Model, probe: &'a EntryData, place: &Place) -> Item<'a> {
        let (all, recorded) = (Item::from(probe), &model.sites[place.site].recorded);
        // A site in generic code can have other units too, which are other probes.
        let series = recorded.series.iter().find(|it| Some(it.unit) == all.unit);
        let keys = recorded.keys.iter().find(|it| it.unit == all.unit);
        let pairs =
            recorded.pairs.iter().find(|it| Some(it.units()) == all.pairs.map(Pairs::units));
        let summary = series.map(|it| it.summary).or(keys.map(KeyCounts::total));
        Item {
            summary: summary.unwrap_or(Summary::counted(place.count)),
            series,
            keys,
            pairs,
            recorded: Some(recorded),
            cost: all.cost.map(|_| (recorded.own, recorded.total_time())),
            total_noise: recorded.total_noise,
            heap: all.heap.map(|_| recorded.own.heap),
            ..all
        }
    }

    /// The path that ends at `node` of `model`, where `total` is its cost with all below it. A path
    /// back into an ancestor has only its `calls`, which may not be known.
    pub fn of_path(model: &Model, node: &Node, total: Cost, calls: Option<u64>) -> Item<'a> {
        let has_cost = !matches!(node.callee, Callee::Recursion(_));
        Item {
            cost: has_cost.then_some((node.own, total.nanos)),
            total_noise: total.noise,
            lacks_calls: calls.is_none(),
            heap: model.heap.as_ref().filter(|_| has_cost).map(|_| node.own.heap),
            allocations: model.has_allocations(),
            ..Item::new(Kind::Time, Summary::counted(calls.unwrap_or(0)))
        }
    }

    /// The allocations outside all timed functions, if `model` has them.
    pub fn outside(model: &Model) -> Option<Item<'a>> {
        let (own, is_window) = (model.outside()?, model.window_length().is_some());
        let (cost, heap) = (Some((own, 0)), model.heap.as_ref().map(|_| own.heap));
        Some(Item {
            cost,
            allocations: true,
            heap,
            is_window,
            ..Item::new(Kind::Time, Summary::default())
        })
    }

    /// The sizes and lifetimes of the blocks in `sum`, which adds up some lines.
    pub fn of_lines(sum: &'a Recorded) -> Item<'a> {
        let series = sum.series.first();
        let item = Item::new(Kind::Heap, series.map(|it| it.summary).unwrap_or_default());
        Item { unit: series.map(|it| it.unit), series, recorded: Some(sum), ..item }
    }

    /// Whether the values are bools, so that their mean is a rate.
    pub fn is_rate(&self) -> bool {
        self.unit == Some(Unit::Bool)
    }

    /// Whether the values are not all the same, as far as is known.
    pub fn varies(&self) -> bool {
        self.summary.range().is_some_and(|(min, max)| min != max)
    }

    pub(super) fn auxiliary(&self, counter: AuxCounter) -> u64 {
        self.recorded.map_or(0, |recorded| recorded.auxiliary.get(counter))
    }

    pub(super) fn count(&self) -> Found {
        match self.lacks_calls {
            true => Err(Absence::Unknown("sampled calls are counted by function, and not by path")),
            false => Ok(Reading::plain(self.summary.count)),
        }
    }

    /// The sum of `counters`, which only a probe or a site has.
    pub(super) fn apart(&self, counters: &[AuxCounter]) -> Found {
        self.recorded.ok_or(Absence::Lacking)?;
        Ok(Reading::plain(counters.iter().map(|&it| i128::from(self.auxiliary(it))).sum::<i128>()))
    }

    /// The measure of the values, if there are any.
    fn measure(&self) -> Result<Measure, Absence> {
        match self.summary.count {
            0 => Err(Absence::NeverHit),
            _ => self.unit.map(Measure::of).ok_or(Absence::Lacking),
        }
    }

    /// `reading`, with the digits that tell the values apart.
    fn among_values(&self, reading: Reading) -> Reading {
        self.summary.range().map_or(reading, |(min, max)| reading.between(min, max))
    }

    pub(super) fn sum(&self) -> Found {
        match (self.cost, self.unit.map(Measure::of).zip(self.summary.sum())) {
            (Some((_, total)), _) => Ok(Reading::nanos(total).sampled(self.total_noise.margin())),
            (_, Some((Measure::Nanos, sum))) => Ok(Reading::nanos(sum)),
            (_, Some((_, sum))) => Ok(Reading::plain(sum).with_digits(SUM_DIGITS)),
            _ if self.summary.count == 0 => Ok(Reading::plain(0)),
            _ => Err(Absence::Lacking),
        }
    }

    pub(super) fn mean(&self) -> Found {
        if self.cost.is_some() {
            return self.per_timed_call(self.sum()?);
        }
        let (measure, mean) = (self.measure()?, self.summary.mean().ok_or(Absence::Lacking)?);
        let mut reading = match self.is_rate() {
            true => Reading::exact(mean, Measure::Rate),
            false => self.among_values(Reading::exact(mean, measure)),
        };
        if let Totals::Int { sum, .. } = self.summary.totals {
            reading.quotient = Some((sum, self.summary.count));
        }
        Ok(reading)
    }

    pub(super) fn rate(&self) -> Found {
        self.mean().and_then(|mean| if self.is_rate() { Ok(mean) } else { Err(Absence::Lacking) })
    }

    /// The least value for `end` 0, and the greatest for 1.
    pub(super) fn extreme(&self, end: usize) -> Found {
        let (measure, value) = (self.measure()?, [self.summary.min(), self.summary.max()][end]);
        let value = value.ok_or(Absence::Unknown("the window does not know this extreme"))?;
        let reading = Reading::new(value, measure, self.summary.accuracy()[end]);
        // No value lies beyond an extreme, so it is not rounded in either direction.
        Ok(self.among_values(reading).between(value, value))
    }

    fn distribution(&self) -> Result<Cow<'a, Series>, Absence> {
        match self.series {
            Some(series) => Ok(Cow::Borrowed(series)),
            // The keys of bools have only their rates.
            None if self.is_rate() => Err(Absence::Lacking),
            None => self.keys.and_then(KeyCounts::series).map(Cow::Owned).ok_or(NO_DISTRIBUTION),
        }
    }

    pub(super) fn quantile(&self, fraction: f64) -> Found {
        let measure = self.measure()?;
        let (value, accuracy) = self.distribution()?.quantile(fraction).ok_or(Absence::Lacking)?;
        Ok(self.among_values(Reading::new(value, measure, accuracy)))
    }

    pub(super) fn deviation(&self) -> Found {
        let measure = self.measure()?;
        let (value, accuracy) = self.distribution()?.deviation().ok_or(Absence::Lacking)?;
        Ok(Reading::new(value, measure, accuracy).with_digits(ROUGH_DIGITS))
    }

    pub(super) fn self_time(&self) -> Found {
        let (own, _) = self.cost.ok_or(Absence::Lacking)?;
        Ok(Reading::nanos(own.nanos).sampled(own.noise.margin()))
    }

    /// One `part` of a self time that the sampler has divided into running and waiting.
    pub(super) fn part_of_self(&self, part: fn(Cost) -> u64) -> Found {
        let (own, _) = self.cost.ok_or(Absence::Lacking)?;
        match own.noise.is_sampled() && own.running.saturating_add(own.waiting) == own.nanos {
            true => Ok(Reading::nanos(part(own)).sampled(own.noise.margin())),
            false => Err(Absence::Unknown("only sampled time is divided into running and waiting")),
        }
    }

    /// `time` for each of the calls that read the clock.
    pub(super) fn per_timed_call(&self, time: Reading) -> Found {
        match self.recorded.map_or(self.summary.count, Recorded::timed_calls) {
            0 if self.summary.count > 0 => Err(Absence::Unknown("it was too short to time")),
            calls => time.per(calls).ok_or(Absence::NeverHit),
        }
    }

    /// The calls in the runs that counted allocations.
    pub(super) fn counted_calls(&self) -> u64 {
        self.summary.count.saturating_sub(self.recorded.map_or(0, |it| it.calls_without_allocs))
    }

    pub(super) fn allocated(&self, part: fn(Cost) -> u64) -> Found {
        match part(self.cost.ok_or(Absence::Lacking)?.0) {
            _ if !self.allocations => Err(NOT_COUNTED),
            0 if self.counted_calls() == 0 && self.summary.count > 0 => {
                Err(Absence::Unknown("it was called only in runs that did not count allocations"))
            }
            amount => Ok(Reading::plain(amount)),
        }
    }

    pub(super) fn per_counted_call(&self, amount: Reading) -> Found {
        amount.per(self.counted_calls()).ok_or(Absence::NeverHit)
    }

    pub(super) fn futures(&self, counter: AuxCounter) -> Found {
        let is_async = AuxCounter::OF_FUTURES.iter().any(|&it| self.auxiliary(it) > 0);
        match (counter, self.auxiliary(counter)) {
            (_, 0) if !is_async => Err(Absence::Lacking),
            // Only an option of the attribute counts those that are created.
            (AuxCounter::Created, 0) => Err(Absence::Lacking),
            (AuxCounter::Waiting, nanos) => self.self_time().and(Ok(Reading::nanos(nanos))),
            (_, count) => Ok(Reading::plain(count)),
        }
    }

    /// The pairs, and the `figure` that they have unless a side is constant.
    fn of_pairs(&self, figure: fn(&Pairs) -> Option<f64>) -> Result<(&Pairs, f64), Absence> {
        let pairs = self.pairs.ok_or(Absence::NeverHit)?;
        let constant = Absence::Unknown("a side is constant");
        Ok((pairs, figure(pairs).ok_or(if pairs.lacks_squares() { TOO_SPREAD } else { constant })?))
    }

    pub(super) fn r(&self) -> Found {
        Ok(Reading::exact(self.of_pairs(Pairs::r)?.1, Measure::Correlation))
    }

    pub(super) fn slope(&self) -> Found {
        let (pairs, slope) = self.of_pairs(Pairs::slope)?;
        let measure = match pairs.units() {
            [Unit::Nanos, Unit::Nanos] => Measure::Plain,
            [Unit::Nanos, _] => Measure::PerNano,
            [_, y] => Measure::of(y),
        };
        Ok(Reading::exact(slope, measure))
    }

    /// The mean of x for `side` 0, and that of y for 1.
    pub(super) fn side_mean(&self, side: usize) -> Found {
        let pairs = self.pairs.ok_or(Absence::NeverHit)?;
        let side = [pairs.x, pairs.y][side];
        let (mean, reach) = (side.mean(), pairs.sd(&side).unwrap_or(0.0));
        let reading = Reading::exact(mean, Measure::of(side.unit));
        Ok(reading.between((mean - reach).into(), (mean + reach).into()))
    }

    pub(super) fn side_sd(&self, side: usize) -> Found {
        let pairs = self.pairs.ok_or(Absence::NeverHit)?;
        let side = [pairs.x, pairs.y][side];
        Ok(Reading::exact(pairs.sd(&side).ok_or(TOO_SPREAD)?, Measure::of(side.unit)))
    }
}
