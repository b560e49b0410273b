//! What the page's scripts are given. Members that do not apply are left out.

use std::collections::HashMap;

use serde_json::{Value, json};
use vprof::__cli::{
    self, AuxCounter, AuxCounts, Callee, Cost, EntryData, Focus, KeyRow, Model, Place, Registers,
    Series, Spread, Summary, Unit, remarks, text,
};
use vprof::{Kind, Number, Profile};

use super::bins::{self, Scale};
use super::notes;
use crate::source::SourceRoot;

/// The integers up to this magnitude are those that JavaScript's numbers hold exactly.
const SAFE: u128 = (1 << 53) - 1;

/// The part of a profile that the page shows, which is all of it unless there is a focus.
pub struct Shown<'a> {
    pub probes: Vec<&'a vprof::Entry>,
    profile: &'a Profile,
    focus: Option<(&'a str, Focus)>,
}

impl<'a> Shown<'a> {
    pub fn new(profile: &'a Profile, focus: Option<&'a str>) -> Shown<'a> {
        let focus = focus.map(|pattern| (pattern, Focus::new(__cli::model(profile), pattern)));
        let is_kept =
            |entry: &&_| focus.as_ref().is_none_or(|(_, focus)| focus.keeps(__cli::data(entry)));
        Shown { probes: profile.iter().filter(is_kept).collect(), profile, focus }
    }
}

pub fn of(shown: &Shown<'_>, root: &SourceRoot) -> Value {
    let model = __cli::model(shown.profile);
    let focus = shown.focus.as_ref().map(|&(pattern, _)| pattern);
    let runs = model.runs.iter().map(|run| {
        json!({ "program": text::safe(&run.program), "pid": run.pid, "time_ms": figure(run.time_ms) })
    });
    object([
        ("runs", runs.collect()),
        ("processes", figure(model.processes())),
        ("allocations", model.has_allocations().into()),
        ("notes", notes::of(model, focus).into()),
        ("clock", remarks::clock(model).map(|clock| text::safe(&clock).into_owned()).into()),
        ("files", files(shown, root)),
        ("probes", shown.probes.iter().map(|entry| probe(model, entry)).collect()),
        ("tree", tree(shown)),
    ])
}

/// An object without the members that are null.
fn object(members: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    members.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

/// A list, or null for an empty one.
fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
    let items: Vec<Value> = items.into_iter().map(Into::into).collect();
    if items.is_empty() { Value::Null } else { items.into() }
}

/// A number where JavaScript can hold it exactly, and else its text.
fn figure(number: impl Into<Number>) -> Value {
    let number = number.into();
    match number.as_i128() {
        Some(int) if int.unsigned_abs() <= SAFE => (int as i64).into(),
        None if number.as_f64().is_finite() => number.as_f64().into(),
        _ => number.to_string().into(),
    }
}

fn optional(number: Option<impl Into<Number>>) -> Value {
    number.map_or(Value::Null, figure)
}

/// Only the text of files that have sites is read, so that a filter also narrows what is shared.
fn files(shown: &Shown<'_>, root: &SourceRoot) -> Value {
    let model = __cli::model(shown.profile);
    let mut used = vec![false; model.sources.len()];
    let places = shown.probes.iter().flat_map(|entry| &__cli::data(entry).places);
    places.for_each(|place| used[model.sites[place.site].source] = true);
    let is_hidden = |letter| letter != '\t' && text::is_unsafe(letter);
    let file = |(at, source): (usize, &__cli::Source)| {
        if !used[at] {
            return json!({});
        }
        let path = text::safe(&__cli::file_path::shown(&source.path)).into_owned();
        let contents = match root.read(model, at) {
            Ok(code) => ("lines", code.lines().map(|line| text::escape(line, is_hidden)).collect()),
            Err(problem) => {
                ("problem", format!("{path} {}", text::safe(&problem.to_string())).into())
            }
        };
        object([("path", path.into()), ("package", text::safe(&source.package).into()), contents])
    };
    model.sources.iter().enumerate().map(file).collect()
}

fn probe(model: &Model, entry: &vprof::Entry) -> Value {
    let data = __cli::data(entry);
    let unit = data.series().map(|series| series.unit);
    let unit = unit.or(data.key_counts().and_then(|keys| keys.unit));
    let timed = data.kind == Kind::Time;
    let first = &model.sites[data.places[0].site];
    let mut members = vec![
        ("kind", __cli::kind_word(data.kind).into()),
        ("name", text::safe(&data.name).into()),
        ("module", text::safe(&data.module).into()),
        ("unit", if timed { Some(Unit::Nanos) } else { unit }.map(Unit::word).into()),
        ("sites", data.places.iter().map(|place| site(model, data, place)).collect()),
        ("block", (data.kind == Kind::Block).then_some(first.block).into()),
        ("keys", list(entry.keys().iter().map(__cli::key_row).map(key))),
        ("registers", registers(&data.recorded.registers)),
        ("notes", list(remarks::of(data))),
        ("futures", futures(&data.recorded.auxiliary)),
    ];
    if timed {
        members.extend([
            ("count", figure(entry.count())),
            ("sum", figure(entry.sum())),
            ("mean", optional(entry.mean())),
            ("self", figure(data.recorded.own.nanos)),
            ("allocs", optional(entry.allocs())),
            ("bytes", optional(entry.bytes())),
        ]);
    } else {
        members.extend(summary(&data.summary));
    }
    members.extend(data.series().map(|series| spread(series, &data.bounds)).unwrap_or_default());
    object(members)
}

