//! Prometheus's text format. Every probe goes into the same few metrics, with its name as a label.

mod bounds;
mod exposition;

use std::borrow::Cow;
use std::collections::HashSet;

use super::text;
use crate::profile::Profile;
use crate::profile::entry::EntryData;
use crate::profile::grouping::Grouping;
use crate::profile::model::Naming;
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::recorded::AuxCounter;
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::summary::Totals;
use bounds::Bounds;
use exposition::{Exposition, Family, Labels};

/// The most frequent keys of a probe, which get counters.
const COUNTED_KEYS: usize = 256;
/// Those of them that also get a histogram of their values.
const HISTOGRAM_KEYS: usize = 32;

macro_rules! families {
    ($($constant:ident $name:literal $help:literal;)*) => {
        $(const $constant: Family = Family { name: concat!("vprof_", $name), help: $help };)*
    };
}

families! {
    HITS "hits_total" "Hits of a value, histogram, key or pair probe.";
    NON_FINITE "non_finite_total" "NaNs and infinities, which are in no other figure.";
    VALUE "value" "The values of a probe.";
    DURATION "duration_seconds" "The durations of a probe.";
    KEY_HITS "key_hits_total" "Hits of one key.";
    KEY_VALUE_TOTAL "key_values_total" "The sum of one key's values.";
    KEY_SECONDS_TOTAL "key_seconds_total" "The sum of one key's durations.";
    KEY_VALUE "key_value" "The values of one key.";
    KEY_DURATION "key_duration_seconds" "The durations of one key.";
    PAIR_SUMS "pair_sums_total" "The sum of x, y, or a product of two of them, over a probe's pairs.";
    UNLISTED "unlisted_key_hits" "Hits of the keys that have no series of their own.";
    CALLS "calls_total" "Calls of a counted or timed function or scope.";
    TIME "time_seconds_total" "Time in a function or scope, with its callees.";
    SELF_TIME "self_time_seconds_total" "Time in a function or scope, without its timed callees.";
    ALLOCATIONS "allocations_total" "Allocations that a function or scope made itself.";
    BYTES "allocated_bytes_total" "Bytes that a function or scope allocated itself.";
    FINISHED "futures_finished_total" "Futures of a function that ran to their end.";
    WAITING "futures_waiting_seconds_total" "Time that a function's futures spent between polls.";
    BLOCKS "block_executions_total" "Executions of a block.";
}

/// The series of all probes in `profile`.
pub fn render(profile: &Profile) -> String {
    // node_exporter refuses a series that stands in two files, so each process needs its own.
    let process = match &profile.model.runs[..] {
        [run] if run.processes() == 1 => {
            Labels::default().with("program", &run.program).with("pid", &run.pid.to_string())
        }
        _ => Labels::default(),
    };
    let counted = profile.iter().filter(|entry| entry.kind() == Kind::Calls);
    let counted: HashSet<&str> = counted.map(|entry| entry.name()).collect();

    let mut out = Exposition::default();
    for entry in profile.iter().map(|entry| &entry.0) {
        let (labels, count) = (labels(&process, entry, profile.grouping), entry.summary.count);
        match entry.kind {
            Kind::Block => {
                let block = entry.first_site().block;
                out.add(BLOCKS, &labels.with("block", &block.to_string()), count, Unit::Plain);
            }
            Kind::Calls => calls(&mut out, &labels, entry),
            Kind::Time => {
                // A function with both attributes has two probes, and its calls count once.
                if !counted.contains(&*entry.name) {
                    calls(&mut out, &labels, entry);
                }
                time(&mut out, &labels, entry);
            }
            kind => {
                out.add(HITS, &labels.with("kind", kind.word()), count, Unit::Plain);
                values(&mut out, &labels, entry);
                keys(&mut out, &labels, entry);
                pairs(&mut out, &labels, entry);
            }
        }
    }
    out.finish(&profile.model.notes)
}

/// Events and functions go by their names alone, so that their series outlast edits to the source.
/// An expression such as `len` means nothing without its place.
fn labels(process: &Labels, entry: &EntryData, grouping: Grouping) -> Labels {
    let is_code = entry.naming == Naming::Code;
    let name = if is_code { text::joined(&entry.name).into() } else { Cow::from(&entry.name) };
    let labels = process.with("name", &name);
    let is_function = matches!(entry.kind, Kind::Calls | Kind::Time);
    if (is_code && !is_function) || (!is_code && grouping == Grouping::BySite) {
        labels.with("site", &format!("{}:{}", entry.places[0].file, entry.places[0].line))
    } else {
        labels
    }
}

