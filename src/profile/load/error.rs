//! Why a profile could not be read.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::FOREIGN_LIMIT;
use crate::profile::schema::VERSION;

/// Why a saved profile could not be read. Printing it gives the path, if any, and the cause.
#[derive(Debug)]
pub struct LoadError {
    path: Option<PathBuf>,
    pub(super) cause: Cause,
}

#[derive(Debug)]
pub(super) enum Cause {
    Io(io::Error),
    Empty,
    /// A large file that does not start as a profile does.
    TooLarge,
    Cut,
    NotJson(String),
    /// Sound JSON that does not claim to be a profile.
    Foreign,
    Version(u64),
    Damaged(String),
    NoProfiles,
}

impl Cause {
    pub(super) fn at(self, path: &Path) -> LoadError {
        LoadError { path: Some(path.to_owned()), cause: self }
    }

    pub(super) fn in_text(self) -> LoadError {
        LoadError { path: None, cause: self }
    }
}

/// A parser's message, which can quote any amount of any text, made short and safe to print.
pub(super) fn quoted(error: &serde_json::Error) -> String {
    const ROOM: usize = 200;
    let whole = error.to_string();
    let place = format!(" at line {} column {}", error.line(), error.column());
    let message = whole.strip_suffix(&place).unwrap_or(&whole);
    let printable = |letter: char| if letter.is_control() { '\u{fffd}' } else { letter };
    let short: String = message.chars().take(ROOM).map(printable).collect();
    let cut = if message.chars().nth(ROOM).is_some() { "…" } else { "" };
    format!("{short}{cut}{place}")
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SAVE: &str = "a program saves one when run with VPROF_OUT=FILE.json";
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        match &self.cause {
            Cause::Io(error) => error.fmt(f),
            Cause::Empty => write!(f, "it is empty, not a profile; {SAVE}"),
            Cause::TooLarge => {
                let limit = FOREIGN_LIMIT >> 20;
                write!(f, "it is larger than {limit} MiB and does not start as a profile does, ")?;
                write!(f, r#"with {{"format":"vprof""#)
            }
            Cause::Cut => f.write_str("it is cut short: the JSON ends before it is complete"),
            Cause::NotJson(why) => write!(f, "it is not a JSON profile ({why}); {SAVE}"),
            Cause::Foreign => write!(f, "it is JSON but not a vprof profile; {SAVE}"),
            Cause::Version(found) => {
                let advice = if *found > u64::from(VERSION) { "; use a newer vprof" } else { "" };
                write!(
                    f,
                    "it has format version {found}, and this vprof reads 1 to {VERSION}{advice}"
                )
            }
            Cause::Damaged(why) => write!(f, "the profile is damaged: {why}"),
            Cause::NoProfiles => f.write_str(
                "the folder has no profiles; a program saves one there when VPROF_OUT names it",
            ),
        }
    }
}

impl std::error::Error for LoadError {}
