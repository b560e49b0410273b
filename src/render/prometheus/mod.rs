//! Prometheus's text format. Every probe goes into the same few metrics, with its name as a label.

mod bounds;
mod exposition;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::text;
use crate::profile::Profile;
use crate::profile::entry::EntryData;
use crate::profile::grouping::Grouping;
use crate::profile::model::Naming;
use crate::stats::census::Amount;
use crate::stats::key_counts::KeyCount;
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::pairs::TERMS;
use crate::stats::recorded::AuxCounter;
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::signed_sum::SignedSum;
use crate::stats::sorting::SharedSort;
use crate::stats::summary::Totals;
use bounds::Bounds;
use exposition::{Exposition, Family, Labels, MetricType};

/// The most frequent keys of a probe, which get counters.
const COUNTED_KEYS: usize = 256;
/// Those of them that also get a histogram of their values.
const HISTOGRAM_KEYS: usize = 32;

macro_rules! families {
    ($($constant:ident $type:ident $name:literal $help:literal;)*) => {
        $(const $constant: Family =
            Family { name: concat!("vprof_", $name), metric_type: MetricType::$type, help: $help };)*
    };
}

families! {
    HITS Counter "hits_total" "Hits of a value, histogram, key or pair probe.";
    NON_FINITE Counter "non_finite_total" "NaNs and infinities, which are in no other figure.";
    VALUE Histogram "value" "The values of a probe.";
    DURATION Histogram "duration_seconds" "The durations of a probe.";
    KEY_HITS Counter "key_hits_total" "Hits of one key.";
    KEY_VALUE_TOTAL Counter "key_values_total" "The sum of one key's positive values.";
    KEY_NEGATIVE_TOTAL Counter "key_negative_values_total" "The magnitude of the sum of one key's negative values.";
    KEY_SECONDS_TOTAL Counter "key_seconds_total" "The sum of one key's durations.";
    KEY_VALUE Histogram "key_value" "The values of one key.";
    KEY_DURATION Histogram "key_duration_seconds" "The durations of one key.";
    PAIR_SUMS Counter "pair_sums_total" "The sum of x, y, or a product of two of them, over the pairs where that is positive.";
    PAIR_NEGATIVE_SUMS Counter "pair_negative_sums_total" "The magnitude of such a sum over the pairs where it is negative.";
    UNLISTED Gauge "unlisted_key_hits" "Hits of the keys that have no series of their own.";
    CALLS Counter "calls_total" "Calls of a counted or timed function or scope.";
    TIME Counter "time_seconds_total" "Time in a function or scope, with its callees.";
    SELF_TIME Counter "self_time_seconds_total" "Time in a function or scope, without its timed callees.";
    ALLOCATIONS Counter "allocations_total" "Allocations that a function or scope made itself.";
    BYTES Counter "allocated_bytes_total" "Bytes that a function or scope allocated itself.";
    LIVE Gauge "live_bytes" "Bytes that a function or scope allocated itself and that are live.";
    AT_PEAK Gauge "peak_bytes" "Those that were live when the process's heap was largest.";
    HEAP_LIVE Gauge "heap_live_bytes" "All bytes that are live.";
    HEAP_PEAK Gauge "heap_peak_bytes" "The most bytes that were live at once.";
    FINISHED Counter "futures_finished_total" "Futures of a function that ran to their end.";
    WAITING Counter "futures_waiting_seconds_total" "Time that a function's futures spent between polls.";
    BLOCKS Counter "block_executions_total" "Executions of a block.";
    CENSUS_HEAP Gauge "census_heap_bytes" "The bytes of a field's own blocks, in the mean census.";
    CENSUS_SPARE Gauge "census_spare_bytes" "Those of a field's bytes that are room for more items.";
}

