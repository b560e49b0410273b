//! The wrapper, which cargo starts in place of each rustc.
//!
//! A crate without a plan is compiled as it is. One with a plan is compiled from an edited copy
//! (`shadow`) and linked with the runtime. Either way, the `.d` file is then made to tell cargo what
//! the result really depends on.

mod diagnostics;
pub mod runtime;
mod rustc;
mod shadow;
mod source;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{ExitCode, ExitStatus};
use std::{env, fs};

use super::plan::{self, Plan, Settings};
use crate::output::warn;
use crate::run;
use rustc::{Rustc, Unit};
use shadow::Shadow;

/// The global allocator for a program that has none.
const ALLOCATOR: &str = "#[global_allocator] static __VPROF_ALLOCATOR: ::__vprof::Alloc = ::__vprof::Alloc::system();\n";

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Arguments {
    /// The compiler and its arguments
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<OsString>,
}

pub fn wrap(arguments: Arguments) -> Result<ExitCode, String> {
    let settings = Settings::from_environment()?;
    let compile = || -> io::Result<ExitStatus> {
        let rustc = Rustc::new(arguments.command, &settings)?;
        let Some(unit) = rustc.unit().filter(|_| !rustc.is_for_build_tool()) else {
            return rustc.run();
        };
        let variable = plan::variable(&unit.crate_name, &unit.root);
        let plan_name = env::var(&variable).ok();
        let status = match &plan_name {
            Some(name) => compile_probed(rustc, &unit, &settings.load(name)?, &settings)?,
            None => rustc.run()?,
        };
        // A build script that tries out the compiler may not have asked for the file.
        if let Ok(mut file) = fs::File::options().append(true).open(unit.dep_info()) {
            let value = plan_name.map(|name| format!("={name}")).unwrap_or_default();
            writeln!(file, "\n# env-dep:{variable}{value}")?;
        }
        Ok(status)
    };
    compile().map(run::pass_on).map_err(|error| error.to_string())
}

fn compile_probed(
    mut rustc: Rustc,
    unit: &Unit,
    plan: &Plan,
    settings: &Settings,
) -> io::Result<ExitStatus> {
    let runtime = runtime::provide(&rustc, settings, &unit.out_dir)?;
    let shadow = Shadow::make(settings.folder.join("shadow").join(&unit.stem), plan)?;
    rustc.read_from(&shadow)?;
    rustc.link_with(&runtime);

    // Only rustc knows whether the program has an allocator, which may hang on a `cfg` or come
    // from any dependency. It says so early if ours is a second one.
    let mut compiled = None;
    if let Some(wrapped) = plan.allocators.as_ref().filter(|_| rustc.makes_program()) {
        let root = shadow.path_of(&unit.root.canonicalize()?);
        let without = fs::read_to_string(&root)?;
        fs::write(&root, format!("{without}{ALLOCATOR}"))?;
        let mut held_back = Vec::new();
        let (status, errors) = rustc.run_noting_errors(&mut held_back)?;
        match diagnostics::other_allocator(&errors, &unit.crate_name) {
            None => {
                compiled = io::stderr().write_all(&held_back).map(|()| Some((status, errors)))?
            }
            Some(owner) if wrapped.iter().any(|name| name == owner) => {}
            Some(owner) => {
                let program = &unit.crate_name;
                let origin = match owner == program {
                    true => "declared by a macro".to_owned(),
                    false => format!("in the dependency {owner}"),
                };
                warn(&format!(
                    "--allocs cannot count in {program}, whose global allocator is {origin}"
                ));
            }
        }
        fs::write(&root, without)?;
    }
    let (status, errors) = match compiled {
        Some(compiled) => compiled,
        None => rustc.run_noting_errors(&mut io::stderr())?,
    };

    if status.success() {
        let dep_info = fs::read_to_string(unit.dep_info())?;
        fs::write(unit.dep_info(), shadow.with_real_paths(&dep_info, &unit.root))?;
    } else {
        diagnostics::explain(&errors, plan, &unit.crate_name).iter().for_each(|line| warn(line));
    }
    Ok(status)
}
