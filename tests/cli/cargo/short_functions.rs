//! Functions that are too short to time. Their calls take a few nanoseconds, and are so many that
//! no interruption of the program can leave most of them timed.

use super::project::{Project, vprof_switched_off};

const PROGRAM: &str = "
type Alias = Real;
struct Real;
impl Alias { fn tiny() {} }
fn rarely_boxes(n: u32) { if n % 1024 == 0 { std::hint::black_box(Box::new(n)); } }
fn sleeps() { std::thread::sleep(std::time::Duration::from_micros(100)) }
fn work() {
    for n in 0..204_800 { Alias::tiny(); rarely_boxes(n) }
    for _ in 0..200 { sleeps() }
    std::hint::black_box(Box::new(0_u64));
}
fn main() {
    let other = std::thread::spawn(work);
    work();
    other.join().unwrap()
}";

fn project(name: &str) -> Project {
    let project = Project::new(name, "");
    project.write("src/main.rs", PROGRAM);
    project
}

#[test]
fn short_functions_are_counted_and_named_and_a_second_run_leaves_them_out() {
    let project = project("brief");
    assert_eq!(project.vprof(&["-o", "../first.json", "run"]).status, Some(0));
    let first = vprof::Profile::load(project.0.path().join("first.json")).unwrap();
    let calls = ["brief::Real::tiny", "brief::rarely_boxes", "brief::sleeps"];
    assert_eq!(calls.map(|name| first.get(name).unwrap().count()), [409_600, 409_600, 400]);

    let table = project.0.run("show first.json").stdout;
    let (timed, short) = table.split_once("2 functions were too short to time").unwrap();
    let (timed, short) = (timed, short.split_once("clock:").unwrap().0);
    assert!(timed.contains("sleeps") && !timed.contains("tiny"), "{table}");
    assert!(short.contains("tiny") && short.contains("rarely_boxes"), "{table}");

    let second = project.profile(&["--skip-short", "../first.json", "run"]);
    assert_eq!(second.counts("time"), ["brief::main 1", "brief::sleeps 400", "brief::work 2"]);
    assert!(second.stderr.contains("--skip-short left out 2 functions"), "{}", second.stderr);
}

#[test]
fn a_function_keeps_its_own_allocations_timed_or_not() {
    let report = project("thrifty").profile(&["--allocs", "--time=-*::main", "run"]);
    let expected = [
        "thrifty::Real::tiny 409600 0 0",
        "thrifty::rarely_boxes 409600 400 1600",
        "thrifty::sleeps 400 0 0",
        "thrifty::work 2 2 16",
    ];
    assert_eq!(report.rows("time", &["name", "count", "allocs", "bytes"]), expected);
    assert!(report.rows("time", &["note"]).concat().contains("too short to time"));
}

#[test]
fn an_attribute_in_the_source_still_times_every_call() {
    let manifest = vprof_switched_off("macros");
    let project = Project::new("by_hand", &manifest);
    let program = "#[vprof::time] fn tiny() {} fn main() { for _ in 0..100_000 { tiny() } }";
    project.write("src/main.rs", program);
    let report = project.profile(&["run"]);
    assert_eq!(report.rows("time", &["count", "note"]), ["1 ", "100000 "]);
}
