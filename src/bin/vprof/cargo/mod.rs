//! `cargo vprof`: probes a build without changing any of its files.
//!
//! The work has two halves. This process reads the source of the crates that the options reach
//! (`outline`), decides on the edits for each (`rewrite`), and runs cargo. Cargo then starts this
//! program again in place of each rustc (`wrapper`), which compiles an edited copy of the crate and
//! links it with the *runtime*: a build of the vprof library from source that this program carries.
//! All that passes between the halves is in `plan`.

mod artifacts;
mod command;
mod config;
mod crates;
mod invocation;
mod omissions;
mod outline;
mod plan;
mod probe_file;
mod probe_option;
mod rewrite;
mod selection;
mod short_functions;
mod statements;
pub mod wrapper;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use vprof::__cli;

use crate::output::warn;
use crate::workspace::Workspace;
use crate::{run, show};
pub use invocation::refuse_missing_pattern;
use invocation::{Invocation, Subcommand};
use omissions::Omissions;
use probe_file::Probe;
use probe_option::ProbeOption;
use rewrite::Request;
use selection::Selection;

const EXAMPLES: &str = "\
Examples:
  cargo vprof run --release -- input.md            where the time goes
  cargo vprof --allocs run --release               and what allocates
  cargo vprof --calls '*' test
  cargo vprof --blocks 'miniz_oxide::deflate::*' -o report.html run --release
  cargo vprof --values '*::Parser::*' run
  cargo vprof --probe 'hashbrown/src/raw/mod.rs:182 self.stride' run --release
  cargo vprof --probe 'src/vm.rs:88 kprof!(variant(op))' bench

A pattern is a comma-separated list of globs, each matched against the whole of a function's path,
its module and its file. A leading `-` excludes. A glob that starts with a crate's name reaches that
crate anywhere in the build; any other reaches the members of the workspace.";

/// Builds and runs a project with probes in it, and reports. No file of the project changes
#[derive(clap::Args)]
#[command(
    display_name = "cargo-vprof",
    version,
    override_usage = "cargo vprof [OPTIONS] <run | test | bench | nextest run | build> [CARGO'S ARGUMENTS]",
    after_help = EXAMPLES,
    arg_required_else_help = true
)]
pub struct Arguments {
    /// Time these functions. With no option that adds probes, it is '*'
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    time: Vec<String>,
    /// Count the calls of these functions
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    calls: Vec<String>,
    /// Count how often each block of these functions runs
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    blocks: Vec<String>,
    /// Record the arguments, results, loops and conditions of these functions
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    values: Vec<String>,
    /// Record an expression, or run a probe macro, before the statement on that line
    #[arg(long, value_name = "FILE:LINE WHAT", value_parser = probe_option::parse)]
    probe: Vec<ProbeOption>,
    /// Count what each timed function allocates. Without --time, all chosen functions are timed
    #[arg(long)]
    allocs: bool,
    /// Leave the functions that were too short to time in this saved profile out of --time
    #[arg(long, value_name = "PROFILE")]
    skip_short: Option<PathBuf>,
    /// List what the patterns match and cannot be probed, such as a `const fn`
    #[arg(long)]
    unreached: bool,
    /// The cargo command and its own arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten, next_help_heading = "The report")]
    report: show::Options,
}

pub fn cargo_vprof(mut arguments: Arguments) -> Result<ExitCode, String> {
    let invocation = Invocation::new(&arguments.command)?;
    arguments.report.check()?;
    let selection = Selection::new(&arguments)?;
    let workspace = command::workspace(&invocation)?;
    arguments.report.source_root.know(&workspace);

    let probes = arguments.probe.iter().map(|option| Probe::find(option, &workspace));
    let probes = probes.collect::<Result<_, _>>()?;
    let request = Request { selection, probes, counts_allocations: arguments.allocs };
    let crates = request.crates(&workspace);
    request.selection.check(&workspace, &crates)?;
    let plans = request.plans(&workspace, &crates)?;
    let command = command::probing(&invocation, &workspace, plans)?;

    let omissions = |profile: Option<&__cli::Model>| {
        let omissions = Omissions::new(&request.selection, &crates, profile);
        omissions.lines().filter(|_| arguments.unreached).for_each(|line| warn(&line));
        omissions.notes()
    };
    if invocation.subcommand == Subcommand::Build {
        omissions(None).iter().for_each(|note| warn(note));
        return build(command, &invocation, &workspace);
    }
    run::profile(command, |profile, status| {
        // Without a profile, the build has failed or the programs have no probes.
        if profile.is_none() && status.code() != Some(0) {
            warn("there is no report, since no probed program ran to an end");
            return Ok(());
        }
        let mut model =
            profile.as_ref().map(|saved| __cli::model(saved).clone()).unwrap_or_default();
        let idle = omissions::idle_options(&request, &workspace, &crates, &model);
        let omissions = omissions(Some(&model));
        model.notes.extend(idle.into_iter().chain(omissions));
        arguments.report.write(__cli::profile(model))
    })
}

/// Builds, and says where the probed programs are.
fn build(
    mut command: Command,
    invocation: &Invocation,
    workspace: &Workspace,
) -> Result<ExitCode, String> {
    if invocation.values("--message-format").is_empty() {
        command.arg(artifacts::MESSAGE_FORMAT);
    } else {
        command.stdout(Stdio::inherit());
    }
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run cargo: {error}"))?;
    if !output.status.success() {
        return Ok(run::pass_on(output.status));
    }
    let artifacts = artifacts::listed_in(&String::from_utf8_lossy(&output.stdout));
    let programs = Vec::from_iter(artifacts.into_iter().filter_map(|artifact| artifact.executable));
    for program in &programs {
        warn(&format!("the probed program is {}", program.display()));
    }
    if !programs.is_empty() {
        warn("a probed program reports when it ends, on stderr or where VPROF_OUT says");
    } else {
        let folder = command::own_folder(invocation, workspace);
        warn(&format!("the probed build is in {}", folder.display()));
    }
    Ok(ExitCode::SUCCESS)
}
