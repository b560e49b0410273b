//! Comma-separated values: a header, then a row for each probe and each key.

use std::fmt::Display;

use super::{Options, classic, figure, remarks, text};
use crate::profile::Profile;
use crate::profile::correlation::Correlation;
use crate::profile::entry::{Entry, KeyRow, Place};
use crate::stats::deviation::Deviation;
use crate::stats::key_text::KeyType;
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::recorded::{AuxCounter, Cost};
use crate::stats::series::{Quantile, Series, Unit};
use crate::stats::summary::Precision;

/// The columns before the auxiliary counters.
const HEADER: &str = "kind,name,key,file,line,count,sum,min,max,mean,p50,p90,p99,self,allocs,bytes,\
    unit,note,module,column,block,sites,estimated,buckets,registers,key_type,slack,profile_note";

/// The columns after the auxiliary counters. Readers rely on the order, so new ones go last of all,
/// even those of new counters.
const LAST_COLUMNS: &str = ",sd,sd_estimated,r,slope,x_mean,x_sd,x_unit,y_mean,y_sd,y_unit";
const _: () = assert!(AuxCounter::ALL.len() == 15, "a new counter's column must go last");

/// The rows of the probes and keys that `options` lists.
pub fn render(profile: &Profile, options: &Options) -> String {
    let mut csv = Csv(HEADER.to_owned());
    AuxCounter::ALL.iter().for_each(|counter| csv.plain(Some(counter.word())));
    csv.0.push_str(LAST_COLUMNS);
    let mut notes = profile.model.notes.join(" ");
    for entry in options.probes(profile) {
        let keys = entry.keys().iter().map(|key| &key.0);
        let reaching = keys.filter(|key| key.summary.count >= options.limit.unwrap_or(0));
        let (mut keys, other): (Vec<&KeyRow>, Vec<_>) = reaching.partition(|row| row.key.is_some());
        options.arrange(&mut keys, options.top.unwrap_or(usize::MAX));
        let keys = keys.into_iter().chain(other).map(Some);
        let listed = keys.chain(entry.keys().is_empty().then_some(None));
        for (at, key) in listed.enumerate() {
            let series = key.map_or(entry.0.series(), KeyRow::series);
            let quantiles = [0.5, 0.9, 0.99].map(|fraction| series?.quantile(fraction));
            let row = Row { entry, key, first: at == 0, quantiles };
            csv.0.extend(["\n", entry.kind().word()]);
            row.fixed_columns(&mut csv);
            row.further_columns(&mut csv, &std::mem::take(&mut notes));
            deviation_columns(&mut csv, series.and_then(Series::deviation));
            pair_columns(&mut csv, entry.correlation());
        }
    }
    if let Some(outside) = profile.model.outside() {
        let row = outside_row(csv.0.lines().next().unwrap_or_default(), outside, &notes);
        csv.0.extend(["\n", &row]);
    }
    csv.0 + "\n"
}

/// The allocations outside all timed functions. The row has a kind of its own, so that the rows of
/// `time` add up as they always did, and a line and a count, since every other row has.
fn outside_row(header: &str, outside: Cost, profile_note: &str) -> String {
    let cell = |title| match title {
        "kind" => "outside".to_owned(),
        "name" => remarks::OUTSIDE.to_owned(),
        "line" | "count" => "0".to_owned(),
        "allocs" => outside.allocs.to_string(),
        "bytes" => outside.bytes.to_string(),
        "profile_note" => text::csv_cell(profile_note),
        _ => String::new(),
    };
    Vec::from_iter(header.split(',').map(cell)).join(",")
}

struct Row<'a> {
    entry: &'a Entry,
    key: Option<&'a KeyRow>,
    /// What concerns a whole key probe stands in its first row only, so that columns add up.
    first: bool,
    quantiles: [Option<Quantile>; 3],
}

