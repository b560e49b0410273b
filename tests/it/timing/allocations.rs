//! `vprof::Alloc`.

use serde_json::{Value, json};
use vprof::Format;

use super::program;
use crate::endings::host;

#[test]
fn a_function_has_its_own_allocations_on_each_path_and_thread() {
    let (_, saved) = program::saved("allocate");
    let allocated = |name| saved.figures("time", name, ["allocs", "bytes"]);
    assert_eq!(allocated("buffers"), [4 * 3, 4 * (100 + 1_000 + 10_000)]);
    assert_eq!(allocated("inner"), [1, 8]);
    assert_eq!(allocated("outer"), [0, 0]);

    let paths = saved.paths().into_iter().filter(|path| path.allocs > 0);
    let mut paths: Vec<_> = paths.map(|path| (path.names.join(" > "), path.allocs)).collect();
    paths.sort();
    let expected = [("buffers", 9), ("outer > inner", 1), ("outer > inner > buffers", 3)];
    assert_eq!(paths, expected.map(|(path, allocs)| (path.to_owned(), allocs)));
}

#[test]
fn the_profilers_own_allocations_are_not_counted() {
    let (code, saved) = program::saved("probe");
    assert_eq!(code, Some(0));
    for name in ["values", "keys", "hooks", "run time", "timers", "controls", "reading", "outer"] {
        assert_eq!(saved.figures("time", name, ["count", "allocs", "bytes"]), [1, 0, 0], "{name}");
    }
}

#[test]
fn a_control_divides_the_allocations_of_the_call_that_gives_it() {
    let (_, saved) = program::saved("controls");
    let bytes = ["inner", "outer"].map(|name| saved.figures("time", name, ["bytes"]));
    assert_eq!(bytes, [[10], [100]]);
}

#[test]
fn what_is_allocated_outside_timed_functions_follows_the_control_functions() {
    let (_, saved) = program::saved("outside");
    assert_eq!(saved.json["runs"][0]["outside"], json!({ "allocs": 2, "bytes": 10_010 }));
    assert_eq!(saved.figures("time", "inner", ["bytes"]), [100]);
}

#[test]
fn a_capture_has_only_what_was_allocated_outside_timed_functions_during_it() {
    let (_, output) = program::report(&host::build(), "outside a capture", "json");
    let mut profiles = serde_json::Deserializer::from_str(&output).into_iter::<Value>();
    let captured = profiles.next().unwrap().unwrap();
    assert_eq!(captured["runs"][0]["outside"], json!({ "allocs": 1, "bytes": 10 }));
}

#[test]
fn a_thread_that_calls_no_timed_function_allocates_outside_them() {
    let (_, saved) = program::saved("outside on a thread");
    // The standard library allocates a little of its own.
    let bytes = saved.json["runs"][0]["outside"]["bytes"].as_u64().unwrap();
    assert_eq!(bytes >> 20, 1, "{bytes}");
}

#[vprof::time]
fn allocate() -> Vec<u8> {
    vprof::tprof!("allocation");
    vec![1; 100]
}

#[test]
fn the_columns_are_there_only_with_the_allocator() {
    let (_, table) = program::report(&crate::endings::host::build(), "allocate", "table");
    let row = table.lines().skip_while(|line| !line.starts_with("ALLOCATIONS")).nth(2).unwrap();
    assert_eq!(
        Vec::from_iter(row.split_whitespace())[1..5],
        ["44,400", "12", "3", "timed::buffers"]
    );

    let profile = vprof::capture(allocate).1.filter(module_path!());
    assert!(profile.iter().all(|probe| (probe.allocs(), probe.bytes()) == (None, None)));
    let table = profile.to_string();
    assert!(table.contains("CALL TREE"), "{table}");
    assert!(!["ALLOCATIONS", "allocs", "bytes"].iter().any(|word| table.contains(word)), "{table}");

    let csv = profile.render(Format::Csv);
    let rows = csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap);
    let cells: Vec<String> = rows.map(|row| [&row[5], &row[14], &row[15]].join("/")).collect();
    assert_eq!(cells, ["1//", "1//"]);
}
