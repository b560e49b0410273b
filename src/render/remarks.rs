//! What a reader must know besides the figures. The table and the html page both take their notes
//! from here: [`of`] has those on one probe, and [`of_profile`] all the others.

use std::collections::BTreeSet;

use super::date;
use super::timing::{self, Overhead};
use crate::figure::{self, Accuracy, Measure, Reading, counted};
use crate::profile::entry::{Apart, EntryData};
use crate::profile::model::{Model, Naming, Run};
use crate::profile::tree::NODE_LIMIT;
use crate::stats::census::{Amount, CensusRow};
use crate::stats::key_counts::{DISTRIBUTION_KEY_LIMIT, KEY_LIMIT};
use crate::stats::kind::Kind;
use crate::stats::recorded::{AuxCounter, AuxCounts, Cost, PATH_LIMIT, Recorded, Registers};
use crate::stats::series::{Series, Spread, Unit};

/// What the marks on the extremes of a window mean.
pub const EXTREMES: &str =
    "In a window, ~ marks a min or max that is estimated within 1%, and ? one that is not known.";
/// The name of the row of allocations that were made while no timed function was running.
pub const OUTSIDE: &str = "(outside timed functions)";
/// What is to be said of a function whose calls are shorter than the timing of them.
pub const OVERHEAD: &str =
    "self time that is mostly the profiler's own: timing those calls took longer than their code";
/// What the column `slack` of a key probe means.
pub const SLACK: &str = "slack is the most hits of that key that may be under (other)";

/// Every note that concerns no one probe. The table puts each in the section that it is about.
#[cfg(feature = "cli")]
pub fn of_profile(model: &Model) -> Vec<String> {
    let of_window =
        |window| [window, "a window's min and max may be estimates, within 1%".to_owned()];
    let first = super::builds::unoptimised(model).into_iter();
    let notes = first
        .chain(window(model).into_iter().flat_map(of_window))
        .chain(model.notes.iter().cloned());
    notes.chain(too_short(model)).chain(partial_allocations(model)).chain(cut_tree(model)).collect()
}

/// The time that a window covers, or that only some of the merged runs are windows.
pub fn window(model: &Model) -> Option<String> {
    let end =
        model.runs.iter().filter(|run| run.window_nanos.is_some()).map(|run| run.time_ms).max()?;
    let Some(length) = model.window_length() else {
        return Some("Some of these runs are windows and some are whole.".to_owned());
    };
    Some(format!(
        "Window of {}, until {}",
        figure::duration(length.as_nanos() as f64),
        date::utc(end)
    ))
}

/// When the profile was taken, and how long its process had run by then.
pub fn taken(model: &Model) -> Option<String> {
    let run = model.runs.iter().max_by_key(|run| run.time_ms)?;
    let (time, uptime) = (date::utc(run.time_ms), figure::duration(run.uptime_nanos as f64));
    Some(match model.processes() == 1 && run.uptime_nanos > 0 {
        true => format!("Taken at {time}, {uptime} into the run of process {}", run.pid),
        false => format!("Taken at {time}"),
    })
}

/// That only some of the merged runs counted allocations, if so.
pub fn partial_allocations(model: &Model) -> Option<String> {
    let counting = model.runs.iter().filter(|run| run.allocations);
    let counting = counting.map(Run::processes).fold(0, u64::saturating_add);
    let (some, all) = (figure::count(counting), counted(model.processes(), "run"));
    (1..model.processes())
        .contains(&counting)
        .then(|| format!("allocations were counted in only {some} of {all}"))
}

/// That some paths found no room in the call tree, if so.
pub fn cut_tree(model: &Model) -> Option<String> {
    model.tree.is_cut().then(|| {
        format!(
            "the tree reached its limit of {} paths for a thread or {} in all; later ones are \
             under (other paths), and totals are still right",
            figure::count(PATH_LIMIT as u64),
            figure::count(NODE_LIMIT as u64),
        )
    })
}

/// How time was measured, if it was.
fn clock(model: &Model) -> Option<String> {
    let clocks = || model.runs.iter().filter_map(|run| run.clock.as_ref());
    let overheads = || clocks().map(|clock| clock.overhead_nanos);
    let (least, most) = overheads().min().zip(overheads().max())?;
    let names: BTreeSet<&str> = clocks().map(|clock| clock.name.as_str()).collect();
    let mut overhead = figure::duration(least as f64);
    if least < most {
        overhead = format!("{overhead} to {}", figure::duration(most as f64));
    }
    let names = Vec::from_iter(names).join(", ");
    Some(format!("clock: {names}; {overhead} of overhead subtracted for each call"))
}

