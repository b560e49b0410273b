//! Cargo's settings mean what they do without us, and we write only in our own folders.

use std::os::unix::fs::PermissionsExt;

use super::project::Project;
use crate::command::Outcome;

const CSV: [&str; 4] = ["vprof", "-o", "../report.csv", "--calls=*"];

#[test]
fn a_wrapper_is_found_where_cargo_finds_it_and_stays_in_the_programs_environment() {
    let project = Project::new("including", "");
    project.write("src/main.rs", r#"fn main() { print!("{} {:?}", env!("BY"), std::env::var_os("RUSTC_WRAPPER").is_some()) }"#);
    project.write("wrap", "#!/bin/sh\nBY=wrapper exec \"$@\"\n");
    let wrapper = project.folder().join("wrap");
    std::fs::set_permissions(&wrapper, PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = project.cargo(&CSV);
    command.args(["run", "-qrp", "including"]);
    assert_eq!(project.report(command.env("RUSTC_WRAPPER", &wrapper)).stdout, "wrapper true");

    project.write("team/cargo/shared.toml", "build.rustc-wrapper = '../wrap'");
    project.write(".cargo/config.toml", "include = ['../team/cargo/shared.toml']");
    // Cargo has had `include` since 1.94.
    if Outcome::of(project.cargo(&["check"]).env_remove("RUSTC_WRAPPER")).status == Some(0) {
        let mut command = project.cargo(&CSV);
        assert_eq!(
            project.report(command.arg("run").env_remove("RUSTC_WRAPPER")).stdout,
            "wrapper false"
        );
    }
}

#[test]
fn places_are_those_of_a_plain_build_under_each_scope_of_remapping() {
    let project = Project::new("remapping", "");
    project.write("src/main.rs", r#"fn main() { print!("{}", file!()) }"#);
    for scope in ["debuginfo", "macro"] {
        let flags = format!("--remap-path-prefix src=there --remap-path-scope={scope}");
        let plain = Outcome::of(project.cargo(&["run"]).env("RUSTFLAGS", &flags));
        // Rust has had the option since 1.95.
        if plain.status == Some(0) {
            let report = project.report(project.cargo(&CSV).arg("run").env("RUSTFLAGS", &flags));
            assert_eq!(report.rows("calls", &["file"]), [&*plain.stdout]);
            assert_eq!(report.stdout, plain.stdout);
        }
    }
}

#[test]
fn a_build_folder_is_never_shared_with_a_plain_build_and_nor_is_criterions() {
    let project = Project::new("foldered", "");
    project.write(
        "src/main.rs",
        r#"fn main() { print!("{}", std::env::var("CRITERION_HOME").unwrap_or_default()) }"#,
    );
    let cargo = |arguments: &[&str]| {
        let mut command = project.cargo(arguments);
        command.arg("run").env("CARGO_BUILD_BUILD_DIR", project.target_folder());
        command
    };
    assert!(Outcome::of(&mut cargo(&[])).stderr.contains("Compiling"));
    let report = project.report(&mut cargo(&CSV));
    assert_eq!(report.counts("calls"), ["foldered::main 1"]);
    assert_eq!(report.stdout, project.target_folder().join("vprof/criterion").to_str().unwrap());
    assert!(!Outcome::of(&mut cargo(&[])).stderr.contains("Compiling"));
}

#[test]
fn one_runtime_serves_every_project_and_profile() {
    let first = Project::new("earlier", "");
    first.write("src/main.rs", "fn main() {}").profile(&["run"]);
    let second = Project::new("later", "[profile.release]\npanic = 'abort'");
    let stderr = second.write("src/main.rs", "fn main() {}").profile(&["run", "--release"]).stderr;
    assert!(!stderr.contains("runtime"), "{stderr}");
}
