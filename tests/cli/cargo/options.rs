//! What each option records, and what it says when it cannot.

use std::process::Command;

use super::project::Project;
use crate::command::{Outcome, columns};

const PROGRAM: &str = r#"#![deny(warnings)]
#![forbid(unsafe_code)]
#[derive(Clone, Copy, Debug)]
enum Op { Push, Add }
struct Stack<T>(Vec<T>);
impl<T> Stack<T> {
    fn push(&mut self, item: T) { self.0.push(item) }
}
const fn limit() -> u32 { 3 }
macro_rules! make { ($name:ident) => { fn $name() {} } }
make!(made);
fn step(op: Op, thread: u32, stack: &mut Stack<u32>) {
    match op {
        Op::Push => stack.push(thread),
        Op::Add => made(),
    }
}
fn main() {
    let mut stack = Stack(Vec::new());
    for n in 0..=limit() {
        step(if n < 3 { Op::Push } else { Op::Add }, n, &mut stack);
    }
    #[cfg(any())]
    never();
    println!("{:?}", Vec::from_iter(std::env::args().skip(1)));
    if std::env::args().any(|word| word == "fail") { fail() }
}
fn fail() { panic!("asked to") }
"#;

fn project(name: &str) -> Project {
    let project = Project::new(name, "");
    project.write("src/main.rs", PROGRAM);
    project
}

#[test]
fn with_no_option_every_function_is_timed_and_the_rest_is_counted() {
    let report = project("plain").profile(&["--unreached", "run", "--", "--time", "a b"]);
    assert_eq!(report.stdout, "[\"--time\", \"a b\"]\n");
    let expected = [
        "plain::Stack::push 3 src/main.rs 7",
        "plain::fail 0 src/main.rs 28",
        "plain::main 1 src/main.rs 18",
        "plain::step 4 src/main.rs 12",
    ];
    assert_eq!(report.rows("time", &["name", "count", "file", "line"]), expected);
    for line in [
        "Could not be probed: 1 const fn, 1 function inside a macro.\n",
        "unreached: plain::limit (src/main.rs:9), a const fn",
        "unreached: plain::$name (src/main.rs:10), a function inside a macro",
    ] {
        assert!(report.stderr.contains(line), "{}", report.stderr);
    }
}

#[test]
fn options_combine_and_repeat_and_a_glob_can_exclude() {
    let options =
        "--calls *::Stack::* --calls *::step --blocks *::step --time -*::step,-*::push run";
    let report = project("combined").profile(&Vec::from_iter(options.split(' ')));
    assert_eq!(report.counts("calls"), ["combined::Stack::push 3", "combined::step 4"]);
    assert_eq!(report.rows("block", &["line", "count"]), ["13 4", "14 3", "15 1"]);
    assert_eq!(report.counts("time"), ["combined::fail 0", "combined::main 1"]);
}

#[test]
fn values_are_those_of_arguments_loops_and_conditions() {
    let report = project("valued").profile(&["--values", "*::step,*::main", "run"]);
    let rows = report.rows("value", &["name", "count", "sum"]);
    for row in ["valued::step(thread) 4 6", "valued::main loop 1 4", "valued::main if n < 3 4 3"] {
        assert!(rows.iter().any(|found| found == row), "{rows:?}");
    }
}

#[test]
fn a_probe_records_an_expression_or_runs_a_macro() {
    let probes = [
        "src/main.rs:13 stack.0.len()",
        "probed/src/main.rs:14 thread",
        "probed-0.3.0/src/main.rs:13 kprof!(variant(op))",
        "src/main.rs:21 tprof!(\"turn\")",
        "src/main.rs:24 stack.0.len()",
    ];
    let arguments = probes.iter().flat_map(|probe| ["--probe", probe]).chain(["run"]);
    let report = project("probed").profile(&Vec::from_iter(arguments));
    let values = report.rows("value", &["name", "count", "sum", "line"]);
    assert_eq!(values, ["stack.0.len() 4 6 13", "thread 3 3 14"]);
    let keys = report.rows("key", &["name", "key", "count"]);
    assert_eq!(keys, ["variant(&op) Add 1", "variant(&op) Push 3"]);
    assert_eq!(report.counts("time"), ["turn 4"]);
    let note = "--probe 'src/main.rs:24 stack.0.len()' put no probe into the programs that ran";
    assert!(report.stderr.contains(note), "{}", report.stderr);
}

#[test]
fn a_mistake_is_refused_before_anything_is_compiled() {
    let project = project("refused");
    for (option, value, cause) in [
        ("--time", "Stack::push", "matches no function, but '*::Stack::push' would"),
        ("--calls", "refused::stpe", "matches no function; did you mean \"refused::step\""),
        ("--calls", "*::Stak::*", "refused::Stack::*"),
        ("--calls", "*,-*::gone", "--calls '-*::gone' matches no function"),
        ("--blocks", "*::limit", "refused::limit (src/main.rs:9) is a const fn"),
        ("--skip-short", "gone.json", "--skip-short: "),
        ("--values", " ,", "--values has an empty pattern"),
        (
            "--probe",
            "src/main.rs:17 op",
            "no statement starts on line 17; the nearest start on 15 and 19",
        ),
        ("--probe", "src/mian.rs:13 op", "--probe 'src/mian.rs:13 op': there is no such file"),
        ("--probe", "Cargo.toml:1 op", "part of no crate"),
        ("--probe", "src/main.rs op", "expected FILE:LINE"),
    ] {
        let message = project.vprof(&[option, value, "run"]).refusal();
        assert!(message.contains(cause) && !message.contains("Compiling"), "{message}");
    }
    let message = project.vprof(&["--values", "run", "--release"]).refusal();
    assert!(message.contains("--values needs a pattern"), "{message}");
}

#[test]
fn a_probe_that_does_not_compile_is_named_with_the_reason() {
    let probes = ["--probe", "src/main.rs:21 n", "--probe", "src/main.rs:21 depth", "run"];
    let Outcome { status, stdout, stderr } = project("faulty").vprof(&probes);
    assert_eq!((status, &*stdout), (Some(101), ""));
    let message = "--probe 'src/main.rs:21 depth' does not compile: cannot find value `depth`";
    assert!(stderr.contains(message) && stderr.contains("--> src/main.rs:21:"), "{stderr}");
    assert!(!stderr.contains(":21 n'") && !stderr.contains("VPROF_SIGNALS"), "{stderr}");
}

#[test]
fn a_panic_has_its_real_place_and_its_status_and_a_report() {
    let outcome = project("failing").vprof(&["--calls", "*::fail", "run", "fail"]);
    assert_eq!(outcome.status, Some(101));
    assert!(outcome.stderr.contains("panicked at src/main.rs:28:13:"), "{}", outcome.stderr);
    assert!(outcome.stdout.contains("CALLS"), "{}", outcome.stdout);
}

#[test]
fn build_leaves_a_probed_program_and_says_where() {
    let Outcome { status, stderr, .. } = project("built").vprof(&["--calls", "*::step", "build"]);
    assert_eq!(status, Some(0), "{stderr}");
    let program =
        stderr.lines().find_map(|line| line.strip_prefix("vprof: the probed program is ")).unwrap();
    let report = Outcome::of(Command::new(program).env_clear().env("VPROF_FORMAT", "csv")).stderr;
    assert_eq!(columns(&report, &["name", "count"]), ["built::step 4"]);
}
