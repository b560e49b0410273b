//! `vprof diff`.

use vprof::__cli::{KeyText, KeyType, Site};
use vprof::{Kind, Unit};

use crate::command::{Outcome, Scratch, cells, columns};
use crate::models::{
    allocating, calls, counter, counting, histogram, keyed, keys, pairs, rate, saved, values,
    values_in,
};

fn diff(old: impl Into<Vec<Site>>, new: impl Into<Vec<Site>>, options: &str) -> Outcome {
    let line = format!("diff old.json new.json {options}");
    Scratch::new().write("old.json", saved(old)).write("new.json", saved(new)).run(line.trim())
}

/// The rows under `title`.
fn list<'a>(listing: &'a str, title: &str) -> Vec<Vec<&'a str>> {
    let rows = cells(listing).into_iter().skip_while(|row| row.first() != Some(&title));
    rows.skip(1).take_while(|row| !row.is_empty()).collect()
}

#[test]
fn the_largest_parts_of_the_whole_come_first_and_then_what_came_and_went() {
    let old = [calls("a", 1, 1000), calls("b", 2, 10), calls("same", 3, 4), calls("gone", 4, 6)];
    let new = [calls("a", 11, 1100), calls("b", 12, 2), calls("same", 13, 4), values("n", 4, &[1])];
    let expected = [
        &["counts and sums: 2 probes changed, 1 unchanged, 1 new, 1 gone"][..],
        &[],
        &["TOTALS", "old", "new", "change"],
        &["calls", "1,020", "1,106", "+8.43%"],
        &["hits", "-", "1"],
        &[],
        &["CHANGED", "figure", "old", "new", "change", "where"],
        &["a", "calls", "1,000", "1,100", "+10%", "src/a.rs:11"],
        &["b", "calls", "10", "2", "-80%", "src/a.rs:12"],
        &[],
        &["NEW", "kind", "count", "where"],
        &["n", "value", "1", "src/a.rs:4"],
        &[],
        &["GONE", "kind", "count", "where"],
        &["gone", "calls", "6", "src/a.rs:4"],
    ];
    assert_eq!(cells(&diff(old, new, "").quiet()), expected);
}

#[test]
fn probes_of_one_expression_keep_their_partners_when_lines_move() {
    let old = [values("len", 1, &[1]), values("len", 2, &[50, 50])];
    let moved = [values("len", 2, &[1]), values("len", 3, &[50, 50])];
    let unchanged = diff(old.clone(), moved.clone(), "--fail-above 0").quiet();
    assert!(unchanged.contains(" 0 probes changed, 2 unchanged, 0 new, 0 gone\n"), "{unchanged}");

    let inserted = [&[values("len", 1, &[7, 7, 7])][..], &moved].concat();
    let listing = diff(old, inserted, "--fail-above 0").quiet();
    assert_eq!(list(&listing, "NEW")[0], ["len", "value", "3", "src/a.rs:1"]);
    assert!(listing.contains("0 probes changed, 2 unchanged, 1 new, 0 gone\n"), "{listing}");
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
            assert_eq!(outcome.stdout[..5], *["PASS:", "FAIL:"][status as usize]);
            assert_eq!(outcome.stdout.contains("  FAIL"), status == 1);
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
    let sum = vec!["wait", "sum", "1.00 µs", "9.00 µs", "+800%", "src/a.rs:2"];
    assert!(list(&slower, "TIMES").contains(&sum), "{slower}");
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
    assert_eq!(
        list(&shifted.stdout, "CHANGED")[0][..6],
        ["op [add]", "count", "10", "20", "+100%", "FAIL"]
    );
    let renamed = diff(old(), [keys("op", 1, &[("sum", 10), ("mul", 90)])], "--fail-above 5");
    assert_eq!(
        list(&renamed.quiet(), "CHANGED")[0][..5],
        ["op [sum]", "count", "0", "10", "from 0"]
    );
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
    let values = list(&listing, "VALUES");
    for row in [
        ["v", "max", "4", "12", "+200%", "src/a.rs:1"],
        ["b", "rate", "25.00%", "50.00%", "+100%", "src/a.rs:2"],
        ["v", "mean", "4", "7.5", "+87.5%", "src/a.rs:1"],
        ["v", "p90", "4", "12", "+200%", "src/a.rs:1"],
        ["v", "min", "4", "3", "-25%", "src/a.rs:1"],
    ] {
        assert!(values.contains(&row.to_vec()), "{listing}");
    }
}