/// The figures of a line's blocks in a few words each, the most telling first.
#[cfg(feature = "cli")]
pub fn blocks(item: figure::Item<'_>) -> Vec<String> {
    use figure::Figure::{self, Grown, Live, Peak, Resizes, Temporary};
    let known = |figure: Figure| figure.of(item).filter(|it| it.value != 0);
    let sizes = [(Grown, "grown"), (Peak, "at peak"), (Live, "live")];
    let sizes = sizes.map(|(figure, words)| Some(format!("{} {words}", known(figure)?.size())));
    let typical = Figure::QUANTILES[0].of(item).map(|it| format!("size {}", it.size()));
    let counts = [Resizes, Temporary].map(|it| Some(format!("{} {}", known(it)?, it.name())));
    sizes.into_iter().chain([typical]).chain(counts).flatten().collect()
}

/// The phrases on how time was measured.
pub fn method(model: &Model) -> impl Iterator<Item = String> {
    [sampling(model), clock(model), timing_cost(model)].into_iter().flatten()
}

/// What a reader must know of sampled times, if there are any.
fn sampling(model: &Model) -> Option<String> {
    const ENOUGH_SAMPLES: u64 = 100;
    let mut all = Cost::default();
    model.sites.iter().for_each(|site| all.merge(&site.recorded.own));
    let gap = all.noise.is_sampled().then_some(all.noise.gap)?;
    let every = figure::Reading::nanos(gap).with_digits(1);
    Some(match all.nanos / gap < ENOUGH_SAMPLES {
        true => {
            "the run was too short to sample well; `cargo vprof --exact PATTERN` times every call"
                .to_owned()
        }
        false => format!("calls are counted exactly, and time is sampled about every {every}"),
    })
}

/// How much of the run went into timing, if any did and that is all it cost.
fn timing_cost(model: &Model) -> Option<String> {
    let timed = || model.sites.iter().filter(|site| site.kind == Kind::Time);
    let overhead = Overhead::of(model);
    let cost = timed().map(|site| overhead.in_all(&site.recorded)).fold(0, u64::saturating_add);
    let run = timed().map(|site| site.recorded.own.nanos).fold(cost, u64::saturating_add);
    (cost > 0 && sampling(model).is_none()).then(|| {
        let (share, cost) = (figure::rough_share(cost, run), figure::duration(cost as f64));
        format!("timing itself took about {cost}, or {share} of the run inside timed functions")
    })
}

/// [`OVERHEAD`] if it applies to `entry`. The table has a mark in its place.
#[cfg(feature = "cli")]
pub fn overhead(model: &Model, entry: &EntryData) -> Option<String> {
    (entry.kind == Kind::Time && Overhead::of(model).outweighs(entry)).then(|| OVERHEAD.to_owned())
}

/// How many functions were too short to time, if any were.
pub fn too_short(model: &Model) -> Option<String> {
    let count = model.sites.iter().filter(|site| timing::is_too_short(&site.recorded)).count();
    let were = if count == 1 { "was" } else { "were" };
    (count > 0).then(|| {
        let functions = counted(count, "function");
        format!("{functions} {were} too short to time; the calls are counted, and their time is in the callers")
    })
}

/// What a focus on `pattern` does to a report.
pub fn focus(pattern: &str) -> String {
    format!(
        "Only {pattern} is shown, with its callers and callees. Shares are of the whole profile."
    )
}

/// Whether anything reached the probe, even a NaN, a timer's end without a begin, or the rest of a
/// call that began before a restart or a capture.
pub fn was_hit(entry: &EntryData) -> bool {
    entry.summary.count > 0 || has_traces(&entry.recorded)
}

/// Whether a probe or a site shows that it [was hit](was_hit), even if its count is 0.
pub fn has_traces(recorded: &Recorded) -> bool {
    let Recorded { auxiliary, total_nanos, own, .. } = recorded;
    *auxiliary != AuxCounts::default() || *total_nanos > 0 || !own.is_zero()
}

/// A short phrase on what a probe's figures leave out or have changed.
pub struct Remark {
    pub text: String,
    /// The same without its amounts, as it goes for every probe that has it.
    #[cfg(feature = "cli")]
    pub general: String,
    /// The amount that `general` lacks.
    #[cfg(feature = "cli")]
    pub amount: Option<String>,
}

