//! Counting saved values between other bounds.

use vprof::__cli::{Distribution, Series, Spread};
use vprof::Number;

/// A saved bucket: `count` values from `least` to `greatest`, both included.
#[derive(Clone, Copy)]
pub struct Span {
    pub least: Number,
    pub greatest: Number,
    pub count: u64,
}

/// The values that lie below a bound.
#[derive(Clone, Copy)]
pub struct Cut {
    pub below: u64,
    /// The bucket that the bound falls inside, which makes `below` an estimate.
    pub inside: Option<Span>,
}

/// Where each of `bounds` cuts `series`, which was recorded with `saved_bounds` if it has any.
pub fn cuts(series: &Series, saved_bounds: &[Number], bounds: &[Number]) -> Vec<Cut> {
    let Some((min, max)) = series.summary.range() else { return Vec::new() };
    let mut spans = match &series.spread {
        Spread::Auto(distribution) => automatic(distribution, min.as_f64().abs(), max.as_f64()),
        Spread::Bounded(counts) => bounded(counts, saved_bounds, (min, max)),
    };
    spans.retain(|span| span.count > 0);
    for span in &mut spans {
        for edge in [&mut span.least, &mut span.greatest] {
            *edge = if *edge < min {
                min
            } else if *edge > max {
                max
            } else {
                *edge
            };
        }
    }
    bounds.iter().map(|&bound| cut(&spans, bound, series.summary.count)).collect()
}

fn automatic(distribution: &Distribution, min_magnitude: f64, max: f64) -> Vec<Span> {
    let span = |(least, greatest, count)| match (least, greatest) {
        // A float bucket holds only the edge that is nearer to zero.
        (Number::Float(low), Number::Float(high)) if low < high && low > 0.0 => {
            Span { least, greatest: high.next_down().into(), count }
        }
        (Number::Float(low), Number::Float(high)) if low < high => {
            Span { least: low.next_up().into(), greatest, count }
        }
        _ if least == 0 && greatest == 0 => {
            Span { least, greatest, count: count - distribution.tiny }
        }
        _ => Span { least, greatest, count },
    };
    let reach = min_magnitude.max(max) / 2_f64.powi(63);
    let tiny = Span { least: (-reach).into(), greatest: reach.into(), count: distribution.tiny };
    distribution.ranges().map(span).chain([tiny]).collect()
}

fn bounded(counts: &[u64], bounds: &[Number], (min, max): (Number, Number)) -> Vec<Span> {
    let whole = min.as_i128().is_some();
    let from = |&bound: &Number| if whole { ceiling(bound).into() } else { bound };
    let before = |&bound: &Number| match whole {
        true => Number::Int(ceiling(bound).saturating_sub(1)),
        false => Number::Float(bound.as_f64().next_down()),
    };
    let span = |(at, &count): (usize, &u64)| Span {
        least: bounds[..at].last().map_or(min, from),
        greatest: bounds.get(at).map_or(max, before),
        count,
    };
    counts.iter().enumerate().map(span).collect()
}

/// The least integer at or above `number`.
fn ceiling(number: Number) -> i128 {
    number.as_i128().unwrap_or(number.as_f64().ceil() as i128)
}

fn cut(spans: &[Span], bound: Number, total: u64) -> Cut {
    let mut cut = Cut { below: 0, inside: None };
    for span in spans.iter().filter(|span| span.least < bound) {
        let mut below = span.count;
        if bound <= span.greatest {
            // The values are taken to be spread evenly over their bucket.
            let part = match span.least.as_i128().zip(span.greatest.as_i128()) {
                Some((low, high)) => (ceiling(bound) - low) as f64 / (high - low + 1) as f64,
                None => {
                    let [low, at, high] =
                        [span.least, bound, span.greatest].map(|edge| edge.as_f64() / 2.0);
                    (at - low) / (high - low)
                }
            };
            below = below.min((span.count as f64 * part).round() as u64);
            cut.inside = Some(*span);
        }
        cut.below = cut.below.saturating_add(below).min(total);
    }
    cut
}