fn summary(summary: &Summary) -> [(&'static str, Value); 5] {
    let mean = summary.mean().map(|mean| match summary.sum().and_then(Number::as_i128) {
        // A float would have lost digits before the point.
        Some(sum) if mean.abs() > SAFE as f64 => {
            let count = i128::from(summary.count.max(1));
            Number::Int(sum / count + (sum % count) * 2 / count)
        }
        _ => Number::Float(mean),
    });
    [
        ("count", figure(summary.count)),
        ("sum", optional(summary.sum())),
        ("min", optional(summary.min())),
        ("max", optional(summary.max())),
        ("mean", optional(mean)),
    ]
}

/// One site's own part of `probe`, for the margin of the source.
fn site(model: &Model, probe: &EntryData, place: &Place) -> Value {
    let site = &model.sites[place.site];
    let mut members = vec![("file", site.source.into()), ("line", site.line.into())];
    let unit = probe.series().map(|series| series.unit);
    let own = site.recorded.series.iter().find(|series| Some(series.unit) == unit);
    members.extend(summary(&own.map_or(Summary::counted(place.count), |series| series.summary)));
    if site.kind == Kind::Time {
        members.push(("self", figure(site.recorded.own.nanos)));
    }
    object(members)
}

fn spread(series: &Series, bounds: &[Number]) -> Vec<(&'static str, Value)> {
    let distribution = match &series.spread {
        Spread::Auto(distribution) => distribution,
        Spread::Bounded(counts) => {
            let scale = __cli::figure::Scale::of(series.unit);
            let bounds = bounds.iter().map(|&bound| scale.bound(bound)).collect();
            return vec![("bounds", bounds), ("buckets", list(counts.iter().copied().map(figure)))];
        }
    };
    let scale = Scale::suiting(series, distribution);
    let bins = bins::gather(series, distribution, scale);
    let bins = bins.iter().map(|bin| vec![figure(bin.low), figure(bin.high), figure(bin.count)]);
    let quantiles = [("p50", 0.5), ("p90", 0.9), ("p99", 0.99)]
        .map(|(name, fraction)| Some((name, series.quantile(fraction)?)));
    let quantiles = || quantiles.iter().flatten();
    let estimates = quantiles().filter(|(_, found)| !found.exact).map(|&(name, _)| name);
    let mut members =
        vec![("bins", list(bins)), ("scale", scale.word().into()), ("estimates", list(estimates))];
    members.extend(quantiles().map(|&(name, found)| (name, figure(found.value))));
    members
}

fn key(row: &KeyRow) -> Value {
    let members = [
        ("text", text::safe(&row.text).into()),
        ("other", row.key.is_none().then_some(true).into()),
        ("slack", optional(Some(row.slack).filter(|&slack| slack > 0))),
    ];
    object(members.into_iter().chain(summary(&row.summary)))
}

/// The name and every digit of each register that is not zero.
fn registers(registers: &Registers) -> Value {
    let set = remarks::registers(registers, __cli::figure::count, |float| format!("{float:?}"));
    list(set.into_iter().map(|(array, at, value)| vec![format!("{array}[{at}]"), value]))
}

fn futures(auxiliary: &AuxCounts) -> Value {
    let counts =
        [AuxCounter::Created, AuxCounter::Started, AuxCounter::Finished, AuxCounter::Waiting]
            .map(|counter| (counter.word(), auxiliary.get(counter)));
    if counts.iter().all(|&(_, count)| count == 0) {
        return Value::Null;
    }
    object(counts.map(|(word, count)| (word, figure(count))))
}

fn tree(shown: &Shown<'_>) -> Value {
    let tree = &__cli::model(shown.profile).tree;
    let mut probe_of: HashMap<usize, usize> = HashMap::new();
    for (at, entry) in shown.probes.iter().enumerate() {
        probe_of.extend(__cli::data(entry).places.iter().map(|place| (place.site, at)));
    }
    let cost = |cost: Cost| json!({ "ns": figure(cost.nanos), "allocs": figure(cost.allocs), "bytes": figure(cost.bytes) });
    let is_kept = |&at: &usize| shown.focus.as_ref().is_none_or(|(_, focus)| focus.keeps_node(at));
    let kept: Vec<usize> = (0..tree.nodes().len()).filter(is_kept).collect();
    let totals = tree.totals();
    let nodes = kept.iter().map(|&at| {
        let (node, total) = (&tree.nodes()[at], totals[at]);
        let probe = match node.callee {
            Callee::Function(site) | Callee::Recursion(site) => probe_of.get(&site).copied(),
            Callee::Other => None,
        };
        object([
            ("parent", node.parent.and_then(|parent| kept.binary_search(&parent).ok()).into()),
            ("probe", probe.into()),
            ("recursion", matches!(node.callee, Callee::Recursion(_)).then_some(true).into()),
            ("calls", figure(node.calls)),
            ("self", figure(node.own.nanos)),
            ("total", cost(total)),
        ])
    });
    nodes.collect()
}
