//! The `vprof` command, which reads saved profiles.

mod annotate;
mod cargo;
mod check;
mod compare;
mod diff;
mod export;
mod filter;
mod hist;
mod input;
mod merge;
mod near_names;
mod output;
mod run;
mod show;
mod source;
mod watch;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

const FAILED_GATE: u8 = 1;
/// Also what clap exits with for bad usage.
const BAD_INPUT: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  cargo vprof run --release                     probe a project with no edit; see its --help
  vprof run -- cargo test                       one report for all the processes
  VPROF_OUT=before.json ./app                   save a profile
  vprof show before.json -o report.html         open it in a browser
  vprof diff before.json after.json             see what a change did
  vprof check after.json 'max(depth) <= 64'     fail a CI job on a figure
  vprof annotate before.json                    read counts beside the source
  vprof watch live/                             follow VPROF_EVERY=1s VPROF_OUT=live/

Exit status: 0, or 1 for a failed gate, or 2 for bad input or usage. `run` passes on its command's.";

/// Shows, merges and compares the profiles that vprof's probes save
#[derive(Parser)]
#[command(name = "vprof", version, after_help = EXAMPLES)]
enum Command {
    /// Print profiles as one report, or export them
    #[command(after_help = show::EXAMPLES)]
    Show(show::Arguments),
    /// Add profiles up into one file
    #[command(after_help = merge::EXAMPLES)]
    Merge(merge::Arguments),
    /// Judge a profile by rules, as a gate in CI
    #[command(after_help = check::EXAMPLES)]
    Check(check::Arguments),
    /// List what changed between two profiles, with what matters most first
    #[command(after_help = diff::EXAMPLES)]
    Diff(diff::Arguments),
    /// Draw one probe's distribution
    #[command(after_help = hist::EXAMPLES)]
    Hist(hist::Arguments),
    /// Print the source with counts in the margin
    #[command(after_help = annotate::EXAMPLES)]
    Annotate(annotate::Arguments),
    /// Run a command and show one report for all its processes
    #[command(after_help = run::EXAMPLES)]
    Run(run::Arguments),
    /// Follow running programs, and show what they are doing now
    #[command(after_help = watch::EXAMPLES)]
    Watch(watch::Arguments),
    #[command(hide = true)]
    Cargo(cargo::Arguments),
}

fn main() -> ExitCode {
    execute().unwrap_or_else(|message| {
        output::warn(&message);
        BAD_INPUT.into()
    })
}

fn execute() -> Result<ExitCode, String> {
    let mut words = std::env::args_os();
    if let Some(link) = words.next().filter(|program| cargo::wrapper::is_link(program)) {
        return cargo::wrapper::wrap(link.as_ref(), words.collect());
    }
    if words.next().is_some_and(|word| word == "cargo") {
        cargo::refuse_missing_pattern(&Vec::from_iter(words))?;
    }
    let success = |()| ExitCode::SUCCESS;
    match Command::parse() {
        Command::Show(arguments) => show::show(&arguments).map(success),
        Command::Merge(arguments) => merge::merge(&arguments).map(success),
        Command::Check(arguments) => check::check(&arguments),
        Command::Diff(arguments) => diff::diff(&arguments),
        Command::Hist(arguments) => hist::hist(&arguments).map(success),
        Command::Annotate(arguments) => annotate::annotate(&arguments).map(success),
        Command::Run(arguments) => run::run(&arguments),
        Command::Watch(arguments) => watch::watch(arguments).map(success),
        Command::Cargo(arguments) => cargo::cargo_vprof(arguments),
    }
}
