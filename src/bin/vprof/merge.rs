//! `vprof merge`: many profiles as one file.

use std::path::{Path, PathBuf};

use vprof::__cli::extension::FileType;
use vprof::{__cli, Format};

use crate::input;
use crate::output::{Output, warn};

pub const EXAMPLES: &str = "\
Examples:
  vprof merge profiles/ -o all.json
  vprof merge all.json today.json -o all.json";

#[derive(clap::Args)]
pub struct Arguments {
    /// Saved profiles, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The file to write, which may be one of the inputs
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub fn merge(arguments: &Arguments) -> Result<(), String> {
    let output = Output::new(Some(&arguments.output));
    output.check()?;
    let json = __cli::to_json(&input::merged(&arguments.paths)?);
    output.write(json.as_bytes())?;
    if let Some(folder) = arguments.paths.iter().find(|path| holds(path, &arguments.output)) {
        warn(&format!(
            "{} now holds both the sum and its parts, so reading that folder counts them twice",
            folder.display()
        ));
    }
    Ok(())
}

/// Whether reading `folder` would read `file`.
fn holds(folder: &Path, file: &Path) -> bool {
    let json = FileType::of(file) == Some(FileType::Rendered(Format::Json));
    let both = folder.canonicalize().ok().zip(file.canonicalize().ok());
    json && both.is_some_and(|(folder, file)| file.parent() == Some(&folder))
}
