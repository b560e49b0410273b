//! Running the `vprof` command, which belongs to another package of the workspace.

use std::env;
use std::path::Path;
use std::process::Command;

/// The command, to be run in `dir`.
pub fn command(dir: &Path) -> Command {
    // This test program is in `deps`, and cargo puts the command beside that folder.
    let name = format!("vprof{}", env::consts::EXE_SUFFIX);
    let path = env::current_exe().unwrap().parent().unwrap().with_file_name(name);
    assert!(path.exists(), "the command is not built; test with `--workspace --all-features`");
    let mut command = crate::support::program(&path);
    command.current_dir(dir);
    command
}
