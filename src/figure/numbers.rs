//! Numbers as people read them: counts, values, durations and rates.

use crate::stats::count_text::grouped;
pub use crate::stats::count_text::{count, counted};
use crate::stats::number::Number;
use crate::stats::series::Unit;

/// The significant digits of a float, unless more are needed to tell figures apart.
pub const DIGITS: usize = 4;
/// From here up a float's last whole digits mean little.
pub(super) const LARGE: f64 = 1e15;

/// A decimal without the zeros that end its fraction, and with no sign on zero.
pub fn trimmed(decimal: &str) -> &str {
    let fraction = decimal.contains('.');
    match if fraction { decimal.trim_end_matches('0').trim_end_matches('.') } else { decimal } {
        "-0" => "0",
        text => text,
    }
}

/// The power of ten of `value`'s first digit, once it is rounded to `digits`.
pub(super) fn exponent(value: f64, digits: usize) -> i32 {
    let text = format!("{value:.*e}", digits.saturating_sub(1));
    text.split_once('e').and_then(|(_, exponent)| exponent.parse().ok()).unwrap_or(0)
}

/// `value` to so many `digits`, unless it is so near the ends of the floats that this overflows.
pub(super) fn rounded(value: f64, digits: usize, round: fn(f64) -> f64) -> f64 {
    let step = 10_f64.powi(exponent(value, 17) + 1 - digits as i32);
    Some(round(value / step) * step).filter(|rounded| rounded.is_finite()).unwrap_or(value)
}

/// `int` to so many `digits`. It becomes a float where it would end in a long run of zeros.
pub(super) fn rounded_int(int: i128, digits: usize) -> Number {
    let has = int.unsigned_abs().checked_ilog10().unwrap_or(0) + 1;
    let step = 10_i128.pow(has.saturating_sub(digits as u32));
    let rounded = int.saturating_add(step / 2 * int.signum()) / step * step;
    if step > 1 && (rounded as f64).abs() >= LARGE {
        (rounded as f64).into()
    } else {
        rounded.into()
    }
}

/// `value` with all its whole digits, and decimals up to `digits` significant ones.
fn fixed(value: f64, digits: usize) -> String {
    let decimals = (digits as i32 - 1 - exponent(value, digits)).max(0) as usize;
    format!("{value:.decimals$}")
}

/// A float to `digits` significant digits. Only the very large and small get an exponent.
pub fn float(value: f64, digits: usize) -> String {
    if !value.is_finite() {
        return value.to_string();
    }
    if value == 0.0 || (exponent(value, digits) >= -4 && value.abs() < LARGE) {
        return grouped(trimmed(&fixed(value, digits)));
    }
    let text = format!("{value:.*e}", digits.saturating_sub(1));
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    format!("{}e{exponent}", trimmed(mantissa))
}

/// Nanoseconds to three digits, in the unit that suits them: `812 ns`, `1.20 ms`, `3,600 s`.
pub fn duration(nanos: f64) -> String {
    duration_to(nanos, DIGITS - 1)
}

pub(super) fn duration_to(nanos: f64, digits: usize) -> String {
    let (size, unit) = match exponent(nanos, digits) {
        ..3 => return format!("{} ns", float(nanos, digits)),
        3..6 => (1e3, "µs"),
        6..9 => (1e6, "ms"),
        9..24 => (1e9, "s"),
        _ => return format!("{} s", float(nanos / 1e9, digits)),
    };
    format!("{} {unit}", grouped(&fixed(nanos / size, digits)))
}

/// A correlation to so many `decimals`, or more where those would round it to 1 or -1.
pub(super) fn coefficient(r: f64, decimals: usize) -> String {
    // A perfect line can come out a few roundings short of 1.
    const MOST_DECIMALS: usize = 9;
    let step = |decimals: usize| 0.1_f64.powi(decimals as i32);
    let shows_gap = |&decimals: &usize| 1.0 - r.abs() > step(decimals) / 2.0;
    let decimals = (decimals..=MOST_DECIMALS).find(shows_gap).unwrap_or(decimals);
    format!("{:.decimals$}", if r.abs() < step(decimals) / 2.0 { 0.0 } else { r })
}

/// How often something was true: `99.40%`. Only none reads as 0%, and only all as 100%.
pub fn rate(part: u64, whole: u64) -> String {
    percentage(part, whole, 2)
}

/// A [`rate`] with one decimal where that is enough, for lists.
pub fn share(part: u64, whole: u64) -> String {
    percentage(part, whole, 1)
}

/// A share of a cost, where the small ones do not matter: one decimal, `<0.1%` or `>99.9%`.
pub fn rough_share(part: u64, whole: u64) -> String {
    let tenths = (u128::from(part) * 1000 + u128::from(whole / 2)) / u128::from(whole.max(1));
    match tenths.min(1000) {
        0 if part > 0 => "<0.1%".to_owned(),
        1000 if part < whole => ">99.9%".to_owned(),
        tenths => format!("{}.{}%", tenths / 10, tenths % 10),
    }
}

/// A [`rough_share`] that is given as a fraction from 0 to 1.
pub fn rough_fraction(fraction: f64) -> String {
    const WHOLE: u64 = 1 << 40;
    let part = (fraction * WHOLE as f64) as u64;
    rough_share(part.max(u64::from(fraction > 0.0)), WHOLE)
}

