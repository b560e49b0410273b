//! Reading saved profiles.
//!
//! Every invariant that the model and the stats types state is checked here, so that no file can
//! make later code panic.

mod document;
mod error;
mod figures;
mod scalar;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde_json::error::Category;

use super::Profile;
use super::grouping::Grouping;
use super::model::Model;
use super::save::{FORMAT, VERSION};
use document::Document;
use error::Cause;
pub use error::LoadError;
use scalar::Whole;

/// Bytes in the largest profile that is read.
pub const SIZE_LIMIT: u64 = 256 << 20;

/// A value, or the rule that its saved form breaks.
type Checked<T> = Result<T, &'static str>;

fn require(holds: bool, broken: &'static str) -> Checked<()> {
    if holds { Ok(()) } else { Err(broken) }
}

impl Profile {
    /// Reads a saved profile.
    pub fn load(path: impl AsRef<Path>) -> Result<Profile, LoadError> {
        let path = path.as_ref();
        Ok(Profile::new(read(path).map_err(|cause| cause.at(path))?, Grouping::ByName))
    }

    /// Reads the text of a saved profile.
    pub fn from_json(json: &str) -> Result<Profile, LoadError> {
        Ok(Profile::new(parse(json.as_bytes()).map_err(Cause::in_text)?, Grouping::ByName))
    }
}

fn read(path: &Path) -> Result<Model, Cause> {
    let file = File::open(path).map_err(Cause::Io)?;
    let size = file.metadata().map_err(Cause::Io)?.len();
    if size > SIZE_LIMIT {
        return Err(Cause::TooLarge);
    }
    // A pipe has no size to go by.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes).map_err(Cause::Io)?;
    parse(&bytes)
}

fn parse(bytes: &[u8]) -> Result<Model, Cause> {
    if bytes.len() as u64 > SIZE_LIMIT {
        return Err(Cause::TooLarge);
    }
    // Editors on Windows put a byte order mark before the text.
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if bytes.trim_ascii().is_empty() {
        return Err(Cause::Empty);
    }
    match serde_json::from_slice::<Document>(bytes) {
        Ok(document) if document.format != FORMAT => Err(Cause::Foreign),
        Ok(Document { version: Whole(found), .. }) if found != VERSION => {
            Err(Cause::Version(found.into()))
        }
        Ok(document) => document.check().map_err(|rule| Cause::Damaged(rule.to_owned())),
        Err(error) => Err(diagnose(bytes, &error)),
    }
}

/// The members that every version has.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<Whole<u64>>,
}

/// The cause behind `error`. The members may be in any order, so the one that the parser stumbled
/// on can come before those that tell what the file is.
fn diagnose(bytes: &[u8], error: &serde_json::Error) -> Cause {
    let header = match error.classify() {
        Category::Data => serde_json::from_slice::<Header>(bytes),
        Category::Eof => return Cause::Cut,
        _ => return Cause::NotJson(error::quoted(error)),
    };
    match header {
        Ok(header) if header.format.as_deref() != Some(FORMAT) => Cause::Foreign,
        Ok(Header { version: Some(Whole(found)), .. }) if found != u64::from(VERSION) => {
            Cause::Version(found)
        }
        Ok(_) => Cause::Damaged(error::quoted(error)),
        Err(_) => Cause::NotJson(error::quoted(error)),
    }
}
