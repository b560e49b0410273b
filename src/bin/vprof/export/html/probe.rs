//! One probe, as the page's scripts are given it.

use serde_json::{Value, json};
use vprof::__cli::figure::{self, Figure, Item, Measure, Reading};
use vprof::__cli::remarks::{self, Remark};
use vprof::__cli::{self, EntryData, KeyRow, Model, Place, Registers, Series, Spread, order, text};
use vprof::{Entry, Kind, Number, Unit};

use super::bins::{self, Bin, Scale};
use super::files::Files;
use super::json::{Members, flag, list, number, object};
use super::readings::{self, Readings, Row};

/// `entry`, whose own figures are in `row`.
pub fn of(model: &Model, files: &Files, readings: &mut Readings, entry: &Entry, row: Row) -> Value {
    let data = __cli::data(entry);
    let (first, item) = (data.first_site(), Item::from(entry));
    let mut keys = Vec::from_iter(entry.keys().iter().map(__cli::key_row));
    order::all_keys(&mut keys);
    let (total, mut is_marked) = (data.total_of_keys(), row.is_marked);
    let keys = list(keys.into_iter().map(|it| {
        let row = key_figures(readings, it, entry.count(), total);
        is_marked |= row.is_marked;
        key(it, row)
    }));
    let notes = remarks::all(model, data);
    let is_constant = entry.count() > 1 && !item.varies() && !is_marked && notes.is_empty();
    let constant = match item.is_rate() {
        true => Some((entry.sum() != Number::Int(0)).to_string()),
        false => Figure::Min.of(item).map(|it| it.to_string()),
    };
    let sites = data.places.iter().map(|place| site(model, files, readings, data, place));
    let mut members = vec![
        ("kind", __cli::kind_word(data.kind).into()),
        ("name", text::safe(&data.name).into()),
        ("module", text::safe(&first.module).into()),
        ("function", (!first.function.is_empty()).then(|| text::safe(&first.function)).into()),
        ("figures", row.figures.into()),
        ("marked", flag(is_marked)),
        ("constant", constant.filter(|_| is_constant && !first.function.is_empty()).into()),
        ("unhit", flag(!remarks::was_hit(data))),
        ("sites", sites.collect()),
        ("block", (data.kind == Kind::Block).then_some(first.block).into()),
        ("keys", keys),
        ("registers", registers(&data.recorded.registers)),
        ("notes", list(notes.into_iter().map(note))),
    ];
    members.extend(data.series().map(|it| chart(readings, it, entry.bounds())).unwrap_or_default());
    object(members)
}

fn note(Remark { text, general, amount }: Remark) -> Value {
    object([("text", text.into()), ("general", general.into()), ("amount", amount.into())])
}

/// One site's own part of `probe`, for the margin of the source. An only site has the probe's count.
fn site(
    model: &Model,
    files: &Files,
    readings: &mut Readings,
    probe: &EntryData,
    place: &Place,
) -> Value {
    let (site, item) = (&model.sites[place.site], Item::of_site(model, probe, place));
    let is_only = probe.places.len() == 1;
    let labelled = |label, figure: Figure| Some(format!("{label} {}", figure.of(item)?));
    let summary = match probe.kind {
        Kind::Heap => Some(remarks::blocks(item).join(", ")),
        _ if place.count == 0 => None,
        Kind::Value | Kind::Histogram => Some(item.typical()),
        Kind::Key => labelled("keys:", Figure::Keys),
        Kind::Pair => labelled("r =", Figure::R).or(Some("no r".to_owned())),
        // The sites of one name can nest, so their totals would not add up.
        Kind::Time => {
            let total = labelled(", total", Figure::Sum).filter(|_| is_only);
            labelled("self", Figure::SelfTime).map(|own| own + &total.unwrap_or_default())
        }
        _ => None,
    };
    object([
        ("file", site.source.into()),
        ("line", site.line.into()),
        ("column", site.column.into()),
        ("offset", files.offset(site).into()),
        ("unhit", flag(place.count == 0 && !remarks::has_traces(&site.recorded))),
        ("figures", (!is_only).then(|| readings.of(item, &[Figure::Count]).figures).into()),
        ("summary", summary.into()),
    ])
}

