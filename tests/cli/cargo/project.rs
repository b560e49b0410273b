//! A project to run `cargo vprof` in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::command::{Outcome, Scratch, columns};

/// A folder of packages. Commands run in its subfolder `my app`, so every path has a space in it.
pub struct Project(pub Scratch, String);

/// The part of a manifest that depends on this checkout of vprof, with only `feature`.
pub fn vprof_switched_off(feature: &str) -> String {
    let path = env!("CARGO_MANIFEST_DIR");
    format!(
        "[dependencies.vprof]\npath = '{path}'\ndefault-features = false\nfeatures = ['{feature}']"
    )
}

impl Project {
    /// A project with the package `name` in `my app`, which has `more` at the end of its manifest.
    pub fn new(name: &str, more: &str) -> Project {
        let project = Project(Scratch::new(), name.to_owned());
        project.package(".", name, "2024", &format!("{more}\n[workspace]"));
        project
    }

    pub fn package(&self, folder: &str, name: &str, edition: &str, more: &str) -> &Project {
        let head = format!("[package]\nname = '{name}'\nversion = '0.3.0'\nedition = '{edition}'");
        self.write(&format!("{folder}/Cargo.toml"), &format!("{head}\n{more}\n"))
    }

    /// Writes a file, whose path starts at `my app`.
    pub fn write(&self, path: &str, text: &str) -> &Project {
        self.0.write(&format!("my app/{path}"), text);
        self
    }

    pub fn folder(&self) -> PathBuf {
        self.0.path().join("my app")
    }

    /// It is outside the project, and is named by its first package.
    pub fn target_folder(&self) -> PathBuf {
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("probed builds").join(&self.1)
    }

    /// Cargo, with our `cargo vprof` and with none of the settings of whoever runs the tests.
    pub fn cargo(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO"));
        for (name, _) in std::env::vars_os() {
            let starts = ["VPROF_", "CARGO_PROFILE_", "CARGO_TERM_", "RUSTFLAGS", "RUST_BACKTRACE"];
            if starts.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                command.env_remove(name);
            }
        }
        // Cargo prefers a subcommand in its own `bin`, unless `PATH` gives that folder a place.
        let home = std::env::var_os("CARGO_HOME").map(|home| Path::new(&home).join("bin"));
        let ours = Path::new(env!("CARGO_BIN_EXE_cargo-vprof")).parent().map(Path::to_owned);
        let path = std::env::var_os("PATH").unwrap();
        let path = ours.into_iter().chain(std::env::split_paths(&path)).chain(home);
        command.env("PATH", std::env::join_paths(path).unwrap());
        command.env("CARGO_TARGET_DIR", self.target_folder()).env("CARGO_NET_OFFLINE", "true");
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command.env("CARGO_INCREMENTAL", "0").args(arguments).current_dir(self.folder());
        command
    }

    pub fn vprof(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(self.cargo(&["vprof"]).args(arguments))
    }

    /// Runs `cargo vprof`, which must succeed, with a csv report.
    #[track_caller]
    pub fn profile(&self, arguments: &[&str]) -> Report {
        self.report(self.cargo(&["vprof", "-o", "../report.csv"]).args(arguments))
    }

    /// Runs a command that must succeed and write `../report.csv`.
    #[track_caller]
    pub fn report(&self, command: &mut Command) -> Report {
        let Outcome { status, stdout, stderr } = Outcome::of(command);
        assert_eq!(status, Some(0), "{stdout}\n{stderr}");
        let csv = self.0.read("report.csv");
        fs::remove_file(self.0.path().join("report.csv")).unwrap();
        Report { csv, stdout, stderr }
    }

    /// Every file of the project, with its contents.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.0.path().to_owned()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                match fs::read(&path) {
                    Ok(contents) => drop(files.insert(path, contents)),
                    Err(_) => folders.push(path),
                }
            }
        }
        files
    }
}

pub struct Report {
    csv: String,
    pub stdout: String,
    pub stderr: String,
}

impl Report {
    /// The cells under `titles` of each row of this kind, in alphabetical order.
    pub fn rows(&self, kind: &str, titles: &[&str]) -> Vec<String> {
        let rows = columns(&self.csv, &[&["kind"], titles].concat());
        let of_kind = |row: &String| Some(row.strip_prefix(kind)?.strip_prefix(' ')?.to_owned());
        let mut rows = Vec::from_iter(rows.iter().filter_map(of_kind));
        rows.sort();
        rows
    }

    /// The name and count of each row of this kind.
    pub fn counts(&self, kind: &str) -> Vec<String> {
        self.rows(kind, &["name", "count"])
    }

    /// The packages that cargo compiled.
    pub fn compiled(&self) -> Vec<&str> {
        let lines = self.stderr.lines().filter_map(|line| line.trim().strip_prefix("Compiling "));
        let mut names = Vec::from_iter(lines.filter_map(|line| line.split(' ').next()));
        names.sort();
        names
    }
}
