//! `vprof run`: one report for a command and all the processes that it starts.

use std::ffi::OsString;
use std::io;
use std::path::{self, Path};
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::TERM_SIGNALS;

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
    if std::env::var_os("VPROF_SIGNALS").is_none() {
        // Otherwise Ctrl-C would end each process before it had saved anything.
        command.env("VPROF_SIGNALS", "1");
    }
    let status = outlive(&mut command)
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
    Ok(if status.success() && reported.is_err() { BAD_INPUT.into() } else { pass_on(status) })
}

fn report(folder: &Path, options: &show::Options) -> Result<(), String> {
    let saved = |entry: std::fs::DirEntry| entry.path().extension() == Some("json".as_ref());
    if folder.read_dir().is_ok_and(|entries| !entries.flatten().any(saved)) {
        warn("no process saved a profile; a program needs a probe and vprof's feature `enabled`");
        return Ok(());
    }
    options.write(input::profile(&[folder.to_owned()])?)
}

/// Runs `command` to its end, whatever asks us to stop meanwhile.
fn outlive(command: &mut Command) -> io::Result<ExitStatus> {
    let ended = Arc::new(AtomicBool::new(false));
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&ended))?;
    }
    let status = wait_for(command);
    ended.store(true, Ordering::SeqCst);
    status
}

#[cfg(unix)]
fn wait_for(command: &mut Command) -> io::Result<ExitStatus> {
    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGCHLD, SIGTERM};

    // A terminal sends Ctrl-C to the command as well, but SIGTERM usually comes to us alone.
    let mut signals = signal_hook::iterator::Signals::new([SIGCHLD, SIGTERM])?;
    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if signals.wait().any(|signal| signal == SIGTERM) {
            // The child has not been waited for, so its id cannot be another process's yet.
            let _ = kill_process(Pid::from_child(&child), Signal::TERM);
        }
    }
}

#[cfg(not(unix))]
fn wait_for(command: &mut Command) -> io::Result<ExitStatus> {
    command.status()
}

/// Ends as the command did. A shell stops a loop only if its child died of the signal.
fn pass_on(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        use rustix::process::{Resource, Rlimit, setrlimit};

        // A core file of ours would replace the command's.
        let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        std::process::exit(128 + signal);
    }
    // On Windows a status has 32 bits, which `ExitCode` cannot hold.
    std::process::exit(status.code().unwrap_or(BAD_INPUT.into()))
}
