//! Links to files and folders.

use std::path::Path;
use std::{fs, io};

#[cfg(unix)]
pub fn symbolic(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

#[cfg(windows)]
pub fn symbolic(original: &Path, link: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};

    let made =
        if original.is_dir() { symlink_dir(original, link) } else { symlink_file(original, link) };
    made.map_err(|error| {
        io::Error::other(format!(
            "cannot make a symbolic link, which needs Developer Mode: {error}"
        ))
    })
}

/// Gives the file `original` the second name `link`, or on another file system a copy. Several
/// processes may do so at once, and none sees a part of the file.
pub fn hard(original: &Path, link: &Path) -> io::Result<()> {
    if link.exists() || fs::hard_link(original, link).is_ok() {
        return Ok(());
    }
    let copy = tempfile::NamedTempFile::new_in(link.parent().unwrap_or(link))?.into_temp_path();
    fs::copy(original, &copy)?;
    Ok(copy.persist(link)?)
}
