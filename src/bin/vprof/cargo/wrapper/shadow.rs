//! The shadow: a folder that looks like the whole file system, but for a crate's edited files.
//!
//! Only the folders that lead to the crate's files are real. Everything else in them is a link to
//! the original. So any relative path, such as one in `include_str!("../../README.md")`, finds what
//! it would have found.
//!
//! All folders and files are made before the first link, so nothing is ever written through one.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::cargo::link::symbolic as link;
use crate::cargo::plan::Plan;

/// It is removed when dropped, for its links would lead a search of the target folder astray.
pub struct Shadow {
    folder: PathBuf,
    /// A real folder that paths through the shadow must still lead to afterwards.
    kept_folder: Option<PathBuf>,
}

impl Shadow {
    /// For the crate of `plan`, whose root file is `root`.
    pub fn make(folder: PathBuf, plan: &Plan, root: &Path) -> io::Result<Shadow> {
        // An interrupted build may have left one.
        match fs::remove_dir_all(&folder) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let shadow = Shadow { folder, kept_folder: plan.kept_folder.clone() };
        // Each step of a path must be a real folder, or a `..` after it would leave the shadow.
        let mut real = BTreeSet::new();
        for step in plan.folders.iter().flat_map(|folder| folder.ancestors()) {
            real.extend(step.canonicalize()?.ancestors().map(Path::to_owned));
        }
        for folder in &real {
            fs::create_dir_all(shadow.path_of(folder))?;
        }
        let mut copied = real.clone();
        for file in &plan.files {
            let Some(text) = file.text() else {
                if file.path.canonicalize().ok() == root.canonicalize().ok() {
                    let root = root.display();
                    return Err(io::Error::other(format!(
                        "{root} changed during the build; try again"
                    )));
                }
                continue;
            };
            // The file itself may be a link into some other folder.
            let original = file.path.canonicalize()?;
            fs::create_dir_all(shadow.path_of(original.parent().unwrap_or(&original)))?;
            fs::write(shadow.path_of(&original), text)?;
            real.extend(original.ancestors().skip(1).map(Path::to_owned));
            copied.extend(original.ancestors().map(Path::to_owned));
        }
        // A folder above the project need not be readable.
        let entries =
            real.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
        for entry in entries.filter(|entry| !copied.contains(&entry.path())) {
            // A link of the user's to something that we have copied leads to the copy.
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            let end = is_link.then(|| entry.path().canonicalize().ok()).flatten();
            let copy = end.filter(|end| copied.contains(end)).map(|end| shadow.path_of(&end));
            link(&copy.unwrap_or(entry.path()), &shadow.path_of(&entry.path()))?;
        }
        Ok(shadow)
    }

    /// What stands for the absolute `path`.
    pub fn path_of(&self, path: &Path) -> PathBuf {
        let mut inside = self.folder.clone();
        for part in path.components() {
            match part {
                // A drive of Windows, of which `C:` and `\\?\C:` are two spellings.
                Component::Prefix(drive) => {
                    let drive = drive.as_os_str().to_string_lossy();
                    inside.push(drive.replace(|letter: char| !letter.is_alphanumeric(), ""));
                }
                Component::RootDir => {}
                part => inside.push(part),
            }
        }
        inside
    }

    /// Those of the files that rustc has `read` that are neither an edited copy nor the original of
    /// one. Their paths have no links in them.
    pub fn without_edited(&self, read: Vec<PathBuf>) -> Vec<PathBuf> {
        let folder = self.folder.canonicalize().unwrap_or_else(|_| self.folder.clone());
        let (copies, mut others): (Vec<_>, Vec<_>) =
            read.into_iter().partition(|file| file.starts_with(&folder));
        others
            .retain(|file| !self.path_of(file).canonicalize().is_ok_and(|it| copies.contains(&it)));
        others
    }

    /// The text of a `.d` file with the real files in place of ours, so that cargo sees edits.
    pub fn with_real_paths(&self, dep_info: &str, any_real_file: &Path) -> String {
        let root = any_real_file.ancestors().last().unwrap_or(any_real_file);
        let escaped = |path: &Path| path.to_string_lossy().replace(' ', "\\ ");
        dep_info.replace(&escaped(&self.path_of(root).join("")), &escaped(root))
    }
}

impl Drop for Shadow {
    fn drop(&mut self) {
        // This does not follow links.
        let _ = fs::remove_dir_all(&self.folder);
        if let Some(real) = &self.kept_folder {
            let path = self.path_of(real);
            let _ =
                fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| link(real, &path));
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::cargo::plan::{Edit, EditedFile, digest};

    #[test]
    fn every_route_to_a_file_finds_its_copy_and_the_original_stays() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |name: &str| scratch.path().join(name);
        for folder in ["real/src/empty", "shared"] {
            fs::create_dir_all(at(folder)).unwrap();
        }
        let files = ["real/src/a.rs", "shared/b.rs", "real/notes.txt"];
        files.iter().for_each(|file| fs::write(at(file), "old").unwrap());
        link(&at("real"), &at("app")).unwrap();
        link(&at("shared/b.rs"), &at("real/src/b.rs")).unwrap();

        let routes = ["app/src/empty/../a.rs", "app/src/b.rs"].map(at);
        let edited = |path: &PathBuf| EditedFile {
            path: path.clone(),
            digest: digest("old"),
            edits: vec![Edit::insert(0, "b")],
        };
        let plan = Plan {
            files: routes.iter().map(edited).collect(),
            folders: routes.iter().map(|route| route.parent().unwrap().to_owned()).collect(),
            ..Plan::default()
        };
        let shadow = Shadow::make(at("real/target/shadow"), &plan, &routes[0]).unwrap();
        let read = |path: &Path| fs::read_to_string(shadow.path_of(path)).unwrap();
        assert_eq!(routes.each_ref().map(|route| read(route)), ["bold", "bold"]);
        assert_eq!(read(&at("app/src/../notes.txt")), "old");
        drop(shadow);
        assert!(!at("real/target/shadow").exists());
        assert_eq!(files.map(|file| fs::read_to_string(at(file)).unwrap()), ["old"; 3]);
    }
}
