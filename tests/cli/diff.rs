//! `vprof diff`.

use vprof::__cli::{Site, Unit};
use vprof::Kind;

use crate::command::{Outcome, Scratch, cells};
use crate::models::{calls, counter, keys, saved, values, values_in};

fn diff(old: impl Into<Vec<Site>>, new: impl Into<Vec<Site>>, options: &str) -> Outcome {
    let line = format!("diff old.json new.json {options}");
    Scratch::new().write("old.json", saved(old)).write("new.json", saved(new)).run(line.trim())
}

#[test]
fn the_largest_changes_come_first_and_then_what_came_and_went() {
    let old = [calls("a", 1, 1000), calls("b", 2, 10), calls("same", 3, 4), calls("gone", 4, 6)];
    let new = [calls("a", 11, 1100), calls("b", 12, 2), calls("same", 13, 4), values("n", 4, &[1])];
    let expected = [
        &["CHANGED", "figure", "old", "new", "change", "where"][..],
        &["b", "calls", "10", "2", "-80%", "src/a.rs:12"],
        &["a", "calls", "1,000", "1,100", "+10%", "src/a.rs:11"],
        &[],
        &["NEW", "kind", "count", "where"],
        &["n", "value", "1", "src/a.rs:4"],
        &[],
        &["GONE", "kind", "count", "where"],
        &["gone", "calls", "6", "src/a.rs:4"],
        &[],
        &["counts and sums: 2 probes changed, 1 unchanged, 1 new, 1 gone"],
    ];
    assert_eq!(cells(&diff(old, new, "").quiet()), expected);
}

#[test]
fn probes_of_one_expression_keep_their_partners_when_lines_move() {
    let old = [values("len", 1, &[1]), values("len", 2, &[50, 50])];
    let moved = [values("len", 2, &[1]), values("len", 3, &[50, 50])];
    let unchanged = diff(old.clone(), moved.clone(), "--fail-above 0").quiet();
    assert_eq!(unchanged, "counts and sums: 0 probes changed, 2 unchanged, 0 new, 0 gone\n");

    let inserted = [&[values("len", 1, &[7, 7, 7])][..], &moved].concat();
    let listing = diff(old, inserted, "--fail-above 0").quiet();
    assert_eq!(cells(&listing)[1], ["len", "value", "3", "src/a.rs:1"]);
    assert!(listing.ends_with("0 probes changed, 2 unchanged, 1 new, 0 gone\n"), "{listing}");
}

#[test]
fn the_gate_fails_only_above_its_limit() {
    let big = 1 << 62;
    for (old, new, limit, status) in [
        (100, 107, "7", 0),
        (100, 107, "6.99%", 1),
        (10_000, 10_057, "0.57", 0),
        (100, 1, "0", 0),
        (0, 1, "1000000", 1),
        (big, big + 1, "0", 1),
    ] {
        let gate = format!("--fail-above {limit}");
        for site in [|n| calls("f", 1, n), |n| values("v", 1, &[n])] as [fn(u64) -> Site; 2] {
            let outcome = diff([site(old)], [site(new)], &gate);
            assert_eq!(outcome.status, Some(status), "{old} {new} {limit}: {outcome:?}");
            assert_eq!(outcome.stdout.contains("FAIL"), status == 1);
        }
    }
    for limit in ["-1", "NaN", "five"] {
        assert!(diff([], [], &format!("--fail-above {limit}")).refusal().contains("percentage"));
    }
}

#[test]
fn time_is_listed_and_never_gated_but_its_calls_and_allocations_are() {
    let timed = |calls, nanos, allocs| {
        let mut site = counter(Kind::Time, "f", 1, calls);
        (site.recorded.total_nanos, site.recorded.own.nanos) = (nanos, nanos);
        site.recorded.own.allocs = allocs;
        [site, values_in(Unit::Nanos, "wait", 2, &[nanos])]
    };
    let slower = diff(timed(1, 1000, 0), timed(1, 9000, 0), "--fail-above 0").quiet();
    assert_eq!(cells(&slower)[0][0], "TIMES");
    assert_eq!(cells(&slower)[1], ["wait", "sum", "1.00 µs", "9.00 µs", "+800%", "src/a.rs:2"]);
    assert_eq!(diff(timed(1, 1000, 0), timed(2, 1000, 0), "--fail-above 0").status, Some(1));

    let counted = |allocs| saved(timed(1, 1, allocs)).replace(":false", ":true");
    let scratch = Scratch::new();
    scratch.write("old.json", counted(10)).write("new.json", counted(20));
    let outcome = scratch.run("diff old.json new.json --fail-above 50");
    let message = "vprof: 1 figure rose by more than 50%, led by f (allocs +100%)\n";
    assert_eq!((outcome.status, &*outcome.stderr), (Some(1), message));
}

#[test]
fn a_key_on_both_sides_is_gated_and_one_that_came_counts_through_the_total() {
    let old = || [keys("op", 1, &[("add", 10), ("mul", 90)])];
    let shifted = diff(old(), [keys("op", 1, &[("add", 20), ("mul", 80)])], "--fail-above 5");
    assert_eq!(shifted.status, Some(1));
    assert_eq!(cells(&shifted.stdout)[1][..6], ["op [add]", "count", "10", "20", "+100%", "FAIL"]);
    let renamed = diff(old(), [keys("op", 1, &[("sum", 10), ("mul", 90)])], "--fail-above 5");
    assert_eq!(cells(&renamed.quiet())[1][..5], ["op [sum]", "count", "0", "10", "from 0"]);
}

#[test]
fn sums_of_different_units_are_not_compared() {
    let new = [values_in(Unit::Plain, "v", 1, &[900])];
    let outcome = diff([values_in(Unit::Nanos, "v", 1, &[5])], new, "--fail-above 0");
    assert_eq!(outcome.status, Some(0));
    assert!(outcome.stderr.contains("v has another unit"), "{outcome:?}");
}

#[test]
fn means_and_extremes_are_listed_and_never_gated() {
    let both = |list, flags| [values("v", 1, list), values_in(Unit::Bool, "b", 2, flags)];
    let (old, new) = (both(&[4, 4, 4, 4], &[1, 0, 0, 0]), both(&[3, 12], &[1, 0]));
    let listing = diff(old, new, "--fail-above 0").quiet();
    let expected = [
        ["v", "max", "4", "12", "+200%", "src/a.rs:1"],
        ["b", "% true", "25", "50", "+100%", "src/a.rs:2"],
        ["v", "avg", "4", "7.5", "+87.5%", "src/a.rs:1"],
        ["v", "min", "4", "3", "-25%", "src/a.rs:1"],
    ];
    assert_eq!(cells(listing.split_once("VALUES").unwrap().1)[1..5], expected);
}

#[test]
fn a_gate_with_nothing_to_compare_says_so() {
    let outcome = diff([calls("f", 1, 1)], [calls("g", 1, 9)], "--fail-above 0");
    assert_eq!(outcome.status, Some(0));
    assert!(outcome.stderr.contains("no probe in common"), "{outcome:?}");
}
