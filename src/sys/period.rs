//! A length of time as people type it, for `VPROF_EVERY` and `vprof watch --last`.

use std::time::Duration;

const LEAST: Duration = Duration::from_millis(1);

/// The time that `text` gives with its unit, if that is at least a millisecond.
pub fn parse(text: &str) -> Option<Duration> {
    let (number, unit) = text.split_at(text.find(|letter: char| letter.is_alphabetic())?);
    let seconds = match &*unit.trim().to_ascii_lowercase() {
        "ms" | "msec" | "millis" | "millisecond" | "milliseconds" => 0.001,
        "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hr" | "hour" | "hours" => 3600.0,
        _ => return None,
    };
    let period = Duration::try_from_secs_f64(number.trim().parse::<f64>().ok()? * seconds).ok()?;
    (period >= LEAST).then_some(period)
}
