//! Running the programs of `tests/programs/scenarios`, and reading their reports.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::crates::{self, Build};
use crate::support;

/// After this long a host has hung.
const DEADLINE: Duration = Duration::from_secs(120);
const CSV_HEADER: &str = "kind,name,key,file,line,count,";

/// Everything in the package, with panics that unwind.
pub fn build() -> Build {
    crates::build("scenarios", &["--lib", "--bins", "--test=harness"])
}

/// The programs that are run under `panic = "abort"` too.
pub fn build_aborting() -> Build {
    crates::build("scenarios", &["--bin=scenarios", "--bin=timed", "--profile=abort"])
}

/// A program to run in an empty folder, with `VPROF_FORMAT=csv` unless that is changed.
pub struct Host {
    pub command: Command,
    folder: TempDir,
}

impl Host {
    pub fn new(program: &Path) -> Host {
        let (mut command, folder) = (support::program(program), tempfile::tempdir().unwrap());
        command.env("VPROF_FORMAT", "csv").env("RUST_BACKTRACE", "0");
        command.current_dir(&folder).stdin(Stdio::piped());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        Host { command, folder }
    }

    pub fn scenario(name: &str) -> Host {
        Host::new(&build().program("scenarios")).arg(name)
    }

    /// The scenario under `panic = "abort"`.
    pub fn aborting(name: &str) -> Host {
        Host::new(&build_aborting().program("scenarios")).arg(name)
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Host {
        self.command.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Host {
        self.command.env(name, value);
        self
    }

    /// Sets `VPROF_OUT`, and leaves the format to it.
    pub fn out(mut self, path: impl AsRef<OsStr>) -> Host {
        self.command.env_remove("VPROF_FORMAT");
        self.env("VPROF_OUT", path)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn start(mut self) -> Running {
        Running { child: Killed(self.command.spawn().unwrap()), folder: self.folder }
    }

    /// Starts a scenario that waits for its stdin to close, and lets it get that far.
    pub fn start_until_ready(self) -> Running {
        let (mut running, mut line) = (self.start(), String::new());
        BufReader::new(running.child().stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, "ready\n");
        running
    }

    pub fn run(self) -> Ended {
        self.start().finish()
    }
}

struct Killed(Child);

impl Drop for Killed {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Running {
    child: Killed,
    folder: TempDir,
}

impl Running {
    pub fn child(&mut self) -> &mut Child {
        &mut self.child.0
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Closes stdin, unless it has been taken, and waits for the end.
    pub fn finish(mut self) -> Ended {
        let child = self.child();
        drop(child.stdin.take());
        let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
        let (status, pid) = (eventually(|| child.try_wait().unwrap()), child.id());
        let [stdout, stderr] = [stdout, stderr].map(|reader| reader.join().unwrap());
        Ended { status, pid, stdout, stderr, folder: self.folder }
    }
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> JoinHandle<String> {
    thread::spawn(|| pipe.map(|pipe| std::io::read_to_string(pipe).unwrap()).unwrap_or_default())
}

/// Asks until there is an answer.
#[track_caller]
pub fn eventually<T>(mut ask: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(start.elapsed() < DEADLINE, "the host has hung");
        thread::sleep(Duration::from_millis(1));
    }
}

#[derive(Debug)]
pub struct Ended {
    pub status: ExitStatus,
    pub pid: u32,
    pub stdout: String,
    pub stderr: String,
    folder: TempDir,
}

impl Ended {
    #[track_caller]
    pub fn exited(self, code: i32, stdout: &str) -> Ended {
        assert_eq!((self.status.code(), &*self.stdout), (Some(code), stdout), "{}", self.stderr);
        self
    }

    /// Checks that the host returned from `main`.
    #[track_caller]
    pub fn done(self) -> Ended {
        self.exited(0, "done")
    }

    #[cfg(unix)]
    #[track_caller]
    pub fn died_of(self, signal: i32) -> Ended {
        let found = std::os::unix::process::ExitStatusExt::signal(&self.status);
        assert_eq!(found, Some(signal), "{self:?}");
        self
    }

    /// The one report on stderr.
    #[track_caller]
    pub fn report(&self) -> Report {
        Report::only(&self.stderr)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// The names in the host's folder, or in one below it, in order.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<String> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// [`saved_rounds`] of each file in `folder`, in rising order.
    pub fn rounds_in(&self, folder: &str) -> Vec<u64> {
        let rounds = |name: &String| saved_rounds(&self.read(&format!("{folder}/{name}")));
        let mut all: Vec<u64> = self.files(folder).iter().map(rounds).collect();
        all.sort();
        all
    }
}

/// A CSV report, as a map from column to cell for each row.
#[derive(Debug)]
pub struct Report(pub Vec<BTreeMap<String, String>>);

impl Report {
    /// The reports in `text`. Each ends at the first line that is no row of it.
    pub fn all(text: &str) -> Vec<Report> {
        let parse = |(at, _)| {
            let rows = csv::Reader::from_reader(&text.as_bytes()[at..]).into_deserialize();
            let is_row = |row: &BTreeMap<String, String>| row["kind"] != "kind";
            Report(rows.map_while(Result::ok).take_while(is_row).collect())
        };
        text.match_indices(CSV_HEADER).map(parse).collect()
    }

    #[track_caller]
    pub fn only(text: &str) -> Report {
        let mut reports = Report::all(text);
        assert!(reports.len() == 1 && text.ends_with('\n'), "not one whole report:\n{text}");
        reports.remove(0)
    }

    #[track_caller]
    pub fn cell(&self, name: &str, column: &str) -> &str {
        let row = self.0.iter().find(|row| row["name"] == name);
        &row.unwrap_or_else(|| panic!("no row {name:?} in {self:?}"))[column]
    }

    #[track_caller]
    pub fn count(&self, name: &str) -> u64 {
        self.cell(name, "count").parse().unwrap()
    }

    /// How many times the host recorded 1 to 100 as "work".
    #[track_caller]
    pub fn rounds(&self) -> u64 {
        let rounds = self.count("work") / 100;
        let found = ["count", "sum", "min", "max"].map(|column| self.cell("work", column));
        assert_eq!(found, [100 * rounds, 5050 * rounds, 1, 100].map(|n| n.to_string()));
        rounds
    }

    /// Checks that the host hit its probes of every kind this many times.
    #[track_caller]
    pub fn assert_every_kind(&self, times: u64) {
        for name in ["scope", "timer", "integer", "float", "bounded", "keyed", "with hook", "late"]
        {
            assert_eq!(self.count(name), times, "{name}");
        }
        assert_eq!(self.cell("integer", "sum"), (3 * times).to_string());
    }
}

/// [`Report::rounds`] for a saved profile.
#[track_caller]
pub fn saved_rounds(json: &str) -> u64 {
    let profile: serde_json::Value = serde_json::from_str(json).unwrap();
    let work = profile["sites"].as_array().unwrap().iter().find(|site| site["name"] == "work");
    let series = &work.unwrap()["series"][0];
    let [count, sum] = ["count", "sum"].map(|field| series[field].to_string());
    let rounds = count.parse::<u64>().unwrap_or_else(|_| panic!("{work:?}")) / 100;
    assert_eq!([count, sum], [100 * rounds, 5050 * rounds].map(|n| n.to_string()));
    rounds
}
