//! Explicit counters, as the oracle for block counts.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::Location;
use vprof::{Kind, Profile};

thread_local! {
    static MARKS: RefCell<BTreeMap<u32, u64>> = RefCell::default();
}

/// Counts a visit to the caller's line.
#[track_caller]
pub fn mark() -> u32 {
    let line = Location::caller().line();
    MARKS.with_borrow_mut(|marks| *marks.entry(line).or_default() += 1);
    0
}

fn blocks(profile: &Profile) -> impl Iterator<Item = (u32, u64)> {
    let blocks = profile.iter().filter(|entry| entry.kind() == Kind::Block);
    blocks.map(|entry| (entry.line(), entry.count()))
}

/// Runs `function`, which is `name` in a module `blocks`, on random numbers. Each of its blocks must
/// run, and as often as its mark.
pub fn check<R>(name: &str, function: impl Fn(u32) -> R) {
    let mut random = fastrand::Rng::with_seed(5);
    let ((), profile) = vprof::capture(|| (0..300).for_each(|_| drop(function(random.u32(..40)))));
    let mut counted: Vec<_> = blocks(&profile).filter(|&(_, count)| count > 0).collect();
    counted.sort();
    assert_eq!(counted, Vec::from_iter(MARKS.take()));

    let known = vprof::snapshot().filter(&format!("*::blocks::{name}"));
    assert_eq!(blocks(&known).count(), counted.len(), "a block that never ran");
}
