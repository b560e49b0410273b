//! `Entry::sd`, and the table's column.

use fastrand::Rng;
use vprof::{Profile, nvprof};

use super::{is_near, mean_and_sd, recorded_both_ways};
use crate::support::{cell, isolated};

/// Distances from a base, of any scale, in one of several shapes.
fn offsets(random: &mut Rng) -> Vec<i64> {
    let (top, shape) = (1_i64 << random.u32(..40), random.u8(..4));
    let count = 1 << random.u32(..10);
    let offset = |_| match shape {
        0 => random.i64(-top..=top),
        1 => random.i64(0..=top) >> random.u32(..20),
        2 => top * i64::from(random.bool()),
        _ => top * i64::from(random.u8(..50) == 0) + random.i64(0..3),
    };
    (0..count).map(offset).collect()
}

/// The upper bound that the table shows, if it does.
fn upper_bound(profile: &Profile, name: &str) -> Option<f64> {
    let table = profile.filter(name).to_string();
    let mut bounds = table.split_whitespace().filter_map(|word| word.strip_prefix('≤'));
    bounds.next()?.replace(',', "").parse().ok()
}

/// Checks the deviation of `name`, and gives whether it is an estimate, or `None` for a bound.
fn check(profile: &Profile, name: &str, truth: f64) -> Option<bool> {
    let Some(sd) = profile.get(name).unwrap().sd() else {
        assert!(upper_bound(profile, name).unwrap() >= truth * (1.0 - 1e-12), "{truth}\n{profile}");
        assert_eq!(cell(profile, name, "sd"), "");
        return None;
    };
    let is_estimate = cell(profile, name, "sd_estimated") == "1";
    assert!(is_near(sd, truth, if is_estimate { 0.1 } else { 1e-12 }), "{truth}\n{profile}");
    assert_eq!(cell(profile, name, "sd").parse(), Ok(sd));
    Some(is_estimate)
}

#[test]
fn a_deviation_is_exact_or_within_a_tenth_or_an_upper_bound() {
    isolated(|| {
        let mut outcomes = std::collections::BTreeMap::new();
        for seed in 0..150 {
            let random = &mut Rng::with_seed(seed);
            let base = if random.bool() { 0 } else { random.i64(..) >> random.u32(12..64) };
            let offsets = offsets(random);
            let truth = mean_and_sd(&Vec::from_iter(offsets.iter().map(|&at| at as f64))).1;
            let values = Vec::from_iter(offsets.iter().map(|offset| base + offset));
            let record = |&value: &i64| {
                nvprof!("integers", value);
                nvprof!("floats", value as f64 / 1024.0);
            };
            for profile in recorded_both_ways(&values, random, record) {
                let outcome = check(&profile, "integers", truth);
                assert!(outcome == Some(false) || values.iter().any(|value| value.abs() > 255));
                for outcome in [outcome, check(&profile, "floats", truth / 1024.0)] {
                    *outcomes.entry(outcome).or_insert(0) += 1;
                }
            }
        }
        assert!(outcomes.len() == 3 && outcomes.values().all(|&times| times > 30), "{outcomes:?}");
    });
}

#[test]
fn large_values_close_together_get_only_a_bound() {
    let record = |step: u64| _ = nvprof!("close together", 1_000_000_000 + step);
    let profile = vprof::capture(|| (1..=3).for_each(record)).1;
    assert_eq!(profile.get("close together").unwrap().sd(), None);
    assert_eq!(upper_bound(&profile, "close together"), Some(1.0));
}

#[test]
fn the_widest_floats_have_a_deviation() {
    let record = |value: f64| _ = nvprof!("widest", value);
    let profile = vprof::capture(|| [f64::MIN, f64::MAX].map(record)).1;
    assert!(is_near(profile.get("widest").unwrap().sd().unwrap(), f64::MAX, 0.01));
    assert!(profile.filter("widest").to_string().contains("e308"));
}
