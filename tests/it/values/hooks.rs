//! Hooks: their figures, registers and state.

use std::panic::catch_unwind;
use std::thread;

use vprof::{Hook, Number, nhprof, nvprof, snapshot};

use crate::support::{cell, isolated};

#[test]
fn a_hook_sees_the_figures_with_its_own_hit_and_those_of_other_threads_and_sites() {
    thread::spawn(|| nvprof!("figures", 100)).join().unwrap();
    let mut seen = Vec::new();
    for value in [5, -3, 200] {
        nvprof!("figures", value, |p| seen.push((
            p.value(),
            p.count(),
            [p.sum(), p.min(), p.max()]
        )));
    }
    let expected = [(5, 2, [105, 5, 100]), (-3, 3, [102, -3, 100]), (200, 4, [302, -3, 200])];
    assert_eq!(seen, expected.map(|(value, count, rest)| (value, count, rest.map(Number::Int))));
}

#[test]
fn a_hook_sees_nothing_of_namesakes_that_the_report_keeps_apart() {
    let (second, mut seen) = (std::time::Duration::from_secs(1), Vec::new());
    nvprof!("namesakes", second);
    nvprof!("namesakes", second, |p| seen.push((p.count(), p.sum())));
    nvprof!("namesakes", true, |p| seen.push((p.count(), p.sum())));
    nhprof!("namesakes", 7, [1]);
    nhprof!("namesakes", 8, [2], |p| seen.push((p.count(), p.sum())));
    nvprof!("namesakes", 5, |p| seen.push((p.count(), p.sum())));
    let expected = [(2, 2_000_000_000), (1, 1), (1, 8), (1, 5)];
    assert_eq!(seen, expected.map(|(count, sum)| (count, Number::Int(sum))));
}

#[test]
fn hooks_of_one_name_run_one_at_a_time() {
    fn follow(p: &mut Hook<u32>) {
        p.i64var[0] += 1;
        p.dvar[3] += f64::from(p.value());
        assert_eq!(p.count(), p.i64var[0] as u64);
    }
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| (0..5000).for_each(|_| _ = nvprof!("in turn", 1, follow)));
            scope.spawn(|| (0..5000).for_each(|_| _ = nvprof!("in turn", 2, follow)));
        }
    });
    assert_eq!(cell(&snapshot(), "in turn", "registers"), "i64var[0]=20000 dvar[3]=30000");
}

#[test]
fn sites_share_their_leading_registers() {
    nvprof!("leading", 1, |p| p.ivar[0] -= 1, registers = 1);
    nvprof!("leading", 1, |p| (p.ivar[0], p.ivar[9]) = (p.ivar[0] - 10, 7), registers = 10);
    nvprof!("leading", 1, |p| p.ivar[0] -= 100);
    nvprof!("leading", 1, |p| assert_eq!(p.count(), 4), registers = 0);
    assert_eq!(cell(&snapshot(), "leading", "registers"), "ivar[0]=-111 ivar[9]=7");
}

#[test]
fn each_type_of_state_has_a_slot_that_all_sites_share() {
    for value in 1..=3 {
        nvprof!("state", value, |p| p.with_state(|all: &mut Vec<i32>, value| all.push(value)));
        nvprof!("state", value, |p| p
            .with_state(|product: &mut i32, value| *product += 10 * value));
    }
    let mut found = (Vec::new(), 0);
    nvprof!("state", 0, |p| {
        found.0 = p.with_state(|all: &mut Vec<i32>, _| all.clone());
        found.1 = p.with_state(|n: &mut i32, _| *n);
    });
    assert_eq!(found, (vec![1, 2, 3], 60));
}

#[test]
fn a_hit_inside_a_hook_is_counted_and_runs_no_hook() {
    fn hit(depth: u32) {
        nvprof!("nested", depth, |p| {
            p.ivar[0] += 1;
            hit(depth + 1);
            nhprof!("nested other", depth, [1], |_| unreachable!());
        });
    }
    hit(0);
    hit(0);
    let profile = snapshot();
    let cells =
        |name| ["count", "hooks_skipped", "registers"].map(|column| cell(&profile, name, column));
    assert_eq!(cells("nested"), ["4", "2", "ivar[0]=2"]);
    assert_eq!(cells("nested other"), ["2", "2", ""]);
}

#[test]
fn a_panic_reaches_the_caller_and_loses_nothing() {
    let hit = |value: i32| {
        nvprof!("panicking", value, |p| {
            p.ivar[0] += value;
            assert!(value != 10, "the hook's own panic");
        })
    };
    assert_eq!(
        [1, 10, 100].map(|value| catch_unwind(|| hit(value)).ok()),
        [Some(1), None, Some(100)]
    );
    let cells = ["count", "registers"].map(|column| cell(&snapshot(), "panicking", column));
    assert_eq!(cells, ["3", "ivar[0]=111"]);
}

#[test]
fn a_hook_may_take_a_snapshot_and_use_a_control() {
    isolated(|| {
        for _ in 0..5 {
            nvprof!("enough", 1, |p| {
                assert_eq!(snapshot().get("enough").unwrap().count(), p.count());
                if p.count() == 3 {
                    vprof::pause("enough");
                }
            });
        }
        assert_eq!(snapshot().get("enough").unwrap().count(), 3);
    });
}

#[test]
fn zeroing_clears_registers_and_state() {
    isolated(|| {
        let hit = || {
            let mut seen = (0, 0, 0);
            nvprof!("zeroed hook", 1, |p| {
                p.ivar[0] += 1;
                p.with_state(|hits: &mut u8, _| *hits += 1);
                seen = (p.count(), p.ivar[0], p.with_state(|hits: &mut u8, _| *hits));
            });
            seen
        };
        assert_eq!([hit(), hit()], [(1, 1, 1), (2, 2, 2)]);
        vprof::restart("zeroed hook");
        assert_eq!(cell(&snapshot(), "zeroed hook", "registers"), "");
        assert_eq!(hit(), (1, 1, 1));
        vprof::pause("zeroed hook");
        assert_eq!(hit(), (0, 0, 0));
        vprof::resume("zeroed hook");
        assert_eq!(hit(), (2, 2, 2));
    });
}
