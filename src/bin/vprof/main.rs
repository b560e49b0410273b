//! The `vprof` command, which reads saved profiles.

mod export;
mod show;
#[allow(dead_code)]
mod source;

use std::process::ExitCode;

use clap::Parser;

/// Reads the profiles that vprof's probes save
#[derive(Parser)]
#[command(name = "vprof", version)]
enum Command {
    /// Print a profile, or export it
    Show(show::Arguments),
}

fn main() -> ExitCode {
    let Command::Show(arguments) = Command::parse();
    match show::show(arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("vprof: {message}");
            ExitCode::from(2)
        }
    }
}
