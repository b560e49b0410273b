//! Writing a file whole or not at all.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Links followed before a path counts as a loop.
const LINK_LIMIT: usize = 40;

/// Makes `bytes` the content of `path`, so that a reader finds either the old file or the new one.
///
/// Missing folders are made and links are followed. A device or pipe is written to in place.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let Some(target) = replaceable(path)? else {
        return File::options().append(true).open(path)?.write_all(bytes);
    };
    let (Some(folder), Some(name)) = (target.parent(), target.file_name()) else {
        return Err(io::ErrorKind::IsADirectory.into());
    };
    // WASI has no permissions. There std takes every file for read-only, and cannot change that.
    let old = fs::metadata(&target).ok().filter(|_| !cfg!(target_os = "wasi"));
    let old = old.map(|old| old.permissions());
    // Renaming would succeed whatever the file's own permissions.
    if old.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    fs::create_dir_all(folder).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => io::ErrorKind::NotADirectory.into(),
        _ => error,
    })?;
    let mut hidden = OsString::from(".");
    hidden.push(name.to_string_lossy().chars().take(40).collect::<String>());
    hidden.push(format!(".{:016x}.tmp", random()));
    let temporary = folder.join(hidden);
    let written = File::create_new(&temporary).and_then(|mut file| {
        if let Some(old) = old {
            file.set_permissions(old)?;
        }
        file.write_all(bytes)
    });
    written
        .and_then(|()| fs::rename(&temporary, &target))
        .inspect_err(|_| _ = fs::remove_file(&temporary))
}

/// The regular file, present or not, that `path` leads to. `None` for what must not be replaced.
pub fn replaceable(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    for _ in 0..LINK_LIMIT {
        // These stand for open descriptors, whose owner goes on writing to the file behind them.
        if path.starts_with("/proc") || path.starts_with("/dev/fd") {
            return Ok(None);
        }
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_symlink() => {
                path = path.with_file_name("").join(fs::read_link(&path)?)
            }
            Ok(found) if !found.is_file() => return Ok(None),
            _ => return Ok(Some(path)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// A number that another process is most unlikely to draw, even one forked from this one.
pub fn random() -> u64 {
    // Asking for the process id panics on WebAssembly, which has no `fork` either.
    let pid = if cfg!(target_family = "wasm") { 0 } else { std::process::id() };
    RandomState::new().hash_one((pid, std::time::SystemTime::now()))
}
