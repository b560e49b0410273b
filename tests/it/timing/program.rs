//! Running the program `timed`, which has `vprof::Alloc` and can end in any way.

use std::process::ExitStatus;

use super::saved::Saved;
use crate::crates::Build;
use crate::endings::host;
use crate::support;

/// How the scenario ended, and its report.
pub fn report(build: &Build, scenario: &str, format: &str) -> (ExitStatus, String) {
    let mut command = support::program(&build.program("timed"));
    command.arg(scenario).env("VPROF_FORMAT", format).env("VPROF_OUT", "-");
    let output = command.env("RUST_BACKTRACE", "0").output().unwrap();
    (output.status, String::from_utf8(output.stdout).unwrap())
}

/// The exit code and profile of the scenario, in the usual build.
pub fn saved(scenario: &str) -> (Option<i32>, Saved) {
    let (status, json) = report(&host::build(), scenario, "json");
    (status.code(), Saved::parse(&json, "timed"))
}
