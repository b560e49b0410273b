//! `--scale`, of `diff` and of `check`.

use vprof::__cli::Site;
use vprof::Unit;

use crate::command::{Scratch, cells, columns, vprof};
use crate::models::{allocating, calls, counting, values, values_in};

/// What a program records for an input of `n`.
fn sites(n: u64) -> Vec<Site> {
    let buffer = |name, line, bytes| {
        let mut site = allocating(name, line, 1, 1);
        site.recorded.own.bytes = bytes;
        site
    };
    vec![
        values("input", 1, &[n / 2, n / 2]),
        calls("app::main", 2, 1),
        calls("app::linear", 3, 5000 * n),
        calls("app::sort", 4, 100 * n * u64::from(n.ilog2())),
        calls("app::pairs", 5, n * n),
        calls("app::rare", 6, n * n / 5000),
        calls("app::late", 7, (n - 100) * 10),
        values("steps", 8, &[n * n / 10]),
        values_in(Unit::Nanos, "elapsed", 9, &[n * n * n]),
        buffer("app::matrix", 10, n * n),
        buffer("app::vector", 11, (8 * n + 224).next_power_of_two()),
    ]
}

fn profiles() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("small", counting(sites(100))).write("large", counting(sites(1000)));
    scratch
}

#[test]
fn diff_ranks_what_outgrew_the_input_and_leaves_out_small_counts_and_times() {
    let scratch = profiles();
    let expected = [
        "growth app::pairs calls 2",
        "growth steps sum 2",
        "growth app::sort calls 1.176",
        "growth app::matrix bytes 2",
    ];
    for line in ["small large --scale 10", "small large --scale input", "large small --scale 0.1x"]
    {
        let csv = scratch.run(&format!("diff {line} --format csv")).quiet();
        let rows = columns(&csv, &["list", "name", "figure", "exponent"]);
        let rounded = rows.iter().filter(|row| row.starts_with("growth")).map(|row| {
            let (words, exponent) = row.rsplit_once(' ').unwrap();
            format!("{words} {}", (exponent.parse::<f64>().unwrap() * 1e3).round() / 1e3)
        });
        assert_eq!(Vec::from_iter(rounded), expected, "{line}");
    }
    let table = scratch.run("diff small large --scale input --filter app::*").quiet();
    let row = ["app::pairs", "calls", "10,000", "1,000,000", "n^2.0", "src/a.rs:5"];
    assert!(cells(&table).contains(&row.into()), "{table}");
    assert!(table.starts_with("for 10 times the input: 3 probes grew faster than it, 1 did not"));
    assert!(table.contains("reached 1 busy probe, led by app::late (9,000 hits)"), "{table}");
}

#[test]
fn check_gates_the_largest_exponent_of_each_probe() {
    let scratch = profiles();
    let check = |rule| {
        vprof(scratch.path(), &["check", "large", "--against", "small", "--scale", "10", rule])
    };
    for (rule, status) in [
        ("growth(app::linear, app::main) <= 1", 0),
        ("growth(app::sort) <= 1.2", 0),
        ("growth(app::sort) <= 1.17", 1),
        ("growth(app::matrix) <= 1.2", 1),
        ("growth(steps) <= 1.2", 1),
        ("growth <= 1.2", 1),
        ("growth(app::linear, app::late) <= 1.2", 2),
        ("growth(app::rare, app::vector, elapsed) <= 1.2", 2),
    ] {
        assert_eq!(check(rule).status, Some(status), "{rule}");
    }
    let failure = check("growth(app::*, -*matrix) <= 1.2").stderr;
    assert!(failure.ends_with("app::pairs, from 10,000 to 1,000,000 (calls n^2.0)\n"), "{failure}");
    assert!(scratch.run("check large --against small growth<2").stderr.contains("--scale FACTOR"));
}

#[test]
fn a_scale_that_cannot_work_is_refused_with_the_cause() {
    for (scale, cause) in [
        ("1", "the same size"),
        ("app::main", "the same size"),
        ("-3", "a factor above 0"),
        ("inptu", "did you mean \"input\"?"),
        ("app::*", "name one"),
        ("app::late", "no size above 0 in OLD"),
    ] {
        let message = profiles().run(&format!("diff small large --scale {scale}")).refusal();
        assert!(message.contains(cause), "{message}");
    }
}
