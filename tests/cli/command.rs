//! Running the command.

use std::path::Path;
use std::process::Command;

/// How a run of the command ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The command, to be run in `dir` with none of the variables that change its output.
pub fn command(dir: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vprof"));
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("VPROF_") || name == "CLICOLOR_FORCE" {
            command.env_remove(name);
        }
    }
    command.current_dir(dir);
    command
}

/// Runs the command in `dir`.
pub fn vprof(dir: &Path, arguments: &[&str]) -> Outcome {
    let output = command(dir).args(arguments).output().unwrap();
    Outcome {
        status: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}
