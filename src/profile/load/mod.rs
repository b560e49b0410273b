//! Reading saved profiles.
//!
//! Every invariant that the model and the stats types state is checked here, so that no file can
//! make later code panic.

mod check;
mod error;
mod figures;
mod folder;
mod object;
mod scalar;
mod upgrade;

use std::collections::HashMap;
use std::fs::File;
use std::io::Read as _;
use std::path::Path;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::Profile;
use super::merge::Merger;
use super::model::Model;
use super::schema::{Document, FORMAT, Read, VERSION};
use error::Cause;
pub use error::LoadError;
pub use folder::{Loaded, load_all};
use object::Parsed;

/// Bytes that are read of a file which does not start as a profile does. Profiles have no limit.
const FOREIGN_LIMIT: u64 = 256 << 20;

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
    /// If a file cannot be read or is not a sound profile of a known version, or if a folder has
    /// no profiles.
    pub fn load(path: impl AsRef<Path>) -> Result<Profile, LoadError> {
        let Loaded { mut merged, skipped } = load_all(&[path.as_ref().to_owned()], |_, _| {})?;
        merged.notes.extend(skipped);
        Ok(Profile::settled(merged))
    }

    /// Reads the text of a saved profile.
    ///
    /// # Errors
    ///
    /// If `json` is not a sound profile of a known version.
    pub fn from_json(json: &str) -> Result<Profile, LoadError> {
        let mut merger = Merger::default();
        merger.add(parse(json.as_bytes()).map_err(Cause::in_text)?);
        Ok(Profile::settled(merger.finish()))
    }
}

fn read(path: &Path) -> Result<Model, Cause> {
    let mut file = File::open(path).map_err(Cause::Io)?;
    let mut bytes = Vec::new();
    (&mut file).take(256).read_to_end(&mut bytes).map_err(Cause::Io)?;
    if starts_as_a_profile(&bytes) {
        file.read_to_end(&mut bytes).map_err(Cause::Io)?;
    } else {
        // A pipe has no size to go by, so the limit is also put on the reading.
        let size = file.metadata().map_err(Cause::Io)?.len();
        if size <= FOREIGN_LIMIT {
            file.take(FOREIGN_LIMIT).read_to_end(&mut bytes).map_err(Cause::Io)?;
        }
        if size.max(bytes.len() as u64) > FOREIGN_LIMIT {
            return Err(Cause::TooLarge);
        }
    }
    parse(&bytes)
}

/// Whether the first member is the `format` of a profile, as in every file that vprof saves.
fn starts_as_a_profile(start: &[u8]) -> bool {
    // What is not graphic includes white space and a byte order mark.
    let visible = Vec::from_iter(start.iter().copied().filter(u8::is_ascii_graphic));
    visible.starts_with(format!(r#"{{"format":"{FORMAT}""#).as_bytes())
}

fn parse(bytes: &[u8]) -> Result<Model, Cause> {
    // Editors on Windows put a byte order mark before the text.
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if bytes.trim_ascii().is_empty() {
        return Err(Cause::Empty);
    }
    let Parsed(Document { header, mut model }) =
        serde_json::from_slice(bytes).map_err(|error| diagnose(bytes, &error))?;
    identify(Some(header.format), Some(header.version.into()))?;
    check::model(&model).map_err(Cause::Damaged)?;
    upgrade::upgrade(&mut model, header.version);
    Ok(model)
}

/// Refuses what is not a profile, or is one of a version that this release does not know.
fn identify(format: Option<String>, version: Option<u64>) -> Result<(), Cause> {
    match version {
        _ if format.as_deref() != Some(FORMAT) => Err(Cause::Foreign),
        Some(found) if !(1..=VERSION.into()).contains(&found) => Err(Cause::Version(found)),
        _ => Ok(()),
    }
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
    let members = match serde_json::from_slice::<HashMap<String, &RawValue>>(bytes) {
        Ok(members) => members,
        Err(error) if error.is_eof() => return Cause::Cut,
        Err(error) => return Cause::NotJson(error::quoted(&error)),
    };
    let format = members.get("format").and_then(|&raw| String::read(raw).ok());
    let version = members.get("version").and_then(|&raw| u64::read(raw).ok());
    identify(format, version).err().unwrap_or_else(|| Cause::Damaged(error::quoted(error)))
}
