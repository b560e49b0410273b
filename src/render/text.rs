//! Users' text on a terminal: making it harmless, measuring it and shortening it.

use std::borrow::Cow;
use std::collections::HashMap;

/// Whether a terminal would obey `letter`, reorder the line for it or show nothing at all.
///
/// The joiners U+200C and U+200D pass, since Persian and emoji are spelled with them.
pub fn is_unsafe(letter: char) -> bool {
    letter.is_control()
        || matches!(letter,
            '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}')
}

/// `text` on one line, with each [unsafe](is_unsafe) character written as in a Rust string.
pub fn safe(text: &str) -> Cow<'_, str> {
    escape(text, is_unsafe)
}

/// `text` with the characters that `chosen` accepts written as in a Rust string.
pub fn escape(text: &str, chosen: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&chosen) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for letter in text.chars() {
        if chosen(letter) { escaped.extend(letter.escape_default()) } else { escaped.push(letter) }
    }
    Cow::Owned(escaped)
}

/// `text` as one cell of csv, which no spreadsheet runs as a formula. Line feeds and tabs are kept,
/// since quoting makes them harmless.
pub fn csv_cell(text: &str) -> String {
    let mut cell =
        escape(text, |letter| is_unsafe(letter) && !matches!(letter, '\n' | '\t')).into_owned();
    let formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if formula || cell.starts_with(['\t', '\n']) {
        cell.insert(0, '\'');
    }
    // Some spreadsheets split at semicolons and tabs too, and some readers trim bare cells.
    if cell.contains([',', '"', '\n', '\t', ';']) || cell.trim() != cell {
        return format!("\"{}\"", cell.replace('"', "\"\""));
    }
    cell
}

/// Source code on one line: each line break and the indentation around it becomes one space.
pub fn joined(code: &str) -> String {
    code.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The columns that [`safe`] text takes.
pub fn width(text: &str) -> usize {
    #[cfg(any(feature = "enabled", feature = "load"))]
    return unicode_width::UnicodeWidthStr::width(text);
    // Without either feature every profile is empty, so there is no users' text to measure.
    #[cfg(not(any(feature = "enabled", feature = "load")))]
    return text.chars().count();
}

/// The longest start of `text` that fits in `room` columns.
fn head(text: &str, room: usize) -> &str {
    let ends: Vec<usize> = boundaries(text).take(reach(room)).collect();
    &text[..ends[ends.partition_point(|&end| width(&text[..end]) <= room).saturating_sub(1)]]
}

/// The longest end of `text` that fits in `room` columns.
fn tail(text: &str, room: usize) -> &str {
    let starts: Vec<usize> = boundaries(text).rev().take(reach(room)).collect();
    let fitting = starts.partition_point(|&start| width(&text[start..]) <= room);
    &text[starts[fitting.saturating_sub(1)]..]
}

fn boundaries(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    text.char_indices().map(|(at, _)| at).chain([text.len()])
}

/// How many characters are worth trying for `room` columns, given that accents take none.
fn reach(room: usize) -> usize {
    room.saturating_mul(4).saturating_add(1)
}

/// [`safe`] text in at most `room` columns. A path loses its first modules, and anything else its
/// middle.
pub fn shorten(text: &str, room: usize) -> String {
    if width(text) <= room {
        return text.to_owned();
    }
    let room = room.saturating_sub(1);
    let is_path = !text.contains(['(', '.', '[']) && (!text.contains(' ') || text.contains(">::"));
    let end = tail(text, room);
    if let Some(at) = end.find("::").filter(|_| is_path) {
        return format!("…{}", &end[at..]);
    }
    let start = head(text, room.div_ceil(2));
    format!("{start}…{}", tail(text, room.saturating_sub(width(start))))
}

/// Each of `names` [shortened](shorten), keeping the part that tells it from the others.
///
/// Names that differ stay different, even where that takes more than `room` columns.
pub fn shorten_apart(names: &[&str], room: usize) -> Vec<String> {
    let mut short: Vec<String> = names.iter().map(|name| shorten(name, room)).collect();
    for clash in clashes(names, &short) {
        let alike: Vec<&str> = clash.iter().map(|&at| names[at]).collect();
        for (at, name) in clash.into_iter().zip(around_differences(&alike, room)) {
            short[at] = name;
        }
    }
    for at in clashes(names, &short).into_iter().flatten() {
        short[at] = names[at].to_owned();
    }
    short
}

/// The sets of positions at which different names have one short form.
fn clashes(names: &[&str], short: &[String]) -> Vec<Vec<usize>> {
    let mut sets: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, name) in short.iter().enumerate() {
        sets.entry(name).or_default().push(at);
    }
    sets.into_values().filter(|set| set.iter().any(|&at| names[at] != names[set[0]])).collect()
}

