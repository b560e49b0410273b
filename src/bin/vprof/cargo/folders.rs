//! Our own folders in the project, in which our builds do not disturb cargo's plain ones.
//!
//! A command has its folders to itself until it ends, since another's build would replace the
//! programs that it has yet to run. A second command does not wait, for the first may be a server
//! that waits for the second. It takes other folders.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{self, PathBuf};

use super::config::Config;
use super::invocation::Invocation;
use super::plan;
use crate::workspace::Workspace;

pub struct Folders {
    /// What stands for the target folder when no other command is running.
    pub usual: PathBuf,
    pub target: PathBuf,
    /// For cargo's intermediate files, and for ours.
    pub build: PathBuf,
    _lock: File,
}

impl Folders {
    pub fn take(
        invocation: &Invocation,
        config: &Config,
        workspace: &Workspace,
    ) -> Result<Folders, String> {
        let typed = invocation.target_dir.as_ref().and_then(|folder| path::absolute(folder).ok());
        let usual = typed.as_ref().unwrap_or(&workspace.target_directory).join("vprof");
        let (target, lock) = first_free(&usual)
            .map_err(|error| format!("cannot write to {}: {error}", usual.display()))?;
        // Other workspaces may share the user's build folder, and the lock does not hold them off.
        let build = match workspace.build_directory.as_ref().filter(|_| config.has_build_dir) {
            Some(shared) => {
                shared.join("vprof").join(plan::digest(target.as_os_str().as_encoded_bytes()))
            }
            None => target.clone(),
        };
        Ok(Folders { usual, target, build, _lock: lock })
    }
}

fn first_free(usual: &path::Path) -> io::Result<(PathBuf, File)> {
    let (mut folder, mut number) = (usual.to_owned(), 1);
    loop {
        fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        // Like cargo, this goes on without a lock where the file system has none.
        if !matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            return Ok((folder, lock));
        }
        number += 1;
        folder = usual.join(format!("command-{number}"));
    }
}
