//! Reading any number of files and folders into one model.

use std::fs;
use std::path::{Path, PathBuf};

use super::error::{Cause, LoadError};
use crate::profile::merge::Merger;
use crate::profile::model::Model;

const OTHER_NAME: &str = "its name does not end in .json";
/// Files skipped for their [name](OTHER_NAME) that are listed one by one. All others always are.
const NAMED_SKIPS: usize = 10;

/// The sum of some saved profiles.
pub struct Loaded {
    /// As a [`Merger`] gives it, with the builds of each file apart.
    pub merged: Model,
    /// Sentences that name what a folder held besides profiles.
    pub skipped: Vec<String>,
}

/// Merges the profiles at `paths`, one at a time. `progress` gets the files read and their total.
pub fn load_all(
    paths: &[PathBuf],
    mut progress: impl FnMut(usize, usize),
) -> Result<Loaded, LoadError> {
    let mut skipped = Vec::new();
    let mut list = |path: &PathBuf| match path.is_dir() {
        true => json_files(path, &mut skipped).map(Some).map_err(|io| Cause::Io(io).at(path)),
        false => Ok(None),
    };
    let folders: Vec<Option<Vec<Box<Path>>>> =
        paths.iter().map(&mut list).collect::<Result<_, _>>()?;
    let total = folders.iter().map(|names| names.as_ref().map_or(1, Vec::len)).sum();

    let (mut merger, mut done) = (Merger::default(), 0);
    let mut add = |file: &Path| {
        progress(done, total);
        done += 1;
        super::read(file).map(|model| merger.add(model))
    };
    for (path, names) in paths.iter().zip(folders) {
        let Some(names) = names else {
            add(path).map_err(|cause| cause.at(path))?;
            continue;
        };
        let mut any = false;
        for file in names.iter().map(|name| path.join(name)) {
            match add(&file) {
                Ok(()) => any = true,
                Err(Cause::Foreign) => skipped.push((file, "it is not a vprof profile")),
                Err(cause) => return Err(cause.at(&file)),
            }
        }
        if !any {
            return Err(Cause::NoProfiles.at(path));
        }
    }
    Ok(Loaded { merged: merger.finish(), skipped: sentences(skipped) })
}

/// The names in `folder` that a profile could have, in order.
fn json_files(
    folder: &Path,
    skipped: &mut Vec<(PathBuf, &'static str)>,
) -> std::io::Result<Vec<Box<Path>>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), PathBuf::from(entry.file_name()));
        let hidden = name.as_os_str().as_encoded_bytes().starts_with(b".");
        let json = name.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
        // A broken link passes, so that the attempt to read it names the cause.
        let special = || fs::metadata(&path).is_ok_and(|found| !found.is_file());
        match (hidden, json) {
            // Such as a profile that is being written, or what a file manager leaves behind.
            (true, false) => {}
            (true, true) => skipped.push((path, "it is hidden")),
            _ if special() => skipped.push((path, "it is not a regular file")),
            (false, false) => skipped.push((path, OTHER_NAME)),
            (false, true) => names.push(name.into_boxed_path()),
        }
    }
    // The order of adding decides how floats are rounded.
    names.sort_unstable();
    Ok(names)
}

fn sentences(mut skipped: Vec<(PathBuf, &str)>) -> Vec<String> {
    skipped.sort_by_cached_key(|(path, why)| (*why == OTHER_NAME, path.clone()));
    let like_profiles = skipped.iter().take_while(|(_, why)| *why != OTHER_NAME).count();
    let named = skipped.len().min(like_profiles + NAMED_SKIPS);
    let sentence = |(path, why): &(PathBuf, &str)| format!("skipped {}: {why}", path.display());
    let rest = (named < skipped.len())
        .then(|| format!("skipped {} more whose names do not end in .json", skipped.len() - named));
    skipped[..named].iter().map(sentence).chain(rest).collect()
}
