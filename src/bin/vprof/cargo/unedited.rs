//! The files of each crate that rustc has read as they are, and not as edited copies.
//!
//! The outline cannot see every way to name a file, but rustc lists all that it reads. The wrapper
//! keeps that list, so that it is there too when cargo has nothing to compile.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The lists of one crate under one plan. Each profile and set of features has its own.
pub struct Lists(PathBuf);

impl Lists {
    /// `variable` is the crate's, and `plan_name` its value.
    pub fn new(own_folder: &Path, variable: &str, plan_name: Option<&str>) -> Lists {
        Lists(
            own_folder
                .join("unedited")
                .join(format!("{variable}-{}", plan_name.unwrap_or_default())),
        )
    }

    /// Keeps the list of the unit whose files are called `stem`.
    pub fn save(&self, stem: &str, files: &[PathBuf]) -> io::Result<()> {
        let files = Vec::from_iter(files.iter().filter_map(|file| file.to_str()));
        fs::create_dir_all(&self.0)?;
        fs::write(self.0.join(stem), serde_json::to_vec(&files)?)
    }

    /// The files of all the lists, with no links or `..` in their paths.
    pub fn files(&self) -> BTreeSet<PathBuf> {
        let lists = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let read = |list: fs::DirEntry| {
            serde_json::from_slice::<Vec<_>>(&fs::read(list.path()).ok()?).ok()
        };
        lists.filter_map(read).flatten().collect()
    }
}

/// The files that the text of a `.d` file lists. Each has a line of its own, which ends with a colon.
pub fn listed_in(dep_info: &str) -> impl Iterator<Item = PathBuf> {
    let lines = dep_info.lines().filter(|line| !line.starts_with("# "));
    lines.filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " ").into()))
}
