//! The wrapper, which cargo starts in place of each rustc.
//!
//! A crate without a plan is compiled as it is. One with a plan is compiled from an edited copy
//! (`shadow`) and linked with the runtime. Either way, the `.d` file is then made to tell cargo what
//! the result really depends on.

mod derives;
mod diagnostics;
mod rustc;
mod shadow;

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{ExitCode, ExitStatus};
use std::{env, fs};

use super::plan::{self, Allocator, Plan, Runtime, Settings};
use super::unedited::{self, Lists};
use crate::output::warn;
use crate::run;
use rustc::{Outcome, Rustc, Unit};
use shadow::Shadow;

/// Whether `program`, by which this process was started, makes it the wrapper.
pub fn is_link(program: &OsStr) -> bool {
    Path::new(program).file_stem() == Some(plan::WRAPPER.as_ref())
}

/// Runs `command`, which is a compiler and its arguments.
pub fn wrap(link: &Path, command: Vec<OsString>) -> Result<ExitCode, String> {
    let compile = || -> io::Result<ExitStatus> {
        let settings = Settings::of_wrapper(link)?;
        let rustc = Rustc::new(command, &settings)?;
        // Cargo names its wrapper to build scripts, and so to any cargo or rustc that those start.
        let is_for_build_script = env::var_os("RUSTC_WRAPPER").is_some_and(|own| is_link(&own));
        let Some(unit) = rustc.unit().filter(|_| !is_for_build_script) else { return rustc.run() };
        let status = match rustc.runtime(&settings) {
            Some(runtime) => compile(rustc, &unit, runtime, &settings),
            None => rustc.run(),
        };
        forget_profiles(&settings);
        status
    };
    compile().map(run::pass_on).map_err(|error| error.to_string())
}

/// Throws away what build scripts and their children have saved. Cargo compiles a package after its
/// build script has run, and starts the user's programs after all is compiled.
fn forget_profiles(settings: &Settings) {
    for saved in settings.profiles.iter().flat_map(fs::read_dir).flatten().flatten() {
        let _ = fs::remove_file(saved.path());
    }
}

fn compile(
    rustc: Rustc,
    unit: &Unit,
    runtime: &Runtime,
    settings: &Settings,
) -> io::Result<ExitStatus> {
    let variable = plan::variable(&unit.crate_name, &unit.root);
    let plan_name = env::var(&variable).ok();
    let plan = plan_name.as_ref().map(|name| settings.load(name)).transpose()?;
    let plan = plan.filter(|plan| !plan.is_only_for_programs || rustc.makes_program());

    let mut probed = None;
    if let Some(plan) = &plan {
        let folder = settings.folder.join("shadow").join(&unit.stem);
        let mut rustc = rustc.clone();
        if settings.is_all_for_programs {
            rustc.assume_program(runtime);
        }
        let shadow = Shadow::make(folder, plan, &unit.root)?;
        let mut outcome = compile_probed(rustc.clone(), unit, plan, runtime, &shadow)?;
        if plan.derives_census && !outcome.errors.is_empty() {
            outcome =
                derives::compile_with_fewer(&outcome.errors, &unit.crate_name, &rustc, |rustc| {
                    compile_probed(rustc, unit, plan, runtime, &shadow)
                })?;
        }
        // The runtime brings std, whose panic handler is one too many for a crate with its own.
        probed =
            (!diagnostics::has_second_panic_handler(&outcome.errors)).then_some((outcome, shadow));
    }
    let (outcome, shadow) = match probed {
        Some((outcome, shadow)) => (outcome, Some(shadow)),
        None => (rustc.run_noting_errors()?, None),
    };
    io::stderr().write_all(&outcome.held_back)?;
    if !outcome.status.success() {
        let plan = plan.as_ref().filter(|_| shadow.is_some());
        let is_linked =
            |(name, _): &&(String, String)| *name == unit.crate_name || rustc.links(name);
        let probed = Vec::from_iter(settings.probed.iter().filter(is_linked));
        let advice = diagnostics::explain(&outcome.errors, plan, &unit.crate_name, &probed);
        advice.iter().for_each(|line| warn(line));
        return Ok(outcome.status);
    }

    let mut dep_info = fs::read_to_string(unit.dep_info())?;
    let read = unedited::listed_in(&dep_info).filter_map(|file| file.canonicalize().ok());
    let mut read = Vec::<PathBuf>::from_iter(read);
    if let Some(shadow) = &shadow {
        read = shadow.without_edited(read);
        dep_info = shadow.with_real_paths(&dep_info, &unit.root);
    }
    Lists::new(&settings.folder, &variable, plan_name.as_deref()).save(&unit.stem, &read)?;
    let value = plan_name.map(|name| format!("={name}")).unwrap_or_default();
    fs::write(unit.dep_info(), format!("{dep_info}\n# env-dep:{variable}{value}\n"))?;
    Ok(outcome.status)
}

fn compile_probed(
    mut rustc: Rustc,
    unit: &Unit,
    plan: &Plan,
    runtime: &Runtime,
    shadow: &Shadow,
) -> io::Result<Outcome> {
    rustc.read_from(shadow)?;
    rustc.link_with(runtime, &unit.out_dir)?;
    let Some((ours, wrapped)) = plan.allocators.as_ref().filter(|_| rustc.makes_program()) else {
        return rustc.run_noting_errors();
    };

    // Only rustc knows whether the program has an allocator, which may hang on a `cfg` or come
    // from any dependency. It says so early if ours is a second one.
    let root = shadow.path_of(&unit.root.canonicalize()?);
    let without = fs::read_to_string(&root)?;
    let allocator =
        format!("static __VPROF_ALLOCATOR: ::__vprof::{ours:?} = ::__vprof::{ours:?}::system();");
    fs::write(&root, format!("{without}#[global_allocator] {allocator}\n"))?;
    let outcome = rustc.run_noting_errors()?;
    fs::write(&root, without)?;
    let program = &unit.crate_name;
    let Some(owner) = diagnostics::other_allocator(&outcome.errors, program) else {
        return Ok(outcome);
    };
    if !wrapped.iter().any(|name| name == owner) {
        let origin = match owner == program {
            true => "declared by a macro".to_owned(),
            false => format!("in the dependency {owner}"),
        };
        let option = if *ours == Allocator::Heap { "--heap" } else { "--allocs" };
        warn(&format!("{option} cannot count in {program}, whose global allocator is {origin}"));
    }
    rustc.run_noting_errors()
}
