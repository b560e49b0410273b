//! Running a command so that signals reach it as they would without us, and ending as it did.

use std::io;
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::TERM_SIGNALS;

#[cfg(unix)]
use super::ignored;
use crate::BAD_INPUT;

/// The time in which a program can still set a handler that refuses to replace another, as that of
/// `ctrlc::try_set_handler` does. It is shorter than a person needs to press Ctrl-C.
const SIGNALS_DELAY: &str = "200ms";

/// Runs `command` to its end, whatever asks us to stop meanwhile. Unless the user has set
/// `VPROF_SIGNALS`, Ctrl-C makes each of the command's processes save its profile before it dies.
pub fn run_to_end(command: &mut Command) -> io::Result<ExitStatus> {
    if cfg!(unix) && std::env::var_os("VPROF_SIGNALS").is_none() {
        command.env("VPROF_SIGNALS", "1");
        if std::env::var_os("VPROF_SIGNALS_DELAY").is_none() {
            command.env("VPROF_SIGNALS_DELAY", SIGNALS_DELAY);
        }
    }
    let ended = Arc::new(AtomicBool::new(false));
    for &signal in TERM_SIGNALS {
        #[cfg(unix)]
        if ignored::at_start(signal) {
            continue;
        }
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
    let mut signals = signal_hook::iterator::Signals::new([SIGCHLD])?;
    if !ignored::at_start(SIGTERM) {
        signals.add_signal(SIGTERM)?;
    }
    let mut child = ignored::pass_to(command).spawn()?;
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
pub fn pass_on(status: ExitStatus) -> ExitCode {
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
