//! `vprof show --since`, and sums of windows.

use vprof::__cli::{self, Site};
use vprof::{Format, Profile};

use crate::command::{Scratch, cells, columns};
use crate::models::{allocating, calls, keys, pairs, snapshot_of, values};

/// The sites of a process that has had these values so far.
fn sites(seen: &[u64]) -> [Site; 3] {
    let count = seen.len() as u64;
    [values("len", 1, seen), keys("op", 2, &[("add", count)]), calls("app::parse", 3, 10 * count)]
}

#[test]
fn the_window_has_a_length_and_rates_in_every_section() {
    let scratch = Scratch::new();
    scratch.write("a.json", snapshot_of(7, 10, sites(&[900])));
    scratch.write("b.json", snapshot_of(7, 14, sites(&[900, 3, 5])));
    let table = scratch.run("show b.json --since a.json").quiet();
    let table =
        Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
    assert_eq!(table[0], "Window of 4.00 s, until 1970-01-01 00:00:15.000 UTC");
    for start in
        ["len 2 0.5 4 [3 : 5] 8 ", "KEYS op 2 hits, 0.5 hits/s ", "add 2 0.5 ", "parse 20 5 "]
    {
        assert!(table.iter().any(|line| line.starts_with(start)), "{start}: {table:#?}");
    }
    for format in ["classic", "csv", "json", "prometheus", "html", "lcov"] {
        let outcome = scratch.run(&format!("show b.json --since a.json --format {format}"));
        assert_eq!(outcome.status, Some(0), "{outcome:?}");
    }
}

#[test]
fn profiles_that_make_no_window_are_refused_with_the_cause() {
    let scratch = Scratch::new();
    scratch.write("a.json", snapshot_of(7, 10, sites(&[1])));
    scratch.write("b.json", snapshot_of(7, 14, sites(&[1, 2])));
    scratch.write("other.json", snapshot_of(8, 14, sites(&[1, 2])));
    // The same process id, as in a container, in a process that started later.
    let reborn = snapshot_of(7, 14, sites(&[1, 2])).replace("\"started_us\":1", "\"started_us\":2");
    scratch.write("reborn.json", &reborn);
    scratch.run("show b.json --since a.json -o window.json").quiet();
    for (arguments, cause) in [
        ("other.json --since a.json", "different processes (app with pid 8, and app with pid 7)"),
        ("reborn.json --since a.json", "different processes"),
        ("a.json --since b.json", "was taken later"),
        ("window.json --since a.json", "a window already"),
        ("a.json b.json --since a.json", "several snapshots of a process"),
        ("b.json --since missing.json", "missing.json"),
        ("b.json --since a.json -o a.json", "would replace its own profile"),
    ] {
        let message = scratch.run(&format!("show {arguments}")).refusal();
        assert!(message.contains(cause), "{message}");
    }
    let [later, earlier] =
        [reborn, scratch.read("a.json")].map(|json| Profile::from_json(&json).unwrap());
    let unchanged = later.since(&earlier);
    assert_eq!(unchanged.get("len").unwrap().count(), 2);
    assert!(unchanged.to_string().contains("nothing was subtracted"));
}

#[test]
fn folders_of_the_same_processes_are_subtracted_and_a_zeroed_probe_is_left_out() {
    let scratch = Scratch::new();
    let mut zeroed = sites(&[5, 6, 7]);
    zeroed[1].recorded.zeroings = 1;
    scratch.write("then/1.json", snapshot_of(1, 10, sites(&[1])));
    scratch.write("then/2.json", snapshot_of(2, 10, sites(&[5])));
    scratch.write("now/1.json", snapshot_of(1, 12, sites(&[1, 2])));
    scratch.write("now/2.json", snapshot_of(2, 12, zeroed));
    let outcome = scratch.run("show now --since then --format csv");
    assert_eq!(
        columns(&outcome.stdout, &["name", "count", "sum"]),
        ["len 3 15", "op 0 ", "app::parse 30 "]
    );
    assert!(outcome.stderr.contains("in some process, and so left out: op"), "{outcome:?}");
}

#[test]
fn in_version_1_a_count_that_has_fallen_shows_a_zeroing() {
    let old = |time_ms, seen: &[u64]| {
        let mut model = crate::models::build(1, None, [values("len", 1, seen)]);
        model.runs[0].time_ms = time_ms;
        Profile::from_json(&__cli::to_json(&model).replace("\"version\":3", "\"version\":1"))
            .unwrap()
    };
    let earlier = old(1000, &[1, 2]);
    let grown = old(3000, &[1, 2, 3]).since(&earlier);
    assert!(
        grown.to_string().starts_with("Window of 2.00 s") && !grown.to_string().contains("zeroed")
    );
    assert_eq!(grown.get("len").unwrap().sum(), 3);
    let zeroed = old(3000, &[1, 7, 7]).since(&earlier);
    assert!(zeroed.to_string().contains("zeroed during this window"));
    assert_eq!(zeroed.get("len").unwrap().sum(), 15);
}

