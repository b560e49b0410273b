//! The figures of a pair probe as people read them.

use super::figure::{self, DIGITS, Scale};
use crate::profile::correlation::Correlation;
use crate::stats::series::Unit;

/// Pearson's r to three decimals, or more where those would round it to 1 or -1.
pub fn r(r: f64) -> String {
    // A perfect line can come out a few roundings short of 1.
    const MOST_DECIMALS: usize = 9;
    let short_of_one = (3..=MOST_DECIMALS)
        .map(|decimals| format!("{:.decimals$}", r.abs()))
        .find(|text| text.starts_with('0'));
    let magnitude = short_of_one.unwrap_or_else(|| "1.000".to_owned());
    format!("{}{magnitude}", if r < 0.0 && magnitude != "0.000" { "-" } else { "" })
}

/// How much y rises for each step of x, which for a duration is a nanosecond.
pub fn slope(correlation: &Correlation) -> Option<String> {
    let slope = correlation.slope()?;
    Some(match correlation.units() {
        [Unit::Nanos, Unit::Nanos] => figure::float(slope, DIGITS),
        [Unit::Nanos, _] => format!("{}/ns", figure::float(slope, DIGITS)),
        [_, Unit::Nanos] => figure::duration(slope),
        _ => figure::float(slope, DIGITS),
    })
}

/// The mean and the standard deviation of x, and then those of y.
pub fn sides(correlation: &Correlation) -> [String; 4] {
    let [[mean_x, sd_x], [mean_y, sd_y]] = [0, 1].map(|side| {
        let (unit, mean) = (correlation.units()[side], correlation.means()[side]);
        let sd = correlation.sds()[side];
        let reach = sd.unwrap_or(0.0);
        let mean = Scale::spanning(unit, mean - reach, mean + reach).value(mean.into());
        [mean, sd.map(|sd| Scale::of(unit).value(sd.into())).unwrap_or_default()]
    });
    [mean_x, sd_x, mean_y, sd_y]
}

#[cfg(test)]
mod tests {
    #[test]
    fn r_is_rounded_to_one_only_for_a_straight_line() {
        let texts = [0.75593, -0.99996, 1.0 - 1e-15, -1.0, -0.0001].map(super::r);
        assert_eq!(texts, ["0.756", "-0.99996", "1.000", "-1.000", "0.000"]);
    }
}
