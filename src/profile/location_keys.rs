//! Matching `Location` keys between two checkouts of one program.
//!
//! The compiler gives a file outside the workspace an absolute path, which differs from checkout to
//! checkout. A key keeps that text, and is saved and merged under it. Only to show or compare
//! profiles is the part of the path above the package's folder left out.

use std::collections::HashMap;

use super::model::Model;
use crate::stats::key_counts::KeyCounts;
use crate::stats::key_text::{KeyText, KeyType};

/// The folders of a package in which cargo looks for source files.
const SOURCE_FOLDERS: [&str; 4] = ["/src/", "/tests/", "/examples/", "/benches/"];

/// The names of the packages whose folders a profile knows, because they have probes.
pub struct Packages<'a>(HashMap<String, &'a str>);

impl<'a> Packages<'a> {
    /// The packages of `model`, or `None` if `keys` has no use for them.
    pub fn for_keys(model: &'a Model, keys: &KeyCounts) -> Option<Packages<'a>> {
        keys.keys.keys().find(|key| !locations(key).is_empty())?;
        let known = model.sources.iter().filter(|source| !source.package.is_empty());
        let folders = known.filter_map(|source| {
            Some((split(&source.path.replace('\\', "/"))?.0.to_owned(), &*source.package))
        });
        Some(Packages(folders.collect()))
    }

    /// `key` as it is in any checkout: each absolute path starts at the name of its package.
    pub fn portable(&self, key: &KeyText) -> KeyText {
        let mut text = key.text.clone();
        for range in locations(key).into_iter().rev() {
            text.replace_range(range.clone(), &self.portable_path(&key.text[range]));
        }
        KeyText { key_type: key.key_type, text }
    }

    fn portable_path(&self, path: &str) -> String {
        let path = path.replace('\\', "/");
        let Some((folder, inside)) = split(&path) else { return path };
        let last = folder.rsplit('/').next().unwrap_or_default();
        // A registry's folders are called NAME-VERSION, and a program can hold two versions.
        let is_versioned = |package: &str| {
            let version = last.strip_prefix(package).and_then(|rest| rest.strip_prefix('-'));
            version.is_some_and(|version| version.split('.').count() >= 3)
        };
        let package = self.0.get(folder).copied().filter(|package| !is_versioned(package));
        format!("/{}{inside}", package.unwrap_or(last))
    }

    /// `counts` with the keys that differ only in their checkout added up, under the first text.
    pub fn unify(&self, counts: &KeyCounts) -> KeyCounts {
        let mut unified = KeyCounts { keys: Default::default(), ..counts.clone() };
        let mut first: HashMap<KeyText, &KeyText> = HashMap::new();
        for (key, count) in &counts.keys {
            let shown = *first.entry(self.portable(key)).or_insert(key);
            unified.add_key(shown.clone(), count.clone());
        }
        unified
    }
}

/// An absolute path, cut into its package's folder and the rest.
fn split(path: &str) -> Option<(&str, &str)> {
    let is_absolute = path.starts_with('/') || path.get(1..3) == Some(":/");
    // `src` comes first, since it may have a folder called `tests` of its own.
    let at = SOURCE_FOLDERS.iter().find_map(|folder| path.rfind(folder)).or(path.rfind('/'));
    Some(path.split_at(at.filter(|_| is_absolute)?))
}

/// Where the text of `key` has a location: all of it, or some members of a tuple or an `Option`.
fn locations(key: &KeyText) -> Vec<std::ops::Range<usize>> {
    let text = &key.text;
    let mut found = Vec::new();
    match key.key_type {
        KeyType::Location => found.push(0..text.len()),
        KeyType::Int | KeyType::Bool | KeyType::Char | KeyType::Str | KeyType::LongStr => {}
        _ => {
            // A member that is text is in quotes, so what is bare and ends in `:LINE:COLUMN` is one.
            let (mut start, mut quote, mut escaped) = (0, None, false);
            for (at, letter) in text.char_indices() {
                match (quote, letter) {
                    (Some(_), _) if escaped => escaped = false,
                    (Some(_), '\\') => escaped = true,
                    (Some(open), _) => quote = Some(open).filter(|&open| open != letter),
                    (None, ' ') if at == start => start += 1,
                    (None, '"' | '\'') if at == start => quote = Some(letter),
                    (None, ',' | ')') if ends_in_line_and_column(&text[start..at]) => {
                        found.push(start..at);
                        start = at + 1;
                    }
                    (None, '(' | ',') => start = at + 1,
                    (None, _) => {}
                }
            }
        }
    }
    found
}

fn ends_in_line_and_column(text: &str) -> bool {
    let numbers = text.rsplit(':').take_while(|part| part.parse::<u32>().is_ok());
    numbers.count() >= 2
}

#[cfg(test)]
mod tests {
    use super::*;

    fn portable(key_type: KeyType, text: &str) -> String {
        let known = [("/home/a/old", "parser"), ("/registry/index/lexer-1.2.3", "lexer")];
        let packages = Packages(known.map(|(folder, name)| (folder.to_owned(), name)).into());
        packages.portable(&KeyText { key_type, text: text.to_owned() }).text
    }

    #[test]
    fn an_absolute_path_starts_at_its_package() {
        for (text, expected) in [
            ("src/main.rs:1:2", "src/main.rs:1:2"),
            (r"src\main.rs:1:2", "src/main.rs:1:2"),
            ("/home/a/old/src/tests/x.rs:1:2", "/parser/src/tests/x.rs:1:2"),
            ("/home/a/src/codec/src/x.rs:1:2", "/codec/src/x.rs:1:2"),
            (r"C:\work\codec\examples\x.rs:1:2", "/codec/examples/x.rs:1:2"),
            ("/work/codec/lib.rs:1:2", "/codec/lib.rs:1:2"),
            ("/registry/index/lexer-1.2.3/src/x.rs:1:2", "/lexer-1.2.3/src/x.rs:1:2"),
        ] {
            assert_eq!(portable(KeyType::Location, text), expected);
        }
    }

    #[test]
    fn members_of_tuples_count_and_strings_do_not() {
        let tuple =
            r#"('"', "\", /w/a/src/x.rs:1:2)", (/w/a b/src/x.rs:1:2, 3), /w/c/src/y.rs:4:5)"#;
        let expected =
            r#"('"', "\", /w/a/src/x.rs:1:2)", (/a b/src/x.rs:1:2, 3), /c/src/y.rs:4:5)"#;
        assert_eq!(portable(KeyType::Tuple, tuple), expected);
        assert_eq!(portable(KeyType::Str, "/w/a/src/x.rs:1:2"), "/w/a/src/x.rs:1:2");
    }
}