/// What the picture of a value or histogram probe is drawn from: `bins`, or `parts` with a bar each.
fn chart(readings: &Readings, series: &Series, bounds: &[Number]) -> Members {
    let all = series.summary.count;
    let part = |text: &str, row: Row| json!({ "text": text, "figures": row.figures });
    match &series.spread {
        Spread::Bounded(counts) => {
            let mut running: u64 = 0;
            let bucket = |(at, &count): (usize, &u64)| {
                let mut row = readings.part(count, all, figure::share);
                running = running.saturating_add(count);
                row.add_share("running", running, figure::share(running, all));
                part(&figure::bucket(series.unit, bounds, at), row)
            };
            vec![("parts", counts.iter().enumerate().map(bucket).collect())]
        }
        Spread::Auto(_) if series.unit == Unit::Bool => {
            let trues = series.summary.sum().and_then(Number::as_i128).unwrap_or(0) as u64;
            let sides = [("true", trues), ("false", all.saturating_sub(trues))];
            let side = |(text, count)| part(text, readings.part(count, all, figure::share));
            vec![("parts", sides.into_iter().map(side).collect())]
        }
        Spread::Auto(distribution) => {
            let scale = Scale::suiting(series, distribution);
            let bins = bins::gather(series, distribution, scale);
            vec![
                ("bins", list(bins.iter().map(|it| bin(it, series)))),
                ("scale", scale.word().into()),
            ]
        }
    }
}

/// `[low, high, count, share]`, and then the texts of the two edges unless they are plain integers.
fn bin(bin: &Bin, series: &Series) -> Value {
    let share = figure::share(bin.count, series.summary.count);
    let mut members = vec![number(bin.low), number(bin.high), number(bin.count), share.into()];
    let is_plain = series.unit != Unit::Nanos && members[..2].iter().all(Value::is_i64);
    let text = |edge: Number| Reading::exact(edge.as_f64(), Measure::of(series.unit)).to_string();
    members.extend([bin.low, bin.high].into_iter().filter(|_| !is_plain).map(|it| text(it).into()));
    members.into()
}

/// The figures of one key of a probe with so many `hits`, whose values have this `total` if keys can
/// have shares of that.
fn key_figures(readings: &mut Readings, key: &KeyRow, hits: u64, total: Option<f64>) -> Row {
    let count = key.summary.count;
    let mut row = readings.all(key.into(), count);
    row.add_share("share", count, figure::share(count, hits));
    if let Some((sum, total)) = key.summary.sum().zip(total) {
        row.add_share("sum share", sum, figure::rough_fraction(sum.as_f64() / total));
    }
    if key.slack > 0 {
        row.figures.insert("slack".to_owned(), readings::json(Reading::plain(key.slack)));
    }
    row
}

fn key(key: &KeyRow, row: Row) -> Value {
    let shape = key.series().filter(|series| series.unit != Unit::Bool).and_then(|series| {
        let Spread::Auto(distribution) = &series.spread else { return None };
        let bins = bins::gather(series, distribution, Scale::suiting(series, distribution));
        Some(list(bins.iter().map(|bin| number(bin.count))))
    });
    object([
        ("text", text::safe(&key.text).into()),
        ("other", flag(key.key.is_none())),
        ("shape", shape.into()),
        ("figures", row.figures.into()),
    ])
}

/// The name and every digit of each register that is not zero.
fn registers(registers: &Registers) -> Value {
    let set = remarks::registers(registers, figure::count, |float| format!("{float:?}"));
    list(set.into_iter().map(|(array, at, value)| vec![format!("{array}[{at}]"), value]))
}
