//! `vprof show`: a profile in any format.

use std::io::Write;
use std::path::PathBuf;

use vprof::{__cli, Profile};

use crate::source::SourceRoot;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Json,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A saved profile
    path: PathBuf,
    /// The folder that source paths start from
    #[arg(long, value_name = "DIR", default_value = ".")]
    source_root: PathBuf,
    /// What to write
    #[arg(long, value_name = "F", ignore_case = true, default_value = "json")]
    format: Format,
}

fn contents(format: Format, profile: &Profile, _root: &SourceRoot) -> Result<Vec<u8>, String> {
    match format {
        Format::Json => Ok(__cli::to_json(__cli::model(profile)).into_bytes()),
    }
}

pub fn show(arguments: Arguments) -> Result<(), String> {
    let profile = Profile::load(&arguments.path).map_err(|error| error.to_string())?;
    let bytes = contents(arguments.format, &profile, &SourceRoot::new(arguments.source_root))?;
    std::io::stdout().write_all(&bytes).map_err(|error| error.to_string())
}
