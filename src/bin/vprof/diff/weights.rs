//! The wholes that give each change its weight.

use vprof::__cli::figure::{Figure, Measure, Quantity, Whole};
use vprof::{Entry, Kind, Profile};

/// The wholes that changes are weighed against: for each figure, the larger of two profiles' totals.
pub struct Weights {
    totals: Vec<(Figure, f64)>,
    /// The time of all timed functions and all probes of `Duration`s.
    pub nanos: f64,
}

impl Weights {
    /// A smaller whole counts as this much, so that 3 to 4 hits does not lead even where they are
    /// the only hits.
    const LEAST: f64 = 1000.0;
    const LEAST_BYTES: f64 = 64.0 * Weights::LEAST;

    pub fn new(profiles: [&Profile; 2]) -> Weights {
        let larger = |[old, new]: [f64; 2]| old.max(new);
        let total = |figure| larger(Whole::comparable(profiles).map(|it| it.count(figure) as f64));
        let durations = |profile: &Profile| {
            let of_values = profile.iter().filter(|entry| entry.kind() != Kind::Time);
            let sums = of_values.filter_map(|entry| Figure::Sum.of(entry));
            sums.filter(|sum| sum.measure == Measure::Nanos).map(|sum| sum.value.as_f64()).sum()
        };
        let amounts = Figure::ALL.iter().filter(|figure| figure.adds_up());
        Weights {
            totals: amounts.map(|&figure| (figure, total(figure))).collect(),
            nanos: (total(Figure::SelfTime) + larger(profiles.map(durations))).max(1.0),
        }
    }

    /// The whole that the `figure` of a probe of `kind` is a part of.
    pub fn of(&self, figure: Figure, kind: Kind) -> f64 {
        let figure = if figure == Figure::Count { Figure::count_of(kind) } else { figure };
        let total = self.totals.iter().find(|it| it.0 == figure).map_or(0.0, |it| it.1);
        match figure.quantity() {
            Quantity::Time => self.nanos,
            Quantity::Bytes => total.max(Weights::LEAST_BYTES),
            _ => total.max(Weights::LEAST),
        }
    }

    /// The part of its whole that the `figure` of `entry` is.
    pub fn share(&self, figure: Figure, entry: &Entry) -> f64 {
        figure.of(entry).map_or(0.0, |part| part.value.as_f64() / self.of(figure, entry.kind()))
    }
}
