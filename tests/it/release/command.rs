//! Each flag of release 0.1's command, with its exit status.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use super::compare::{rows, same_classic, same_csv};
use super::fixture;
use crate::support;

/// A folder with the saved profile as `p.json`, and two copies of it in `runs`.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("runs")).unwrap();
    for name in ["p.json", "runs/1.json", "runs/2.json"] {
        fs::write(folder.path().join(name), fixture("saved.json")).unwrap();
    }
    folder
}

/// The command with the words of `line` as its arguments. The word `ROOT` is the program's folder.
fn command(folder: &TempDir, line: &str) -> Command {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/release");
    let mut command = support::program(env!("CARGO_BIN_EXE_vprof").as_ref());
    command.args(
        line.split_whitespace().map(|word| if word == "ROOT" { &root } else { Path::new(word) }),
    );
    command.current_dir(folder);
    command
}

#[track_caller]
fn stdout(folder: &TempDir, line: &str, status: i32) -> String {
    let output = command(folder, line).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "vprof {line}\n{stderr}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[test]
fn each_flag_is_taken_and_gives_its_status() {
    let folder = folder();
    for (line, status, printed) in [
        ("--help", 0, "show"),
        ("-h", 0, "show"),
        ("help diff", 0, "--fail-above"),
        ("--version", 0, "vprof"),
        ("-V", 0, "vprof"),
        ("", 2, ""),
        ("unknown", 2, ""),
        ("show p.json", 0, "two sites"),
        ("show p.json runs --filter -leaf --limit 1,000 --by-site --format TABLE", 0, ""),
        ("show p.json --filter leaf --limit 0 -o -", 0, "leaf"),
        ("show p.json --format json", 0, "\"format\":\"vprof\""),
        ("show p.json --format html --source-root ROOT", 0, "fn parity"),
        ("show p.json --format pprof", 0, ""),
        ("show p.json --format folded --filter float", 2, ""),
        ("show p.json --format unknown", 2, ""),
        ("show p.json --limit many", 2, ""),
        ("show p.json --source-root absent", 2, ""),
        ("show absent.json", 2, ""),
        ("show", 2, ""),
        ("merge p.json runs -o three.json", 0, ""),
        ("merge p.json --output -", 0, "\"format\":\"vprof\""),
        ("merge p.json", 2, ""),
        ("diff p.json three.json", 0, "two sites"),
        ("diff p.json p.json --fail-above 0", 0, "PASS"),
        ("diff p.json runs --fail-above 100", 0, "PASS"),
        ("diff p.json runs --fail-above 99.5%", 1, "FAIL"),
        ("diff runs p.json --fail-above 5 --filter leaf", 0, "PASS"),
        ("diff p.json runs --fail-above 5 --filter absent", 2, "ERROR"),
        ("diff p.json runs --fail-above much", 2, ""),
        ("diff p.json", 2, ""),
        ("hist float p.json runs", 0, "18 hits"),
        ("hist probes.rs:43 p.json --bounds -1,10,20.5", 0, "10 .. 20.5"),
        ("hist wait p.json --bounds 2us,1ms", 0, "6 hits"),
        ("hist float p.json --bounds 2,1", 2, ""),
        ("hist absent p.json", 2, ""),
        ("annotate p.json runs --source-root ROOT --filter *::parity", 0, "#####"),
        ("annotate p.json --source-root ROOT -o listings", 0, "TOTAL"),
        ("annotate p.json --output without-text", 0, "TOTAL"),
        ("annotate absent.json", 2, ""),
        ("run -- ./absent", 2, ""),
        ("run", 2, ""),
    ] {
        let text = stdout(&folder, line, status);
        assert!(text.contains(printed), "vprof {line}\n{text}");
    }
    assert!(folder.path().join("listings/src/functions.rs.txt").is_file());
}

#[test]
fn the_extension_chooses_the_format() {
    let folder = folder();
    for (extension, format) in [
        ("csv", "csv"),
        ("json", "json"),
        ("html", "html"),
        ("htm", "html"),
        ("callgrind", "callgrind"),
        ("folded", "folded"),
        ("pprof", "pprof"),
        ("lcov", "lcov"),
        ("info", "lcov"),
        ("txt", "table"),
    ] {
        stdout(&folder, &format!("show p.json --output out.{extension}"), 0);
        let written = fs::read(folder.path().join(format!("out.{extension}"))).unwrap();
        let printed = stdout(&folder, &format!("show p.json --format {format}"), 0);
        assert_eq!(String::from_utf8_lossy(&written), printed, "{extension}");
    }
}

#[test]
fn the_formats_for_other_programs_are_the_same() {
    let folder = folder();
    let show = |options: &str| stdout(&folder, &format!("show {options}"), 0);
    same_csv(&rows(&show("runs --format csv")), &rows(&fixture("twice.csv")));
    same_csv(&rows(&show("p.json --format csv --by-site")), &rows(&fixture("by-site.csv")));
    same_classic(&show("p.json --format classic"), &fixture("shown.classic"));
    for format in ["folded", "lcov"] {
        assert_eq!(show(&format!("p.json --format {format}")), fixture(&format!("shown.{format}")));
    }
    let unversioned = |text: String| -> String {
        text.split_inclusive('\n').filter(|line| !line.starts_with("creator:")).collect()
    };
    let callgrind = show("p.json --format callgrind");
    assert_eq!(unversioned(callgrind), unversioned(fixture("shown.callgrind")));
}

#[test]
fn run_takes_the_options_of_show_and_passes_the_status_on() {
    let folder = folder();
    let line =
        "run --filter two* --limit 7 --by-site --source-root ROOT --format csv -o out.txt --";
    let mut run = command(&folder, line);
    assert!(run.arg(super::program::program().get_program()).output().unwrap().status.success());
    assert_eq!(rows(&fs::read_to_string(folder.path().join("out.txt")).unwrap()).len(), 1);
    let mut run = command(&folder, "run --filter float --format classic");
    let output = run.arg(super::program::program().get_program()).output().unwrap();
    assert!(output.stdout.ends_with(b"\nfloat 0.875 [0.25 : 1.5] 5.25 6 \n"));
    #[cfg(unix)]
    assert_eq!(
        command(&folder, "run -- sh -c").arg("exit 7").output().unwrap().status.code(),
        Some(7)
    );
}
