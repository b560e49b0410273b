//! Builds the runtime when a crate first needs it.
//!
//! It must come from the same compiler as the crate, for the same platform and the same way of
//! panicking. Only the wrapper sees those, which is why it is not built beforehand. Each such
//! variant is kept in a folder of its own.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use super::rustc::Rustc;
use super::source;
pub use super::source::digest;
use crate::cargo::artifacts::{self, Artifact};
use crate::cargo::plan::{self, Settings};
use crate::workspace;

/// With `-C metadata`, the runtime's copy of a crate such as hashbrown can be linked beside the
/// user's. Bitcode is for programs that are linked with LTO.
const FLAGS: &str = "-Cmetadata=vprof-runtime\x1f-Cembed-bitcode=yes";

/// The two crates that a probed crate names.
pub struct Runtime {
    /// It also holds all that they depend on.
    pub folder: PathBuf,
    pub library: PathBuf,
    pub macros: PathBuf,
}

fn home(settings: &Settings) -> PathBuf {
    settings.folder.join("runtime")
}

/// The folder with the source of this version, and with the variants that were built from it.
fn package(settings: &Settings) -> PathBuf {
    home(settings).join("source")
}

/// Whether this version has been used in the target folder before.
pub fn was_built(settings: &Settings) -> bool {
    source::is_unpacked(&package(settings))
}

/// The runtime for the crate that `rustc` compiles into `out_dir`.
///
/// The library and its dependencies are also put into `out_dir`. There every compiler finds them
/// that loads the probed crate, even rustdoc, which cargo starts without the wrapper.
pub fn provide(rustc: &Rustc, settings: &Settings, out_dir: &Path) -> io::Result<Runtime> {
    let (host, version) =
        workspace::host_and_version(Command::new(rustc.compiler())).map_err(io::Error::other)?;
    let target = rustc.target().unwrap_or(&host);
    let variant = format!("{version} {target} {} {:?}", rustc.aborts_on_panic(), settings.runtime);
    let variant = plan::digest(variant);
    let folder = package(settings).join("built").join(&variant);

    // Cargo runs many wrappers at once. The first one builds, and the others wait here.
    fs::create_dir_all(home(settings))?;
    let lock = File::create(home(settings).join("lock"))?;
    lock.lock()?;
    if !folder.exists() {
        let artifacts = build(rustc, target, settings)?;
        let unfinished = folder.with_extension("new");
        fs::create_dir_all(&unfinished)?;
        for file in artifacts.iter().filter_map(|artifact| library_file(artifact, target)) {
            // The user's build may have a file of the plain name. rustc allows any suffix.
            let (stem, extension) = (file.file_stem().unwrap_or_default(), file.extension());
            let name = format!("{}-{variant}", stem.display());
            fs::copy(file, unfinished.join(name).with_extension(extension.unwrap_or_default()))?;
        }
        fs::rename(unfinished, &folder)?;
    }
    for entry in fs::read_dir(&folder)? {
        let entry = entry?;
        let beside = out_dir.join(entry.file_name());
        if !beside.exists() && fs::hard_link(entry.path(), &beside).is_err() {
            fs::copy(entry.path(), beside)?;
        }
    }
    let file = |name: &str| {
        let mut files = fs::read_dir(&folder)?.flatten().map(|entry| entry.path());
        let is_named = |path: &PathBuf| {
            path.file_name().is_some_and(|own| {
                own.to_string_lossy().trim_start_matches("lib").starts_with(name)
            })
        };
        files
            .find(is_named)
            .ok_or_else(|| io::Error::other(format!("{} lacks {name}*", folder.display())))
    };
    Ok(Runtime { library: file("vprof-")?, macros: file("vprof_macros-")?, folder })
}

/// The file of `artifact` that a probed crate needs, unless it served only to build the others.
fn library_file<'a>(artifact: &'a Artifact, target: &str) -> Option<&'a PathBuf> {
    let platform = Path::new(target.trim_end_matches(".json")).file_name()?;
    let is_for_program = |file: &Path| file.iter().rev().take(4).any(|folder| folder == platform);
    artifact.filenames.iter().find(|file| match file.extension() {
        Some(ending) if ending == "rlib" => is_for_program(file),
        ending => {
            artifact.target.is("proc-macro") && ending == Some(env::consts::DLL_EXTENSION.as_ref())
        }
    })
}

fn build(rustc: &Rustc, target: &str, settings: &Settings) -> io::Result<Vec<Artifact>> {
    let package = package(settings);
    source::unpack(&package)?;
    let attempt = |network: &[&str]| {
        let mut command = cargo(rustc, &home(settings));
        command.args(["rustc", "--lib", "--release", "--quiet", artifacts::MESSAGE_FORMAT]);
        command.arg("--manifest-path").arg(package.join("Cargo.toml")).args(["--target", target]);
        command.args(network).args(settings.runtime.load.then_some("--features=load")).arg("--");
        command.args(rustc.aborts_on_panic().then_some("-Cpanic=abort"));
        if settings.runtime.debug {
            // The library takes its assertions as the sign of a debug build. Beside unoptimised code,
            // optimising it fully would only lengthen the first build.
            command.args(["-Cdebug-assertions=on", "-Coverflow-checks=off", "-Copt-level=1"]);
        }
        workspace::output_of(&mut command)
    };
    // Installing this program has downloaded the dependencies, unless it was copied from elsewhere.
    let built = match attempt(&["--offline"]) {
        Err(_) if !settings.offline => attempt(&[]),
        built => built,
    };
    built.map(|stdout| artifacts::listed_in(&stdout)).map_err(|problem| {
        // The message that follows can have only one line.
        eprintln!("{problem}");
        io::Error::other(format!("cannot build vprof's runtime for {target}, which must have std"))
    })
}

/// A cargo that knows nothing of the user's project, whose flags and vendored crates are not for us.
fn cargo(rustc: &Rustc, home: &Path) -> Command {
    let mut command = workspace::cargo();
    for (name, _) in env::vars_os() {
        let starts = ["CARGO_PROFILE_", "CARGO_BUILD_", "CARGO_INCREMENTAL", "CARGO_MAKEFLAGS"];
        if starts.iter().any(|start| name.to_string_lossy().starts_with(start)) {
            command.env_remove(name);
        }
    }
    command
        .current_dir(home.ancestors().last().unwrap_or(home))
        .env("RUSTC", rustc.compiler())
        .env("RUSTC_WRAPPER", "")
        .env("RUSTC_WORKSPACE_WRAPPER", "")
        .env("CARGO_ENCODED_RUSTFLAGS", FLAGS)
        .env("CARGO_PROFILE_RELEASE_PANIC", "unwind")
        .env("CARGO_PROFILE_RELEASE_LTO", "false")
        .env("CARGO_TARGET_DIR", home.join("target"))
        .env("CARGO_BUILD_BUILD_DIR", home.join("target"));
    command
}
