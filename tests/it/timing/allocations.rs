//! `vprof::Alloc`.

use vprof::Format;

use super::program;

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
