//! The wholes that give each change its weight.

use vprof::{Entry, Kind, Profile, Unit};

use super::change::value_unit;
use crate::compare::whole::{self, Whole};

/// The wholes that changes are weighed against: for each sort, the larger of the two profiles'.
pub struct Scales {
    calls: f64,
    blocks: f64,
    pub hits: f64,
    pub allocs: f64,
    pub bytes: f64,
    pub nanos: f64,
}

impl Scales {
    /// A smaller whole counts as this much, so that 3 to 4 hits does not lead even where they are
    /// the only hits.
    const LEAST: f64 = 1000.0;
    const LEAST_BYTES: f64 = 64.0 * Scales::LEAST;

    pub fn new(profiles: [&Profile; 2], wholes: &[Whole; 2]) -> Scales {
        let larger = |totals: [Option<i128>; 2]| totals[0].max(totals[1]).unwrap_or(0) as f64;
        let of = |total: fn(&Whole) -> Option<i128>| larger(wholes.each_ref().map(total));
        let durations = |entry: &Entry| {
            (value_unit(entry) == Some(Unit::Nanos)).then(|| entry.sum().as_f64() as u64)
        };
        let durations = larger(profiles.map(|profile| whole::sum(profile, durations)));
        Scales {
            calls: of(|whole| whole.calls).max(Scales::LEAST),
            blocks: of(|whole| whole.blocks).max(Scales::LEAST),
            hits: of(|whole| whole.hits).max(Scales::LEAST),
            allocs: of(|whole| whole.allocs).max(Scales::LEAST),
            bytes: of(|whole| whole.bytes).max(Scales::LEAST_BYTES),
            nanos: (of(|whole| whole.time) + durations).max(1.0),
        }
    }

    pub fn of_count(&self, kind: Kind) -> f64 {
        match kind {
            Kind::Calls | Kind::Time => self.calls,
            Kind::Block => self.blocks,
            _ => self.hits,
        }
    }

    /// The weight of a probe that only one profile has.
    pub fn weigh(&self, entry: &Entry) -> f64 {
        let share = |part: Option<u64>, whole: f64| part.unwrap_or(0) as f64 / whole;
        share(Some(entry.count()), self.of_count(entry.kind()))
            .max(share(entry.allocs(), self.allocs))
            .max(share(entry.bytes(), self.bytes))
    }
}
