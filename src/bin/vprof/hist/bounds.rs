//! The bounds to draw a distribution with: typed by the user, or chosen to suit it.

use vprof::__cli::Series;
use vprof::Number;

/// The most rows that chosen bounds make, give or take the two at the ends.
const ROWS: f64 = 24.0;
const TIME_UNITS: [(&str, i32); 5] = [("ns", 0), ("us", 3), ("µs", 3), ("ms", 6), ("s", 9)];

/// The value of `--bounds`.
#[derive(Clone)]
pub struct Typed {
    /// Finite and strictly rising.
    pub bounds: Vec<Number>,
    /// Whether any had a unit of time, and is in nanoseconds now.
    pub timed: bool,
}

pub fn parse(typed: &str) -> Result<Typed, String> {
    let list = typed.trim().trim_start_matches('[').trim_end_matches(']');
    let mut parsed = Typed { bounds: Vec::new(), timed: false };
    let mut previous = "";
    for word in list.split(',').map(str::trim).filter(|word| !word.is_empty()) {
        let (bound, timed) = number(word).ok_or_else(|| {
            format!("{word:?} is not a number; list bounds like 8,16,32 or 500us,1ms")
        })?;
        if parsed.bounds.last().is_some_and(|&last| last >= bound) {
            return Err(format!("bounds must rise, but {word} comes after {previous}"));
        }
        parsed.bounds.push(bound);
        parsed.timed |= timed;
        previous = word;
    }
    if parsed.bounds.is_empty() {
        Err("expected bounds like 8,16,32".to_owned())
    } else {
        Ok(parsed)
    }
}

fn number(word: &str) -> Option<(Number, bool)> {
    let word = word.replace('_', "").to_lowercase();
    let with_unit = |&(unit, exponent)| {
        // The parser does the scaling, since 1.1 * 1e3 is not 1100.
        Some(format!("{}e{exponent}", word.strip_suffix::<&str>(unit)?.trim_end()))
    };
    let nanos = TIME_UNITS.iter().find_map(with_unit);
    let digits = nanos.as_ref().unwrap_or(&word);
    let float = || digits.parse().ok().filter(|float: &f64| float.is_finite()).map(tidy);
    Some((digits.parse().ok().map(Number::Int).or_else(float)?, nanos.is_some()))
}

/// `float` as an integer, where that is the same number and no longer to write.
fn tidy(float: f64) -> Number {
    if float.fract() == 0.0 && float.abs() < 1e20 { (float as i128).into() } else { float.into() }
}

/// Bounds that show the shape of an automatic distribution. They are powers of two or multiples of
/// one, which are edges of its buckets.
pub fn choose(series: &Series) -> Vec<Number> {
    let Some((least, greatest)) = series.summary.range() else { return Vec::new() };
    let (min, max) = (least.as_f64(), greatest.as_f64());
    let quantile = |fraction| series.quantile(fraction).map_or(min, |found| found.0.as_f64());
    let finest = if least.as_i128().is_some() { 1.0 } else { f64::MIN_POSITIVE };
    let even = (max / ROWS - min / ROWS).log2().ceil().exp2();
    let widest_bucket = (max.max(-min).log2().floor() - 7.0).exp2();
    let step = even.max(widest_bucket).max(finest);

    let crowded = min >= 0.0 && step > finest && quantile(0.5) < 2.0 * step;
    let edges: Vec<f64> = if crowded {
        let last = max.log2().floor();
        let lowest = [min, quantile(0.01), quantile(0.5)].into_iter().find(|&low| low > 0.0);
        let first = match lowest {
            _ if finest == 1.0 => min.max(1.0).log2().floor(),
            Some(lowest) => lowest.log2().floor(),
            None => last - ROWS,
        };
        let stride = ((last - first) / ROWS).ceil().max(1.0) as usize;
        (first as i32..=last as i32).step_by(stride).map(|power| f64::from(power).exp2()).collect()
    } else {
        ((min / step) as i32..=(max / step) as i32).map(|steps| f64::from(steps) * step).collect()
    };
    edges.into_iter().map(tidy).filter(|&edge| least < edge && edge <= greatest).collect()
}
