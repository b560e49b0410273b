//! What a probe returns, and which sites share a row.

use std::time::Duration;

use vprof::{Entry, Kind, Number, capture, hprof, kprof, nhprof, nvprof, vprof};

fn counts(entries: Vec<&Entry>) -> Vec<u64> {
    entries.into_iter().map(Entry::count).collect()
}

#[test]
fn a_probe_evaluates_its_value_once_and_returns_it() {
    let mut calls = 0;
    let mut next = || {
        calls += 1;
        calls
    };
    let returned = [
        vprof!(next()),
        nvprof!("returned", next()),
        hprof!(next(), [1]),
        nhprof!("returned too", next(), 1, 5),
        vprof!(next(), |_| ()),
        kprof!("key", next()),
    ];
    assert_eq!(returned, [1, 2, 3, 4, 5, 6]);
}

#[test]
fn two_probes_on_one_line_are_two_rows() {
    let same_line = 1;
    let (_, profile) = capture(|| (vprof!(same_line), vprof!(same_line)));
    assert_eq!(counts(profile.get_all("same_line")), [1, 1]);
}

#[test]
fn sites_of_one_name_merge_and_can_be_told_apart() {
    mod elsewhere {
        pub fn hit() {
            vprof::nvprof!("merged", -4_i8);
            vprof::nvprof!("merged", u64::MAX);
        }
    }
    let (line, profile) = capture(|| {
        elsewhere::hit();
        (1..=3_u8).for_each(|value| _ = nvprof!("merged", value));
        line!() - 1
    });
    let [merged] = profile.get_all("merged")[..] else { panic!("{profile}") };
    assert_eq!((merged.count(), merged.sum()), (5, Number::Int(i128::from(u64::MAX) + 2)));
    assert_eq!(merged.quantile(0.5).unwrap(), 2);
    assert_eq!(merged.line(), line - 6);
    assert_eq!(counts(profile.by_site().get_all("merged")), [1, 1, 3]);
}

#[test]
fn integers_and_floats_merge_as_floats_at_one_site_or_two() {
    fn generic(value: impl vprof::Value) {
        nvprof!("one site", value);
    }
    let ((), profile) = capture(|| {
        generic(3_u8);
        generic(0.5);
        generic(-2_i64);
        nvprof!("two sites", 3);
        nvprof!("two sites", 0.5);
        nvprof!("two sites", -2);
    });
    for name in ["one site", "two sites"] {
        let [probe] = profile.get_all(name)[..] else { panic!("{profile}") };
        assert!(matches!(
            (probe.sum(), probe.max()),
            (Number::Float(1.5), Some(Number::Float(3.0)))
        ));
        assert!((probe.quantile(0.5).unwrap().as_f64() - 0.5).abs() <= 0.005);
    }
}

#[test]
fn sites_whose_units_or_bounds_differ_stay_apart() {
    let ((), profile) = capture(|| {
        nvprof!("units", 5);
        nvprof!("units", Duration::from_nanos(7));
        nvprof!("units", true);
        nhprof!("bounds", 5, [8]);
        nhprof!("bounds", 5, [4]);
        nhprof!("bounds", 9, [8.0]);
    });
    let mut sums: Vec<_> = profile.get_all("units").iter().map(|p| p.sum().as_i128()).collect();
    sums.sort();
    assert_eq!(sums, [Some(1), Some(5), Some(7)]);
    let buckets: Vec<_> = profile.get_all("bounds").iter().map(|p| p.buckets().unwrap()).collect();
    assert_eq!(buckets, [[1, 1], [0, 1]]);
}

#[test]
fn each_spelling_of_bounds_puts_a_value_on_a_bound_above_it() {
    const BOUNDS: [u32; 4] = [1000, 5000, 5001, 10000];
    let ((), profile) = capture(|| {
        for spelt in [999, 1000, 4999, 5000, 5001, 10000, 10001] {
            hprof!(spelt, [1000, 5000, 5001, 10000]);
            hprof!(spelt, 4, 1000, 5000, 5001, 10000,);
            hprof!(spelt, BOUNDS);
            hprof!(spelt, [999.5, 5e3, 5000.1, 10_000.0], |_| ());
        }
    });
    let probes = profile.get_all("spelt");
    assert_eq!(probes.len(), 4);
    assert_eq!(probes[0].bounds(), BOUNDS);
    for probe in probes {
        assert_eq!((probe.kind(), probe.buckets()), (Kind::Histogram, Some(&[1, 2, 1, 1, 2][..])));
    }
}

#[test]
fn a_probe_that_was_never_hit_is_known() {
    if std::hint::black_box(false) {
        nvprof!("never reached", 1);
    }
    let profile = vprof::snapshot();
    let probe = profile.get("never reached").unwrap();
    assert_eq!(
        (probe.count(), probe.min(), probe.mean(), probe.quantile(0.5)),
        (0, None, None, None)
    );
}
