//! `cargo vprof`: probes a build without changing any of its files.
//!
//! The work has two halves. This process reads the source of the crates that the options reach
//! (`outline`), decides on the edits for each (`rewrite`), and runs cargo. Cargo then starts this
//! program again in place of each rustc (`wrapper`), which compiles an edited copy of the crate and
//! links it with the `runtime`: a build of the vprof library from source that this program carries.
//! What the wrapper is told is in `plan`, and what it tells in return is in `unedited`.

mod artifacts;
mod cargo_options;
mod census;
mod command;
mod config;
mod crates;
mod folders;
mod invocation;
mod link;
mod omissions;
mod outline;
mod path_readers;
mod plan;
mod probe_file;
mod probe_option;
mod rewrite;
mod runtime;
mod selection;
mod short_functions;
mod statements;
mod unedited;
pub mod wrapper;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use vprof::__cli;

use crate::output::warn;
use crate::{run, show};
use config::Config;
use folders::Folders;
pub use invocation::refuse_missing_pattern;
use invocation::{Invocation, Subcommand};
use omissions::Omissions;
use plan::{Allocator, Settings};
use probe_file::Probe;
use probe_option::ProbeOption;
use rewrite::Request;
use selection::Selection;
use unedited::Lists;

const EXAMPLES: &str = "\
Examples:
  cargo vprof run --release -- input.md            where the time goes
  cargo vprof --allocs run --release               and what allocates
  cargo vprof --heap run --release                 and what holds the memory
  cargo vprof --census 'src/main.rs:40 tree' run   what is in the data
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
    /// Count the calls of these functions and sample their time. With no option that adds probes, it is '*'
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    time: Vec<String>,
    /// Time every call of these functions with the clock, which costs some 30 ns a call
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    exact: Vec<String>,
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
    /// Walk all that a value owns before the statement on that line, and report on each field
    #[arg(long, value_name = "FILE:LINE VALUE", value_parser = probe_option::parse_census)]
    census: Vec<ProbeOption>,
    /// Count what each timed function allocates. Without --time, all chosen functions are timed
    #[arg(long)]
    allocs: bool,
    /// As --allocs, and find what holds the memory at its peak and at the end, by function and line
    #[arg(long)]
    heap: bool,
    /// Leave the functions whose probes cost most against their own time in this saved profile out of --time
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
    arguments.probe.append(&mut arguments.census);
    let invocation = Invocation::new(&arguments.command)?;
    arguments.report.check()?;
    let selection = Selection::new(&arguments)?;
    let config = Config::of(&invocation)?;
    let workspace = command::workspace(&invocation, &config)?;
    arguments.report.source_root.know(&workspace);

    let probes = arguments.probe.iter().map(|option| Probe::find(option, &workspace));
    let probes: Vec<Probe> = probes.collect::<Result<_, _>>()?;
    let in_census = census::packages(&workspace, &probes);
    let allocator = arguments.heap.then_some(Allocator::Heap);
    let allocator = allocator.or(arguments.allocs.then_some(Allocator::Alloc));
    let request = Request { selection, probes, in_census, allocator };
    let crates = request.crates(&workspace);
    request.selection.check(&workspace, &crates)?;
    let plans = request.plans(&workspace, &crates)?;

    let folders = Folders::take(&invocation, &config, &workspace)?;
    if folders.target != folders.usual && !invocation.has("--quiet") {
        let folder = folders.target.display();
        warn(&format!("another cargo vprof is running here, so this one builds in {folder}"));
    }
    let profiles = (invocation.subcommand != Subcommand::Build).then(run::folder_for_profiles);
    let profiles = profiles.transpose()?;
    let is_planned =
        |krate: &&crates::Crate| plans.iter().any(|(it, _)| *it == crates::variable(krate.target));
    let probed = crates.iter().filter(is_planned);
    let settings = Settings {
        folder: folders.build.clone(),
        inner_wrapper: config.wrapper.clone(),
        profiles: profiles.as_ref().map(|folder| folder.path().to_owned()),
        names_platforms: !config.platforms.is_empty(),
        is_all_for_programs: !workspace.targets().any(|(_, target)| target.can_be_shared()),
        runtimes: command::runtimes(&invocation, &config, &workspace, &folders)?,
        probed: probed
            .map(|it| (it.target.crate_name(), request.selection.leaving_out(it)))
            .collect(),
    };
    let cannot_write = |error| format!("cannot write to {}: {error}", folders.build.display());
    let wrapper = settings.install().map_err(cannot_write)?;
    let names = plans.into_iter().map(|(variable, plan)| Ok((variable, settings.save(&plan)?)));
    let names: BTreeMap<String, String> = names.collect::<Result<_, _>>().map_err(cannot_write)?;
    let command = command::probing(&invocation, &folders, &wrapper, &names);

    let omissions = |profile: Option<&__cli::Model>| {
        let omissions = Omissions::new(&request.selection, &workspace, &crates, profile, |krate| {
            let variable = crates::variable(krate.target);
            Lists::new(&folders.build, &variable, names.get(&variable).map(String::as_str)).files()
        });
        omissions.lines().filter(|_| arguments.unreached).for_each(|line| warn(&line));
        omissions.notes(arguments.unreached)
    };
    let Some(profiles) = profiles else {
        return build(command, &invocation, &folders.target, || omissions(None));
    };
    run::profile(command, profiles, |profile, status| {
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

/// Builds in `folder`, and says what could not be probed and where the probed programs are.
fn build(
    mut command: Command,
    invocation: &Invocation,
    folder: &Path,
    notes: impl FnOnce() -> Vec<String>,
) -> Result<ExitCode, String> {
    if !invocation.has("--message-format") {
        command.arg(artifacts::MESSAGE_FORMAT);
    } else {
        command.stdout(Stdio::inherit());
    }
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run cargo: {error}"))?;
    if !output.status.success() {
        return Ok(run::pass_on(output.status));
    }
    notes().iter().for_each(|note| warn(note));
    let artifacts = artifacts::listed_in(&String::from_utf8_lossy(&output.stdout));
    let programs = Vec::from_iter(artifacts.into_iter().filter_map(|artifact| artifact.executable));
    for program in &programs {
        warn(&format!("the probed program is {}", program.display()));
    }
    if !programs.is_empty() {
        warn("a probed program reports when it ends, on stderr or where VPROF_OUT says");
    } else {
        warn(&format!("the probed build is in {}", folder.display()));
    }
    Ok(ExitCode::SUCCESS)
}
