//! Allocations outside all timed functions, and those for each call after a merge.

use vprof::__cli::{self, Cost};

use crate::command::{Scratch, cells, columns};
use crate::models::{allocating, build, counting, saved};

/// A run in which `parse` makes 30 allocations in 10 calls, and so many are made `outside` it.
fn run(outside: Option<u64>) -> String {
    let mut model = build(1, None, [allocating("parse", 1, 10, 30), allocating("lex", 2, 5, 0)]);
    model.runs[0].allocations = true;
    model.runs[0].outside = outside.map(|allocs| Cost::allocating(allocs, 8 * allocs));
    __cli::to_json(&model)
}

#[test]
fn what_is_allocated_outside_has_a_row_and_is_in_the_total() {
    let scratch = Scratch::new();
    let table = scratch.write("p", run(Some(90))).run("show p").quiet();
    for row in [
        &["ALLOCATIONS", "960 bytes", "120 allocations"][..],
        &["25.0%", "240", "30", "3", "parse", "src/a.rs:1"],
        &["75.0%", "720", "90", "(outside timed functions)"],
    ] {
        assert!(cells(&table).iter().any(|found| found == row), "{table}");
    }
    let rows = |options| {
        columns(&scratch.run(&format!("show p --format csv{options}")).quiet(), &["kind", "allocs"])
    };
    assert_eq!(rows(""), ["time 30", "time 0", "outside 90"]);
    assert_eq!(rows(" --filter parse"), ["time 30"]);
    assert!(scratch.run("show p --focus parse").quiet().contains("25.0%"));
}

#[test]
fn check_gates_what_is_allocated_outside_and_fail_above_only_names_it() {
    let scratch = Scratch::new();
    scratch.write("old", run(Some(70))).write("new", run(Some(90))).write("release", run(None));
    let status = |line| scratch.run(line).status;
    assert_eq!(status("check new --against old allocs<=+19%"), Some(1));
    assert_eq!(status("check new --against old allocs==+20% allocs/call==2 bytes==960"), Some(0));
    let listing = scratch.run("diff old new --fail-above 0").quiet();
    assert!(listing.contains("not gated: the totals rose (allocs +20%"), "{listing}");
    assert!(cells(&listing).contains(&vec!["allocs outside", "70", "90", "+28.6%"]), "{listing}");

    // What the older profile could not count is no rise.
    let outcome = scratch.run("check new --against release allocs<=+0% allocs==120");
    assert!(
        outcome.status == Some(0) && outcome.stderr.contains("release: it lacks"),
        "{outcome:?}"
    );
}

#[test]
fn after_a_merge_only_the_calls_of_runs_that_counted_allocations_divide_them() {
    let scratch = Scratch::new();
    let sites = |calls, allocs, idle_calls| {
        [allocating("parse", 1, calls, allocs), allocating("idle", 2, idle_calls, 0)]
    };
    scratch.write("counted", counting(sites(10, 30, 0))).write("plain", saved(sites(90, 0, 1)));
    scratch.run("merge plain plain -o twice").quiet();
    scratch.run("merge twice counted -o all").quiet();
    scratch.run("merge counted plain -o both").quiet();
    scratch.run("merge plain both -o regrouped").quiet();
    assert_eq!(scratch.read("all"), scratch.read("regrouped"));
    assert!(!scratch.read("twice").contains("calls_without_allocs"));

    let table = scratch.run("show all").quiet();
    let row = vec!["100.0%", "240", "30", "3", "parse", "src/a.rs:1"];
    assert!(cells(&table).contains(&row) && !table.contains("allocated nothing"), "{table}");
    let status = |line| scratch.run(line).status;
    assert_eq!(status("check all allocs/call==3 bytes/call(parse)==24 calls(parse)==190"), Some(0));
    assert_eq!(status("check all allocs(idle)<=0"), Some(2));
}
