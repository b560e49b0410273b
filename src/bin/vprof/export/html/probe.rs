//! One probe, as the page's scripts are given it.

use serde_json::{Value, json};
use vprof::__cli::figure::Scale as Writing;
use vprof::__cli::{
    self, AuxCounter, AuxCounts, Deviation, EntryData, KeyRow, Model, Place, Precision, Registers,
    Series, Spread, Summary, order, pair_figures, remarks, text,
};
use vprof::{Correlation, Entry, Kind, Number, Unit};

use super::bins::{self, Scale};
use super::files::Files;
use super::json::{Members, SAFE, figure, flag, list, object, optional};

pub fn members(model: &Model, files: &Files, entry: &Entry) -> Members {
    let data = __cli::data(entry);
    let first = data.first_site();
    let mut keys = Vec::from_iter(entry.keys().iter().map(__cli::key_row));
    order::all_keys(&mut keys);
    let total = data.total_of_keys();
    let notes = remarks::of(data).into_iter().chain(remarks::of_key_values(data));
    let mut members = vec![
        ("kind", __cli::kind_word(data.kind).into()),
        ("name", text::safe(&data.name).into()),
        ("module", text::safe(&first.module).into()),
        ("function", (!first.function.is_empty()).then(|| text::safe(&first.function)).into()),
        ("unit", entry.unit().map(Unit::word).into()),
        ("unhit", flag(!remarks::was_hit(data))),
        ("sites", data.places.iter().map(|place| site(model, files, data, place)).collect()),
        ("block", (data.kind == Kind::Block).then_some(first.block).into()),
        ("keys", list(keys.into_iter().map(|row| key(row, total)))),
        ("pair", entry.correlation().map(pair).into()),
        ("registers", registers(&data.recorded.registers)),
        ("notes", list(notes.chain(remarks::overhead(model, data)).map(note))),
        ("futures", futures(&data.recorded.auxiliary)),
    ];
    if data.kind == Kind::Time {
        members.extend([
            ("count", figure(entry.count())),
            ("sum", figure(entry.sum())),
            ("mean", optional(entry.mean())),
            ("self", figure(data.recorded.own.nanos)),
            ("allocs", optional(entry.allocs())),
            ("bytes", optional(entry.bytes())),
            ("allocs_per_call", optional(entry.allocs().and_then(|allocs| data.per_call(allocs)))),
        ]);
    } else {
        members.extend(values(&data.summary, data.all_values().as_deref()));
    }
    members.extend(data.series().map(|series| chart(series, entry.bounds())).unwrap_or_default());
    members
}

fn note(text: String) -> Value {
    json!({ "general": text, "text": text })
}

/// The figures of some hits, and the marks on those that are not exact.
fn values(summary: &Summary, series: Option<&Series>) -> Members {
    let mean = summary.mean().map(|mean| match summary.sum().and_then(Number::as_i128) {
        // A float would have lost digits before the point.
        Some(sum) if mean.abs() > SAFE as f64 => {
            let count = i128::from(summary.count.max(1));
            Number::Int(sum / count + (sum % count) * 2 / count)
        }
        _ => Number::Float(mean),
    });
    let mut members = vec![
        ("count", figure(summary.count)),
        ("sum", optional(summary.sum())),
        ("mean", optional(mean)),
    ];
    let mut marks: Members = Vec::new();
    let mut add = |name, value: Option<Number>, mark: Option<&str>| {
        members.push((name, optional(value)));
        marks.extend(mark.map(|mark| (name, mark.into())));
    };
    let [of_min, of_max] = summary.precision().map(|precision| match precision {
        Precision::Exact => None,
        Precision::Estimate => Some("~"),
        Precision::Unknown => Some("?"),
    });
    add("min", summary.min(), of_min);
    add("max", summary.max(), of_max);
    for (name, fraction) in [("p50", 0.5), ("p90", 0.9), ("p99", 0.99)] {
        if let Some(found) = series.and_then(|series| series.quantile(fraction)) {
            add(name, Some(found.value), (!found.exact).then_some("~"));
        }
    }
    match series.and_then(Series::deviation) {
        Some(Deviation::Exact(sd)) => add("sd", Some(sd.into()), None),
        Some(Deviation::Estimate(sd)) => add("sd", Some(sd.into()), Some("~")),
        Some(Deviation::AtMost(sd)) => add("sd", Some(sd.into()), Some("≤")),
        None => {}
    }
    let sd =
        series.and_then(|series| Some(Writing::of(series.unit).deviation(series.deviation()?)));
    members.push(("sd_text", sd.into()));
    members.extend((!marks.is_empty()).then(|| ("marks", object(marks))));
    members
}

