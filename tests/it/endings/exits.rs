//! Returning and exiting, whatever other threads are doing.

use std::fs;

use super::host::{self, Host, Report, eventually, saved_rounds};

#[test]
fn returning_from_main_prints_the_report_and_nothing_else() {
    let ended = Host::scenario("return").run().done();
    assert_eq!(ended.report().rounds(), 1);
    let records = csv::Reader::from_reader(ended.stderr.as_bytes()).into_records();
    assert_eq!(records.map(Result::unwrap).count(), ended.report().0.len());
    assert_eq!(ended.files("."), [""; 0]);
}

#[test]
fn exit_reports_from_anywhere() {
    for name in ["exit", "exit-from-worker", "exit-on-small-stack"] {
        assert_eq!(Host::scenario(name).run().exited(7, "leaving").report().rounds(), 1, "{name}");
    }
    for (name, open) in [("exit-in-hook", "hooked"), ("exit-in-timed-scope", "open")] {
        let report = Host::scenario(name).run().exited(7, "leaving").report();
        assert_eq!((report.rounds(), report.count(open)), (1, 1), "{name}");
    }
}

#[test]
fn threads_that_exit_together_give_one_report() {
    assert_eq!(Host::scenario("exit-from-many").run().exited(7, "").report().rounds(), 4);
}

#[test]
fn running_and_parked_threads_are_counted() {
    let report = Host::scenario("threads-alive").run().done().report();
    assert_eq!(report.rounds(), 2);
    assert_eq!(report.cell("spin", "sum"), (5 * report.count("spin").max(1)).to_string());
}

#[test]
fn threads_that_have_just_left_a_scope_are_counted() {
    for _ in 0..20 {
        assert_eq!(Host::scenario("threads-scoped").run().done().report().rounds(), 8);
    }
}

#[test]
fn locks_on_the_standard_streams_hold_nothing_up() {
    assert_eq!(Host::scenario("streams-locked").run().exited(7, "leaving").report().rounds(), 1);
    let ended = Host::scenario("streams-locked").env("VPROF_OUT", "-").run();
    assert_eq!((ended.status.code(), Report::only(&ended.stdout).rounds()), (Some(7), 1));
}

#[test]
fn a_stuck_hook_holds_nothing_up() {
    let report = Host::scenario("hook-stuck").run().done().report();
    assert_eq!((report.rounds(), report.count("hooked")), (1, 2));
    assert_eq!(report.cell("hooked", "registers"), "ivar[0]=42");
}

#[test]
fn the_test_harness_reports_once_whether_or_not_it_captures() {
    let is_harness = |path: &&std::path::PathBuf| {
        path.file_name().unwrap().to_string_lossy().starts_with("harness-")
            && path.extension().is_none_or(|extension| extension == "exe")
    };
    let harness = host::build().artifacts.iter().find(is_harness).unwrap().clone();
    for flag in ["--test-threads=3", "--nocapture"] {
        for (filter, code, rounds) in [("passes", 0, 2), ("s", 101, 3)] {
            let ended = Host::new(&harness).arg(flag).arg(filter).run();
            assert_eq!((ended.status.code(), ended.report().rounds()), (Some(code), rounds));
            assert!(ended.stdout.contains("2 passed") && Report::all(&ended.stdout).is_empty());
        }
    }
}

#[test]
fn a_process_without_probes_prints_and_writes_nothing() {
    for (name, value) in [("VPROF_FORMAT", "table"), ("VPROF_OUT", "out/"), ("VPROF_EVERY", "x")] {
        let ended = Host::new(&host::build().program("loader")).env(name, value).run().done();
        assert_eq!((&*ended.stderr, ended.files(".")), ("", vec![]));
    }
}

#[test]
fn stopping_every_probe_silences_stderr_but_still_gives_a_file() {
    assert_eq!(Host::scenario("stop-all").run().done().stderr, "");
    let ended = Host::scenario("stop-all").out("out.csv").run().done();
    assert!(Report::only(&ended.read("out.csv")).0.is_empty());
}

#[test]
fn a_killed_process_leaves_its_last_whole_report() {
    let host = Host::scenario("wait-with-long-report").out("out.json").env("VPROF_EVERY", "1ms");
    let mut running = host.start_until_ready();
    let (path, mut versions) = (running.path("out.json"), Vec::new());
    // Whenever it is read, the file is whole.
    eventually(|| {
        let text = fs::read_to_string(&path).ok()?;
        serde_json::from_str::<serde_json::Value>(&text).unwrap();
        if text.matches("\"probe ").count() == 2000 && !versions.contains(&text) {
            versions.push(text);
        }
        (versions.len() == 3).then_some(())
    });
    running.child().kill().unwrap();
    let ended = running.finish();
    assert!(!ended.status.success());
    assert_eq!((saved_rounds(&ended.read("out.json")), &*ended.stderr), (1, ""));
}

#[test]
fn periodic_reports_and_the_last_share_one_file_in_a_folder() {
    let running = Host::scenario("wait").out("out/").env("VPROF_EVERY", "1ms").start_until_ready();
    let is_report = |entry: fs::DirEntry| entry.file_name().to_string_lossy().ends_with(".json");
    eventually(|| fs::read_dir(running.path("out")).ok()?.flatten().any(is_report).then_some(()));
    assert_eq!(running.finish().done().rounds_in("out"), [1]);
}
