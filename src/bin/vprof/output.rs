//! Standard output, standard error and output files.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{self, Path};

use vprof::__cli::page::Page;
use vprof::__cli::{self, text};

/// Where `-o` sends a result.
#[derive(Clone, Copy)]
pub enum Output<'a> {
    Stdout,
    File(&'a Path),
}

impl<'a> Output<'a> {
    /// The file at `path`, or standard output for none and for `-`.
    pub fn new(path: Option<&'a Path>) -> Output<'a> {
        path.filter(|&path| path != Path::new("-")).map_or(Output::Stdout, Output::File)
    }

    /// Refuses a folder, whether it exists or only its path says so.
    pub fn check(self) -> Result<(), String> {
        match self {
            Output::File(path)
                if path.is_dir() || path.to_string_lossy().ends_with(path::is_separator) =>
            {
                Err(format!("{} is a folder; give -o the name of a file", path.display()))
            }
            _ => Ok(()),
        }
    }

    /// Whether writing would replace the file at `path`.
    pub fn replaces(self, path: &Path) -> bool {
        let Output::File(file) = self else { return false };
        file.is_file() && file.canonicalize().ok() == path.canonicalize().ok()
    }

    pub fn is_terminal(self) -> bool {
        matches!(self, Output::Stdout) && io::stdout().is_terminal()
    }

    pub fn has_colour(self) -> bool {
        self.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
    }

    /// The columns that the reader has: `COLUMNS` if that is set, or else the terminal's width. A
    /// file has none, since it may be read anywhere.
    pub fn width(self) -> Option<usize> {
        let Output::Stdout = self else { return None };
        let of_terminal = || Some(terminal_size::terminal_size_of(io::stdout())?.0.0);
        let chosen = std::env::var("COLUMNS").ok().and_then(|columns| columns.trim().parse().ok());
        chosen.or_else(of_terminal).map(usize::from)
    }

    /// An empty page with the colour and the width that suit this output.
    pub fn page(self) -> Page {
        Page::new(self.has_colour()).widened(self.width())
    }

    /// Warns if the text table goes to a file whose extension promises something else.
    pub fn warn_if_misleading(self) {
        if let Output::File(path) = self {
            __cli::extension::misleading(path).inspect(|advice| warn(advice));
        }
    }

    /// Writes `bytes`, to a file whole or not at all. A reader that has left is no error.
    pub fn write(self, bytes: &[u8]) -> Result<(), String> {
        let (written, name) = match self {
            Output::Stdout => {
                let mut stdout = io::stdout().lock();
                (stdout.write_all(bytes).and_then(|()| stdout.flush()), Path::new("the output"))
            }
            Output::File(path) => (__cli::replace_file(path, bytes), path),
        };
        match written {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(format!("cannot write {}: {error}", name.display()))
            }
            _ => Ok(()),
        }
    }
}

/// Prints one line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn warn(message: &str) {
    let _ = writeln!(io::stderr(), "vprof: {}", text::safe(message));
}
