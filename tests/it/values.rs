//! Value probes against a sorted vector.

use vprof::{capture, vprof};

#[test]
fn a_probe_evaluates_its_value_once_and_returns_it() {
    let mut calls = 0;
    let (returned, profile) = capture(|| {
        vprof!({
            calls += 1;
            7
        })
    });
    assert_eq!((returned, calls), (7, 1));
    assert_eq!(profile.iter().map(|probe| probe.count()).sum::<u64>(), 1);
}
