//! `cargo vprof`, which is a hidden subcommand of the `vprof` that is installed beside this program.

use std::env;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let mut arguments = env::args_os().skip(1).peekable();
    // Cargo gives a subcommand its own name first.
    arguments.next_if(|first| first == "vprof");

    let own_path = env::current_exe().unwrap_or_default();
    let vprof = own_path.with_file_name(format!("vprof{}", env::consts::EXE_SUFFIX));
    let mut command = Command::new(&vprof);
    command.arg("cargo").args(arguments);
    let error = hand_over(&mut command);
    eprintln!("vprof: cannot run {}, which `cargo vprof` needs: {error}", vprof.display());
    ExitCode::from(2)
}

/// Becomes `command`. It returns only if that cannot be started.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> std::io::Error {
    // Ctrl-C reaches `vprof` too, and the prompt must not come back before its report.
    let _ = signal_hook::flag::register(signal_hook::consts::SIGINT, Default::default());
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(2)),
        Err(error) => error,
    }
}
