//! Moments as people read them.

/// `2026-01-31 23:59:59.999 UTC` for so many milliseconds since 1970 UTC.
pub fn utc(millis: u64) -> String {
    // The calendar repeats itself every 400 years.
    const CYCLE_DAYS: u64 = 146_097;
    let (seconds, days) = (millis / 1000 % 86_400, millis / 86_400_000);
    let (mut year, mut month, mut day) = (1970 + days / CYCLE_DAYS * 400, 1, days % CYCLE_DAYS);
    while day >= days_in(year, month) {
        day -= days_in(year, month);
        (year, month) = if month == 12 { (year + 1, 1) } else { (year, month + 1) };
    }
    let [hour, minute, second] = [seconds / 3600, seconds / 60 % 60, seconds % 60];
    let (day, millis) = (day + 1, millis % 1000);
    format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{millis:03} UTC")
}

fn days_in(year: u64, month: u8) -> u64 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u64::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_follow_the_leap_years() {
        for (millis, expected) in [
            (0, "1970-01-01 00:00:00.000 UTC"),
            (951_868_799_999, "2000-02-29 23:59:59.999 UTC"),
            (4_107_542_400_000, "2100-03-01 00:00:00.000 UTC"),
            (253_402_300_799_000, "9999-12-31 23:59:59.000 UTC"),
        ] {
            assert_eq!(utc(millis), expected);
        }
    }
}