impl Remark {
    /// `phrase` is given the `amount`, and for the general form the words that stand for `any`.
    #[cfg_attr(not(feature = "cli"), allow(unused_variables))]
    fn new(amount: String, any: &str, phrase: impl Fn(&str) -> String) -> Remark {
        Remark {
            text: phrase(&amount),
            #[cfg(feature = "cli")]
            general: phrase(any),
            #[cfg(feature = "cli")]
            amount: Some(amount).filter(|amount| !amount.is_empty()),
        }
    }

    /// So many of a `noun`, followed by `rest`.
    fn counted(count: u64, noun: &str, rest: &str) -> Remark {
        Remark::new(counted(count, noun), &format!("{noun}s"), |amount| format!("{amount} {rest}"))
    }

    fn plain(text: &str) -> Remark {
        Remark::new(String::new(), "", |_| text.to_owned())
    }
}

/// The texts of the remarks that every output has for the probe.
pub fn of(entry: &EntryData) -> Vec<String> {
    on_figures(entry).into_iter().map(|remark| remark.text).collect()
}

/// Every remark on the probe.
#[cfg(feature = "cli")]
pub fn all(model: &Model, entry: &EntryData) -> Vec<Remark> {
    let overhead = overhead(model, entry).map(|text| Remark::plain(&text));
    on_figures(entry).into_iter().chain(on_key_values(entry)).chain(overhead).collect()
}

fn on_figures(entry: &EntryData) -> Vec<Remark> {
    let auxiliary = &entry.recorded.auxiliary;
    let mut remarks: Vec<Remark> = AuxCounter::ALL
        .into_iter()
        .filter_map(|counter| of_auxiliary(counter, auxiliary))
        .collect();
    if let Some(Series { spread: Spread::Auto(distribution), .. }) = entry.series()
        && distribution.tiny > 0
    {
        let rest = "(under 2^-64 of the largest) taken as zero in the quantiles";
        remarks.push(Remark::counted(distribution.tiny, "tiny value", rest));
    }
    if let Some(keys) = entry.key_counts().filter(|keys| keys.other.count > 0) {
        let limit = figure::count(KEY_LIMIT as u64);
        remarks.push(Remark::new(counted(keys.floor, "hit"), "so many hits", |hits| {
            format!(
                "past the limit of {limit} keys, rare ones were folded into (other); \
                 no key that is missing had more than {hits}"
            )
        }));
    }
    remarks.extend(entry.census().into_iter().flat_map(unseen_by_census));
    remarks.extend(likely_mistake(entry).map(Remark::plain));
    remarks.extend(entry.apart.map(|apart| {
        let what = match apart {
            Apart::Kinds => "kinds",
            Apart::Bounds => "bounds",
            Apart::Units => "units",
        };
        Remark::plain(&format!(
            "shown apart from another probe of this name, because their {what} differ"
        ))
    }));
    remarks
}

/// The values of a row that its census did not see into.
pub(super) fn unseen_by_census(row: &CensusRow) -> impl Iterator<Item = Remark> {
    let remarks = [
        (Amount::Opaque, format!("of the opaque type {}", row.opaque_type)),
        (Amount::Skipped, "skipped, being locked or borrowed".to_owned()),
    ];
    let remarks = remarks.map(|(amount, rest)| (row.amounts.get(amount), rest)).into_iter();
    remarks.filter(|it| it.0 > 0).map(|(count, rest)| Remark::counted(count, "value", &rest))
}

/// Advice for a probe that compiles, but whose name suggests that something else was meant.
fn likely_mistake(entry: &EntryData) -> Option<&'static str> {
    let name = entry.name.as_str();
    let literal = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match (entry.naming, literal.filter(|text| !text.contains('"'))) {
        (Naming::Code, Some(_)) if entry.key_counts().is_some_and(|keys| keys.unit.is_some()) => {
            Some("the key is a constant; for a probe with this name, write nkprof!")
        }
        (Naming::Code, Some(text)) if has_placeholder(text) => {
            Some("braces in a key are not filled in; use the variable itself as the key")
        }
        (Naming::Event, _) if has_placeholder(name) => Some(
            "braces in a name are not filled in; for a row for each value, make it a key of \
             nkprof!, or use Probe::new",
        ),
        _ => None,
    }
}

/// Whether `format!` would fill something into `text`, as for `{}`, `{depth}` or `{depth:?}`.
fn has_placeholder(text: &str) -> bool {
    let mut in_braces = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    in_braces.any(|inside| {
        let variable = inside.split(':').next().unwrap_or_default();
        variable.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    })
}

