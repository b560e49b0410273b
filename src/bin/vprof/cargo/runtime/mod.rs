//! The runtime: the build of the vprof library that probed crates link with.
//!
//! It is always optimised, and takes nothing from the project's profile or flags. So one build serves
//! every project that has the same compiler and platform, and is kept in the user's cache.

mod build;
mod cache;
mod source;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::plan::{self, Runtime};
use crate::output::warn;
pub use build::Recipe;
use cache::{Cache, Progress};

/// How to get the runtime for a build, and what to take of it.
pub struct Needs<'a> {
    /// Where it is kept if the user's cache cannot be written.
    pub fallback: &'a Path,
    /// Whether the build has a Rust `dylib`. Each would otherwise get a runtime of its own.
    pub is_shared: bool,
    pub is_quiet: bool,
}

/// The runtime of `recipe`, which is built unless an earlier command has done so.
pub fn provide(recipe: &Recipe, needs: &Needs) -> Result<Runtime, String> {
    let Recipe { version, platform, load, .. } = recipe;
    // Two builds of this program may differ only in how they compile the same source.
    let method = include_str!("build.rs");
    let key = plan::digest(format!("{} {method} {version} {platform} {load}", source::digest()));
    let say = |progress| match progress {
        _ if needs.is_quiet => {}
        Progress::Waiting => warn("waiting for another cargo vprof, which is building the runtime"),
        Progress::Building => {
            warn("building vprof's runtime, which later commands with this toolchain will reuse");
        }
    };
    let caches = [Cache::of_user(), Some(Cache::at(needs.fallback))];
    let folder =
        cache::entry(&Vec::from_iter(caches.into_iter().flatten()), &key, say, |scratch, entry| {
            recipe.build(scratch, entry)
        });
    let files = folder.and_then(|folder| libraries_in(&folder, needs.is_shared));
    let files = files.map_err(|error| format!("cannot build vprof's runtime: {error}"))?;
    Ok(Runtime { platform: platform.clone(), files })
}

fn libraries_in(folder: &Path, is_shared: bool) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::from_iter(fs::read_dir(folder)?.flatten().map(|entry| entry.path()));
    files.retain(|file| match file.extension() {
        Some(ending) if ending == env::consts::DLL_EXTENSION => {
            is_shared || Runtime::crate_in(file) != "vprof"
        }
        ending => ending.is_some_and(|ending| ending == "rlib"),
    });
    files.sort();
    Ok(files)
}