#[test]
fn a_gate_with_nothing_to_compare_is_an_error() {
    for (old, new, filter, cause) in [
        (calls("f", 1, 1), calls("g", 1, 9), "*", "no probe in common"),
        (calls("f", 1, 1), calls("f", 1, 9), "typo", "no probe in common"),
        (calls("f", 1, 0), calls("f", 1, 0), "*", "was hit"),
    ] {
        let outcome =
            diff([old.clone()], [new.clone()], &format!("--filter {filter} --fail-above 0"));
        assert_eq!(outcome.status, Some(2));
        assert!(
            outcome.stdout.starts_with("ERROR: ") && outcome.stderr.contains(cause),
            "{outcome:?}"
        );
        assert_eq!(diff([old], [new], &format!("--filter {filter}")).status, Some(0));
    }
}

#[test]
fn totals_come_first_and_only_the_largest_changes_of_time_are_listed() {
    let run = |slowdown: u64| {
        let timed = |n: u64| {
            let mut site = counter(Kind::Time, &format!("f{n}"), n as u32, 10);
            // The longer a function takes, the less it changes in percent.
            site.recorded.own.nanos = n * n * 1000 + slowdown * n;
            (site.recorded.own.allocs, site.recorded.own.bytes) = (n, 100 - slowdown / 10);
            site
        };
        let counted_too = calls("f1", 1, 10);
        let sites = (1..=8).map(timed).chain([counted_too, counter(Kind::Block, "f1", 1, 7)]);
        saved(Vec::from_iter(sites)).replace(":false", ":true")
    };
    let scratch = Scratch::new();
    let listing = scratch.write("a", run(0)).write("b", run(500)).run("diff a b --top 5").quiet();
    let totals = [
        ["calls", "80", "80", "same"],
        ["blocks", "7", "7", "same"],
        ["allocs", "36", "36", "same"],
        ["bytes", "800", "400", "-50%"],
        ["time", "204 µs", "222 µs", "+8.82%"],
    ];
    assert_eq!(cells(&listing)[3..8], totals);
    let times = Vec::from_iter(list(&listing, "TIMES").into_iter().map(|row| row[0]));
    assert_eq!(times[..5], ["f8", "f7", "f6", "f5", "f4"]);
    assert!(times.len() == 6 && times[5].starts_with("3 smaller changes left out"), "{listing}");
}

#[test]
fn a_filter_narrows_the_lists_the_totals_and_the_gate() {
    let old = || [calls("kept", 1, 10), calls("noisy", 2, 10), calls("gone", 3, 1)];
    let new = || [calls("kept", 1, 10), calls("noisy", 2, 99)];
    let listing = diff(old(), new(), "--filter -noisy,-gone --fail-above 0").quiet();
    assert_eq!(list(&listing, "TOTALS"), [["calls", "10", "10", "same"]]);
    assert!(!listing.contains("noisy"), "{listing}");
}

#[test]
fn functions_keep_their_own_names_and_expressions_their_start_beside_long_paths() {
    let function = "pulldown_cmark::firstpass::FirstPass::scan_next_line_or_lazy_continuation";
    let run = |n| {
        let sites =
            [calls(function, 1, n), values("byte == u8::MAX", 2, &[n]), calls("a::f", 3, n)];
        saved(sites).replace("src/a.rs", "/home/someone/work/pulldown-cmark/src/firstpass.rs")
    };
    let listing = Scratch::new().write("a", run(1)).write("b", run(2)).run("diff a b").quiet();
    for name in ["scan_next_line_or_lazy_continuation ", "\nbyte == u8::MAX "] {
        assert!(listing.contains(name), "{listing}");
    }
}

#[test]
fn a_small_probe_does_not_lead_however_much_it_grew() {
    let run = |rare: &[u64], busy| [values("rare", 1, rare), calls("busy", 2, busy)];
    let listing = diff(run(&[1; 3], 1_000_000), run(&[9; 4], 1_050_000), "").quiet();
    assert_eq!(list(&listing, "CHANGED")[0][0], "busy");
}

#[test]
fn buckets_and_the_mean_or_rate_of_each_key_are_compared() {
    let run = |small, size, hits| {
        [
            histogram("size", 1, 16, [small, 100 - small]),
            keyed(Unit::Plain, "len", 2, &[("a", &[size]), ("b", &[7])]),
            keyed(Unit::Bool, "hit", 3, &[("l1", hits)]),
        ]
    };
    let csv = diff(run(90, 10, &[1, 1]), run(40, 30, &[1, 0]), "--format csv").quiet();
    let rows = columns(&csv, &["list", "name", "key", "figure", "old", "new"]);
    for row in [
        "values size < 16 count 90 40",
        "values size >= 16 count 10 60",
        "values len a mean 10 30",
        "values hit l1 rate 1 0.5",
    ] {
        assert!(rows.iter().any(|found| found == row), "{row}: {rows:#?}");
    }
    assert!(!rows.iter().any(|row| row.contains("len b")), "{rows:#?}");
}

