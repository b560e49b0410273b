//! Reading the source files that a profile names, and no others.

use std::collections::VecDeque;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fmt, fs, io};

use vprof::__cli::{Model, Source, source_fingerprint};

use crate::workspace::Workspace;

/// Bytes in the largest source file that is read.
const SIZE_LIMIT: u64 = 16 << 20;
/// Folders that are searched for packages, from each starting point.
const FOLDER_LIMIT: usize = 10_000;

/// The folder that holds a program's packages. A profile's paths can leave it only for the folder
/// of a package that the workspace there depends on.
#[derive(Clone, Debug)]
pub struct SourceRoot {
    /// With no links or `..` in it.
    dir: PathBuf,
    /// The name and folder of each package below, nearest first.
    packages: OnceLock<Vec<(String, PathBuf)>>,
    /// The name and folder of each package that cargo names for the workspace.
    named_by_cargo: OnceLock<Vec<(String, PathBuf)>>,
}

/// A source file that is as it was compiled, as far as can be told.
pub struct SourceFile {
    pub text: String,
    /// Its absolute path, if the profile's path does not lead to it from the root.
    pub found_at: Option<PathBuf>,
}

/// Why a source file cannot be shown. `Display` gives a phrase to follow the file's path.
#[derive(Debug)]
pub enum SourceProblem {
    Missing,
    Changed,
    /// The path leads to a file of the package with this name.
    OfOtherPackage(String),
    /// With the nearest root that would contain it, where the path tells.
    OutsideRoot(Option<PathBuf>),
    TooLarge,
    NotAFile,
    Unreadable(io::Error),
}

/// The value of `--source-root`.
pub fn root(typed: &str) -> Result<SourceRoot, &'static str> {
    let dir = fs::canonicalize(typed).ok().filter(|dir| dir.is_dir());
    dir.map(SourceRoot::new).ok_or("there is no such folder")
}

impl SourceRoot {
    fn new(dir: PathBuf) -> SourceRoot {
        SourceRoot { dir, packages: OnceLock::new(), named_by_cargo: OnceLock::new() }
    }

    /// Takes the packages of `workspace` for the program's own, so that cargo is not asked again.
    pub fn know(&mut self, workspace: &Workspace) {
        self.named_by_cargo = folders_of(workspace).into();
    }

    /// The text of `model.sources[source]`, unless it is known to differ from what was compiled.
    pub fn read(&self, model: &Model, source: usize) -> Result<String, SourceProblem> {
        self.find(model, source).map(|file| file.text)
    }

    /// Like `read`, and tells where the file is.
    pub fn find(&self, model: &Model, source: usize) -> Result<SourceFile, SourceProblem> {
        let mut problem = match self.find_below(model, source) {
            Ok(file) => return Ok(file),
            Err(problem) => problem,
        };
        let Source { package, path, .. } = &model.sources[source];
        let path = Path::new(path);
        for (_, folder) in self.named_by_cargo().iter().filter(|(name, _)| name == package) {
            let Ok(root) = folder.canonicalize().map(SourceRoot::new) else { continue };
            for path in in_package(folder, path) {
                match root.text(&path).and_then(|text| unchanged(model, source, text)) {
                    Ok(text) => return Ok(SourceFile { text, found_at: Some(path) }),
                    Err(SourceProblem::Changed) => problem = SourceProblem::Changed,
                    Err(_) => {}
                }
            }
        }
        Err(problem)
    }

    fn named_by_cargo(&self) -> &[(String, PathBuf)] {
        self.named_by_cargo.get_or_init(|| {
            // With `--frozen`, cargo neither downloads anything nor writes a lock file.
            let load = |options: &[&str]| {
                let options = Vec::from_iter(options.iter().map(|&option| option.to_owned()));
                Workspace::load(&self.dir, &options, &[])
            };
            let workspace = load(&["--frozen", "--all-features"]).or_else(|_| load(&["--frozen"]));
            workspace.as_ref().map(folders_of).unwrap_or_default()
        })
    }

    fn find_below(&self, model: &Model, source: usize) -> Result<SourceFile, SourceProblem> {
        let Source { package, path, fingerprint, .. } = &model.sources[source];
        // The profile may have been made on Windows.
        let path = PathBuf::from(path.replace('\\', "/"));
        let read = |path: &Path| unchanged(model, source, self.text(path)?);
        let mut problem = match (read(&path), self.other_package(&path, package)) {
            (Ok(text), other) if fingerprint.is_some() || other.is_none() => {
                return Ok(SourceFile { text, found_at: None });
            }
            (Err(problem), _) if path.has_root() => return Err(problem),
            (Ok(_) | Err(SourceProblem::Changed), Some(other)) => {
                SourceProblem::OfOtherPackage(other)
            }
            (read, _) => read.err().unwrap_or(SourceProblem::Missing),
        };
        for (_, folder) in self.packages().iter().filter(|(name, _)| name == package) {
            for path in in_package(folder, &path) {
                match read(&path) {
                    Ok(text) => return Ok(SourceFile { text, found_at: Some(plain(&path)) }),
                    Err(SourceProblem::Missing | SourceProblem::OutsideRoot(_)) => {}
                    Err(other) => problem = other,
                }
            }
        }
        Err(problem)
    }

    /// The text of a file below the root. Nothing is read in any other way.
    fn text(&self, path: &Path) -> Result<String, SourceProblem> {
        let path = self.locate(path)?;
        // Asked before opening, since opening a named pipe would wait for a writer.
        let metadata = fs::metadata(&path)?;
        if !metadata.is_file() {
            return Err(SourceProblem::NotAFile);
        }
        if metadata.len() > SIZE_LIMIT {
            return Err(SourceProblem::TooLarge);
        }
        Ok(fs::read_to_string(&path)?)
    }

