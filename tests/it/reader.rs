//! What an exporter reads of a profile: units, sites, distributions and the call tree.

use std::time::{Duration, SystemTime};

use fastrand::Rng;
use vprof::{CallNode, Entry, Number, Unit, capture, nhprof, nkprof, nvprof, tprof};

#[test]
fn a_probe_has_its_unit_and_each_of_its_sites() {
    let started = SystemTime::now() - Duration::from_millis(1);
    let (line, profile) = capture(|| {
        nvprof!("read twice", 1);
        (0..2).for_each(|_| _ = nvprof!("read twice", 2));
        nvprof!("read rate", true);
        nkprof!("read waits", 'a', Duration::from_millis(1));
        nkprof!("read keys", 'a');
        line!() - 5
    });

    let unit = |name| profile.get(name).unwrap().unit();
    let units = ["read twice", "read rate", "read waits", "read keys"].map(unit);
    assert_eq!(units, [Some(Unit::Plain), Some(Unit::Bool), Some(Unit::Nanos), None]);
    let sites = Vec::from_iter(profile.get("read twice").unwrap().sites());
    let counts = sites.iter().map(|site| (site.line(), site.count()));
    assert_eq!(Vec::from_iter(counts), [(line, 1), (line + 1, 2)]);
    let place = (sites[0].package(), sites[0].module(), sites[0].file(), sites[0].column());
    assert_eq!(place, ("vprof", module_path!(), file!(), 9));
    assert!(profile.program().unwrap().starts_with("it"));
    assert!((started..=SystemTime::now()).contains(&profile.taken_at().unwrap()));
}

#[track_caller]
fn has_distribution(entry: &Entry, values: impl Iterator<Item = Number> + Clone) {
    let buckets = entry.distribution();
    assert!(buckets.is_sorted_by(|a, b| a.high() < b.low()), "{entry:?}");
    for bucket in &buckets {
        let inside = values.clone().filter(|value| (bucket.low()..=bucket.high()).contains(value));
        assert_eq!(bucket.count(), inside.count() as u64, "{bucket:?}");
    }
    assert_eq!(buckets.iter().map(|bucket| bucket.count()).sum::<u64>(), entry.count());
    assert_eq!(
        (entry.min(), entry.max()),
        (buckets.first().map(|first| first.low()), buckets.last().map(|last| last.high()))
    );
}

#[test]
fn each_bucket_counts_the_values_in_its_range() {
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let ints = Vec::from_iter((0..200).map(|_| random.i64(..) >> random.u32(..64)));
        // One float in four is so small beside the others that it shares the bucket of zero.
        let float = |int: &i64| *int as f64 * if int % 4 == 1 { 1e-40 } else { 0.3 };
        let floats = Vec::from_iter(ints.iter().map(float));
        let ((), profile) = capture(|| {
            for (&int, &float) in ints.iter().zip(&floats) {
                nvprof!("read ints", int);
                nvprof!("read floats", float);
                nhprof!("read int bounds", int, [-7.5, 0, 1000]);
                nhprof!("read float bounds", float, [-7.5, 0, 1000]);
            }
        });
        for name in ["read ints", "read int bounds"] {
            has_distribution(profile.get(name).unwrap(), ints.iter().map(|&int| int.into()));
        }
        for name in ["read floats", "read float bounds"] {
            has_distribution(profile.get(name).unwrap(), floats.iter().map(|&float| float.into()));
        }
    }
}

#[test]
fn the_call_tree_has_each_path_with_its_calls_and_own_time() {
    fn descend(depth: u32) {
        tprof!("read inner");
        if depth > 0 {
            descend(depth - 1);
        }
    }
    let ((), profile) = capture(|| {
        tprof!("read outer");
        (0..3).for_each(|_| descend(2));
    });

    let nodes = profile.call_tree();
    let paths = nodes.iter().map(|node| {
        (node.parent(), node.entry().unwrap().name(), node.calls(), node.is_recursion())
    });
    let expected = [
        (None, "read outer", 1, false),
        (Some(0), "read inner", 3, false),
        (Some(1), "read inner", 6, true),
    ];
    assert_eq!(Vec::from_iter(paths), expected);
    let all: Duration = nodes.iter().map(CallNode::self_time).sum();
    assert_eq!(profile.get("read outer").unwrap().sum(), all.as_nanos() as u64);
}
