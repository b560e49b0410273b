//! `vprof show`: a profile in any format.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use vprof::{__cli, Profile};

use crate::export::{self, Export};
use crate::source::SourceRoot;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Json,
    Html,
    Callgrind,
    Folded,
    Pprof,
    Lcov,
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

fn contents(format: Format, profile: &Profile, root: &SourceRoot) -> Result<Vec<u8>, String> {
    match format {
        Format::Json => Ok(__cli::to_json(__cli::model(profile)).into_bytes()),
        Format::Html => export::write(Export::Html, profile, root),
        Format::Callgrind => export::write(Export::Callgrind, profile, root),
        Format::Folded => export::write(Export::Folded, profile, root),
        Format::Pprof => export::write(Export::Pprof, profile, root),
        Format::Lcov => export::write(Export::Lcov, profile, root),
    }
}

pub fn show(arguments: Arguments) -> Result<(), String> {
    if arguments.format == Format::Pprof && std::io::stdout().is_terminal() {
        return Err("pprof is a binary format; give -o FILE or redirect the output".to_owned());
    }
    let profile = Profile::load(&arguments.path).map_err(|error| error.to_string())?;
    let bytes = contents(arguments.format, &profile, &SourceRoot::new(arguments.source_root))?;
    std::io::stdout().write_all(&bytes).map_err(|error| error.to_string())
}
