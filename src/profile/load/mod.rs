//! Reading saved profiles.
//!
//! Every invariant that the model and the stats types state is checked here, so that no file can
//! make later code panic.

mod document;
mod error;
mod figures;
mod folder;
mod scalar;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::Profile;
use super::merge::Merger;
use super::model::Model;
use super::save::{FORMAT, VERSION};
use document::Document;
use error::Cause;
pub use error::LoadError;
pub use folder::{Loaded, load_all};
use scalar::Whole;

/// Bytes in the largest profile that is read.
pub const SIZE_LIMIT: u64 = 256 << 20;

/// A value, or the rule that its saved form breaks.
type Checked<T> = Result<T, &'static str>;

fn require(holds: bool, broken: &'static str) -> Checked<()> {
    if holds { Ok(()) } else { Err(broken) }
}

impl Profile {
    /// Reads a saved profile, or merges all the profiles in a folder.
    ///
    /// In a folder, files that are plainly not profiles are skipped, and the printed profile names
    /// them.
    ///
    /// ```no_run
    /// let profile = vprof::Profile::load("profiles/")?;
    /// println!("{profile}");
    /// # Ok::<(), vprof::LoadError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a file cannot be read, is not a sound profile of a known version or is over 256 MiB, or
    /// if a folder has no profiles.
    pub fn load(path: impl AsRef<Path>) -> Result<Profile, LoadError> {
        let Loaded { mut merged, skipped } = load_all(&[path.as_ref().to_owned()], |_, _| {})?;
        merged.notes.extend(skipped);
        Ok(Profile::settled(merged))
    }

    /// Reads the text of a saved profile.
    ///
    /// # Errors
    ///
    /// If `json` is not a sound profile of a known version, or is over 256 MiB.
    pub fn from_json(json: &str) -> Result<Profile, LoadError> {
        let mut merger = Merger::default();
        merger.add(parse(json.as_bytes()).map_err(Cause::in_text)?);
        Ok(Profile::settled(merger.finish()))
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
struct Header<'a> {
    #[serde(borrow)]
    format: Option<&'a RawValue>,
    #[serde(borrow)]
    version: Option<&'a RawValue>,
}

/// The cause behind `error`. The members may be in any order, so the one that the parser stumbled
/// on can come before those that tell what the file is.
fn diagnose(bytes: &[u8], error: &serde_json::Error) -> Cause {
    // A file that is cut inside a character has no `error_len`.
    if str::from_utf8(bytes).is_err_and(|error| error.error_len().is_some()) {
        return Cause::NotJson("not UTF-8 text".to_owned());
    }
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return match serde_json::from_slice::<IgnoredAny>(bytes) {
            Ok(_) => Cause::Foreign,
            Err(error) => Cause::NotJson(error::quoted(&error)),
        };
    }
    let header = match serde_json::from_slice::<Header<'_>>(bytes) {
        Ok(header) => header,
        Err(error) if error.is_eof() => return Cause::Cut,
        Err(error) => return Cause::NotJson(error::quoted(&error)),
    };
    let format = header.format.and_then(|raw| String::deserialize(raw).ok());
    match header.version.and_then(|raw| Whole::<u64>::deserialize(raw).ok()) {
        _ if format.as_deref() != Some(FORMAT) => Cause::Foreign,
        Some(Whole(found)) if found != u64::from(VERSION) => Cause::Version(found),
        _ => Cause::Damaged(error::quoted(error)),
    }
}
