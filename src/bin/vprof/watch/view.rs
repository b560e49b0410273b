//! All that the screen can show at one moment: a row for each probe, in the window and for all time.

use std::collections::{HashMap, VecDeque};

use vprof::__cli::figure::{self, Scale};
use vprof::__cli::{self, Naming, Series, pair_figures, text};
use vprof::{Entry, Kind, Profile, Unit};

use super::writers::Writers;

/// The rounds that a history goes back.
const HISTORY: usize = 240;

/// The titles of a row's figures.
pub const FIGURES: [&str; 6] = ["hits/s", "count", "mean", "p50", "p90", "p99"];

pub struct View {
    /// `None` if there is no report in the window.
    pub window: Option<Listing>,
    pub all_time: Listing,
    pub histories: Histories,
    /// Who is reporting.
    pub status: String,
    pub notices: Vec<String>,
}

/// A profile and its rows, which are in the order of its entries.
pub struct Listing {
    pub profile: Profile,
    pub seconds: f64,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub id: ProbeId,
    /// Safe for a terminal, like `place`.
    pub name: String,
    pub kind: &'static str,
    pub place: String,
    pub figures: [Option<Figure>; FIGURES.len()],
}

pub struct Figure {
    pub value: f64,
    pub text: String,
}

/// What is the same for a probe in every profile. The number tells apart those that are alike.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ProbeId(Kind, String, Option<(String, u32)>, usize);

/// The figures of a probe in one round.
#[derive(Clone, Copy, Default)]
pub struct Point {
    pub per_second: f64,
    pub mean: Option<f64>,
}

/// The last rounds of each probe that had a hit in any of them, oldest first.
#[derive(Clone, Default)]
pub struct Histories(HashMap<ProbeId, VecDeque<Point>>);

impl Histories {
    /// Adds the window of a round.
    pub fn add(&mut self, round: &Profile) {
        for points in self.0.values_mut() {
            if points.len() == HISTORY {
                points.pop_front();
            }
            points.push_back(Point::default());
        }
        let seconds = length(round);
        for (id, entry) in identified(round).filter(|(_, entry)| entry.count() > 0 && seconds > 0.0)
        {
            let points = self.0.entry(id).or_default();
            points.pop_back();
            points.push_back(Point {
                per_second: entry.count() as f64 / seconds,
                mean: entry.mean(),
            });
        }
        self.0.retain(|_, points| points.iter().any(|point| point.per_second > 0.0));
    }

    /// The last `rounds` points of a probe, or as many as there are.
    pub fn last(&self, id: &ProbeId, rounds: usize) -> Vec<Point> {
        let latest = |points: &VecDeque<Point>| {
            points.range(points.len().saturating_sub(rounds)..).copied().collect()
        };
        self.0.get(id).map(latest).unwrap_or_default()
    }
}

impl View {
    pub fn new(writers: &Writers, histories: &Histories, notices: Vec<String>) -> View {
        let (all, seconds) = writers.all_time();
        let status = match (&Vec::from_iter(writers.live())[..], writers.silence()) {
            (_, None) => String::new(),
            ([], Some(silence)) => format!("the last report came {silence:.0} s ago"),
            ([only], _) => text::safe(&only.name()).into_owned(),
            (live, _) => format!("{} processes", live.len()),
        };
        View {
            window: writers.window().map(|window| Listing::new(length(&window), window)),
            all_time: Listing::new(seconds, all),
            histories: histories.clone(),
            status,
            notices,
        }
    }
}

impl Listing {
    fn new(seconds: f64, profile: Profile) -> Listing {
        let rows = identified(&profile).map(|(id, entry)| Row::new(id, entry, seconds)).collect();
        Listing { profile, seconds, rows }
    }
}

impl Row {
    fn new(id: ProbeId, entry: &Entry, seconds: f64) -> Row {
        let count = entry.count();
        let per_second = (seconds > 0.0).then(|| count as f64 / seconds);
        let per_second = per_second.map(|value| Figure { value, text: figure::frequency(value) });
        let count = Some(Figure { value: count as f64, text: figure::count(count) });
        let mean = entry.mean().map(|value| Figure { value, text: mean_text(entry, value) });
        // A pair probe has two means, and its one figure is r.
        let r = entry.correlation().and_then(|pairs| pairs.r());
        let mean =
            mean.or(r.map(|value| Figure { value, text: format!("r {}", pair_figures::r(value)) }));
        let data = __cli::data(entry);
        let values = data.all_values();
        let values = values.as_deref().filter(|series| series.unit != Unit::Bool);
        let [p50, p90, p99] = [0.5, 0.9, 0.99].map(|fraction| quantile(values?, fraction));
        let name = match data.naming {
            Naming::Code => text::joined(entry.name()),
            _ => entry.name().to_owned(),
        };
        Row {
            id,
            name: text::safe(&name).into_owned(),
            kind: __cli::kind_word(entry.kind()),
            place: text::safe(&format!("{}:{}", entry.file(), entry.line())).into_owned(),
            figures: [per_second, count, mean, p50, p90, p99],
        }
    }
}

/// `mean` in the unit of `entry`.
pub fn mean_text(entry: &Entry, mean: f64) -> String {
    match entry.unit() {
        // The table's rule, that a rate is never rounded to 0% or 100%, needs whole numbers.
        Some(Unit::Bool) => figure::rate((mean * 1e18) as u64, 10_u64.pow(18)),
        Some(Unit::Nanos) | None => figure::duration(mean),
        Some(_) => figure::float(mean, figure::DIGITS),
    }
}

fn quantile(series: &Series, fraction: f64) -> Option<Figure> {
    let (found, scale) = (series.quantile(fraction)?, Scale::fitting(series.unit, &series.summary));
    let text = match found.exact {
        true => scale.value(found.value),
        false => scale.estimate(found.value, &series.summary),
    };
    Some(Figure { value: found.value.as_f64(), text })
}

fn length(window: &Profile) -> f64 {
    __cli::model(window).window_length().unwrap_or_default().as_secs_f64()
}

fn identified(profile: &Profile) -> impl Iterator<Item = (ProbeId, &Entry)> {
    let mut seen: HashMap<ProbeId, usize> = HashMap::new();
    profile.iter().map(move |entry| {
        // The first site of an event differs with the processes that are in the sum.
        let is_code = __cli::data(entry).naming == Naming::Code;
        let place = is_code.then(|| (entry.file().to_owned(), entry.line()));
        let mut id = ProbeId(entry.kind(), entry.name().to_owned(), place, 0);
        let alike = seen.entry(id.clone()).or_default();
        (id.3, *alike) = (*alike, *alike + 1);
        (id, entry)
    })
}