/// One site's own part of `probe`, for the margin of the source.
fn site(model: &Model, files: &Files, probe: &EntryData, place: &Place) -> Value {
    let site = &model.sites[place.site];
    let unit = probe.series().map(|series| series.unit);
    let own = site.recorded.series.iter().find(|series| Some(series.unit) == unit);
    let mut members = values(&own.map_or(Summary::counted(place.count), |it| it.summary), None);
    members.extend([
        ("file", site.source.into()),
        ("line", site.line.into()),
        ("column", site.column.into()),
        ("offset", files.offset(site).into()),
        ("unhit", flag(place.count == 0 && !remarks::has_traces(&site.recorded))),
        ("self", optional((site.kind == Kind::Time).then_some(site.recorded.own.nanos))),
    ]);
    object(members)
}

/// What the picture of a value or histogram probe is drawn from.
fn chart(series: &Series, bounds: &[Number]) -> Members {
    match &series.spread {
        Spread::Auto(distribution) => {
            let scale = Scale::suiting(series, distribution);
            let bins = bins::gather(series, distribution, scale);
            let bins =
                bins.iter().map(|it| vec![figure(it.low), figure(it.high), figure(it.count)]);
            vec![("bins", list(bins)), ("scale", scale.word().into())]
        }
        Spread::Bounded(counts) => {
            let bounds = bounds.iter().map(|&bound| Writing::of(series.unit).bound(bound));
            vec![
                ("bounds", bounds.collect()),
                ("buckets", list(counts.iter().copied().map(figure))),
            ]
        }
    }
}

/// One key of a probe whose values have this `total`, if keys can have shares of that.
fn key(row: &KeyRow, total: Option<f64>) -> Value {
    let fraction = row.summary.sum().zip(total).map(|(sum, total)| sum.as_f64() / total);
    let series = row.series().filter(|series| series.unit != Unit::Bool);
    let shape = series.and_then(|series| {
        let Spread::Auto(distribution) = &series.spread else { return None };
        let bins = bins::gather(series, distribution, Scale::suiting(series, distribution));
        Some(list(bins.iter().map(|bin| figure(bin.count))))
    });
    let members = [
        ("text", text::safe(&row.text).into()),
        ("other", flag(row.key.is_none())),
        ("slack", optional(Some(row.slack).filter(|&slack| slack > 0))),
        ("weight", fraction.map(__cli::figure::rough_fraction).into()),
        ("shape", shape.into()),
    ];
    object(members.into_iter().chain(values(&row.summary, series)))
}

/// Each figure of a pair probe comes with its text, as the table writes it.
fn pair(correlation: Correlation) -> Value {
    let texts = pair_figures::sides(&correlation);
    let side = |at: usize| {
        json!({
            "mean": figure(correlation.means()[at]),
            "sd": optional(correlation.sds()[at]),
            "mean_text": texts[2 * at],
            "sd_text": texts[2 * at + 1],
        })
    };
    object([
        ("r", optional(correlation.r())),
        ("r_text", correlation.r().map(pair_figures::r).into()),
        ("slope", optional(correlation.slope())),
        ("slope_text", pair_figures::slope(&correlation).into()),
        ("x", side(0)),
        ("y", side(1)),
    ])
}

/// The name and every digit of each register that is not zero.
fn registers(registers: &Registers) -> Value {
    let set = remarks::registers(registers, __cli::figure::count, |float| format!("{float:?}"));
    list(set.into_iter().map(|(array, at, value)| vec![format!("{array}[{at}]"), value]))
}

fn futures(auxiliary: &AuxCounts) -> Value {
    let counts = AuxCounter::OF_FUTURES.map(|counter| (counter.word(), auxiliary.get(counter)));
    if counts.iter().all(|&(_, count)| count == 0) {
        return Value::Null;
    }
    object(counts.map(|(word, count)| (word, figure(count))))
}