impl Row<'_> {
    fn key_type(&self) -> Option<KeyType> {
        Some(self.key?.key.as_ref()?.key_type)
    }

    fn fixed_columns(&self, csv: &mut Csv) {
        let entry = self.entry;
        let summary = self.key.map_or(&entry.0.summary, |key| &key.summary);
        csv.text(entry.name());
        match self.key.map_or("", |key| &key.text) {
            int if self.key_type() == Some(KeyType::Int) && is_integer(int) => csv.plain(Some(int)),
            key => csv.text(key),
        }
        csv.text(entry.file());
        csv.plain(Some(entry.line()));
        csv.plain(Some(summary.count));
        let (sum, mean) = match entry.kind() {
            Kind::Value | Kind::Histogram | Kind::Time => (Some(entry.sum()), entry.mean()),
            _ => (summary.sum(), summary.mean()),
        };
        [sum, summary.min(), summary.max()].into_iter().for_each(|number| csv.number(number));
        match figure::large_mean(summary) {
            Some(exact) => csv.plain(Some(exact)),
            None => csv.float(mean),
        }
        self.quantiles.iter().for_each(|found| csv.number(found.map(|found| found.value)));
        csv.plain(entry.self_time().map(|time| time.as_nanos()));
        csv.plain(entry.allocs());
        csv.plain(entry.bytes());
    }

    fn further_columns(&self, csv: &mut Csv, profile_note: &str) {
        let (entry, data) = (self.entry, &self.entry.0);
        let site = data.first_site();
        csv.plain(entry.unit().map(Unit::word));
        csv.text(&self.note());
        csv.text(&site.module);
        csv.plain(Some(site.column));
        csv.plain((data.kind == Kind::Block).then_some(site.block));
        csv.text(&self.sites());
        csv.plain(self.estimated().map(u8::from));
        csv.text(&classic::buckets(entry).join(" "));
        csv.text(&self.registers());
        csv.plain(self.key.map(|_| self.key_type().map_or("other", KeyType::word)));
        csv.plain(self.key.map(|key| key.slack));
        csv.text(profile_note);
        for count in data.recorded.auxiliary.0 {
            csv.plain((self.first && count > 0).then_some(count));
        }
    }

    fn note(&self) -> String {
        let mut notes = if self.first { remarks::of(&self.entry.0) } else { Vec::new() };
        let summary = self.key.map_or(&self.entry.0.summary, |key| &key.summary);
        if summary.sum().is_some_and(|sum| !sum.as_f64().is_finite()) {
            notes.push("the sum is beyond the range of f64".to_owned());
        }
        for (extreme, precision) in ["min", "max"].into_iter().zip(summary.precision()) {
            if precision == Precision::Estimate {
                notes.push(format!("{extreme} is an estimate"));
            }
        }
        notes.join("; ")
    }

    fn sites(&self) -> String {
        let places = &self.entry.0.places;
        let listed =
            places.iter().take(if self.first && places.len() > 1 { usize::MAX } else { 0 });
        let site = |place: &Place| format!("{}:{}", place.file, place.line);
        listed.map(site).collect::<Vec<_>>().join("; ")
    }

    fn estimated(&self) -> Option<bool> {
        self.quantiles.into_iter().try_fold(false, |any, found| Some(any | !found?.exact))
    }

    fn registers(&self) -> String {
        if !self.first {
            return String::new();
        }
        let (int, float) = (|int: i64| int.to_string(), |float: f64| float.to_string());
        let registers = remarks::registers(&self.entry.0.recorded.registers, int, float);
        let written = registers.iter().map(|(array, at, value)| format!("{array}[{at}]={value}"));
        written.collect::<Vec<_>>().join(" ")
    }
}

fn deviation_columns(csv: &mut Csv, deviation: Option<Deviation>) {
    let sd = deviation.and_then(Deviation::value);
    csv.float(sd);
    csv.plain(sd.map(|_| u8::from(matches!(deviation, Some(Deviation::Estimate(_))))));
}

fn pair_columns(csv: &mut Csv, pairs: Option<Correlation>) {
    csv.float(pairs.and_then(|pairs| pairs.r()));
    csv.float(pairs.and_then(|pairs| pairs.slope()));
    for side in [0, 1] {
        csv.float(pairs.map(|pairs| pairs.means()[side]));
        csv.float(pairs.and_then(|pairs| pairs.sds()[side]));
        csv.plain(pairs.map(|pairs| pairs.units()[side].word()));
    }
}

/// A file can call any text an integer key, so the type alone does not make it safe.
fn is_integer(text: &str) -> bool {
    text.strip_prefix('-').unwrap_or(text).bytes().all(|byte| byte.is_ascii_digit())
}

/// The text so far. Each method adds a comma and one cell.
struct Csv(String);

impl Csv {
    /// A number or one of our own words, which needs no quoting.
    fn plain(&mut self, cell: Option<impl Display>) {
        self.0.push(',');
        self.0.extend(cell.map(|cell| cell.to_string()));
    }

    fn number(&mut self, number: Option<Number>) {
        self.plain(number.filter(|number| number.as_f64().is_finite()));
    }

    fn float(&mut self, float: Option<f64>) {
        self.number(float.map(Number::Float));
    }

    /// Users' text.
    fn text(&mut self, cell: &str) {
        self.0.extend([",", &text::csv_cell(cell)]);
    }
}
