//! `cargo vprof`. Cargo starts this program in two roles: as a subcommand, and then as the wrapper
//! of each rustc. Both are hidden subcommands of the `vprof` that is installed beside it.

use std::env;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let mut arguments = env::args_os().skip(1).peekable();
    // Cargo gives a subcommand its own name first, and a wrapper the path of the compiler.
    let is_subcommand = arguments.next_if(|first| first == "vprof").is_some();
    let is_wrapper = !is_subcommand && env::var_os("VPROF_CARGO").is_some();

    let own_path = env::current_exe().unwrap_or_default();
    let vprof = own_path.with_file_name(format!("vprof{}", env::consts::EXE_SUFFIX));
    let mut command = Command::new(&vprof);
    command.arg(if is_wrapper { "cargo-rustc" } else { "cargo" }).args(arguments);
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