/// The series of all probes in `profile`. `copy` sets them apart from those of the process's other files.
pub fn render(profile: &Profile, copy: Option<u64>) -> String {
    // node_exporter refuses a series that stands in two files, so each process needs its own.
    let process = match &profile.model.runs[..] {
        [run] if run.processes() == 1 => {
            Labels::default().with("program", &run.program).with("pid", &run.pid.to_string())
        }
        _ => Labels::default(),
    };
    let process =
        copy.map_or(process.clone(), |copy| process.with("copy", &format!("{copy:016x}")));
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
            // Its function has the sum, in a series that outlasts edits.
            Kind::Heap => {}
            // A census has hundreds of rows, and a histogram for each would swamp the server.
            Kind::Census => {
                let owning = entry.census().filter(|row| row.amounts.get(Amount::HeapBytes) > 0);
                for (family, amount) in
                    [(CENSUS_HEAP, Amount::HeapBytes), (CENSUS_SPARE, Amount::SpareBytes)]
                {
                    if let Some(bytes) = owning.and_then(|row| row.of_field(amount)) {
                        out.add(family, &labels, bytes, Unit::Plain);
                    }
                }
            }
            kind => {
                out.add(HITS, &labels.with("kind", kind.word()), count, Unit::Plain);
                values(&mut out, &labels, entry);
                keys(&mut out, &labels, entry);
                pairs(&mut out, &labels, entry);
            }
        }
    }
    if let Some(heap) = &profile.model.heap {
        out.add(HEAP_LIVE, &process, heap.all.live_bytes, Unit::Plain);
        out.add(HEAP_PEAK, &process, heap.all.peak_bytes, Unit::Plain);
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
    // A label is its key's bare text, whatever other keys there are. Keys that share one are added up.
    let mut by_label: BTreeMap<&str, Vec<&KeyCount>> = BTreeMap::new();
    counts.keys.iter().for_each(|(key, it)| by_label.entry(&key.text).or_default().push(it));
    let hits =
        |keys: &[&KeyCount]| keys.iter().map(|it| it.summary.count).fold(0, u64::saturating_add);
    let steady =
        by_label.into_iter().filter(|(_, keys)| keys.iter().all(|it| it.has_never_fallen()));
    let mut steady = Vec::from_iter(steady);
    steady.shared_sort_by_key(|(_, keys)| Reverse(hits(keys)));

    // What bounds the values that a thread has dropped is their balance, and not its two parts.
    let has_negatives = entry.summary.range().is_some_and(|(min, _)| min < Number::Int(0));
    let mut unlisted = entry.summary.count;
    for (rank, (label, keys)) in steady.into_iter().take(COUNTED_KEYS).enumerate() {
        let labels = labels.with("key", label);
        unlisted = unlisted.saturating_sub(hits(&keys));
        out.add(KEY_HITS, &labels, hits(&keys), Unit::Plain);
        let has_sums = !has_negatives || keys.iter().all(|it| it.slack == 0);
        let Some(unit) = counts.unit.filter(|_| has_sums) else { continue };
        for key in keys {
            match key.summary.sum().filter(|&sum| key.by_sign.is_none() && sum >= Number::Int(0)) {
                Some(sum) if unit == Unit::Nanos => out.add(KEY_SECONDS_TOTAL, &labels, sum, unit),
                Some(sum) => out.add(KEY_VALUE_TOTAL, &labels, sum, unit),
                None => {
                    by_sign(out, [KEY_VALUE_TOTAL, KEY_NEGATIVE_TOTAL], &labels, key.signed_sum())
                }
            }
            if let Some(distribution) = key.distribution.as_ref().filter(|_| rank < HISTOGRAM_KEYS)
            {
                let series = Series {
                    unit,
                    summary: key.summary,
                    spread: Spread::Auto(distribution.clone()),
                };
                histogram(out, [KEY_VALUE, KEY_DURATION], &labels, &series, &[]);
            }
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
    let [per_x, per_y] = pairs.units().map(|unit| if unit == Unit::Nanos { 1e9 } else { 1.0 });
    let scales = [per_x, per_y, per_x * per_x, per_y * per_y, per_x * per_y];
    let known = if pairs.lacks_squares() { 2 } else { TERMS.len() };
    for ((term, sum), scale) in TERMS.into_iter().zip(pairs.plain_sums()).zip(scales).take(known) {
        let sum = SignedSum(sum.0.map(|part| part / scale));
        by_sign(out, [PAIR_SUMS, PAIR_NEGATIVE_SUMS], &labels.with("term", term), sum);
    }
}

/// Adds each part of `sum` to its family. The second appears with the first negative value.
fn by_sign(out: &mut Exposition, families: [Family; 2], labels: &Labels, sum: SignedSum) {
    let SignedSum([positive, negative]) = sum;
    out.add(families[0], labels, positive, Unit::Plain);
    if negative > 0.0 {
        out.add(families[1], labels, negative, Unit::Plain);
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
    if let Some(heap) = entry.heap() {
        out.add(LIVE, labels, heap.live_bytes, Unit::Plain);
        out.add(AT_PEAK, labels, heap.peak_bytes, Unit::Plain);
    }
    if auxiliary.get(AuxCounter::Started) > 0 {
        out.add(WAITING, labels, auxiliary.get(AuxCounter::Waiting), Unit::Nanos);
    }
}