fn values(out: &mut Exposition, labels: &Labels, entry: &EntryData) {
    for count in AuxCounter::NOT_FINITE.map(|counter| entry.recorded.auxiliary.get(counter)) {
        if count > 0 {
            out.add(NON_FINITE, labels, count, Unit::Plain);
        }
    }
    if let Some(series) = entry.series() {
        histogram(out, [VALUE, DURATION], labels, series, &entry.first_site().bounds);
    }
}

/// Adds `series` to the first family, or to the second if it has durations.
fn histogram(
    out: &mut Exposition,
    [of_numbers, of_durations]: [Family; 2],
    labels: &Labels,
    Series { unit, summary, spread }: &Series,
    chosen_bounds: &[Number],
) {
    let family = if *unit == Unit::Nanos { of_durations } else { of_numbers };
    match spread {
        Spread::Auto(distribution) => {
            let bounds = Cow::Borrowed(Bounds::automatic(*unit, distribution));
            let buckets = distribution.buckets.iter().copied();
            out.add_histogram(family, labels, bounds, buckets, (summary, *unit));
        }
        Spread::Bounded(counts) => {
            let of_floats = matches!(summary.totals, Totals::Float { .. });
            let bounds = Cow::Owned(Bounds::chosen(chosen_bounds, *unit, of_floats));
            let buckets = (0..).zip(counts.iter().copied());
            out.add_histogram(family, labels, bounds, buckets, (summary, *unit));
        }
    }
}

fn keys(out: &mut Exposition, labels: &Labels, entry: &EntryData) {
    let Some(counts) = entry.key_counts() else { return };
    let rows = entry.keys.iter().map(|key| &key.0).filter(|row| row.key.is_some());
    let mut unlisted = entry.summary.count;
    for (rank, row) in rows.take(COUNTED_KEYS).enumerate() {
        let labels = labels.with("key", &row.text);
        unlisted = unlisted.saturating_sub(row.summary.count);
        out.add(KEY_HITS, &labels, row.summary.count, Unit::Plain);
        let Some((unit, sum)) = counts.unit.zip(row.summary.sum()) else { continue };
        let total = if unit == Unit::Nanos { KEY_SECONDS_TOTAL } else { KEY_VALUE_TOTAL };
        out.add(total, &labels, sum, unit);
        if let Some(series) = row.series().filter(|_| rank < HISTOGRAM_KEYS) {
            histogram(out, [KEY_VALUE, KEY_DURATION], &labels, series, &[]);
        }
    }
    // This is a gauge because it falls when a key joins the listed ones. Prometheus would take the
    // fall of a counter for a restart.
    if unlisted > 0 {
        out.add(UNLISTED, labels, unlisted, Unit::Plain);
    }
}

/// Plain sums add up across processes and subtract over time, which r and the means would not.
fn pairs(out: &mut Exposition, labels: &Labels, entry: &EntryData) {
    let Some(pairs) = entry.recorded.pairs.first() else { return };
    let count = pairs.count as f64;
    let [(x, per_x), (y, per_y)] = [pairs.x, pairs.y].map(|side| {
        let per_unit = if side.unit == Unit::Nanos { 1e9 } else { 1.0 };
        (side.mean() / per_unit, per_unit)
    });
    let mut sums = vec![("x", count * x), ("y", count * y)];
    if pairs.sd(&pairs.x).and(pairs.sd(&pairs.y)).is_some() {
        sums.extend([
            ("xx", pairs.x.squares / (per_x * per_x) + count * x * x),
            ("yy", pairs.y.squares / (per_y * per_y) + count * y * y),
            ("xy", pairs.products / (per_x * per_y) + count * x * y),
        ]);
    }
    for (term, sum) in sums {
        out.add(PAIR_SUMS, &labels.with("term", term), sum, Unit::Plain);
    }
}

fn calls(out: &mut Exposition, labels: &Labels, entry: &EntryData) {
    out.add(CALLS, labels, entry.summary.count, Unit::Plain);
    let auxiliary = &entry.recorded.auxiliary;
    if auxiliary.get(AuxCounter::Started) > 0 {
        out.add(FINISHED, labels, auxiliary.get(AuxCounter::Finished), Unit::Plain);
    }
}

fn time(out: &mut Exposition, labels: &Labels, entry: &EntryData) {
    let (own, auxiliary) = (&entry.recorded.own, &entry.recorded.auxiliary);
    out.add(TIME, labels, entry.recorded.total_time(), Unit::Nanos);
    out.add(SELF_TIME, labels, own.nanos, Unit::Nanos);
    if entry.allocations {
        out.add(ALLOCATIONS, labels, own.allocs, Unit::Plain);
        out.add(BYTES, labels, own.bytes, Unit::Plain);
    }
    if auxiliary.get(AuxCounter::Started) > 0 {
        out.add(WAITING, labels, auxiliary.get(AuxCounter::Waiting), Unit::Nanos);
    }
}
