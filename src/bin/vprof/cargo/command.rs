//! The cargo commands that we run: one to learn the workspace, and the user's own with our wrapper.

use std::env;
use std::path::Path;
use std::process::Command;

use super::config::Config;
use super::crates;
use super::folders::Folders;
use super::invocation::Invocation;
use super::plan::{self, BUILD_TOOL_MARK, Runtime};
use super::runtime::{self, Needs, Recipe};
use crate::output::warn;
use crate::workspace::{self, Workspace};

/// What cargo's `--target` takes for the platform that it runs on.
const HOST: &str = "host-tuple";

/// The workspace that `invocation` builds.
pub fn workspace(invocation: &Invocation, config: &Config) -> Result<Workspace, String> {
    let always = ["--manifest-path", "--config", "-Z", "--locked", "--offline", "--frozen"];
    let features = ["--features", "--all-features", "--no-default-features"];
    let load = |more: Vec<String>| {
        let options = [invocation.repeated(&always), more].concat();
        Workspace::load(Path::new("."), &options, &config.platforms)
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

/// The runtime for each platform that is built for.
pub fn runtimes(
    invocation: &Invocation,
    config: &Config,
    workspace: &Workspace,
    folders: &Folders,
) -> Result<Vec<Runtime>, String> {
    let compiler = Command::new(config.compiler.as_deref().unwrap_or("rustc".as_ref()));
    let (host, version) = workspace::host_and_version(compiler)?;
    let load = workspace.targets().any(|(package, target)| {
        crates::is_vprof(package, target) && workspace.has_feature(package, "load")
    });
    let needs = Needs {
        fallback: &folders.usual.join("runtimes"),
        is_shared: workspace.targets().any(|(_, target)| target.is("dylib")),
        is_quiet: invocation.has("--quiet"),
    };
    let provide = |platform: &str| {
        let platform = if platform == HOST { &host } else { platform };
        let recipe = Recipe {
            compiler: config.compiler.clone(),
            version: version.clone(),
            platform: platform.to_owned(),
            is_for_host: platform == host,
            load,
            is_offline: invocation.has("--offline") || invocation.has("--frozen"),
        };
        runtime::provide(&recipe, &needs)
    };
    let platforms = config.platforms.iter().map(String::as_str);
    platforms.chain(config.platforms.is_empty().then_some(HOST)).map(provide).collect()
}

/// The user's command, set up to compile through `wrapper`. `plans` are the crates' variables.
///
/// Cargo is told through arguments and not variables, which would also reach any cargo that the
/// user's program or tests start.
pub fn probing<'a>(
    invocation: &Invocation,
    folders: &Folders,
    wrapper: &Path,
    plans: impl IntoIterator<Item = (&'a String, &'a String)>,
) -> Command {
    let mut command = workspace::cargo();
    command.args(&invocation.for_cargo).arg("--target-dir").arg(&folders.target);
    let mut set = |key: &str, path: &Path| {
        command
            .arg("--config")
            .arg(format!("{key}={}", toml::Value::from(&*path.to_string_lossy())));
    };
    set("build.rustc-wrapper", wrapper);
    if folders.build != folders.target {
        set("build.build-dir", &folders.build);
    }
    // That variable would outrank our wrapper, so cargo goes without and hands it to the programs.
    if let Some(own) = env::var_os("RUSTC_WRAPPER") {
        set("env.RUSTC_WRAPPER", own.as_ref());
    }
    // All other profiles inherit from these two.
    for profile in ["dev", "release"] {
        command.arg("--config").arg(format!("profile.{profile}.build-override.{BUILD_TOOL_MARK}"));
    }
    command.args(&invocation.for_program).env_remove("RUSTC_WRAPPER");
    // Criterion would save the times of probed code over those that the user compares with.
    command.env("CRITERION_HOME", folders.target.join("criterion"));

    // Those of an outer `cargo vprof` name plans in another folder.
    for (name, _) in env::vars_os() {
        if name.to_string_lossy().starts_with(plan::VARIABLE) {
            command.env_remove(name);
        }
    }
    command.env(plan::VARIABLE, "1").envs(plans);
    command
}
