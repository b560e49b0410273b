//! What cargo says that it has built.

use std::path::PathBuf;

use serde::Deserialize;

use crate::workspace::Target;

/// The option that makes cargo list artifacts on stdout, and print errors as usual.
pub const MESSAGE_FORMAT: &str = "--message-format=json-render-diagnostics";

/// One compiled crate.
#[derive(Deserialize)]
pub struct Artifact {
    pub target: Target,
    pub filenames: Vec<PathBuf>,
    pub executable: Option<PathBuf>,
}

/// The artifacts in the output of a build with [`MESSAGE_FORMAT`].
pub fn listed_in(stdout: &str) -> Vec<Artifact> {
    stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}
