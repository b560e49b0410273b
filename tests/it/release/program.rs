//! The program that was written against release 0.1 builds, runs and reports as it did then.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::Value;

use super::compare::{rows, same_classic, same_csv, same_json};
use super::fixture;
use crate::{crates, support};

const COMPUTED: &str = "[126, 6]";

/// The program, with its probes on.
pub fn program() -> Command {
    support::program(&crates::build("release", &["--features=on"]).program("release"))
}

/// The stdout and stderr of a command that must succeed.
fn outputs(command: &mut Command) -> [String; 2] {
    let output = command.output().unwrap();
    let texts = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{}", texts[1]);
    texts
}

fn report(format: &str) -> String {
    let [stdout, stderr] = outputs(program().env("VPROF_FORMAT", format));
    assert_eq!(stdout, format!("true {COMPUTED}\n"));
    stderr
}

#[test]
fn every_public_item_works_with_probes_on_and_off() {
    let on = outputs(program().arg("read").env("VPROF_FORMAT", "none"));
    assert_eq!(on, [&format!("true {COMPUTED}\nread\n"), ""]);
    let off =
        outputs(support::program(&crates::build("release", &[]).program("release")).arg("read"));
    assert_eq!(off, [&format!("false {COMPUTED}\nread\n"), ""]);
}

#[test]
fn every_feature_still_exists_and_implies_what_it_did() {
    let enabled_by = |feature: &str| {
        let mut command = Command::new(env!("CARGO"));
        command.args(["tree", "--frozen", "--package=vprof", "--depth=0", "--format={f}"]);
        command.args(["--no-default-features", "--edges=no-dev", "--features", feature]);
        let [features, _] = outputs(command.current_dir(env!("CARGO_MANIFEST_DIR")));
        Vec::from_iter(features.trim().split(',').map(String::from))
    };
    for (feature, implied, records) in [
        ("default", &["enabled", "macros", "std"][..], true),
        ("enabled", &["std"], true),
        ("macros", &[], false),
        ("std", &[], false),
        ("load", &["std"], false),
        ("cli", &["load", "std"], false),
    ] {
        let enabled = enabled_by(feature);
        let has = |wanted: &str| enabled.iter().any(|name| name == wanted);
        assert!(implied.iter().all(|name| has(name)), "{feature}: {enabled:?}");
        assert_eq!(has("enabled"), records, "{feature}: {enabled:?}");
    }
}

#[test]
fn the_csv_report_has_the_same_rows() {
    let comparable = |csv: &str| {
        let mut rows = rows(csv);
        let header = rows[0].clone();
        for row in &mut rows[1..] {
            let left_out: &[&str] = match (&*row[0], &*row[1]) {
                // Times differ from run to run.
                ("time", _) => &["sum", "mean", "self", "waiting_ns"],
                (_, "timer") => &["sum", "min", "max", "mean", "p50", "p90", "p99", "estimated"],
                // Release 0.1 kept no distribution for a key, and left these cells empty.
                ("key", _) => &["p50", "p90", "p99", "estimated"],
                _ => &[],
            };
            let cells = row.iter_mut().zip(&header);
            cells
                .filter(|(_, title)| left_out.contains(&&***title))
                .for_each(|(cell, _)| cell.clear());
        }
        rows
    };
    same_csv(&comparable(&report("csv")), &comparable(&fixture("shown.csv")));
}

#[test]
fn the_classic_report_has_the_same_rows() {
    let comparable = |text: &str| -> String {
        let lines = text.split_inclusive('\n');
        lines.map(|line| if line.starts_with("timer ") { "timer\n" } else { line }).collect()
    };
    same_classic(&comparable(&report("classic")), &comparable(&fixture("shown.classic")));
}