#[test]
fn deviations_the_quantiles_of_keys_and_correlations_are_compared() {
    let run = |spread: &[u64], y| {
        [
            values("len", 1, spread),
            keyed(Unit::Plain, "by depth", 2, &[("a", spread), ("b", &[5])]),
            pairs("cost", 3, &[[0.0, 0.0], [2.0, y]]),
        ]
    };
    let csv = diff(run(&[4, 6], 4.0), run(&[1, 9], -6.0), "--format csv").quiet();
    let rows = columns(&csv, &["name", "key", "figure", "old", "new"]);
    for row in [
        "len  sd 1 4",
        "by depth a p90 6 9",
        "by depth a sd 1 4",
        "cost  slope 2 -3",
        "cost  sd y 2 3",
    ] {
        assert!(rows.iter().any(|found| found == row), "{row}: {rows:#?}");
    }
    assert!(rows.iter().any(|row| row.starts_with("cost  r ")), "{rows:#?}");
    assert!(
        !rows.iter().any(|row| row.contains("mean x") || row.contains("len  mean")),
        "{rows:#?}"
    );
}

#[test]
fn a_location_key_matches_between_two_checkouts() {
    let run = |checkout: &str, hits| {
        let mut site = keys("caller", 1, &[("", hits)]);
        let keys = &mut site.recorded.keys[0].keys;
        let (_, count) = keys.pop_first().unwrap();
        let text = format!("{checkout}/lexer/src/lib.rs:3:9");
        keys.insert(KeyText { key_type: KeyType::Location, text }, count);
        [site]
    };
    let csv = diff(run("/base", 10), run("/head", 12), "--format csv").quiet();
    let keyed =
        columns(&csv, &["key", "old", "new"]).into_iter().filter(|row| row.starts_with('/'));
    assert_eq!(Vec::from_iter(keyed), ["/head/lexer/src/lib.rs:3:9 10 12"]);
}

#[test]
fn a_pass_names_what_it_did_not_gate() {
    let old = counting([allocating("parse", 1, 10, 10), rate("cache hit", 2, 90, 100)]);
    let new = counting([
        allocating("parse", 1, 10, 10),
        rate("cache hit", 2, 10, 100),
        allocating("copy", 3, 1, 830),
    ]);
    let scratch = Scratch::new();
    let listing = scratch.write("a", old).write("b", new).run("diff a b --fail-above 5").quiet();
    let expected = [
        "PASS: no gated figure rose by more than 5%",
        "not gated: the totals rose (calls +10%, allocs +8,300%, bytes +8,300%)",
        "not gated: 1 new probe rose from 0, led by copy (1 hit, 830 allocations)",
        "not gated: 1 rate fell, led by cache hit (rate -88.9%)",
        "to gate these, use vprof check",
    ];
    assert_eq!(Vec::from_iter(listing.lines().take(5)), expected);
    assert_eq!(list(&listing, "NEW"), [["copy", "time", "1", "830", "6,640", "src/a.rs:3"]]);
}

#[test]
fn markdown_leads_with_the_verdict_folds_the_rest_and_quotes_users_text() {
    let name = "a | b `c` <img> @me";
    let run = |n: u64| Vec::from_iter((1..=7).map(|line| calls(name, line, n * u64::from(line))));
    let scratch = Scratch::new();
    scratch.write("a", saved(run(1))).write("b", saved(run(2)));
    assert_eq!(scratch.run("diff a b --fail-above 5 -o comment.md").status, Some(1));
    let comment = scratch.read("comment.md");
    let verdict =
        "**FAIL**: 7 figures rose by more than 5%, led by `` a | b `c` <img> @me `` (calls";
    assert!(comment.starts_with(verdict), "{comment}");
    let row = "\n| `` a \\| b `c` <img> @me `` | calls | ";
    assert!(comment.matches(row).count() == 7 && !comment.contains("<details>"), "{comment}");
    let comment = scratch.run("diff a b --format md").quiet();
    let (shown, folded) = comment.split_once("<details>").unwrap();
    assert_eq!([shown, folded].map(|part| part.matches(row).count()), [5, 2], "{comment}");
    assert!(scratch.run("diff a b -o a").refusal().contains("would replace a"));
}

#[test]
fn a_sum_cannot_hide_its_rise_in_infinities() {
    let mut overflowed = values("cost", 1, &[1]);
    overflowed.recorded.auxiliary.0[vprof::__cli::AuxCounter::Infinity as usize] = 1;
    let outcome = diff([values("cost", 1, &[1, 1])], [overflowed], "--fail-above 5");
    assert!(outcome.stdout.contains("led by cost (nonfinite from 0)"), "{outcome:?}");
}
