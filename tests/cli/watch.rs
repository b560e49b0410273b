//! `vprof watch` where stdout is no terminal. scripts/check-watch.sh runs it in one.

use std::fs::File;
use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStderr, ChildStdout, Stdio};
use std::time::SystemTime;

use vprof::__cli;

use crate::command::{Scratch, command};
use crate::models::{calls, snapshot_of, values};

/// A running command, which is killed when this is dropped.
struct Watch {
    child: Child,
    stdout: Option<Lines<BufReader<ChildStdout>>>,
    stderr: Lines<BufReader<ChildStderr>>,
}

impl Watch {
    fn start(scratch: &Scratch, arguments: &str) -> Watch {
        let mut command = command(scratch.path());
        command
            .arg("watch")
            .args(arguments.split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let stdout = child.stdout.take().map(|stdout| BufReader::new(stdout).lines());
        Watch { stdout, stderr: BufReader::new(child.stderr.take().unwrap()).lines(), child }
    }

    /// The length of the next table's window, and the count, rate and mean of its probe `len`.
    fn table(&mut self) -> String {
        let mut lines = self.stdout.as_mut().unwrap().map(Result::unwrap);
        let heading = lines.find(|line| line.starts_with("Window of ")).unwrap();
        let row = lines.find(|line| line.starts_with("len ")).unwrap();
        let figures = Vec::from_iter(row.split_whitespace().skip(1).take(3)).join(" ");
        format!("{}: {figures}", &heading["Window of ".len()..heading.find(',').unwrap()])
    }

    /// The next message that has `words`.
    fn message(&mut self, words: &str) -> String {
        self.stderr.by_ref().map(Result::unwrap).find(|line| line.contains(words)).expect(words)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Writes the report of a process that has had the values `seen` in its first `seconds`.
fn report(scratch: &Scratch, file: &str, pid: u32, seconds: u64, seen: &[u64]) {
    let json = snapshot_of(pid, seconds, [values("len", 1, seen), calls("app::parse", 2, 1)]);
    __cli::replace_file(&scratch.path().join(file), json.as_bytes()).unwrap();
}

#[test]
fn it_waits_for_the_file_prints_each_interval_and_ends_with_its_reader() {
    let scratch = Scratch::new();
    let mut watch = Watch::start(&scratch, "live/app.json");
    watch.message("waiting for live/app.json");
    report(&scratch, "live/app.json", 7, 2, &[900]);
    assert_eq!(watch.table(), "2.00 s: 1 0.5 900");
    report(&scratch, "live/app.json", 7, 3, &[900, 3, 5]);
    assert_eq!(watch.table(), "1.00 s: 2 2 4");
    watch.message("app (pid 7) has gone quiet");

    watch.stdout = None;
    report(&scratch, "live/app.json", 7, 4, &[900, 3, 5, 1]);
    assert_eq!(watch.child.wait().unwrap().code(), Some(0));
}

#[test]
fn with_a_length_each_table_has_the_sliding_window() {
    let scratch = Scratch::new();
    let mut watch = Watch::start(&scratch, "app.json --last 20S --filter len,nothing");
    let seen = [10, 20, 30, 40];
    for (reports, table) in
        [(1, "10.0 s: 1 0.1 10"), (2, "20.0 s: 2 0.1 15"), (3, "20.0 s: 2 0.1 25")]
    {
        report(&scratch, "app.json", 7, 10 * reports as u64, &seen[..reports]);
        assert_eq!(watch.table(), table);
    }
    assert!(watch.message("--filter").contains("nothing"));
}

#[test]
fn the_processes_of_a_folder_or_a_name_with_a_pid_are_added_up() {
    let scratch = Scratch::new();
    report(&scratch, "live/app-1.json", 1, 2, &[1]);
    report(&scratch, "live/app-20.json", 20, 2, &[2, 3, 6]);
    report(&scratch, "live/app-old.txt", 3, 2, &[1000]);
    for path in ["live", "live/app-%p.json"] {
        assert_eq!(Watch::start(&scratch, path).table(), "2.00 s: 4 2 3");
    }
}

#[test]
fn a_forked_child_is_followed_and_an_old_copy_is_not() {
    let scratch = Scratch::new();
    report(&scratch, "app.1.json", 1, 2, &[1000]);
    let copy = File::options().write(true).open(scratch.path().join("app.1.json")).unwrap();
    copy.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let mut watch = Watch::start(&scratch, "app.json");
    watch.message("waiting");
    report(&scratch, "app.8.json", 8, 2, &[5]);
    assert_eq!(watch.table(), "2.00 s: 1 0.5 5");
}

#[test]
fn a_file_that_cannot_be_used_is_named_and_loses_no_hit() {
    let scratch = Scratch::new();
    report(&scratch, "app.json", 7, 2, &[1]);
    let window = scratch.run("show app.json --since app.json --format json").stdout;
    let mut watch = Watch::start(&scratch, "app.json");
    watch.table();
    let whole = scratch.read("app.json");
    for (text, cause) in [
        (&whole[..100], "cut short"),
        ("VALUES", "not a JSON profile"),
        (&window, "a window already"),
    ] {
        scratch.write("app.json", text);
        assert!(watch.message(cause).contains("app.json"));
    }
    report(&scratch, "app.json", 7, 6, &[1, 2, 4]);
    assert_eq!(watch.table(), "4.00 s: 2 0.5 3");
}

#[test]
fn what_can_never_work_is_refused() {
    let scratch = Scratch::new();
    for (arguments, cause) in [
        ("app.json --last 10", "with its unit"),
        ("app.json --last -5s", "at least 1ms"),
        ("%p/app.json", "not of a folder"),
    ] {
        assert!(
            scratch.run(&format!("watch {arguments}")).refusal().contains(cause),
            "{arguments}"
        );
    }
}