    /// Where `path` leads once links and `..` are followed.
    fn locate(&self, path: &Path) -> Result<PathBuf, SourceProblem> {
        let rest = path.strip_prefix(&self.dir).or_else(|_| path.strip_prefix(plain(&self.dir)));
        match self.dir.join(path).canonicalize() {
            Ok(found) if found.starts_with(&self.dir) => Ok(found),
            Err(error) if stays_below(rest.unwrap_or(path)) => Err(error.into()),
            // The same answer whether or not it exists, so that a report tells nothing of it.
            _ => Err(SourceProblem::OutsideRoot(self.root_for(path))),
        }
    }

    /// The nearest folder above the root that also contains the absolute `path`, going by its text.
    fn root_for(&self, path: &Path) -> Option<PathBuf> {
        let mut direct = PathBuf::new();
        for part in path.components() {
            match part {
                Component::ParentDir => drop(direct.pop()),
                part => direct.push(part),
            }
        }
        let root = plain(&self.dir);
        let shared = root.ancestors().find(|folder| direct.starts_with(folder));
        shared.filter(|&shared| shared != root).map(Path::to_owned)
    }

    /// The package whose manifest is in `folder`.
    fn package_in(&self, folder: &Path) -> Option<String> {
        let manifest: toml::Table = self.text(&folder.join("Cargo.toml")).ok()?.parse().ok()?;
        Some(manifest.get("package")?.get("name")?.as_str()?.to_owned())
    }

    /// The package that a relative `path` leads into, unless it leads through `package`.
    fn other_package(&self, path: &Path, package: &str) -> Option<String> {
        if path.has_root() || package.is_empty() {
            return None;
        }
        let folders = path.ancestors().skip(1);
        let names: Vec<String> = folders.filter_map(|folder| self.package_in(folder)).collect();
        names.first().filter(|_| !names.iter().any(|name| name == package)).cloned()
    }

    fn packages(&self) -> &[(String, PathBuf)] {
        self.packages.get_or_init(|| {
            // However wide the root is, the package that the user is in must be found.
            let here = env::current_dir().and_then(fs::canonicalize).ok();
            let here = here.filter(|here| here.starts_with(&self.dir) && *here != self.dir);
            let folders = here.into_iter().chain([self.dir.clone()]).flat_map(folders_from);
            folders.filter_map(|folder| Some((self.package_in(&folder)?, folder))).collect()
        })
    }
}

fn folders_of(workspace: &Workspace) -> Vec<(String, PathBuf)> {
    let packages = workspace.packages.iter();
    packages.map(|package| (package.name.clone(), package.folder().to_owned())).collect()
}

/// What `path` can stand for in the package at `folder`. A relative path starts at the package's
/// workspace, which is that folder or one above it.
fn in_package(folder: &Path, path: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = folder.ancestors().map(move |workspace| workspace.join(path));
    paths.filter(move |path| path.starts_with(folder))
}

/// `text`, unless it cannot be what `model.sources[source]` was compiled from.
fn unchanged(model: &Model, source: usize, text: String) -> Result<String, SourceProblem> {
    let unchanged = match model.sources[source].fingerprint {
        Some(compiled) => compiled == source_fingerprint(text.as_bytes()),
        None => {
            let lines = text.lines().count();
            model.sites.iter().all(|site| site.source != source || site.line as usize <= lines)
        }
    };
    if unchanged { Ok(text) } else { Err(SourceProblem::Changed) }
}

/// `start` and the folders below it, level by level, less links, hidden folders and build output.
fn folders_from(start: PathBuf) -> impl Iterator<Item = PathBuf> {
    let mut waiting = VecDeque::from([start]);
    let next = move || {
        let folder = waiting.pop_front()?;
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut below: Vec<PathBuf> = entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
            .map(|entry| entry.path())
            .filter(|folder| !folder.join("CACHEDIR.TAG").exists())
            .collect();
        below.sort();
        waiting.extend(below);
        Some(folder)
    };
    std::iter::from_fn(next).take(FOLDER_LIMIT)
}

/// `path` without the prefix that Windows gives canonical paths, and that the compiler's lack.
fn plain(path: &Path) -> PathBuf {
    path.to_str().and_then(|path| path.strip_prefix(r"\\?\")).map_or(path, Path::new).to_owned()
}

fn stays_below(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

impl From<io::Error> for SourceProblem {
    fn from(error: io::Error) -> SourceProblem {
        match error.kind() {
            io::ErrorKind::NotFound => SourceProblem::Missing,
            _ => SourceProblem::Unreadable(error),
        }
    }
}

impl fmt::Display for SourceProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SourceProblem::Missing => f.write_str("is missing from the source root"),
            SourceProblem::Changed => f.write_str("has changed since the program was built"),
            SourceProblem::OfOtherPackage(package) => {
                write!(f, "is missing from the source root, where that path belongs to {package}")
            }
            SourceProblem::OutsideRoot(None) => f.write_str("is outside the source root"),
            SourceProblem::OutsideRoot(Some(root)) => {
                write!(f, "is outside the source root (try --source-root {})", root.display())
            }
            SourceProblem::TooLarge => write!(f, "is larger than {} MiB", SIZE_LIMIT >> 20),
            SourceProblem::NotAFile => f.write_str("is not a regular file"),
            SourceProblem::Unreadable(error) => write!(f, "cannot be read: {error}"),
        }
    }
}