/// Short forms that spend their room on what lies between the names' common start and end.
fn around_differences(names: &[&str], room: usize) -> Vec<String> {
    const LEAST_ROOM: usize = 8;
    if room < LEAST_ROOM {
        return names.iter().map(|&name| name.to_owned()).collect();
    }
    let first = names[0];
    let start = names.iter().map(|name| shared(first.chars(), name.chars())).min().unwrap_or(0);
    let from_end = |name: &&str| shared(first[start..].chars().rev(), name[start..].chars().rev());
    let end = names.iter().map(from_end).min().unwrap_or(0);
    let (before, after) = (&first[..start], &first[first.len() - end..]);

    let cores: Vec<&str> = names.iter().map(|name| &name[start..name.len() - end]).collect();
    let cores = shorten_apart(&cores, room - 2);
    let spare = room.saturating_sub(cores.iter().map(|core| width(core)).max().unwrap_or(0));
    let after = context(after, (spare / 2).max(spare.saturating_sub(width(before))), false);
    let before = context(before, spare.saturating_sub(width(&after)), true);
    cores.iter().map(|core| format!("{before}{core}{after}")).collect()
}

/// The bytes for which two runs of characters agree.
fn shared(left: impl Iterator<Item = char>, right: impl Iterator<Item = char>) -> usize {
    left.zip(right).take_while(|(a, b)| a == b).map(|(letter, _)| letter.len_utf8()).sum()
}

/// The part of `text` that is next to a difference, which follows it if `leading`.
fn context(text: &str, room: usize, leading: bool) -> String {
    match (width(text) <= room, leading) {
        (true, _) => text.to_owned(),
        (false, true) => format!("…{}", tail(text, room.saturating_sub(1))),
        (false, false) => format!("{}…", head(text, room.saturating_sub(1))),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn controls_and_overrides_are_spelled_out() {
        assert_eq!(safe("a\n\x1b[2J\u{9b}\u{202e}é"), r"a\n\u{1b}[2J\u{9b}\u{202e}é");
    }

    #[test]
    fn a_path_keeps_its_end_and_an_expression_both_ends() {
        assert_eq!(shorten("app::syntax::Parser::next", 18), "…::Parser::next");
        assert_eq!(shorten("self.window.len() - start", 15), "self.wi…- start");
        assert_eq!(shorten("longest_match == u8::MAX", 15), "longest…u8::MAX");
    }

    #[test]
    fn a_difference_in_the_middle_is_kept() {
        let names = ["left", "right"].map(|side| format!("self.tree.nodes[i].{side}.weight.get()"));
        let short = shorten_apart(&[&names[0], &names[1]], 16);
        assert_eq!(short, ["…s[i].left.wei…", "…s[i].right.wei…"]);
    }

    #[test]
    fn different_names_stay_different_and_nearly_always_fit() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut all, mut fitting) = (0, 0);
        for _ in 0..300 {
            let mut name = || -> String {
                let part = |_| ["::same_words", "::同じ言葉", "e\u{301}"][random.usize(..9) / 4];
                (0..6).map(part).collect()
            };
            let names: Vec<String> = (0..6).map(|_| name()).collect();
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            let short = shorten_apart(&names, 30);
            assert_eq!(
                HashSet::<_>::from_iter(&short).len(),
                HashSet::<_>::from_iter(&names).len()
            );
            all += short.len();
            fitting += short.iter().filter(|name| width(name) <= 30).count();
        }
        assert!(fitting * 100 >= all * 95, "{fitting} of {all}");
    }
}
