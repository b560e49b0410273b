//! Building the packages under `tests/programs`, for tests that need a program or crate of their own.
//!
//! Each package has its own `[workspace]` and a path dependency on vprof. All share one target
//! folder, so a dependency is compiled once for each profile.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use serde_json::Value;

use crate::support::scrub;

/// What a build made and said.
#[derive(Clone, Debug, Default)]
pub struct Build {
    pub succeeded: bool,
    /// The package's own programs and libraries.
    pub artifacts: Vec<PathBuf>,
    /// The compiler's warnings and errors, then cargo's.
    pub messages: String,
}

impl Build {
    /// The program of this name.
    pub fn program(&self, name: &str) -> PathBuf {
        self.file(&format!("{name}{}", env::consts::EXE_SUFFIX))
    }

    /// The artifact with this file name.
    pub fn file(&self, name: &str) -> PathBuf {
        assert!(self.succeeded, "the build failed:\n{}", self.messages);
        let found = self.artifacts.iter().find(|path| path.ends_with(name));
        found.unwrap_or_else(|| panic!("{name} is not among {:?}", self.artifacts)).clone()
    }
}

/// Runs `cargo build` with `arguments` in `tests/programs/{package}`, once for each test process.
pub fn build(package: &str, arguments: &[&str]) -> Build {
    static BUILDS: Mutex<BTreeMap<u64, Build>> = Mutex::new(BTreeMap::new());
    let mut hasher = DefaultHasher::new();
    (package, arguments).hash(&mut hasher);
    let key = hasher.finish();
    let mut builds = BUILDS.lock().unwrap_or_else(PoisonError::into_inner);
    builds.entry(key).or_insert_with(|| run_cargo(package, arguments, key)).clone()
}

fn run_cargo(package: &str, arguments: &[&str], key: u64) -> Build {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = root.join("tests/programs").join(package);
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("programs");
    // The root's versions are those that have been downloaded.
    fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let output = scrub(&mut Command::new(env!("CARGO")))
        .args(["build", "--offline", "--quiet", "--message-format=json", "--target-dir"])
        .arg(&target)
        .args(arguments)
        .env("CARGO_INCREMENTAL", "0")
        .current_dir(&folder)
        .output()
        .unwrap();

    let mut build = Build { succeeded: output.status.success(), ..Build::default() };
    for line in String::from_utf8(output.stdout).unwrap().lines() {
        let event: Value = serde_json::from_str(line).unwrap();
        build.messages += event["message"]["rendered"].as_str().unwrap_or_default();
        if event["manifest_path"].as_str().is_some_and(|path| Path::new(path).starts_with(&folder))
        {
            let files = event["filenames"].as_array().into_iter().flatten();
            let kept = target.join(format!("{package}-{key:016x}"));
            build.artifacts.extend(files.map(|file| keep(file.as_str().unwrap().as_ref(), &kept)));
        }
    }
    build.messages += &String::from_utf8_lossy(&output.stderr);
    build
}

/// Links an artifact into `folder`, since a build with other features takes over its first path.
fn keep(artifact: &Path, folder: &Path) -> PathBuf {
    let (link, kept) =
        (folder.join(process::id().to_string()), folder.join(artifact.file_name().unwrap()));
    fs::create_dir_all(folder).unwrap();
    fs::hard_link(artifact, &link).unwrap();
    fs::rename(&link, &kept).unwrap();
    // Renaming a file onto another link to itself leaves both.
    let _ = fs::remove_file(link);
    kept
}
