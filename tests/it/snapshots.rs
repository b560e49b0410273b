//! `snapshot` and `capture`.

use std::panic::catch_unwind;
use std::sync::Barrier;
use std::thread;

use vprof::{Kind, Profile, capture, nkprof, nvprof, snapshot};

use crate::support::{in_child, isolated};

/// The count, min and max of a probe that was hit.
fn figures(profile: &Profile, name: &str) -> (u64, f64, f64) {
    let probe = profile.get(name).unwrap();
    (probe.count(), probe.min().unwrap().as_f64(), probe.max().unwrap().as_f64())
}

#[test]
fn a_snapshot_is_complete_straight_after_a_scope_and_prints_nothing() {
    let output = in_child(&[("VPROF_FORMAT", "none")], || {
        for round in 1..=50 {
            thread::scope(|scope| {
                (0..4).for_each(|_| _ = scope.spawn(|| nvprof!("scoped", round)))
            });
            assert_eq!(figures(&snapshot(), "scoped"), (4 * round, 1.0, round as f64));
        }
    });
    assert_eq!(output.map(|output| output.stderr).unwrap_or_default(), b"");
}

#[test]
fn a_profile_can_be_searched_narrowed_and_walked() {
    let ((), profile) = capture(|| {
        nkprof!("walk", 'k');
        nvprof!("walk on", 2);
        nvprof!("walk", 1);
    });
    let rows = |profile: &Profile| -> Vec<(Kind, String)> {
        profile.iter().map(|probe| (probe.kind(), probe.name().to_owned())).collect()
    };
    let all =
        [(Kind::Value, "walk on".into()), (Kind::Value, "walk".into()), (Kind::Key, "walk".into())];
    assert_eq!(rows(&profile.filter("walk*")), all);
    assert_eq!(rows(&profile.filter("walk*, -* on")), all[1..]);
    assert_eq!(
        (profile.get("walk").unwrap().kind(), profile.get_all("walk").len()),
        (Kind::Value, 2)
    );
    assert!(profile.get("wal").is_none() && profile.get("walk").unwrap().quantile(1.5).is_none());
}

#[test]
fn captures_nest_and_their_hits_reach_the_whole_profile() {
    let hit = |value: i32| nvprof!("nesting", value);
    hit(0);
    hit(100);
    let (inner, outer) = capture(|| {
        hit(10);
        let inner = capture(|| (hit(20), hit(30))).1;
        hit(40);
        inner
    });
    hit(50);
    assert_eq!(figures(&inner, "nesting"), (2, 20.0, 30.0));
    assert_eq!(figures(&outer, "nesting"), (4, 10.0, 40.0));
    assert_eq!(figures(&snapshot(), "nesting"), (7, 0.0, 100.0));
}

#[test]
fn a_capture_survives_a_panic_in_one_inside_it() {
    let hit = |value: i32| nvprof!("unwound", value);
    let ((), outer) = capture(|| {
        assert!(catch_unwind(|| capture(|| assert!(hit(1) != 1))).is_err());
        hit(2);
    });
    hit(3);
    assert_eq!(figures(&outer, "unwound"), (2, 1.0, 2.0));
    assert_eq!(figures(&snapshot(), "unwound"), (3, 1.0, 3.0));
}

#[test]
fn parallel_captures_of_one_site_each_have_their_own_figures() {
    let together = &Barrier::new(4);
    thread::scope(|scope| {
        for own in 1..=4_u32 {
            scope.spawn(move || {
                let (_, profile) = capture(|| {
                    together.wait();
                    (0..own * 100).for_each(|at| _ = nvprof!("parallel", own * 1000 + at));
                    together.wait()
                });
                let expected = ((own * 100).into(), (own * 1000).into(), (own * 1100 - 1).into());
                assert_eq!(figures(&profile, "parallel"), expected);
            });
        }
    });
}

#[test]
fn controls_act_inside_a_capture() {
    isolated(|| {
        let hit = |value: i32| nvprof!("captured controls", value);
        let ((), profile) = capture(|| {
            for (value, control) in (1..).zip([vprof::restart, vprof::pause, vprof::resume]) {
                hit(value);
                control("captured controls");
            }
            hit(4);
        });
        assert_eq!(figures(&profile, "captured controls"), (2, 2.0, 4.0));
    });
}
