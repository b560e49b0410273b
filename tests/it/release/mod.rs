//! What users of release 0.1 rely on, and every later release must keep.
//!
//! `tests/programs/release` is a program written against that release, and
//! `tests/fixtures/release-0.1` holds what that release wrote for it. Neither is ever updated.

#[cfg(feature = "cli")]
mod command;
mod compare;
mod program;
#[cfg(feature = "load")]
mod saved;

use std::path::{Path, PathBuf};

fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/release-0.1").join(name)
}

/// The text of a file that release 0.1 wrote.
fn fixture(name: &str) -> String {
    std::fs::read_to_string(fixture_path(name)).unwrap()
}