#[test]
fn the_json_report_has_the_same_sites() {
    // The order of the sites is the linker's, and times differ from run to run.
    let comparable = |text: &str| {
        let mut document: Value = serde_json::from_str(text).unwrap();
        let mut sites = document["sites"].as_array().unwrap().clone();
        for site in &mut sites {
            site["source"] =
                document["sources"][site["source"].as_u64().unwrap() as usize]["path"].clone();
            // Which of a macro's twin sites comes first is the linker's choice too.
            let unstable = site["name"] == "timer" || site["name"] == "integers";
            let members = site.as_object_mut().unwrap();
            members.retain(|name, _| !(name.ends_with("_ns") || unstable && name == "series"));
        }
        sites.retain(|site| site["name"] != "integer keys");
        let identity = ["source", "line", "column", "kind", "name", "block", "ordinal"];
        sites.sort_by_cached_key(|site| identity.map(|member| site[member].to_string()));
        document["sites"] = sites.into();
        for list in ["runs", "sources", "tree"] {
            document[list] = document[list].as_array().unwrap().len().into();
        }
        document
    };
    same_json(&comparable(&report("json")), &comparable(&fixture("saved.json")), "");
}

#[test]
fn the_table_is_the_default_report() {
    for variables in [&[][..], &[("VPROF_FORMAT", "table"), ("NO_COLOR", "1")]] {
        let [_, table] = outputs(program().envs(variables.iter().copied()));
        assert!(table.contains("VALUES") && table.contains("two sites"), "{table}");
        assert!(!table.contains('\u{1b}'), "{table}");
    }
}

#[test]
fn vprof_out_names_stdout_a_file_or_a_folder() {
    let [stdout, stderr] = outputs(program().env("VPROF_OUT", "-").env("VPROF_FORMAT", "csv"));
    assert!(stdout.contains("\nkind,name,key,") && stderr.is_empty(), "{stdout}{stderr}");
    for (out, start) in [
        ("p.json", "{\"format\""),
        ("p.csv", "kind,"),
        ("p-%p.json", "{\"format\""),
        ("", "{\"format\""),
    ] {
        let folder = tempfile::tempdir().unwrap();
        outputs(program().env("VPROF_OUT", folder.path().join(out)));
        let files = Vec::from_iter(fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path()));
        assert_eq!(files.len(), 1, "{out}");
        assert!(!files[0].to_str().unwrap().contains("%p"));
        assert!(fs::read_to_string(&files[0]).unwrap().starts_with(start), "{out}");
    }
}

#[test]
fn vprof_filter_chooses_probes() {
    let variables =
        [("VPROF_FORMAT", "csv"), ("VPROF_FILTER", "two *, */functions.rs, -*::*, -two units")];
    let [_, nothing] = outputs(program().envs(variables));
    assert_eq!(rows(&nothing).len(), 1, "every probe has a module, which `-*::*` excludes");
    let [_, csv] =
        outputs(program().envs(variables).env("VPROF_FILTER", "two *, leaf, -two units"));
    assert_eq!(
        Vec::from_iter(rows(&csv).iter().map(|row| &*row[1])),
        ["name", "two sites", "leaf"]
    );
}

#[test]
fn vprof_every_reports_while_the_program_runs() {
    let mut command = program();
    command.arg("wait").envs([("VPROF_EVERY", "20ms"), ("VPROF_FORMAT", "classic")]);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line == "two sites 19.25 [1 : 60] 231 12 "));
    drop(child.stdin.take());
    lines.for_each(drop);
    assert!(child.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn vprof_signals_reports_on_sigterm() {
    use std::os::unix::process::ExitStatusExt;

    let mut command = program();
    command.arg("wait").envs([("VPROF_SIGNALS", "1"), ("VPROF_FORMAT", "classic")]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let _kept_open = child.stdin.take();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    outputs(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]));
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.signal(), Some(15));
    assert!(
        String::from_utf8(output.stderr).unwrap().contains("\ntwo sites 19.25 [1 : 60] 231 12 \n")
    );
}
