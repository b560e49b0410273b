//! Loading the profiles that the command line names.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use vprof::__cli::{self, Model, figure, grid};
use vprof::Profile;

use crate::output::warn;

/// The sum of the profiles at `paths`, with the builds of each file still apart.
pub fn merged(paths: &[PathBuf]) -> Result<Model, String> {
    let mut progress = Progress::new();
    let loaded = __cli::load_all(paths, |done, total| progress.show(done, total));
    progress.clear();
    let loaded = loaded.map_err(|error| error.to_string())?;
    loaded.skipped.iter().for_each(|sentence| warn(sentence));
    Ok(loaded.merged)
}

/// The profile to show for `paths`.
pub fn profile(paths: &[PathBuf]) -> Result<Profile, String> {
    merged(paths).map(__cli::settled)
}

/// Prints the notes of `profile` to standard error, for output that has no place for them.
pub fn warn_of_notes(profile: &Profile) {
    __cli::model(profile).notes.iter().for_each(|note| warn(note));
}

/// A line on the terminal that appears once loading has taken a while.
struct Progress {
    /// `None` where standard error is not a terminal.
    due: Option<Instant>,
    /// The columns that the line has taken.
    width: usize,
}

impl Progress {
    const INTERVAL: Duration = Duration::from_millis(200);
    const BAR: usize = 20;

    fn new() -> Progress {
        let due = io::stderr().is_terminal().then(|| Instant::now() + Self::INTERVAL);
        Progress { due, width: 0 }
    }

    fn show(&mut self, done: usize, total: usize) {
        let Some(due) = self.due.as_mut().filter(|due| **due <= Instant::now()) else { return };
        *due = Instant::now() + Self::INTERVAL;
        let line = format!(
            "merging {:bar$} {} of {}",
            grid::bar(done as u64, total as u64, Self::BAR).text(),
            figure::count(done as u64),
            figure::counted(total, "profile"),
            bar = Self::BAR,
        );
        self.width = line.chars().count();
        let _ = write!(io::stderr(), "\r{line}");
    }

    fn clear(self) {
        if self.width > 0 {
            let _ = write!(io::stderr(), "\r{}\r", " ".repeat(self.width));
        }
    }
}
