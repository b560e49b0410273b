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
use crate::stats::distribution::Distribution;
use crate::stats::kind::Kind;
use crate::stats::recorded::AuxCounter;
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::summary::{Summary, Totals};
use bounds::Bounds;
use exposition::{Exposition, Family, Labels};

/// The most frequent keys of a probe, which get counters.
const COUNTED_KEYS: usize = 256;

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
                let block = profile.model.sites[entry.places[0].site].block;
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
    let non_finite = [AuxCounter::Nan, AuxCounter::Infinity, AuxCounter::NegativeInfinity];
    for count in non_finite.map(|counter| entry.recorded.auxiliary.get(counter)) {
        if count > 0 {
            out.add(NON_FINITE, labels, count, Unit::Plain);
        }
    }
    let Some(Series { unit, summary, spread }) = entry.series() else { return };
    let family = if *unit == Unit::Nanos { DURATION } else { VALUE };
    match spread {
        Spread::Auto(distribution) => {
            automatic(out, family, labels, distribution, (summary, *unit))
        }
        Spread::Bounded(counts) => {
            let of_floats = matches!(summary.totals, Totals::Float { .. });
            let bounds = Cow::Owned(Bounds::chosen(&entry.bounds, *unit, of_floats));
            let buckets = (0..).zip(counts.iter().copied());
            out.add_histogram(family, labels, bounds, buckets, (summary, *unit));
        }
    }
}

fn automatic(
    out: &mut Exposition,
    family: Family,
    labels: &Labels,
    distribution: &Distribution,
    values: (&Summary, Unit),
) {
    let bounds = Cow::Borrowed(Bounds::automatic(values.1, distribution));
    out.add_histogram(family, labels, bounds, distribution.buckets.iter().copied(), values);
}

fn keys(out: &mut Exposition, labels: &Labels, entry: &EntryData) {
    let Some(counts) = entry.key_counts() else { return };
    let rows = entry.keys.iter().map(|key| &key.0).filter(|row| row.key.is_some());
    let mut unlisted = entry.summary.count;
    for row in rows.take(COUNTED_KEYS) {
        let labels = labels.with("key", &row.text);
        unlisted = unlisted.saturating_sub(row.summary.count);
        out.add(KEY_HITS, &labels, row.summary.count, Unit::Plain);
        let Some((unit, sum)) = counts.unit.zip(row.summary.sum()) else { continue };
        let total = if unit == Unit::Nanos { KEY_SECONDS_TOTAL } else { KEY_VALUE_TOTAL };
        out.add(total, &labels, sum, unit);
    }
    // This is a gauge because it falls when a key joins the listed ones. Prometheus would take the
    // fall of a counter for a restart.
    if unlisted > 0 {
        out.add(UNLISTED, labels, unlisted, Unit::Plain);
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
    out.add(TIME, labels, entry.total_nanos(), Unit::Nanos);
    out.add(SELF_TIME, labels, own.nanos, Unit::Nanos);
    if entry.allocations {
        out.add(ALLOCATIONS, labels, own.allocs, Unit::Plain);
        out.add(BYTES, labels, own.bytes, Unit::Plain);
    }
    if auxiliary.get(AuxCounter::Started) > 0 {
        out.add(WAITING, labels, auxiliary.get(AuxCounter::Waiting), Unit::Nanos);
    }
}