#[test]
fn half_a_hit_is_carried_and_any_number_of_windows_add_up() {
    // Every two seconds there is a hit of 1,000, which reaches the sum one snapshot before the count.
    let snapshot = |second: u64| {
        let mut site = values("len", 1, &[1, 5000]);
        site.recorded.merge(&values("len", 1, &vec![1000; second as usize / 2]).recorded);
        if let __cli::Totals::Int { sum, .. } = &mut site.recorded.series[0].summary.totals {
            *sum += 1000 * i128::from(second % 2);
        }
        Profile::from_json(&snapshot_of(7, second, [site])).unwrap()
    };
    let mut sum = Profile::default();
    for second in 0..150 {
        let window = snapshot(second + 1).since(&snapshot(second));
        let window = Profile::from_json(&window.render(Format::Json)).unwrap();
        let len = window.get("len").unwrap();
        assert_eq!((len.count(), len.sum()), (second % 2, (1000 * (1 - second % 2)).into()));
        assert_eq!(len.mean(), (second % 2 == 1).then_some(1000.0));
        sum.merge(&window);
    }
    let len = sum.get("len").unwrap();
    assert_eq!((len.count(), len.sum(), len.min().unwrap()), (75, 75_000.into(), 1000.into()));
    assert!(sum.to_string().starts_with("Window of 150 s"), "{sum}");
    assert!(!sum.to_string().contains("runs of"), "{sum}");

    let scratch = Scratch::new();
    scratch.write("sum.json", snapshot(1).since(&snapshot(0)).render(Format::Json));
    scratch.write("hit.json", snapshot(2).since(&snapshot(1)).render(Format::Json));
    for file in ["sum.json", "hit.json"] {
        for command in ["show", "show --format html", "hist len", "diff hit.json"] {
            let outcome = scratch.run(&format!("{command} {file}"));
            assert!(outcome.status == Some(0), "{command} {file}: {outcome:?}");
        }
    }
}

#[test]
fn the_pairs_of_a_window_have_their_own_correlation() {
    let seen = [[1.0, 10.0], [2.0, 20.0], [9.0, 90.0], [1.0, 5.0], [2.0, 3.0], [3.0, 1.0]];
    let scratch = Scratch::new();
    scratch.write("a.json", snapshot_of(7, 10, [pairs("fit", 1, &seen[..3])]));
    scratch.write("b.json", snapshot_of(7, 11, [pairs("fit", 1, &seen)]));
    let table = scratch.run("show b.json --since a.json").quiet();
    let row = cells(&table).into_iter().find(|row| row.first() == Some(&"fit")).unwrap();
    assert_eq!(row[..6], ["fit", "3", "3", "-1.000", "-2", "2"]);

    let metrics = scratch.run("show b.json --since a.json --format prometheus").quiet();
    for (term, expected) in [("x", 6.0), ("y", 9.0), ("xx", 14.0), ("yy", 35.0), ("xy", 14.0)] {
        let (_, rest) = metrics.split_once(&format!("term=\"{term}\"}} ")).unwrap();
        let sum: f64 = rest.lines().next().unwrap().parse().unwrap();
        assert!((sum - expected).abs() < 1e-9, "{term} {sum}");
    }

    let far = [[0.0, 0.0], [1e15, 1.0], [1.0, 1.0], [2.0, 2.0]];
    scratch.write("a.json", snapshot_of(7, 10, [pairs("fit", 1, &far[..2])]));
    scratch.write("b.json", snapshot_of(7, 11, [pairs("fit", 1, &far)]));
    scratch.run("show b.json --since a.json -o window.json");
    let outcome = scratch.run("show window.json --format csv");
    assert_eq!(columns(&outcome.stdout, &["count", "r"]), ["2 "]);
    assert!(outcome.stderr.contains("rounding hides this window's sd and r"), "{outcome:?}");
}

#[test]
fn allocations_outside_timed_functions_are_subtracted_unless_they_may_have_been_zeroed() {
    let snapshot = |seconds, allocs, zeroings| {
        let mut site = allocating("app::parse", 1, seconds, seconds);
        site.recorded.zeroings = zeroings;
        let saved = Profile::from_json(&snapshot_of(7, seconds, [site])).unwrap();
        let mut model = __cli::model(&saved).clone();
        model.runs[0].outside = Some(__cli::Cost::allocating(allocs, 8 * allocs));
        model.runs[0].allocations = true;
        __cli::profile(model)
    };
    for (allocs, zeroings, expected) in [(130, 0, Some(30)), (20, 0, None), (130, 1, None)] {
        let window = snapshot(2, allocs, zeroings).since(&snapshot(1, 100, 0));
        assert_eq!(__cli::model(&window).outside().map(|cost| cost.allocs), expected);
        assert_eq!(window.to_string().contains("may have been zeroed"), expected.is_none());
    }
}
