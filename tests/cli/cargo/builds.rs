//! What is compiled when, and the user's own settings of the build.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};

use super::project::Project;
use crate::command::{Outcome, columns};

#[test]
fn only_what_a_change_touches_is_compiled_and_no_file_changes() {
    let project = Project::new("top", "[dependencies]\nleft.path = 'left'\nright.path = 'right'");
    project.write("src/main.rs", "fn main() { left::a(); right::b(); right::c() }");
    project.package("left", "left", "2021", "").write("left/src/lib.rs", "pub fn a() {}");
    project.package("right", "right", "2021", "");
    project.write("right/src/lib.rs", "mod inner; pub use inner::*; pub fn b() {}");
    project.write("right/src/inner.rs", "pub fn c() {}");
    let plain = || Outcome::of(&mut project.cargo(&["build"])).stderr;
    assert!(plain().contains("Compiling top"));
    let files = project.files();

    let run = |pattern| project.profile(&["--calls", pattern, "run", "--locked"]);
    assert_eq!(run("*::a").compiled(), ["left", "right", "top"]);
    assert_eq!(run("*::a").compiled(), [""; 0]);
    assert_eq!(run("left::*").compiled(), [""; 0]);
    assert_eq!(run("*::a,*::b").compiled(), ["right", "top"]);
    let report = run("*::b");
    assert_eq!(report.compiled(), ["left", "top"]);
    assert_eq!(report.counts("calls"), ["right::b 1"]);
    assert_eq!(project.files(), files);
    assert!(!plain().contains("Compiling"));

    // This file has no probe, so only cargo's own list of the sources can notice it.
    project.write("right/src/inner.rs", "pub fn c() { crate::b() }");
    let report = run("*::b");
    assert_eq!(report.compiled(), ["right", "top"]);
    assert_eq!(report.counts("calls"), ["right::b 2"]);
}

#[test]
fn the_users_wrapper_and_flags_still_apply() {
    let project = Project::new("flagged", "");
    project.write("build.rs", "fn main() { assert!(cfg!(from_flags)) }");
    let program = "#[cfg(all(from_flags, from_wrapper))] fn main() { println!(\"{}\", file!()) }";
    project.write("src/main.rs", program);
    project.write("tools/wrap", "#!/bin/sh\nexec \"$@\" --cfg from_wrapper\n");
    let wrapper = project.folder().join("tools/wrap");
    std::fs::set_permissions(&wrapper, PermissionsExt::from_mode(0o755)).unwrap();

    let command = |option| {
        let mut command = project.cargo(&["vprof", "-o", "../report.csv", option, "*", "run"]);
        command.env("RUSTFLAGS", "--cfg from_flags --remap-path-prefix src=elsewhere");
        command.env_remove("RUSTC_WRAPPER");
        command
    };
    let report = project.report(command("--calls").env("RUSTC_WRAPPER", &wrapper));
    assert_eq!(report.stdout, "elsewhere/main.rs\n");
    project.write(".cargo/config.toml", "build.rustc-wrapper = 'tools/wrap'");
    assert_eq!(project.report(&mut command("--time")).counts("time"), ["flagged::main 1"]);
}

#[test]
fn a_build_with_lto_and_a_target_reports_when_a_panic_aborts() {
    let project = Project::new("aborting", "[profile.dev]\npanic = 'abort'\nlto = true");
    project.write("src/main.rs", "fn main() { panic!() }");
    let version = Outcome::of(&mut project.cargo(&["-vV"])).stdout;
    let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
    let arguments = ["vprof", "--format=csv", "--calls=*", "run", "--target", host];
    let output = project.cargo(&arguments).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.signal(), Some(Signal::ABORT.as_raw()), "{stderr}");
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(columns(&report, &["name", "count"]), ["aborting::main 1"]);
}

