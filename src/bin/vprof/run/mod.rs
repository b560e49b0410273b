//! `vprof run`: one report for a command and all the processes that it starts.

mod child;
#[cfg(unix)]
mod ignored;

use std::ffi::OsString;
use std::path::{self, Path};
use std::process::{Command, ExitCode};

use crate::output::warn;
use crate::{BAD_INPUT, input, show};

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
    let no_folder = |error| format!("cannot make a folder for the profiles: {error}");
    let folder = tempfile::Builder::new().prefix("vprof-").tempdir().map_err(no_folder)?;
    let program = &arguments.command[0];
    let mut command = Command::new(program);
    command.args(&arguments.command[1..]);
    command.env("VPROF_OUT", path::absolute(folder.path()).map_err(no_folder)?);
    command.env("VPROF_FORMAT", "json");
    let status = child::run_to_end(&mut command)
        .map_err(|error| format!("cannot run {}: {error}", program.display()))?;

    let reported = report(folder.path(), &arguments.options);
    match &reported {
        Ok(()) => drop(folder),
        Err(error) => {
            warn(error);
            // The command may have taken hours.
            warn(&format!("the profiles are kept in {}", folder.keep().display()));
        }
    }
    Ok(if status.success() && reported.is_err() {
        BAD_INPUT.into()
    } else {
        child::pass_on(status)
    })
}

fn report(folder: &Path, options: &show::Options) -> Result<(), String> {
    let saved = |entry: std::fs::DirEntry| entry.path().extension() == Some("json".as_ref());
    if folder.read_dir().is_ok_and(|entries| !entries.flatten().any(saved)) {
        warn("no process saved a profile; a program needs a probe and vprof's feature `enabled`");
        return Ok(());
    }
    options.write(input::profile(&[folder.to_owned()])?)
}
