//! All that the screen can show at one moment: a row for each probe, in the window and for all time.

use std::cell::OnceCell;
use std::collections::{HashMap, VecDeque};

use vprof::__cli::figure::{Figure, Measure, Reading};
use vprof::__cli::{self, Naming, text};
use vprof::{Entry, Profile};

use super::packed::Packed;
use super::writers::Writers;

/// The rounds that a history goes back.
const HISTORY: usize = 240;

/// The figures of a row, after its hits a second.
pub const FIGURES: [Figure; 7] = {
    let [p50, p90, p99] = Figure::QUANTILES;
    [Figure::Count, Figure::Mean, p50, p90, p99, Figure::Live, Figure::Grown]
};
/// The columns that have readings.
pub const READINGS: usize = 1 + FIGURES.len();

pub struct View {
    /// `None` if there is no report in the window.
    pub window: Option<ProbeList>,
    pub all_time: ProbeList,
    pub histories: Histories,
    /// Who is reporting.
    pub status: String,
    pub notices: Vec<String>,
}

/// A profile and its rows, which are in the order of its entries.
pub struct ProbeList {
    pub packed: Packed,
    /// It is unpacked once a probe is opened.
    profile: OnceCell<Profile>,
    pub seconds: f64,
    pub rows: Vec<ProbeRow>,
}

pub struct ProbeRow {
    pub id: ProbeId,
    /// Safe for a terminal, like `place`.
    pub name: String,
    pub kind: &'static str,
    pub place: String,
    /// The hits a second, and then each of [`FIGURES`].
    pub readings: [Option<Reading>; READINGS],
}

/// The digest of a probe's identity, and a number that tells apart those that differ only in units.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ProbeId(u64, usize);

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
                mean: Figure::Mean.of(entry).map(|mean| mean.value.as_f64()),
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
        let all_time = ProbeList::new(seconds, all);
        let status = match (&Vec::from_iter(writers.live())[..], writers.silence()) {
            (_, None) => String::new(),
            ([], Some(silence)) => format!("the last report came {silence:.0} s ago"),
            ([only], _) => text::safe(&only.name()).into_owned(),
            (live, _) => format!("{} processes", live.len()),
        };
        View {
            window: writers.window().map(|window| ProbeList::new(length(&window), window)),
            all_time,
            histories: histories.clone(),
            status,
            notices,
        }
    }
}

impl ProbeList {
    fn new(seconds: f64, profile: Profile) -> ProbeList {
        let rows =
            identified(&profile).map(|(id, entry)| ProbeRow::new(id, entry, seconds)).collect();
        ProbeList { packed: Packed::new(profile), profile: OnceCell::new(), seconds, rows }
    }

    pub fn profile(&self) -> &Profile {
        self.profile.get_or_init(|| self.packed.unpacked())
    }
}

impl ProbeRow {
    fn new(id: ProbeId, entry: &Entry, seconds: f64) -> ProbeRow {
        let read = |at: usize| match at.checked_sub(1).map(|at| FIGURES[at]) {
            None => Reading::per_second(entry.count(), seconds),
            // A pair probe has two means, and its one figure is r.
            Some(Figure::Mean) => Figure::Mean.of(entry).or(Figure::R.of(entry)),
            Some(figure @ (Figure::Live | Figure::Grown)) => {
                figure.of(entry).filter(|it| it.value != 0)
            }
            Some(figure) => figure.shown(entry),
        };
        let name = match __cli::data(entry).naming {
            Naming::Code => text::joined(entry.name()),
            _ => entry.name().to_owned(),
        };
        ProbeRow {
            id,
            name: text::safe(&name).into_owned(),
            kind: __cli::kind_word(entry.kind()),
            place: text::safe(&format!("{}:{}", entry.file(), entry.line())).into_owned(),
            readings: std::array::from_fn(read),
        }
    }

    /// The text of the reading at `at`.
    pub fn cell(&self, at: usize) -> String {
        match self.readings[at] {
            Some(r) if r.measure == Measure::Correlation => format!("r {r}"),
            reading => reading.map(|it| it.to_string()).unwrap_or_default(),
        }
    }
}

fn length(window: &Profile) -> f64 {
    __cli::model(window).window_length().unwrap_or_default().as_secs_f64()
}

fn identified(profile: &Profile) -> impl Iterator<Item = (ProbeId, &Entry)> {
    let mut seen: HashMap<u64, usize> = HashMap::new();
    profile.iter().map(move |entry| {
        let digest = __cli::data(entry).identity().of_probe().digest();
        (ProbeId(digest, *seen.entry(digest).and_modify(|last| *last += 1).or_default()), entry)
    })
}
