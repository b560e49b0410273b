//! Matches any pattern against any name, module and file, given as four lines.

#![no_main]
#![allow(dead_code, reason = "the library's module has more than is used here")]

#[path = "../../src/pattern.rs"]
mod pattern;

use pattern::{Subject, hashes, literal_hash, matches, unmatched};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.split('\n');
    let [typed, name, module, file] = [(); 4].map(|()| lines.next().unwrap_or_default());
    let subject = Subject { name, function: None, module, file };
    let chosen = matches(typed, subject);
    assert_eq!(matches(&format!(" ,{typed} , "), subject), chosen);
    assert!(!matches(&format!("-*,{typed}"), subject));
    assert!(!chosen || matches(&format!("*,{typed}"), subject));
    assert!(chosen || unmatched(typed, &[subject]).is_some());
    // A pattern without a star is looked up by its hash, which must find all that it chooses.
    if let Some(hash) = literal_hash(typed).filter(|_| chosen) {
        assert!(hashes(subject).any(|found| found == hash));
    }

    // A pattern has no way to spell a space at either end, or a backslash before what it escapes.
    if !name.is_empty() && name.trim() == name && !name.contains('\\') {
        let escaped = name.replace(',', r"\,").replace('*', r"\*").replace('-', r"\-");
        assert!(matches(&escaped, subject));
        assert!(!matches(&format!("*,-{escaped}"), subject));
    }
});