#[test]
fn tests_of_every_kind_add_up_and_build_tools_stay_out() {
    let manifest = "[dependencies]\nderive.path = 'derive'\nshared.path = 'shared'\n\
                    [build-dependencies]\nshared.path = 'shared'";
    let project = Project::new("tested", manifest);
    project.package("shared", "shared", "2021", "").write("shared/src/lib.rs", "pub fn f() {}");
    project.package(
        "derive",
        "derive",
        "2021",
        "[lib]\nproc-macro = true\n[dependencies]\nshared.path = '../shared'",
    );
    project.write(
        "derive/src/lib.rs",
        "#[proc_macro] pub fn same(x: proc_macro::TokenStream) -> proc_macro::TokenStream { shared::f(); x }",
    );
    project.write(
        "build.rs",
        r#"fn main() {
            shared::f();
            std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "fn made() {}").unwrap();
        }"#,
    );
    project.write(
        "src/lib.rs",
        r#"include!(concat!(env!("OUT_DIR"), "/made.rs"));
        /// ```
        /// tested::work();
        /// ```
        pub fn work() { made(); derive::same!(shared::f()) }
        #[test] fn unit() { work() }"#,
    );
    project.write("tests/outer.rs", "#[test] fn outer() { tested::work() }");

    let report = project.profile(&["--calls", "*", "test", "--workspace"]);
    let expected = ["outer::outer 1", "shared::f 3", "tested::unit 1", "tested::work 3"];
    assert_eq!(report.counts("calls"), expected);
    assert!(report.stderr.contains("1 file that could not be edited"), "{}", report.stderr);
    let message = project.vprof(&["--calls", "derive::*", "test"]).refusal();
    assert!(message.contains("derive is a proc macro"), "{message}");
}

#[test]
fn an_example_and_a_benchmark_are_probed_though_their_library_is_not() {
    let project = Project::new("showing", "[[bench]]\nname = 'speed'\nharness = false");
    project.write("src/lib.rs", "pub fn work() {}");
    for file in ["examples/demo.rs", "benches/speed.rs"] {
        project.write(file, "fn main() { showing::work() }");
    }
    let report = project.profile(&["--calls", "demo::*", "run", "--example", "demo"]);
    assert_eq!(report.counts("calls"), ["demo::main 1"]);
    let report = project.profile(&["--calls", "speed::*", "bench", "--profile", "dev"]);
    assert_eq!(report.counts("calls"), ["speed::main 1"]);
}

#[test]
fn ctrl_c_changes_no_file_and_still_gives_the_report_of_a_run() {
    let project = Project::new("stopped", "[dependencies]\nslow.path = 'slow'");
    // The compiler waits in this macro, in the middle of the probed crate, if it is told to.
    let slow = r#"#[proc_macro] pub fn wait(x: proc_macro::TokenStream) -> proc_macro::TokenStream {
        if std::env::var("WAIT").is_ok() { eprintln!("waiting"); std::thread::sleep(std::time::Duration::from_secs(100)) }
        x
    }"#;
    project.package("slow", "slow", "2021", "[lib]\nproc-macro = true");
    project.write("slow/src/lib.rs", slow);
    let program = r#"slow::wait!(); fn main() { eprintln!("waiting"); std::thread::sleep(std::time::Duration::from_secs(100)) }"#;
    project.write("src/main.rs", program);
    assert_eq!(Outcome::of(&mut project.cargo(&["generate-lockfile"])).status, Some(0));
    let files = project.files();

    for in_build in [true, false] {
        let mut command = project.cargo(&["vprof", "--format=csv", "--calls=*", "run"]);
        command.envs(in_build.then_some(("WAIT", "1"))).process_group(0);
        command.env("VPROF_SIGNALS_DELAY", "off");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stderr = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(stderr.any(|line| line.unwrap() == "waiting"));
        kill_process_group(Pid::from_child(&child), Signal::INT).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(Signal::INT.as_raw()));
        let report = columns(&String::from_utf8(output.stdout).unwrap(), &["name", "count"]);
        assert_eq!(report.concat(), if in_build { "" } else { "stopped::main 1" });
        assert_eq!(project.files(), files);
    }
}
