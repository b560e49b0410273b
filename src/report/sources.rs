//! Fingerprints of the source files, by which saved profiles tell one build of a file from another.

use std::path::{Path, PathBuf};

use crate::profile::model::{Model, source_fingerprint};
use crate::snapshot;
use crate::sys::process;

/// Adds the fingerprint of each source file that is still there and is no newer than the program.
pub fn fingerprint(model: &mut Model) {
    let (folders, built) = (snapshot::package_folders(), process::built_ms());
    for source in &mut model.sources {
        let path = match folders.get(&(source.package.as_str(), source.path.as_str())) {
            Some(folder) => in_package(Path::new(folder), &source.path),
            None if source.path.ends_with(".rs") => continue,
            // C's `__FILE__` is absolute, or else relative to where the compiler ran.
            None => Some(PathBuf::from(&source.path)).filter(|path| path.is_file()),
        };
        let compiled = path.filter(|path| {
            process::modified_ms(path).zip(built).is_some_and(|(edited, built)| edited <= built)
        });
        source.fingerprint = compiled
            .and_then(|path| std::fs::read(path).ok())
            .map(|bytes| source_fingerprint(&bytes));
    }
}

/// `file!()` is relative to the workspace, which is the package's `folder` or one above it.
fn in_package(folder: &Path, file: &str) -> Option<PathBuf> {
    let mut candidates = folder.ancestors().map(|root| root.join(file));
    candidates.find(|path| path.starts_with(folder) && path.is_file())
}
