//! Reading a rule's figure from a probe, or from the whole profile.

use vprof::__cli::{self, AuxCounter};
use vprof::{Entry, Kind, Profile, Unit};

use super::rule::Figure;
use crate::compare::reading::{Measure, Reading};
use crate::compare::whole::{self, Whole};

const NOT_COUNTED: &str = "allocations were not counted; make vprof::Alloc the global allocator";

/// Why a probe gave no figure.
#[derive(Clone, Debug, PartialEq)]
pub enum Absence {
    /// Probes of its kind have no such figure, so a rule passes over it.
    OtherKind,
    /// It was never hit, and the figure is one that no values have, such as a mean.
    NeverHit,
    /// The figure exists, but the profile does not hold it. This is why.
    Unknown(&'static str),
}

/// The `figure` of `entry`. That of a key probe is over all its keys.
pub fn of_probe(figure: Figure, entry: &Entry) -> Result<Reading, Absence> {
    match (figure, entry.kind()) {
        (Figure::Count, _) | (Figure::Calls, Kind::Calls | Kind::Time) => {
            Ok(Reading::count(entry.count()))
        }
        (_, Kind::Time) => of_timed(figure, entry),
        (_, Kind::Pair) => of_pairs(figure, entry),
        (_, Kind::Value | Kind::Histogram | Kind::Key) => of_values(figure, entry),
        _ => Err(Absence::OtherKind),
    }
}

fn of_values(figure: Figure, entry: &Entry) -> Result<Reading, Absence> {
    let data = __cli::data(entry);
    let has_figure = match figure {
        Figure::Sum | Figure::Mean | Figure::Rate | Figure::Min | Figure::Max => true,
        Figure::Sd | Figure::Quantile(_) => entry.kind() != Kind::Histogram,
        _ => false,
    };
    // An infinity is counted apart, and the greatest finite value must not pass for the greatest.
    let has = |counter| data.recorded.auxiliary.get(counter) > 0;
    let unit = match (figure, entry.unit().filter(|_| entry.count() > 0)) {
        _ if !has_figure => return Err(Absence::OtherKind),
        (Figure::Max, _) if has(AuxCounter::Infinity) => return unknown("a value was infinite"),
        (Figure::Min, _) if has(AuxCounter::NegativeInfinity) => {
            return unknown("a value was infinite");
        }
        (_, Some(unit)) => unit,
        _ if entry.count() > 0 => return Err(Absence::OtherKind),
        _ if AuxCounter::NOT_FINITE.into_iter().any(has) => {
            return unknown("every value was NaN or infinite");
        }
        (Figure::Sum, None) => return Ok(Reading::count(0)),
        _ => return Err(Absence::NeverHit),
    };
    let mean = |measure| Some(Reading::exact(entry.mean()?, measure));
    let no_extreme = "the window does not know this extreme";
    let no_distribution = "the keys are too many to have distributions, or release 0.1 saved them";
    let (reading, cause) = match figure {
        Figure::Sum => return Ok(Reading::exact(entry.sum(), Measure::of(unit))),
        Figure::Mean => return mean(Measure::of(unit)).ok_or(Absence::NeverHit),
        Figure::Rate if unit == Unit::Bool => return mean(Measure::Rate).ok_or(Absence::NeverHit),
        Figure::Min => (Reading::extremes(&data.summary, unit)[0], no_extreme),
        Figure::Max => (Reading::extremes(&data.summary, unit)[1], no_extreme),
        // The keys of bools have only their rates.
        Figure::Sd | Figure::Quantile(_) if unit == Unit::Bool && entry.kind() == Kind::Key => {
            return Err(Absence::OtherKind);
        }
        Figure::Sd => (data.all_values().and_then(|all| Reading::deviation(&all)), no_distribution),
        Figure::Quantile(fraction) => {
            (data.all_values().and_then(|all| Reading::quantile(&all, fraction)), no_distribution)
        }
        _ => return Err(Absence::OtherKind),
    };
    reading.map_or_else(|| unknown(cause), Ok)
}

fn of_pairs(figure: Figure, entry: &Entry) -> Result<Reading, Absence> {
    let value = match (figure, entry.correlation()) {
        (Figure::R | Figure::Slope, None) => return Err(Absence::NeverHit),
        (Figure::R, Some(correlation)) => correlation.r(),
        (Figure::Slope, Some(correlation)) => correlation.slope(),
        _ => return Err(Absence::OtherKind),
    };
    value.map_or_else(|| unknown("a side is constant"), |value| Ok(Reading::count(value)))
}

fn of_timed(figure: Figure, entry: &Entry) -> Result<Reading, Absence> {
    let amount = match figure {
        Figure::Sum => return Ok(Reading::exact(entry.sum(), Measure::Nanos)),
        Figure::Mean => {
            return Ok(Reading::exact(entry.mean().ok_or(Absence::NeverHit)?, Measure::Nanos));
        }
        Figure::Allocs | Figure::AllocsPerCall => entry.allocs(),
        Figure::Bytes | Figure::BytesPerCall => entry.bytes(),
        _ => return Err(Absence::OtherKind),
    };
    let Some(amount) = amount else { return unknown(NOT_COUNTED) };
    match (figure, __cli::data(entry).per_call(amount)) {
        // Zero would pass any limit, though the function may well allocate.
        (_, None) if amount == 0 && entry.count() > 0 => {
            unknown("it was called only in runs that did not count allocations")
        }
        (Figure::Allocs | Figure::Bytes, _) => Ok(Reading::count(amount)),
        (_, per_call) => per_call.map(Reading::count).ok_or(Absence::NeverHit),
    }
}

fn unknown(cause: &'static str) -> Result<Reading, Absence> {
    Err(Absence::Unknown(cause))
}

/// The `figure` of all of `profile`, whose totals are `whole`, or why it has none.
pub fn of_profile(figure: Figure, profile: &Profile, whole: &Whole) -> Result<Reading, String> {
    let per_call = |amount: fn(&Entry) -> Option<u64>| {
        let amount = whole::sum(profile, amount).ok_or(NOT_COUNTED)?;
        let counted = |entry: &Entry| entry.allocs().map(|_| __cli::data(entry).counted_calls());
        let calls = whole::sum(profile, counted).filter(|&calls| calls > 0);
        Ok(Reading::count(amount as f64 / calls.ok_or("no timed function was called")? as f64))
    };
    let reading = match figure {
        Figure::Count => whole::sum(profile, |entry| Some(entry.count()))
            .map(Reading::count)
            .ok_or("it is empty"),
        Figure::Calls => whole.calls.map(Reading::count).ok_or("no function's calls were counted"),
        Figure::Allocs => whole.allocs.map(Reading::count).ok_or(NOT_COUNTED),
        Figure::Bytes => whole.bytes.map(Reading::count).ok_or(NOT_COUNTED),
        Figure::AllocsPerCall => per_call(Entry::allocs),
        Figure::BytesPerCall => per_call(Entry::bytes),
        _ => {
            let name = figure.name();
            return Err(format!(
                "{name} is a figure of one probe, not of the whole profile; name a probe, or write \
                 {name}(*) for each"
            ));
        }
    };
    reading.map_err(str::to_owned)
}
