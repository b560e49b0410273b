//! Key probes.

use std::cell::RefCell;
use std::collections::HashMap;

use vprof::nkprof;

use crate::cases::{RACY, case};
use crate::race::Case;

pub fn cases<'a>(uniform: &'a [u64], words: &'a [&'a str]) -> Vec<Case<'a>> {
    thread_local!(static MAP: RefCell<HashMap<String, u64>> = RefCell::default());
    let count_in_map = |word: &str| {
        MAP.with_borrow_mut(|map| match map.get_mut(word) {
            Some(count) => *count += 1,
            None => _ = map.insert(word.to_owned(), 1),
        });
    };
    vec![
        case("key, one of 64 integers", uniform, 8, |value| nkprof!("integer", value % 64))
            .at_most(2.0, RACY)
            .counted_as("integer"),
        case("key with a value", uniform, 4, |value| _ = nkprof!("valued", value % 64, value))
            .at_most(3.0, RACY)
            .counted_as("valued"),
        case("thread-local HashMap", words, 1, count_in_map)
            .counted_by(|| MAP.with_borrow(|map| map.values().sum())),
        case("key, a short string", words, 1, |word| nkprof!("string", word))
            .at_most(1.0, "thread-local HashMap")
            .counted_as("string"),
    ]
}
