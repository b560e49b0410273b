//! Counts as text, for the notes of a profile as well as for reports.

/// A whole number in full, grouped by commas.
pub fn count(count: impl Into<i128>) -> String {
    grouped(&count.into().to_string())
}

/// A count and its noun, which takes an `s` unless there is one: `1,024 keys`.
pub fn counted(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// `plain`, a decimal, with commas in its whole part.
pub fn grouped(plain: &str) -> String {
    let first = usize::from(plain.starts_with('-'));
    let point = plain.find('.').unwrap_or(plain.len());
    let mut text = String::with_capacity(plain.len() * 4 / 3);
    for (at, digit) in plain.char_indices() {
        if first < at && at < point && (point - at).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}
