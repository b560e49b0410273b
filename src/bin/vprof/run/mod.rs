//! `vprof run`: one report for a command and all the processes that it starts.

mod child;
#[cfg(unix)]
mod ignored;

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};

use tempfile::TempDir;
use vprof::Profile;

use crate::output::warn;
use crate::{BAD_INPUT, input, show};
pub use child::pass_on;

pub const EXAMPLES: &str = "\
Examples:
  vprof run -- cargo test
  vprof run --filter 'app::parser::*' -o report.html -- cargo run --release -- input.txt";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: show::Options,
    /// The command and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, String> {
    arguments.options.check()?;
    let mut command = Command::new(&arguments.command[0]);
    command.args(&arguments.command[1..]);
    profile(command, folder_for_profiles()?, |profile, _| match profile {
        Some(profile) => arguments.options.write(profile),
        None => {
            warn(
                "no process saved a profile; a program needs a probe and vprof's feature `enabled`",
            );
            Ok(())
        }
    })
}

/// An empty folder with an absolute path.
pub fn folder_for_profiles() -> Result<TempDir, String> {
    let folder = tempfile::Builder::new().prefix("vprof-").tempdir();
    folder.map_err(|error| format!("cannot make a folder for the profiles: {error}"))
}

/// Runs `command`, and gives `report` its status and the sum of what its processes saved in `folder`,
/// if any did.
pub fn profile(
    mut command: Command,
    folder: TempDir,
    report: impl FnOnce(Option<Profile>, ExitStatus) -> Result<(), String>,
) -> Result<ExitCode, String> {
    command.env("VPROF_OUT", folder.path());
    command.env("VPROF_FORMAT", "json");
    let status = child::run_to_end(&mut command)
        .map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;

    let reported = saved_in(folder.path()).and_then(|profile| report(profile, status));
    match &reported {
        Ok(()) => drop(folder),
        Err(error) => {
            warn(error);
            // The command may have taken hours.
            warn(&format!("the profiles are kept in {}", folder.keep().display()));
        }
    }
    Ok(if status.success() && reported.is_err() { BAD_INPUT.into() } else { pass_on(status) })
}

fn saved_in(folder: &Path) -> Result<Option<Profile>, String> {
    let saved = |entry: std::fs::DirEntry| entry.path().extension() == Some("json".as_ref());
    if folder.read_dir().is_ok_and(|entries| !entries.flatten().any(saved)) {
        return Ok(None);
    }
    input::profile(&[folder.to_owned()]).map(Some)
}
