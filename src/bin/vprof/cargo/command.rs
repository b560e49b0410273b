//! The cargo commands that we run: one to learn the workspace, and the user's own with our wrapper.

use std::env;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use super::invocation::Invocation;
use super::plan::{self, BUILD_TOOL_MARK, Plan, RuntimeOptions, Settings};
use super::wrapper::runtime;
use super::{config, crates};
use crate::output::warn;
use crate::workspace::{self, Workspace};

/// The workspace that `invocation` builds.
pub fn workspace(invocation: &Invocation) -> Result<Workspace, String> {
    let always = ["--manifest-path", "--config", "-Z", "--locked", "--offline", "--frozen"];
    let features = ["--features", "-F", "--all-features", "--no-default-features"];
    let platforms = config::targets(invocation);
    let load = |more: Vec<String>| {
        Workspace::load(Path::new("."), &[invocation.repeated(&always), more].concat(), &platforms)
    };
    load(invocation.repeated(&features)).or_else(|problem| {
        // The build may well work: it can do without the dev-dependencies, and takes `--package`
        // into account when it reads `--features`.
        let members = load(vec!["--no-deps".to_owned()]);
        let cause = problem.lines().next().unwrap_or_default().trim_start_matches("error: ");
        let members = members.map_err(|_| format!("cargo cannot read the workspace: {cause}"))?;
        warn(&format!("only the members can be probed, since cargo metadata failed: {cause}"));
        Ok(members)
    })
}

/// The folder for our builds, in which they do not disturb cargo's plain ones.
pub fn own_folder(invocation: &Invocation, workspace: &Workspace) -> PathBuf {
    let typed = invocation.target_dir.as_ref().and_then(|folder| path::absolute(folder).ok());
    typed.as_ref().unwrap_or(&workspace.target_directory).join("vprof")
}

/// The user's command, set up to compile by `plans`.
///
/// Cargo is told through arguments and not variables, which would also reach any cargo that the
/// user's program or tests start.
pub fn probing(
    invocation: &Invocation,
    workspace: &Workspace,
    plans: Vec<(String, Plan)>,
) -> Result<Command, String> {
    let settings = settings(invocation, workspace);
    let own_path = env::current_exe().map_err(|error| format!("cannot find vprof: {error}"))?;
    let wrapper = own_path.with_file_name(format!("cargo-vprof{}", env::consts::EXE_SUFFIX));

    let mut command = workspace::cargo();
    command.args(&invocation.for_cargo).arg("--target-dir").arg(&settings.folder);
    command.arg("--config").arg(path_setting("build.rustc-wrapper", &wrapper));
    let build_folder = workspace.build_directory.as_ref();
    if let Some(folder) = build_folder.filter(|&folder| *folder != workspace.target_directory) {
        command.arg("--config").arg(path_setting("build.build-dir", &folder.join("vprof")));
    }
    // All other profiles inherit from these two.
    for profile in ["dev", "release"] {
        command.arg("--config").arg(format!("profile.{profile}.build-override.{BUILD_TOOL_MARK}"));
    }
    command.args(&invocation.for_program).env_remove("RUSTC_WRAPPER");

    // Those of an outer `cargo vprof` name plans in another folder.
    for (name, _) in env::vars_os() {
        if name.to_string_lossy().starts_with(plan::VARIABLE) {
            command.env_remove(name);
        }
    }
    let cannot_write = |error| format!("cannot write to {}: {error}", settings.folder.display());
    for (variable, plan) in plans {
        command.env(variable, settings.save(&plan).map_err(cannot_write)?);
    }
    let json = serde_json::to_string(&settings).map_err(|error| cannot_write(error.into()))?;
    command.env(plan::VARIABLE, json);

    let is_quiet = invocation.has("--quiet") || invocation.has("-q");
    if !runtime::was_built(&settings) && !is_quiet {
        warn("the first build in this target folder also compiles vprof's runtime");
    }
    Ok(command)
}

fn settings(invocation: &Invocation, workspace: &Workspace) -> Settings {
    let load = workspace.targets().any(|(package, target)| {
        crates::is_vprof(package, target) && workspace.has_feature(package, "load")
    });
    Settings {
        folder: own_folder(invocation, workspace),
        inner_wrapper: config::rustc_wrapper(invocation),
        offline: invocation.has("--offline") || invocation.has("--frozen"),
        runtime: RuntimeOptions { source: runtime::digest(), debug: invocation.is_debug(), load },
    }
}

fn path_setting(key: &str, path: &Path) -> String {
    format!("{key}={}", toml::Value::from(&*path.to_string_lossy()))
}
