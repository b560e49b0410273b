//! Compiles the runtime, with a cargo that knows nothing of the user's project.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use super::source;
use crate::cargo::artifacts::{self, Artifact};
use crate::cargo::{link, plan};
use crate::workspace;

/// With `-C metadata`, the runtime's copy of a crate such as hashbrown can be linked beside the
/// user's. Bitcode is for programs that are linked with LTO.
const FLAGS: &str = "-Cmetadata=vprof-runtime\x1f-Cembed-bitcode=yes";

/// What a runtime is built with and for.
pub struct Recipe {
    /// The compiler, if the user has chosen one other than the toolchain's.
    pub compiler: Option<PathBuf>,
    /// All that the compiler says of itself.
    pub version: String,
    pub platform: String,
    pub is_for_host: bool,
    /// Whether the build uses vprof's feature `load`.
    pub load: bool,
    pub is_offline: bool,
}

impl Recipe {
    /// Builds in `scratch`, and leaves in `entry` the libraries that a probed crate needs.
    pub fn build(&self, scratch: &Path, entry: &Path) -> io::Result<()> {
        source::unpack(&scratch.join("source"))?;
        let compiler = self.compiler_for_any_folder().map_err(io::Error::other)?;
        let home = self.home_with_dependencies(&compiler, scratch)?;
        let mut command = self.cargo("rustc", &compiler, scratch, home.as_deref());
        command.args(["--lib", "--release", "--offline", artifacts::MESSAGE_FORMAT]);
        command.args(self.load.then_some("--features=load"));
        // Only there is a linker sure to be at hand, and a shared library free to be renamed.
        let is_also_shared = self.is_for_host && cfg!(all(target_os = "linux", target_env = "gnu"));
        command.args(is_also_shared.then_some("--crate-type=rlib,dylib"));
        command.args(["--", "--cfg=vprof_cargo", "-Cprefer-dynamic", "--cap-lints=allow"]);
        // The user's build may have a file of the plain name, or one from an earlier runtime. rustc
        // allows any suffix.
        let suffix = plan::digest(scratch.as_os_str().as_encoded_bytes());
        let shared_name = format!("-Clink-arg=-Wl,-soname,libvprof-{suffix}.so");
        command.args(is_also_shared.then_some(shared_name));
        let stdout = workspace::output_of(&mut command).map_err(|problem| {
            failure(
                &problem,
                &format!("it did not compile for {}, which must have std", self.platform),
            )
        })?;

        for artifact in artifacts::listed_in(&stdout) {
            for file in artifact.filenames.iter().filter(|file| self.is_linked(&artifact, file)) {
                let name = format!("{}-{suffix}", file.file_stem().unwrap_or_default().display());
                fs::copy(
                    file,
                    entry.join(name).with_extension(file.extension().unwrap_or_default()),
                )?;
            }
        }
        Ok(())
    }

    /// The `rustc` in `PATH` may choose its toolchain by the current folder.
    fn compiler_for_any_folder(&self) -> Result<PathBuf, String> {
        if let Some(chosen) = &self.compiler {
            return Ok(chosen.clone());
        }
        let sysroot = workspace::output_of(Command::new("rustc").arg("--print=sysroot"))?;
        let own = Path::new(&sysroot).join("bin/rustc").with_extension(env::consts::EXE_EXTENSION);
        Ok(if own.is_file() { own } else { "rustc".into() })
    }

    /// The cargo home under which the locked dependencies are at hand, or `None` for the user's.
    ///
    /// Installing this program has downloaded them, unless it was copied from elsewhere. But the
    /// settings in the user's home may now hide them behind a folder of vendored sources, so the
    /// second choice is a home with the same downloads and no settings.
    fn home_with_dependencies(
        &self,
        compiler: &Path,
        scratch: &Path,
    ) -> io::Result<Option<PathBuf>> {
        let own = env::var_os("CARGO_HOME").map(PathBuf::from);
        let own = own.or_else(|| Some(env::home_dir()?.join(".cargo"))).unwrap_or_default();
        let (bare, downloads) = (scratch.join("home"), std::path::absolute(own.join("registry"))?);
        fs::create_dir(&bare)?;
        if downloads.exists() {
            link::symbolic(&downloads, &bare.join("registry"))?;
        }
        let mut problem = String::new();
        for is_offline in [true, false].into_iter().filter(|&offline| offline || !self.is_offline) {
            for home in [None, Some(&*bare)] {
                let mut command = self.cargo("fetch", compiler, scratch, home);
                match workspace::output_of(command.args(is_offline.then_some("--offline"))) {
                    Ok(_) => return Ok(home.map(Path::to_owned)),
                    Err(latest) => problem = latest,
                }
            }
        }
        let advice = "`cargo install --locked` of vprof downloads them";
        Err(failure(&problem, &format!("its dependencies are not at hand; {advice}")))
    }

    /// Whether a probed crate needs `file`, which may have served only to build the others.
    fn is_linked(&self, artifact: &Artifact, file: &Path) -> bool {
        let platform = plan::platform_name(&self.platform);
        let is_for_program = file.iter().rev().take(6).any(|folder| folder == platform);
        match file.extension() {
            Some(ending) if ending == "rlib" => is_for_program,
            ending => {
                ending == Some(env::consts::DLL_EXTENSION.as_ref())
                    && (is_for_program || artifact.target.is("proc-macro"))
            }
        }
    }

    fn cargo(
        &self,
        subcommand: &str,
        compiler: &Path,
        scratch: &Path,
        home: Option<&Path>,
    ) -> Command {
        let mut command = workspace::cargo();
        for (name, _) in env::vars_os() {
            let starts = ["CARGO_PROFILE_", "CARGO_BUILD_", "CARGO_INCREMENTAL", "CARGO_MAKEFLAGS"];
            if starts.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                command.env_remove(name);
            }
        }
        // These outrank a `[profile.release]` in the user's home.
        let profile = [
            ("OPT_LEVEL", "3"),
            ("DEBUG_ASSERTIONS", "false"),
            ("PANIC", "unwind"),
            ("LTO", "false"),
        ];
        command
            .args([subcommand, "--quiet", "--target", &self.platform, "--manifest-path"])
            .arg(scratch.join("source/Cargo.toml"))
            // Cargo takes settings from the current folder and from those above it.
            .current_dir(scratch.ancestors().last().unwrap_or(scratch))
            .envs(home.map(|home| ("CARGO_HOME", home)))
            .envs(profile.map(|(key, value)| (format!("CARGO_PROFILE_RELEASE_{key}"), value)))
            .env("RUSTC", compiler)
            .env("RUSTC_WRAPPER", "")
            .env("RUSTC_WORKSPACE_WRAPPER", "")
            .env("CARGO_ENCODED_RUSTFLAGS", FLAGS)
            .env("CARGO_TARGET_DIR", scratch.join("target"))
            .env("CARGO_BUILD_BUILD_DIR", scratch.join("target"));
        command
    }
}

/// Prints cargo's `complaint`, since an error can have only one line.
fn failure(complaint: &str, reason: &str) -> io::Error {
    eprintln!("{complaint}");
    io::Error::other(reason)
}