/// What the figures of a key probe's values leave out. The csv has no such note, since its empty
/// cells say as much.
pub fn of_key_values(entry: &EntryData) -> Vec<String> {
    on_key_values(entry).into_iter().map(|remark| remark.text).collect()
}

fn on_key_values(entry: &EntryData) -> Vec<Remark> {
    let folded = entry.key_counts().filter(|keys| keys.other.count > 0).and_then(|keys| {
        let total = Reading::new(keys.weight_floor, Measure::of(keys.unit?), Accuracy::AtMost);
        let phrase = |total: &str| format!("each key that is missing had a total of {total}");
        Some(Remark::new(total.with_digits(3).to_string(), "at most this", phrase))
    });
    let quantiles = missing_quantiles(entry)
        .map(|why| Remark::plain(&format!("quantiles were left out, because {why}")));
    folded.into_iter().chain(quantiles).collect()
}

/// Why the keys of `entry` have values but no distributions, if so. Bools need none.
pub fn missing_quantiles(entry: &EntryData) -> Option<String> {
    let keys = entry.key_counts().filter(|keys| !keys.has_distributions())?;
    keys.unit.filter(|&unit| unit != Unit::Bool)?;
    let limit = counted(DISTRIBUTION_KEY_LIMIT, "key");
    Some(match keys.keys.len() > DISTRIBUTION_KEY_LIMIT || keys.other.count > 0 {
        true => format!("there are more than {limit}"),
        false => format!(
            "some figures were saved in format version 1, or the whole run has more than {limit}"
        ),
    })
}

fn of_auxiliary(counter: AuxCounter, auxiliary: &AuxCounts) -> Option<Remark> {
    let count = Some(auxiliary.get(counter)).filter(|&count| count > 0)?;
    let of = |noun, rest| Remark::counted(count, noun, rest);
    let apart = |one, several| {
        let amount = format!("{} {}", figure::count(count), if count == 1 { one } else { several });
        Remark::new(amount, several, |amount| format!("{amount} counted apart"))
    };
    Some(match counter {
        AuxCounter::Clamped => of("value", "clamped to 64 bits"),
        AuxCounter::Nan => apart("NaN", "NaN"),
        AuxCounter::Infinity => apart("positive infinity", "positive infinities"),
        AuxCounter::NegativeInfinity => apart("negative infinity", "negative infinities"),
        AuxCounter::HooksSkipped => of("hook", "skipped, for hits made inside a hook"),
        AuxCounter::Unended => of("begin", "never ended"),
        AuxCounter::Unbegun => of("end", "without a begin"),
        AuxCounter::Suspended => {
            let time = figure::duration(auxiliary.get(AuxCounter::SuspendedTime) as f64);
            let mut remark =
                of("scope", "held across an .await, whose wall time is in the total only");
            remark.text = format!(
                "{} held across an .await, for {time} of wall time that is in the total only",
                counted(count, "scope"),
            );
            remark
        }
        AuxCounter::Overlapped => of(
            "begin",
            "found a timer of this name open on the thread; unless they nest, times are paired \
             wrongly, so use timer! in async code",
        ),
        AuxCounter::Untimed => of("call", "too short to time, whose time is in the callers"),
        AuxCounter::Dropped => of("hit", "dropped in signal handlers that interrupted vprof"),
        // These have columns of their own.
        AuxCounter::Created | AuxCounter::Started | AuxCounter::Finished | AuxCounter::Waiting => {
            return None;
        }
        AuxCounter::SuspendedTime => return None,
    })
}

/// The registers that are not zero: each one's array, index and value. `float` writes a `dvar`.
pub fn registers(
    registers: &Registers,
    int: impl Fn(i64) -> String,
    float: impl Fn(f64) -> String,
) -> Vec<(&'static str, usize, String)> {
    let ivar = registers.ivar.iter().map(|&value| (value != 0).then(|| int(value.into())));
    let i64var = registers.i64var.iter().map(|&value| (value != 0).then(|| int(value)));
    let dvar = registers.dvar.iter().map(|&value| (value != 0.0).then(|| float(value)));
    let named = |array| move |(at, value): (usize, Option<String>)| Some((array, at, value?));
    (ivar.enumerate().filter_map(named("ivar")))
        .chain(i64var.enumerate().filter_map(named("i64var")))
        .chain(dvar.enumerate().filter_map(named("dvar")))
        .collect()
}
