//! One probe, as the page's scripts are given it.

use serde_json::{Value, json};
use vprof::__cli::figure::{Accuracy, Figure, Item};
use vprof::__cli::{
    self, AuxCounter, AuxCounts, EntryData, KeyRow, Model, Place, Registers, Series, Spread,
    Summary, order, remarks, text,
};
use vprof::{Entry, Kind, Number, Unit};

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
        ("pair", entry.correlation().map(|_| pair(entry.into())).into()),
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
            ("allocs_per_call", optional(Figure::AllocsPerCall.of(entry).map(|it| it.value))),
        ]);
    } else {
        members.extend(values(&data.summary, Some(entry.into())));
    }
    members.extend(data.series().map(|series| chart(series, entry.bounds())).unwrap_or_default());
    members
}

fn note(text: String) -> Value {
    json!({ "general": text, "text": text })
}

/// The figures of some hits, and the marks on those that are not exact.
fn values(summary: &Summary, spread: Option<Item<'_>>) -> Members {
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
    let mark = |accuracy| match accuracy {
        Accuracy::Exact => None,
        Accuracy::Estimate { .. } | Accuracy::Sampled { .. } => Some("~"),
        Accuracy::AtMost => Some("≤"),
        Accuracy::Over | Accuracy::Unknown => Some("?"),
    };
    let [of_min, of_max] = summary.accuracy().map(mark);
    add("min", summary.min(), of_min);
    add("max", summary.max(), of_max);
    let figures = Figure::QUANTILES.into_iter().chain([Figure::Sd]);
    for (name, figure) in ["p50", "p90", "p99", "sd"].into_iter().zip(figures) {
        if let Some(found) = spread.and_then(|item| figure.of(item)) {
            add(name, Some(found.value), mark(found.accuracy));
        }
    }
    let sd = spread.and_then(|item| Some(Figure::Sd.of(item)?.to_string()));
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
            let bounds = bounds.iter().map(|&bound| __cli::figure::bound(series.unit, bound));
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
    object(members.into_iter().chain(values(&row.summary, series.map(|_| row.into()))))
}

/// Each figure of a pair probe comes with its text, as the table writes it.
fn pair(item: Item<'_>) -> Value {
    let value = |figure: Figure| optional(figure.of(item).map(|it| it.value));
    let text = |figure: Figure| figure.of(item).map(|it| it.to_string()).into();
    let side = |mean: Figure, sd: Figure| json!({ "mean": value(mean), "sd": value(sd), "mean_text": mean.text(item), "sd_text": sd.text(item) });
    object([
        ("r", value(Figure::R)),
        ("r_text", text(Figure::R)),
        ("slope", value(Figure::Slope)),
        ("slope_text", text(Figure::Slope)),
        ("x", side(Figure::MeanX, Figure::SdX)),
        ("y", side(Figure::MeanY, Figure::SdY)),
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
