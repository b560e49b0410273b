//! How counts grow with the input, from the profiles of a small input and of a large one.
//!
//! A figure that went from `old` to `new` while the input grew by `factor` has the exponent
//! `ln(new / old) / ln(factor)`. That is 1 for linear work, and 2 for quadratic.

use vprof::__cli::figure::{self, Figure, Measure, Quantity, Reading, Whole};
use vprof::{Entry, Profile};

use crate::{filter, near_names};

/// A count tells of its growth if it is at least this for the small input,
const LEAST_SMALL: f64 = 20.0;
/// or at least 1 there and this for the large one.
const LEAST_LARGE: f64 = 1000.0;
/// An exponent below this reads as `n^1.0`.
const LEAST_EXPONENT: f64 = 1.05;
/// Figures are ranked by what they would be for an input so many times the large one.
const OUTLOOK: f64 = 100.0;
/// The bytes that weigh as much as one call.
const BYTES_OF_A_CALL: f64 = 64.0;

pub const CSV_TITLE: &str = "exponent";

/// How many times as large the new input was as the old. It is positive, and not 1.
#[derive(Clone, Copy)]
pub struct Scale {
    pub factor: f64,
}

/// A figure that is large enough to show how it grows.
#[derive(Clone, Copy)]
pub struct Growth {
    pub figure: Figure,
    pub old: Reading,
    pub new: Reading,
    pub exponent: f64,
    /// The least that the exponent could be with other inputs of the same two sizes.
    least: f64,
}

impl Scale {
    /// The value of `--scale`: a number, or the name of a probe that has the size of each input.
    pub fn new(typed: &str, profiles: [&Profile; 2]) -> Result<Scale, String> {
        let typed = typed.trim();
        let factor = match number(typed) {
            Some(factor) => factor,
            None => size(typed, profiles[1], "NEW")? / size(typed, profiles[0], "OLD")?,
        };
        match factor {
            1.0 => Err(format!("--scale {typed}: the two inputs have the same size")),
            _ if factor > 0.0 && factor.is_finite() => Ok(Scale { factor }),
            _ => Err(format!("--scale {typed}: expected a factor above 0, such as 10")),
        }
    }

    /// The growth of each count and sum of a probe that can tell. Times differ from run to run.
    pub fn of_probe(self, old: &Entry, new: &Entry) -> Vec<Growth> {
        self.of_figures(|figure| Some([figure.of(old)?, figure.of(new)?]), &[Figure::Count])
    }

    /// The probe, if the larger input hit it often and the smaller never, which gives no exponent.
    pub fn only_large(self, [old, new]: [Option<&Entry>; 2]) -> Option<&Entry> {
        let [small, large] = if self.factor > 1.0 { [old, new] } else { [new, old] };
        large
            .filter(|it| it.count() as f64 >= LEAST_LARGE && small.is_none_or(|it| it.count() == 0))
    }

    /// The growth of the totals of two profiles.
    pub fn of_whole(self, profiles: [&Profile; 2]) -> Vec<Growth> {
        let [old, new] = Whole::comparable(profiles);
        let counts = [Figure::Calls, Figure::Blocks, Figure::Hits];
        self.of_figures(|figure| Some([old.read(figure).ok()?, new.read(figure).ok()?]), &counts)
    }

