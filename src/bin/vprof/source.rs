//! Reading the source files that a profile names, and no others.

use std::path::{Component, Path, PathBuf};
use std::{fmt, fs, io};

use vprof::__cli::{Model, source_fingerprint};

/// Bytes in the largest source file that is read.
const SIZE_LIMIT: u64 = 16 << 20;

/// The folder that a profile's paths start from, and that they cannot leave.
#[derive(Clone, Debug)]
pub struct SourceRoot {
    dir: PathBuf,
}

/// Why a source file cannot be shown. `Display` gives a phrase to follow the file's path.
#[derive(Debug)]
pub enum SourceProblem {
    Missing,
    Changed,
    OutsideRoot,
    TooLarge,
    NotAFile,
    Unreadable(io::Error),
}

/// The value of `--source-root`.
pub fn root(typed: &str) -> Result<SourceRoot, &'static str> {
    Path::new(typed).is_dir().then(|| SourceRoot::new(typed)).ok_or("there is no such folder")
}

impl SourceRoot {
    pub fn new(dir: impl Into<PathBuf>) -> SourceRoot {
        SourceRoot { dir: dir.into() }
    }

    /// The text of `model.sources[source]`, unless it is known to differ from what was compiled.
    pub fn read(&self, model: &Model, source: usize) -> Result<String, SourceProblem> {
        let path = self.locate(&model.sources[source].path)?;
        // Asked before opening, since opening a named pipe would wait for a writer.
        let metadata = fs::metadata(&path)?;
        if !metadata.is_file() {
            return Err(SourceProblem::NotAFile);
        }
        if metadata.len() > SIZE_LIMIT {
            return Err(SourceProblem::TooLarge);
        }
        let text = fs::read_to_string(&path)?;
        let unchanged = match model.sources[source].fingerprint {
            Some(compiled) => compiled == source_fingerprint(text.as_bytes()),
            None => {
                let lines = text.lines().count();
                model.sites.iter().all(|site| site.source != source || site.line as usize <= lines)
            }
        };
        if unchanged { Ok(text) } else { Err(SourceProblem::Changed) }
    }

    /// Where `path` leads once links and `..` are followed.
    fn locate(&self, path: &str) -> Result<PathBuf, SourceProblem> {
        let root = self.dir.canonicalize()?;
        // The profile may have been made on Windows.
        let path = PathBuf::from(path.replace('\\', "/"));
        match root.join(&path).canonicalize() {
            Ok(found) if found.starts_with(&root) => Ok(found),
            Err(error) if stays_below(&path) || path.starts_with(&root) => Err(error.into()),
            // The same answer whether or not it exists, so that a report tells nothing of it.
            _ => Err(SourceProblem::OutsideRoot),
        }
    }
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
            SourceProblem::OutsideRoot => f.write_str("is outside the source root"),
            SourceProblem::TooLarge => write!(f, "is larger than {} MiB", SIZE_LIMIT >> 20),
            SourceProblem::NotAFile => f.write_str("is not a regular file"),
            SourceProblem::Unreadable(error) => write!(f, "cannot be read: {error}"),
        }
    }
}