pub(super) fn percentage(part: u64, whole: u64, mut decimals: u32) -> String {
    let whole = u128::from(whole.max(1));
    let part = u128::from(part).min(whole);
    // Working from the nearer end keeps every product within 128 bits.
    let (gap, from_top) = if part <= whole / 2 { (part, false) } else { (whole - part, true) };
    let steps = |decimals: u32| (gap * 10_u128.pow(decimals + 2) + whole / 2) / whole;
    while gap > 0 && steps(decimals) < if from_top { 1 } else { 10 } {
        decimals += 1;
    }
    let one = 10_u128.pow(decimals);
    let steps = if from_top { 100 * one - steps(decimals) } else { steps(decimals) };
    format!("{}.{:02$}%", steps / one, steps % one, decimals as usize)
}

/// `sum / count` to six decimals less trailing zeros, exactly. A tie goes to the even digit, as
/// in C's `printf`.
pub fn quotient(sum: i128, count: u64) -> String {
    const MILLION: u128 = 1_000_000;
    let (magnitude, count) = (sum.unsigned_abs(), u128::from(count.max(1)));
    let scaled = magnitude % count * MILLION;
    let (millionths, rest) = (scaled / count, scaled % count);
    let millionths = millionths + u128::from(2 * rest + millionths % 2 > count);
    let (sign, whole) = (if sum < 0 { "-" } else { "" }, magnitude / count + millionths / MILLION);
    trimmed(&format!("{sign}{whole}.{:06}", millionths % MILLION)).to_owned()
}

/// A histogram's bound, unrounded.
pub fn bound(unit: Unit, bound: Number) -> String {
    match (unit, bound) {
        (Unit::Nanos, _) => {
            let text = duration_to(bound.as_f64(), 15);
            let (figure, unit) = text.split_once(' ').unwrap_or((&text, ""));
            format!("{} {unit}", if figure.contains('e') { figure } else { trimmed(figure) })
        }
        (_, Number::Int(int)) => int.to_string(),
        (_, Number::Float(value)) => format!("{value:?}"),
    }
}

/// The range of bucket number `at` of a histogram with these `bounds`.
pub fn bucket(unit: Unit, bounds: &[Number], at: usize) -> String {
    let edge = |at: usize| bounds.get(at).map(|&edge| bound(unit, edge));
    match (at.checked_sub(1).and_then(edge), edge(at)) {
        (Some(low), Some(high)) => format!("{low} .. {high}"),
        (None, Some(high)) => format!("< {high}"),
        (Some(low), None) => format!(">= {low}"),
        (None, None) => "all".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_grouped() {
        assert_eq!(
            [0, 999, -999, -1000, 1234567].map(count).join(" "),
            "0 999 -999 -1,000 1,234,567"
        );
        assert_eq!(count(i128::MIN).replace(',', ""), i128::MIN.to_string());
    }

    #[test]
    fn floats_keep_four_digits() {
        let floats =
            [11.184, 8083.4, 20.0, -0.0, 0.00012346, 9.99996, 0.000099999, 1.5e-9, f64::MAX];
        let expected = "11.18 8,083 20 0 0.0001235 10 0.0001 1.5e-9 1.798e308";
        assert_eq!(floats.map(|value| float(value, DIGITS)).join(" "), expected);
    }

    #[test]
    fn a_duration_that_rounds_up_takes_the_next_unit() {
        let nanos = [0.0, 999.0, 999.6, 1200.0, 999_700.0, 45.64e6, 3.6e12];
        let expected = ["0 ns", "999 ns", "1.00 µs", "1.20 µs", "1.00 ms", "45.6 ms", "3,600 s"];
        assert_eq!(nanos.map(duration), expected);
    }

    #[test]
    fn a_rate_is_never_rounded_to_none_or_all() {
        assert_eq!(rate(199_643, 200_847), "99.40%");
        assert_eq!(rate(3, 10_000_000), "0.000030%");
        assert_eq!(rate(9_999_999, 10_000_000), "99.99999%");
        assert_eq!(rate(1, u64::MAX), "0.0000000000000000054%");
        assert_eq!(rate(u64::MAX - 1, u64::MAX), "99.99999999999999999%");
        assert_eq!([share(0, 0), share(0, 7), share(7, 7)], ["0.0%", "0.0%", "100.0%"]);
        let rough = [0, 1, 5000, 9999, 10_000].map(|part| rough_share(part, 10_000));
        assert_eq!(rough, ["0.0%", "<0.1%", "50.0%", ">99.9%", "100.0%"]);
    }

    #[test]
    fn quotients_are_exact() {
        assert_eq!(quotient(4_036_955_604, 80_381), "50222.75916");
        assert_eq!(quotient(i128::from(u64::MAX) * 2 - 1, 2), "18446744073709551614.5");
        assert_eq!([quotient(-1, 10_000_000), quotient(-19_999_999, 10_000_000)], ["0", "-2"]);
        for sum in -300..300 {
            assert_eq!(quotient(sum, 128), trimmed(&format!("{:.6}", sum as f64 / 128.0)));
        }
    }

    #[test]
    fn r_is_rounded_to_one_only_for_a_straight_line() {
        let texts = [0.75593, -0.99996, 1.0 - 1e-15, -1.0, -0.0001].map(|r| coefficient(r, 3));
        assert_eq!(texts, ["0.756", "-0.99996", "1.000", "-1.000", "0.000"]);
    }
}