    fn of_figures(
        self,
        read: impl Fn(Figure) -> Option<[Reading; 2]>,
        counts: &[Figure],
    ) -> Vec<Growth> {
        let small_and_large = |[old, new]: [Reading; 2]| {
            let sides = if self.factor > 1.0 { [old, new] } else { [new, old] };
            sides.map(|reading| reading.value.as_f64())
        };
        let steps = self.factor.ln().abs();
        let growth = |&figure: &Figure| {
            let is_plain = |it: &Reading| it.measure == Measure::Plain && it.accuracy.is_close();
            let [old, new] = read(figure).filter(|sides| sides.iter().all(is_plain))?;
            let [small, large] = small_and_large([old, new]);
            // The unit of a float is arbitrary, so the size of its sum says nothing of its worth.
            let events = match figure {
                Figure::Bytes => Figure::Allocs,
                Figure::Sum if new.value.as_i128().is_none() => Figure::Count,
                _ => figure,
            };
            let [few, many] = small_and_large(read(events)?);
            let is_enough = few >= LEAST_SMALL || (few >= 1.0 && many >= LEAST_LARGE);
            let exponent = (large / small).ln() / steps;
            // Other inputs would move a count by about its square root. The bytes of a few
            // allocations rise in steps, as a buffer doubles.
            let noise = if is_enough { 2.0 * (1.0 / few + 1.0 / many).sqrt() } else { 2_f64.ln() };
            let growth = Growth { figure, old, new, exponent, least: exponent - noise / steps };
            let is_plain_anyway =
                figure == Figure::Bytes && large >= LEAST_LARGE && growth.outgrows_input();
            (small > 0.0 && exponent.is_finite() && (is_enough || is_plain_anyway))
                .then_some(growth)
        };
        let amounts = [Figure::Sum, Figure::Allocs, Figure::Bytes];
        counts.iter().chain(&amounts).filter_map(growth).collect()
    }
}

impl Growth {
    /// Whether it grew faster than the input, by more than chance explains.
    pub fn outgrows_input(&self) -> bool {
        self.least > 1.0 && self.exponent >= LEAST_EXPONENT
    }

    /// How much it will matter as the input grows further.
    pub fn weight(&self) -> f64 {
        let unit = if self.figure.quantity() == Quantity::Bytes { BYTES_OF_A_CALL } else { 1.0 };
        self.old.value.as_f64().max(self.new.value.as_f64()) / unit * OUTLOOK.powf(self.least)
    }
}

/// `n^2.0`, with the decimals that it takes to tell `exponent` from a `limit`.
pub fn text(exponent: f64, limit: Option<f64>) -> String {
    let written = |value: f64, decimals: usize| format!("{value:.decimals$}");
    let differ = |&decimals: &usize| {
        limit.is_none_or(|limit| written(limit, decimals) != written(exponent, decimals))
    };
    format!("n^{}", written(exponent, (1..=9).find(differ).unwrap_or(1)))
}

pub fn csv_cell(exponent: Option<f64>) -> String {
    exponent.and_then(|exponent| Reading::plain(exponent).unrounded()).unwrap_or_default()
}

/// A factor as people type it, such as `10`, `2.5`, `1,000` or `10x`.
fn number(typed: &str) -> Option<f64> {
    let digits = typed.trim_matches(['x', 'X', '×']).trim();
    let is_grouped = digits.split(',').skip(1).all(|group| group.len() == 3);
    let is_decimal = digits.contains(|letter: char| letter.is_ascii_digit());
    digits.replace([',', '_'], "").parse().ok().filter(|_| is_grouped && is_decimal)
}

/// The size of the input of `profile`: the sum of the probe that is `named`, or its count if it has
/// no values to sum.
fn size(named: &str, profile: &Profile, side: &str) -> Result<f64, String> {
    let mut probes = Vec::from_iter(profile.iter().filter(|entry| filter::names(named, entry)));
    if probes.is_empty() {
        probes.extend(profile.iter().filter(|entry| filter::matches(named, profile, entry)));
    }
    let of = |entry: &Entry| {
        let sum = Figure::Sum
            .of(entry)
            .filter(|sum| sum.measure == Measure::Plain && entry.unit().is_some());
        sum.map_or(entry.count() as f64, |sum| sum.value.as_f64())
    };
    let fault = match probes[..] {
        [] => {
            let advice = near_names::advice(named, profile.iter().map(Entry::name));
            let advice = advice.map(|advice| format!("; {advice}")).unwrap_or_default();
            format!("is neither a number nor a probe of {side}{advice}")
        }
        [first, ..] if probes.iter().any(|other| of(other) != of(first)) => {
            format!("matches {} of {side}; name one", figure::counted(probes.len(), "probe"))
        }
        [first, ..] if of(first) > 0.0 => return Ok(of(first)),
        _ => format!("gives no size above 0 in {side}"),
    };
    Err(format!("--scale: '{named}' {fault}"))
}
