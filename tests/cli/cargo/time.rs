//! Sampled time, `--exact` and `--skip-short`, and the open functions after a crash.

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
fn a_second_run_leaves_out_the_functions_whose_calls_were_surely_short() {
    let project = project("brief");
    assert_eq!(project.vprof(&["-o", "../first.json", "run"]).status, Some(0));
    let first = vprof::Profile::load(project.0.path().join("first.json")).unwrap();
    let calls = ["brief::Real::tiny", "brief::rarely_boxes", "brief::sleeps"];
    assert_eq!(calls.map(|name| first.get(name).unwrap().count()), [409_600, 409_600, 400]);

    // How short an unoptimised call is depends on the machine, so the profile is made to say it.
    let json = project.0.read("first.json").replace("409600", "409600000000");
    project.0.write("first.json", &json);
    let second = project.profile(&["--skip-short", "../first.json", "run"]);
    assert_eq!(second.counts("time"), ["brief::main 1", "brief::sleeps 400", "brief::work 2"]);
    assert!(second.stderr.contains("--skip-short left out 2 functions"), "{}", second.stderr);
}

#[test]
fn a_function_keeps_its_own_allocations() {
    let report = project("thrifty").profile(&["--allocs", "--time=-*::main", "run"]);
    let expected = [
        "thrifty::Real::tiny 409600 0 0",
        "thrifty::rarely_boxes 409600 400 1600",
        "thrifty::sleeps 400 0 0",
        "thrifty::work 2 2 16",
    ];
    assert_eq!(report.rows("time", &["name", "count", "allocs", "bytes"]), expected);
}

#[test]
fn an_attribute_in_the_source_and_the_option_exact_time_every_call() {
    let project = Project::new("by_hand", &vprof_switched_off("macros"));
    let program = "#[vprof::time] fn tiny() {} fn other() {} fn main() { tiny(); other() }";
    project.write("src/main.rs", program);
    let is_estimate = |options: &[&str]| {
        let rows =
            project.profile(&[options, &["run"]].concat()).rows("time", &["name", "self_margin"]);
        Vec::from_iter(rows.iter().map(|row| !row.ends_with(' ')))
    };
    assert_eq!(is_estimate(&["--time=*", "--exact=*::other"]), [true, false, false]);
    assert_eq!(is_estimate(&[]), [true, true, false]);
    let table = project.vprof(&["run"]).stdout;
    assert!(table.contains("too short to sample") && table.contains("--exact"), "{table}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_crash_prints_the_open_functions_and_the_process_dies_as_it_would_have() {
    use std::os::unix::process::ExitStatusExt;

    let project = Project::new("crashing", "");
    project.write(
        "src/main.rs",
        r#"fn list(n: u64) -> u64 { item(std::hint::black_box(n + 1)) + 1 }
        fn item(n: u64) -> u64 { list(n) + 1 }
        fn gives_up() { std::process::abort() }
        fn faults() { unsafe { std::hint::black_box(8 as *mut u8).write_volatile(1) } }
        fn main() {
            match std::env::args().nth(1).unwrap().as_str() {
                "overflow" => drop(list(0)),
                "thread" => drop(std::thread::spawn(|| list(0)).join()),
                "abort" => gives_up(),
                _ => faults(),
            }
        }"#,
    );
    assert_eq!(project.vprof(&["build"]).status, Some(0));
    for (how, signal, words) in [
        (
            "overflow",
            6,
            ["has overflowed its stack", "crashing::main", "  crashing::list, item x "],
        ),
        ("thread", 6, ["has overflowed its stack", "outermost:\n  crashing::list", ", item x "]),
        ("abort", 6, ["open functions", "crashing::main", "crashing::gives_up   src/main.rs:3"]),
        ("fault", 11, ["open functions", "crashing::main", "crashing::faults"]),
    ] {
        let mut program =
            std::process::Command::new(project.target_folder().join("vprof/debug/crashing"));
        let output = program.arg(how).current_dir(project.folder()).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.signal(), Some(signal), "{stderr}");
        assert!(
            words.iter().all(|it| stderr.contains(it)) && stderr.lines().count() < 10,
            "{stderr}"
        );
    }
}
