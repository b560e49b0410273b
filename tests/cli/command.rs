//! Running the command.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

/// How a run of the command ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// The command, to be run in `dir` with none of the variables that change its output.
pub fn command(dir: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vprof"));
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("VPROF_")
            || name == "CLICOLOR_FORCE"
            || name == "COLUMNS"
        {
            command.env_remove(name);
        }
    }
    command.current_dir(dir);
    command
}

/// Runs the command in `dir`.
pub fn vprof(dir: &Path, arguments: &[&str]) -> Outcome {
    Outcome::of(command(dir).args(arguments))
}

/// An empty folder to run the command in.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes a file, and the folders that lead to it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Scratch {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// Runs the command with the words of `line` as its arguments.
    pub fn run(&self, line: &str) -> Outcome {
        vprof(self.path(), &line.split(' ').collect::<Vec<_>>())
    }
}

impl Outcome {
    /// Runs `command` to its end.
    pub fn of(command: &mut Command) -> Outcome {
        let output = command.output().unwrap();
        Outcome {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// The output of a command that succeeded and had nothing to warn of.
    #[track_caller]
    pub fn quiet(self) -> String {
        assert_eq!((self.status, &*self.stderr), (Some(0), ""));
        self.stdout
    }

    /// The message of a command that refused its input.
    #[track_caller]
    pub fn refusal(self) -> String {
        assert_eq!((self.status, &*self.stdout), (Some(2), ""), "{}", self.stderr);
        self.stderr
    }
}

/// The rows of a listing, cut where two or more spaces separate its columns.
pub fn cells(listing: &str) -> Vec<Vec<&str>> {
    let rows = listing.lines().map(|line| line.split("  ").map(str::trim));
    rows.map(|row| row.filter(|cell| !cell.is_empty()).collect()).collect()
}

/// For each row of `csv`, the cells under `titles`, joined by spaces.
pub fn columns(csv: &str, titles: &[&str]) -> Vec<String> {
    let row = |row: HashMap<String, String>| {
        titles.iter().map(|&title| &*row[title]).collect::<Vec<_>>().join(" ")
    };
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).map(row).collect()
}
