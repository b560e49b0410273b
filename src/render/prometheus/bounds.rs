//! The bounds of Prometheus histograms, and the counts at or below them.
//!
//! A Prometheus bucket includes its bound, `le`, while a bucket of ours ends just below the next
//! one's start. So each `le` is the greatest value that one of our buckets can hold: 1023 and not
//! 1024, or 0.49999999999999994 and not 0.5. No count is then an estimate.
//!
//! The bounds depend on the type of the values and never on the values themselves. They are part of
//! the format: series from different releases must still add up.

use std::sync::LazyLock;

use crate::stats::bound::Bound;
use crate::stats::bucket;
use crate::stats::distribution::Distribution;
use crate::stats::fingerprint::fingerprint;
use crate::stats::float_sum::power_of_two;
use crate::stats::number::Number;
use crate::stats::series::Unit;

/// The bounds of one histogram, without the last, `+Inf`.
#[derive(Clone)]
pub struct Bounds {
    /// The value of the label `bounds`. Histograms that agree in it have the same bounds.
    pub name: String,
    /// Each rising bound as text, with the number of the last bucket of ours that it takes in.
    pub edges: Vec<(String, i32)>,
}

static BOOLS: LazyLock<Bounds> = LazyLock::new(|| of_integers("bool", Unit::Bool, [1.0]));

/// Two bounds to each power of two up to a million, and fewer beyond and below zero.
static INTEGERS: LazyLock<Bounds> = LazyLock::new(|| {
    let negative = powers(0, 16, 2).chain(powers(24, 32, 8)).rev().map(|power| -power);
    let positive = halves(1, 20).chain(powers(20, 32, 1)).chain(powers(36, 52, 4));
    of_integers("integer", Unit::Plain, negative.chain([0.0, 1.0]).chain(positive))
});

/// Two bounds to each power of two from a microsecond to a minute, and fewer on either side.
static DURATIONS: LazyLock<Bounds> = LazyLock::new(|| {
    let starts = powers(4, 8, 2).chain(halves(10, 36)).chain(powers(36, 42, 2));
    of_integers("duration", Unit::Nanos, starts)
});

/// Two bounds to each power of two from 1/16 to 1,024, and fewer beyond and below zero.
static FLOATS: LazyLock<Bounds> = LazyLock::new(|| {
    let small = powers(-20, -14, 2).chain(powers(-12, -5, 1));
    let large = powers(10, 20, 1).chain(powers(24, 40, 4));
    let positive = small.chain(halves(-4, 10)).chain(large).map(f64::next_down);
    // A bucket of negative floats holds its upper edge, which is the one nearer to zero.
    let negative = powers(-8, 16, 2).rev().map(|power| -power);
    let edge = |le: f64| (float(le), bucket::of_float(le));
    let edges = negative.chain([0.0]).chain(positive).map(edge).collect();
    Bounds { name: "float".to_owned(), edges }
});

/// The powers of two from 2^`first` to 2^`last`, whose exponents are `step` apart.
fn powers(first: i32, last: i32, step: i32) -> impl DoubleEndedIterator<Item = f64> {
    (0..=(last - first) / step).map(move |at| power_of_two(first + at * step))
}

/// The powers of two from 2^`first` and below 2^`end`, each followed by one and a half times itself.
fn halves(first: i32, end: i32) -> impl Iterator<Item = f64> {
    powers(first, end - 1, 1).flat_map(|power| [power, 1.5 * power])
}

/// A bound just below each of `starts`, which are whole numbers at which a bucket of ours starts.
fn of_integers(name: &str, unit: Unit, starts: impl IntoIterator<Item = f64>) -> Bounds {
    let edge = |start: f64| {
        let le = start as i128 - 1;
        (number(le.into(), unit), bucket::of_int(le))
    };
    Bounds { name: name.to_owned(), edges: starts.into_iter().map(edge).collect() }
}

