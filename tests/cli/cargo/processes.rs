//! The report has the processes of the command, and none of the build.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::project::Project;
use crate::command::columns;

#[test]
fn a_build_script_stays_out_even_if_a_profile_has_it_share_a_crate() {
    let manifest = "[dependencies]\nhash.path = 'hash'\n[build-dependencies]\nhash.path = 'hash'\n\
                    [profile.dev.package.hash]\ncodegen-units = 1";
    let project = Project::new("sharing", manifest);
    project.package("hash", "hash", "2021", "").write("hash/src/lib.rs", "pub fn mix() {}");
    project.write("build.rs", "fn main() { hash::mix(); hash::mix() }");
    project.write("src/main.rs", "fn main() { hash::mix() }");
    assert_eq!(project.profile(&["--calls", "hash::*", "run"]).counts("calls"), ["hash::mix 1"]);
}

#[test]
fn a_cargo_that_the_build_starts_adds_no_probes_whatever_it_inherits() {
    let project = Project::new("nesting", "");
    project.write(
        "Cargo.toml",
        "package = { name = 'nesting', edition = '2024' }\nworkspace.members = ['tool']",
    );
    project.package("tool", "tool", "2021", "");
    project.write(
        "tool/src/main.rs",
        r#"fn main() { print!("{}", std::any::type_name_of_val(&main)) }"#,
    );
    project.write("build.rs", r#"use std::{env, process::Command};
        fn main() {
            for kept in [&[""][..], &["PATH", "HOME", "CARGO", "RUST"]] {
                let mut cargo = Command::new(env::var("CARGO").unwrap());
                cargo.env_clear().envs(env::vars().filter(|(name, _)| kept.iter().any(|it| name.starts_with(it))));
                let folder = format!("{}/{}", env::var("OUT_DIR").unwrap(), kept.len());
                let output = cargo.args(["run", "-q", "-p", "tool", "--target-dir", &folder]).output().unwrap();
                assert_eq!(output.stdout, b"tool::main", "{output:?}");
                let program = std::fs::read(format!("{folder}/debug/tool")).unwrap();
                assert!(!program.windows(9).any(|bytes| bytes == b"VPROF_OUT"));
            }
        }"#);
    project.write("src/main.rs", "fn main() {}");
    assert_eq!(project.profile(&["--calls", "*", "run"]).counts("calls"), ["nesting::main 1"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_child_with_an_empty_environment_is_counted_and_is_quiet() {
    let project = Project::new("clearing", "");
    project.write("src/main.rs", "fn main() {}");
    project.write("tests/outer.rs", r#"#[test] fn run() {
        let mut shell = std::process::Command::new("/bin/sh");
        let output = shell.args(["-c", "\"$0\"; true", env!("CARGO_BIN_EXE_clearing")]).env_clear().output();
        assert_eq!(output.unwrap().stderr, b"");
    }"#);
    let report = project.profile(&["--calls", "*", "test", "--test", "outer"]);
    assert_eq!(report.counts("calls"), ["clearing::main 1", "outer::run 1"]);
}

#[test]
fn two_commands_at_once_each_get_their_own_report() {
    let project = Project::new("twice", "");
    project.write(
        "src/main.rs",
        r#"fn first() {} fn second() {}
        fn main() {
            if std::env::args().len() > 1 {
                eprintln!("waiting");
                std::io::stdin().lines().count();
                std::process::Command::new(std::env::args().next().unwrap()).status().unwrap();
            }
            first(); second();
        }"#,
    );
    let mut command = project.cargo(&["vprof", "--format=csv", "--calls=*::first", "run", "wait"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut first = command.spawn().unwrap();
    let mut stderr = BufReader::new(first.stderr.take().unwrap()).lines();
    assert!(stderr.any(|line| line.unwrap() == "waiting"));
    assert_eq!(
        project.profile(&["--calls", "*::second", "run"]).counts("calls"),
        ["twice::second 1"]
    );
    let report = String::from_utf8(first.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(columns(&report, &["name", "count"]), ["twice::first 2"]);
}
