//! The timing that `cargo vprof --time` uses, which gives up on functions that are too short.

use crate::support::cell;

#[vprof::time(__adaptive)]
fn empty() {}

#[test]
fn a_short_function_is_counted_exactly_and_stops_being_timed_also_in_a_capture() {
    let ((), profile) = vprof::capture(|| (0..200_000).for_each(|_| empty()));
    let name = concat!(module_path!(), "::empty");
    assert_eq!(profile.get(name).unwrap().count(), 200_000);
    // A thread that loses its processor in a timed call makes the function seem long for a while.
    assert!(cell(&profile, name, "untimed").parse::<u64>().unwrap() > 100_000);
}