impl Bounds {
    /// The fixed bounds for values of `unit` that have the automatic buckets `distribution`.
    pub fn automatic(unit: Unit, distribution: &Distribution) -> &'static Bounds {
        match unit {
            Unit::Bool => &BOOLS,
            Unit::Nanos => &DURATIONS,
            Unit::Plain if distribution.float => &FLOATS,
            Unit::Plain => &INTEGERS,
        }
    }

    /// The bounds for a histogram that the user gave `bounds`. Its buckets are numbered from 0.
    pub fn chosen(bounds: &[Number], unit: Unit, of_floats: bool) -> Bounds {
        let mut edges: Vec<(String, i32)> = Vec::with_capacity(bounds.len());
        for (&bound, at) in bounds.iter().zip(0..) {
            let le = number(Bound::new(bound).greatest_below(of_floats), unit);
            // Prometheus reads bounds as floats, and two that it cannot tell apart must be one.
            edges.pop_if(|(last, _)| last.parse::<f64>() == le.parse::<f64>());
            edges.push((le, at));
        }
        let all: Vec<&str> = edges.iter().map(|(le, _)| &**le).collect();
        Bounds { name: format!("{:08x}", fingerprint(all.join(",").as_bytes()) as u32), edges }
    }

    /// For each bound, how many of the values in `buckets` are at or below it. The buckets rise.
    pub fn cumulative(&self, buckets: impl Iterator<Item = (i32, u64)>) -> Vec<u64> {
        let (mut buckets, mut below) = (buckets.peekable(), 0_u64);
        let count = |&(_, last): &(String, i32)| {
            while let Some((_, count)) = buckets.next_if(|&(number, _)| number <= last) {
                below = below.saturating_add(count);
            }
            below
        };
        self.edges.iter().map(count).collect()
    }
}

/// `value` as Prometheus reads it. Nanoseconds become seconds, and an integer keeps every digit.
pub fn number(value: Number, unit: Unit) -> String {
    match (value, unit) {
        (Number::Int(nanos), Unit::Nanos) => crate::figure::trimmed(&format!(
            "{}{}.{:09}",
            if nanos < 0 { "-" } else { "" },
            nanos.unsigned_abs() / 1_000_000_000,
            nanos.unsigned_abs() % 1_000_000_000,
        ))
        .to_owned(),
        (Number::Float(nanos), Unit::Nanos) => float(nanos / 1e9),
        (Number::Int(int), _) => int.to_string(),
        (Number::Float(value), _) => float(value),
    }
}

fn float(value: f64) -> String {
    match value {
        f64::INFINITY => "+Inf".to_owned(),
        f64::NEG_INFINITY => "-Inf".to_owned(),
        _ => format!("{value:?}").trim_end_matches(".0").to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fixed_bound_is_the_greatest_value_of_its_bucket() {
        for (bounds, scale) in [(&BOOLS, 1.0), (&INTEGERS, 1.0), (&DURATIONS, 1e9)] {
            for (le, last) in &bounds.edges {
                let le = (le.parse::<f64>().unwrap() * scale).round() as i128;
                assert_eq!(bucket::int_range(*last).1, le, "{}", bounds.name);
            }
        }
        for (le, last) in &FLOATS.edges {
            let le: f64 = le.parse().unwrap();
            assert!(
                bucket::of_float(le) == *last && bucket::of_float(le.next_up()) > *last,
                "{le}"
            );
        }
    }

    #[test]
    fn the_fixed_bounds_rise_and_never_change() {
        let pinned = [&BOOLS, &INTEGERS, &DURATIONS, &FLOATS].map(|bounds| {
            assert!(bounds.edges.is_sorted_by(|a, b| a.1 < b.1), "{}", bounds.name);
            let all: Vec<&str> = bounds.edges.iter().map(|(le, _)| &**le).collect();
            (all.len(), fingerprint(all.join(",").as_bytes()) as u32)
        });
        assert_eq!(pinned, [(1, 3017394532), (69, 3692085902), (59, 3406212391), (70, 3119172031)]);
    }
}
