//! A function's path, from the `type_name` of an item declared inside it.
//!
//! Only the compiler knows which type a lone method belongs to. It spells paths in several ways,
//! which all become `module::Type::method` or `module::<Type as Trait>::method`.

use crate::record::memory::{self, SystemVec};

/// The path of the function that holds the item `marker`, in `module`, and then `suffix`.
pub fn of(marker: &str, module: &str, suffix: &str) -> &'static str {
    let path = marker.rsplit_once("::").map_or(marker, |(path, _)| path);
    let within = path.strip_prefix(module).and_then(|rest| rest.strip_prefix("::"));
    let mut name = SystemVec::<u8>::new();
    if within.is_some() || path.starts_with('<') {
        name.extend(module.bytes());
    }
    for segment in split_outside_brackets(within.unwrap_or(path), "::")
        .filter(|segment| !segment.starts_with('{'))
    {
        if !name.is_empty() {
            name.extend(*b"::");
        }
        let header = segment.strip_prefix("<impl ").and_then(|header| header.strip_suffix('>'));
        let mut parts = split_outside_brackets(header.unwrap_or(segment), " for ");
        match (parts.next(), parts.next()) {
            (Some(of_trait), Some(of_type)) => ["<", of_type, " as ", of_trait, ">"]
                .iter()
                .for_each(|part| shorten(part, &mut name)),
            (only, _) => shorten(only.unwrap_or(segment), &mut name),
        }
    }
    name.extend(suffix.bytes());
    memory::leak_text(str::from_utf8(&name).unwrap_or(path))
}

fn split_outside_brackets<'a>(text: &'a str, separator: &'a str) -> impl Iterator<Item = &'a str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (text, mut depth) = (rest?, 0);
        let end = text.char_indices().find(|&(at, letter)| {
            depth +=
                i32::from(letter == '<') - i32::from(letter == '>' && !text[..at].ends_with('-'));
            depth == 0 && text[at..].starts_with(separator)
        });
        rest = end.map(|(at, _)| &text[at + separator.len()..]);
        Some(end.map_or(text, |(at, _)| &text[..at]))
    })
}

/// Appends `text` without the paths before its names, and without arguments like `<'_, _>`.
fn shorten(mut text: &str, name: &mut SystemVec<u8>) {
    let mut word_start = name.len();
    while let Some(letter) = text.chars().next() {
        let placeholders =
            text.strip_prefix('<').map(|rest| rest.trim_start_matches(['_', '\'', ',', ' ']));
        if let Some(rest) = text.strip_prefix("::").filter(|_| word_start < name.len()) {
            name.truncate(word_start);
            text = rest;
        } else if let Some(rest) = placeholders.and_then(|rest| rest.strip_prefix('>')) {
            text = rest;
        } else {
            let (first, rest) = text.split_at(letter.len_utf8());
            name.extend(first.bytes());
            if !letter.is_alphanumeric() && letter != '_' {
                word_start = name.len();
            }
            text = rest;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_spelling_of_the_compiler_gives_one_of_ours() {
        for (compiler, ours) in [
            ("a::m::f", "a::m::f"),
            ("a::m::f::{{closure}}::{{closure}}", "a::m::f"),
            ("a::m::outer::{{closure}}::inner", "a::m::outer::inner"),
            ("a::m::Stack<'_, _>::new", "a::m::Stack::new"),
            ("a::m::Stack<alloc::string::String>::new", "a::m::Stack<String>::new"),
            ("a::m::<impl a::Stack<_>>::new", "a::m::Stack::new"),
            ("<a::m::Stack<_> as core::fmt::Display>::fmt", "a::m::<Stack as Display>::fmt"),
            ("<[u8; 4] as a::m::Sum>::sum", "a::m::<[u8; 4] as Sum>::sum"),
            (
                "a::m::<impl core::convert::From<fn() -> u8> for a::X>::from",
                "a::m::<X as From<fn() -> u8>>::from",
            ),
            ("a::test::m::f", "a::test::m::f"),
        ] {
            assert_eq!(super::of(&format!("{compiler}::Marker"), "a::m", ""), ours);
        }
    }
}
