//! Loading the profiles that the command line names.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use vprof::__cli::{self, Model, figure, grid};
use vprof::Profile;

use crate::output::warn;

/// The sum of the profiles at `paths`, with the builds of each file still apart.
pub fn merged(paths: &[PathBuf]) -> Result<Model, String> {
    let mut progress = Progress::new(io::stderr(), io::stderr().is_terminal());
    let loaded = __cli::load_all(paths, |done, total| progress.show(done, total, Instant::now()));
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
struct Progress<W> {
    terminal: W,
    /// `None` if there is no terminal to show it on.
    due: Option<Instant>,
    /// The columns that the line has taken.
    width: usize,
}

impl<W: Write> Progress<W> {
    const INTERVAL: Duration = Duration::from_millis(200);
    const BAR: usize = 20;

    fn new(terminal: W, shown: bool) -> Progress<W> {
        Progress { terminal, due: shown.then(|| Instant::now() + Self::INTERVAL), width: 0 }
    }

    fn show(&mut self, done: usize, total: usize, now: Instant) {
        let Some(due) = self.due.as_mut().filter(|due| **due <= now) else { return };
        *due = now + Self::INTERVAL;
        let line = format!(
            "merging {:bar$} {} of {}",
            grid::bar(done as u64, total as u64, Self::BAR).text(),
            figure::count(done as u64),
            figure::counted(total, "profile"),
            bar = Self::BAR,
        );
        self.width = line.chars().count();
        let _ = write!(self.terminal, "\r{line}");
    }

    fn clear(mut self) {
        if self.width > 0 {
            let _ = write!(self.terminal, "\r{}\r", " ".repeat(self.width));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn progress_shows_only_on_a_terminal_after_a_while_and_leaves_no_trace() {
        let line = "merging ██████████           1,000 of 2,000 profiles";
        let drawn = format!("\r{line}\r{}\r", " ".repeat(line.chars().count()));
        for (shown, seconds, expected) in [(true, 9000, &*drawn), (true, 0, ""), (false, 9000, "")]
        {
            let (mut terminal, now) = (Vec::new(), Instant::now() + Duration::from_secs(seconds));
            let mut progress = Progress::new(&mut terminal, shown);
            progress.show(1000, 2000, now);
            progress.show(1001, 2000, now);
            progress.clear();
            assert_eq!(String::from_utf8(terminal).unwrap(), expected);
        }
    }
}
