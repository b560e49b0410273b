//! The file that a report goes to when `VPROF_OUT` is a path, and the format that its name implies.
//!
//! Reports that must add up never share a file. Those are the reports of a process and its
//! descendants, and those of several copies of vprof in one process.

use std::ffi::{CString, OsString};
use std::path::{self, Path, PathBuf};
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use crate::render::{Format, extension};
use crate::stats::fingerprint::fingerprint;
use crate::sys::{self, file, fork, process};

/// Characters of the program's name that go into the name of a file in a folder.
const PROGRAM_LIMIT: usize = 50;

/// The file for `VPROF_OUT=asked`, and its format. `base` is the folder in which the program started,
/// and `serial` is a random number that is the same for all reports of this copy in this process.
pub fn choose(base: &Path, asked: &Path, format: Option<Format>, serial: u64) -> (PathBuf, Format) {
    let pid = process::id().to_string();
    let with_pid =
        asked.to_str().filter(|text| text.contains("%p")).map(|text| text.replace("%p", &pid));
    let mut path = base.join(with_pid.as_ref().map_or(asked, Path::new));
    if is_folder(&path) {
        let program: String =
            process::program().trim_start_matches('.').chars().take(PROGRAM_LIMIT).collect();
        return (path.join(format!("{program}-{pid}-{serial:016x}.json")), Format::Json);
    }

    let extension = path.extension().unwrap_or_default().to_owned();
    let implied = extension::format(&path);
    let infix = match claim(base, asked) {
        Owner::OtherCopy => Some(format!("{pid}-{serial:016x}")),
        Owner::This if fork::generation() == fork::FIRST_GENERATION => None,
        Owner::This | Owner::Ancestor => with_pid.is_none().then_some(pid),
    };
    if let Some(infix) = infix
        && matches!(file::replaceable(&path), Ok(Some(_)))
    {
        path.set_extension(Path::new(&infix).with_extension(extension));
    }
    (path, format.or(implied).unwrap_or(Format::Table))
}

/// Who has claimed a path.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    /// This copy of vprof, though it may have been forked since.
    This,
    /// A process that started this one, directly or through others.
    Ancestor,
    /// Another copy of vprof in this process.
    OtherCopy,
}

/// Claims the path for this copy of vprof, at the first call, and says whose it is.
pub fn claim(base: &Path, asked: &Path) -> Owner {
    const UNKNOWN: u8 = u8::MAX;
    // Not a `OnceLock`, for which a forked child could wait for ever.
    static OWNER: AtomicU8 = AtomicU8::new(UNKNOWN);

    if OWNER.load(Relaxed) == UNKNOWN {
        let path = base.join(asked);
        let owner = match (is_folder(&path), name_of_claim(path.into())) {
            (true, _) => Owner::This,
            (_, name) if !sys::claim::is_first(&name) => Owner::OtherCopy,
            (_, name) if sys::claim::is_inherited(&name) => Owner::Ancestor,
            _ => Owner::This,
        };
        let _ = OWNER.compare_exchange(UNKNOWN, owner as u8, Relaxed, Relaxed);
    }
    [Owner::This, Owner::Ancestor, Owner::OtherCopy][usize::from(OWNER.load(Relaxed))]
}

/// Copies of every release must give one path the same name.
fn name_of_claim(path: OsString) -> CString {
    let name = format!("vprof-out-{:032x}", fingerprint(path.as_encoded_bytes()));
    CString::new(name).expect("hexadecimal digits have no zero byte")
}

fn is_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(path::is_separator)
}
