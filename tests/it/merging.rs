//! Saved parts of a run, merged in any order and grouping, against the run recorded whole.

use std::time::Duration;

use fastrand::Rng;
use serde_json::Value;
use vprof::{Format, Probe, Profile, kprof, nhprof, nkprof, nvprof, tprof};

use crate::support::isolated;

/// The test binary has the sites of all the other tests too.
const HERE: &str = "*/merging.rs";

/// Records each of `parts` by itself. Gives their sum, and the profile of all recorded together.
fn merged_and_whole(parts: &[u64], random: &mut Rng, record: fn(&mut Rng)) -> [Profile; 2] {
    let reloaded = |profile: Profile| Profile::from_json(&profile.render(Format::Json)).unwrap();
    let run = |seeds: &[u64]| {
        let all = || seeds.iter().for_each(|&seed| record(&mut Rng::with_seed(seed)));
        vprof::capture(all).1.filter(HERE)
    };
    let whole = run(parts);
    let mut parts: Vec<Profile> = parts.chunks(1).map(run).map(reloaded).collect();
    loop {
        random.shuffle(&mut parts);
        let mut sum = parts.pop().unwrap();
        let Some(other) = parts.pop() else { return [sum, whole] };
        sum.merge(&other);
        parts.push(reloaded(sum));
    }
}

/// The saved sites and tree, without what depends on the clock or on rounding.
fn exact_parts(profile: &Profile) -> Value {
    fn strip(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(strip),
            Value::Object(members) => {
                let loose =
                    ["runs", "last_run", "float_sum", "by_sign", "sums", "self_ns", "total_ns"];
                members.retain(|key, _| !loose.contains(&&**key));
                members.values_mut().for_each(strip);
            }
            _ => {}
        }
    }
    // Merging with nothing puts the sites in the order that any merge gives.
    let mut sorted = Profile::default();
    sorted.merge(profile);
    let mut value = serde_json::from_str(&sorted.render(Format::Json)).unwrap();
    strip(&mut value);
    value
}

fn generic(value: impl vprof::Value) {
    nvprof!("generic", value);
}

fn walk(random: &mut Rng, depth: u32) {
    match random.u32(..depth + 1) {
        0 => {}
        1 | 2 => {
            tprof!("left");
            walk(random, depth - 1);
        }
        _ => {
            tprof!("right");
            (0..2).for_each(|_| walk(random, depth - 1));
        }
    }
}

fn everything(random: &mut Rng) {
    let (shift, scale) = (random.u32(..64), 2_f64.powi(random.i32(-60..60)));
    for _ in 0..random.usize(..60) {
        let (int, float) = (random.i64(..) >> shift, (random.f64() - 0.2) * scale);
        nvprof!("signed", int);
        nvprof!("wide", random.u128(..) >> (62 + shift));
        nvprof!("float", if random.u8(..20) == 0 { f64::NAN } else { float });
        nvprof!("flag", random.bool());
        nhprof!("bounded", int, [-5, 0, 1000]);
        kprof!(random.u8(..30), int);
        nkprof!("pair", (random.alphabetic(), random.bool()), float);
        Probe::new(["first", "second"][shift as usize % 2]).record(int);
        match shift % 3 {
            0 => generic(int),
            1 => generic(float),
            _ => generic(Duration::from_nanos(int.unsigned_abs())),
        }
    }
    walk(random, 6);
}

#[test]
fn merged_parts_equal_the_whole() {
    isolated(|| {
        for seed in 0..20 {
            let mut random = Rng::with_seed(seed);
            let parts: Vec<u64> = (0..random.usize(1..7)).map(|_| random.u64(..)).collect();
            let [merged, whole] = merged_and_whole(&parts, &mut random, everything);
            assert_eq!(exact_parts(&merged), exact_parts(&whole), "seed {seed}");
            let untimed =
                merged.iter().zip(&whole).filter(|(entry, _)| entry.self_time().is_none());
            for (ours, theirs) in untimed {
                let largest = [theirs.min(), theirs.max()].into_iter().flatten();
                let largest = largest.map(|edge| edge.as_f64().abs()).fold(0.0, f64::max);
                let error = (ours.sum().as_f64() - theirs.sum().as_f64()).abs();
                assert!(error <= largest * 1e-13, "seed {seed}: {ours:?} {theirs:?}");
            }
        }
    });
}

#[test]
fn a_folder_of_many_parts_equals_the_whole() {
    isolated(|| {
        let run = |seeds: std::ops::Range<u64>| {
            let all = || seeds.for_each(|seed| everything(&mut Rng::with_seed(seed)));
            vprof::capture(all).1.filter(HERE)
        };
        let folder = tempfile::tempdir().unwrap();
        for seed in 0..40 {
            let json = run(seed..seed + 1).render(Format::Json);
            std::fs::write(folder.path().join(format!("{seed}.json")), json).unwrap();
        }
        assert_eq!(exact_parts(&Profile::load(folder.path()).unwrap()), exact_parts(&run(0..40)));
    });
}

#[test]
fn saving_and_loading_changes_no_figure() {
    isolated(|| {
        for seed in 0..10 {
            let ((), profile) = vprof::capture(|| everything(&mut Rng::with_seed(seed)));
            let profile = profile.filter(HERE);
            let loaded = Profile::from_json(&profile.render(Format::Json)).unwrap();
            for format in [Format::Csv, Format::Classic, Format::Table] {
                assert_eq!(loaded.render(format), profile.render(format), "seed {seed}");
            }
        }
    });
}

#[test]
fn past_the_limit_of_keys_totals_hold_and_heavy_keys_are_listed() {
    fn many_keys(random: &mut Rng) {
        for hit in 0..6000_u32 {
            // The heavy key has 1.25% of the hits, and comes only once the table is full.
            nkprof!("many", if hit < 5925 { random.u32(1..) } else { 0 }, hit);
        }
    }
    isolated(|| {
        let [merged, _] = merged_and_whole(&[1, 2, 3, 4], &mut Rng::with_seed(5), many_keys);
        let many = merged.get("many").unwrap();
        assert_eq!((many.count(), many.sum().as_i128()), (24_000, Some(4 * 5999 * 6000 / 2)));
        assert!(many.keys().len() <= 4097 && many.key("(other)").is_some());
        assert_eq!(many.keys()[0].text(), "0");
        assert!((290..=300).contains(&many.keys()[0].count()));
    });
}

#[test]
fn a_snapshot_of_running_threads_always_loads() {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    isolated(|| {
        let done = AtomicBool::new(false);
        let failure = std::thread::scope(|scope| {
            scope.spawn(|| {
                let mut random = Rng::with_seed(6);
                while !done.load(Relaxed) {
                    everything(&mut random);
                }
            });
            let failure = (0..40).find_map(|_| {
                vprof::restart("*");
                Profile::from_json(&vprof::snapshot().filter(HERE).render(Format::Json)).err()
            });
            done.store(true, Relaxed);
            failure
        });
        assert!(failure.is_none(), "{failure:?}");
    });
}

#[test]
fn a_profile_loads_the_same_whatever_features_serde_json_has() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1.json");
    let program = crate::crates::build("serde_features", &[]).program("serde_features");
    let output = crate::support::program(&program).arg(path).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let expected = Profile::load(path).unwrap().render(Format::Json);
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
}
