//! The C vprof's dump.

use super::{Options, remarks, text};
use crate::figure::{self, Accuracy, Figure};
use crate::profile::Profile;
use crate::profile::entry::Entry;
use crate::profile::model::Naming;
use crate::stats::kind::Kind;
use crate::stats::recorded::AuxCounter;
use crate::stats::summary::{Summary, Totals};

/// The header, and a line for each value or histogram probe that got a value.
pub fn render(profile: &Profile, options: &Options) -> String {
    let mut dump = String::from("event avg [min : max] total count\n");
    for entry in options.probes(profile) {
        let has_values = matches!(entry.kind(), Kind::Value | Kind::Histogram);
        if has_values && got_a_value(entry) {
            fields(entry).iter().for_each(|field| dump.extend([field, " "]));
            dump.push('\n');
        }
    }
    dump
}

/// Whether any value came, even one that is not finite. A timer's lone begin or end brings none.
fn got_a_value(entry: &Entry) -> bool {
    let auxiliary = &entry.0.recorded.auxiliary;
    entry.count() > 0
        || AuxCounter::NOT_FINITE.into_iter().any(|counter| auxiliary.get(counter) > 0)
}

fn fields(entry: &Entry) -> Vec<String> {
    let label = match entry.0.naming {
        Naming::Code => format!("{}:{}", entry.file(), entry.line()),
        Naming::Event | Naming::RunTime => entry.name().to_owned(),
    };
    let [min, max] = [Figure::Min, Figure::Max].map(|figure| match figure.of(entry) {
        Some(it) if it.accuracy == Accuracy::Exact => it.value.to_string(),
        Some(estimate) => format!("~{}", estimate.value),
        // A probe that saw only NaN has no extremes, and a script still expects numbers.
        None if entry.0.summary.range().is_none() => "0".to_owned(),
        None => "?".to_owned(),
    });
    let mut fields = vec![
        text::safe(&label).into_owned(),
        average(&entry.0.summary),
        format!("[{min} : {max}]"),
        entry.sum().to_string(),
        entry.count().to_string(),
    ];
    fields.extend(buckets(entry));
    let (int, float) = (|int: i64| int.to_string(), |float: f64| format!("{float:.6}"));
    for (array, at, value) in remarks::registers(&entry.0.recorded.registers, int, float) {
        fields.push(format!("{}{at} {value}", array.to_uppercase()));
    }
    fields
}

fn average(summary: &Summary) -> String {
    match summary.totals {
        Totals::Int { sum, .. } => figure::quotient(sum, summary.count),
        _ => figure::trimmed(&format!("{:.6}", summary.mean().unwrap_or(0.0))).to_owned(),
    }
}

/// A histogram's buckets: `(1 < 16)` for each bound, then `(0 >= 256)` for the last.
pub fn buckets(entry: &Entry) -> Vec<String> {
    let bounds = entry.bounds();
    let edges =
        bounds.iter().map(|bound| ("<", bound)).chain(bounds.last().map(|last| (">=", last)));
    let count = |at| entry.buckets().and_then(|counts| counts.get(at).copied()).unwrap_or(0_u64);
    edges.enumerate().map(|(at, (side, bound))| format!("({} {side} {bound})", count(at))).collect()
}
