//! `VPROF_OUT` as a file, a folder or `-`.

use std::fs;

use super::{assert_complains, has_table};
use crate::endings::host::{Host, Report, eventually, saved_rounds};

fn written_to(out: &str, format: &str) -> String {
    let ended = Host::scenario("return").out(out).env("VPROF_FORMAT", format).run().done();
    assert_eq!((&*ended.stderr, ended.files(".").len()), ("", 1), "{out}");
    ended.read(out.trim())
}

#[test]
fn the_extension_chooses_the_format_unless_the_variable_does() {
    assert_eq!(saved_rounds(&written_to("out.json", "")), 1);
    assert_eq!(Report::only(&written_to(" my profile é.CSV ", "")).rounds(), 1);
    assert!(has_table(&written_to("out.txt", "")) && has_table(&written_to("out", "")));
    assert_eq!(Report::only(&written_to("out.json", "csv")).rounds(), 1);
}

#[test]
fn an_extension_that_only_the_command_writes_gets_the_table_and_a_warning() {
    let ended = Host::scenario("return").out("x.html").run().done();
    let advice = "then use vprof show run.json -o x.html\n";
    assert!(ended.stderr.starts_with("vprof: ") && ended.stderr.ends_with(advice));
    assert!(has_table(&ended.read("x.html")) && has_table(&written_to("x.html", "table")));
}

#[test]
fn the_format_none_writes_nothing() {
    let ended = Host::scenario("return").out("out/").env("VPROF_FORMAT", "none").run().done();
    assert_eq!((&*ended.stderr, ended.files(".")), ("", vec![]));
}

#[test]
fn missing_folders_are_made() {
    assert_eq!(saved_rounds(&written_to("a/b/c/out.json", "")), 1);
}

#[test]
fn each_percent_p_is_the_process_id() {
    let ended = Host::scenario("return").out("run-%p/%p.json").run().done();
    assert_eq!(saved_rounds(&ended.read(&format!("run-{0}/{0}.json", ended.pid))), 1);
}

#[test]
fn a_dash_is_stdout_after_the_hosts_own_text() {
    let ended = Host::scenario("return").out("-").env("VPROF_FORMAT", "json").run();
    assert_eq!(saved_rounds(ended.stdout.strip_prefix("done").unwrap()), 1);
    assert_eq!((ended.status.code(), &*ended.stderr, ended.files(".")), (Some(0), "", vec![]));
}

#[test]
fn a_relative_path_starts_where_the_program_did() {
    let ended = Host::scenario("change-folder").out("out.json").run().done();
    assert_eq!((saved_rounds(&ended.read("out.json")), ended.files("elsewhere")), (1, vec![]));
}

#[test]
fn a_longer_file_is_replaced() {
    let host = Host::scenario("return").out("out.json");
    fs::write(host.path("out.json"), "x".repeat(1 << 20)).unwrap();
    assert_eq!(host.run().done().rounds_in("."), [1]);
}

#[test]
fn a_folder_gets_json_whatever_the_format() {
    let existing = Host::scenario("return").env("VPROF_OUT", "out.csv");
    fs::create_dir(existing.path("out.csv")).unwrap();
    assert_eq!(existing.run().done().rounds_in("out.csv"), [1]);
    assert_eq!(Host::scenario("return").out("a/b/").run().done().rounds_in("a/b"), [1]);
}

#[test]
fn many_processes_share_a_folder_or_a_file() {
    for (out, files) in [("out/", 16), ("out/one.json", 1)] {
        let last = Host::scenario("wait");
        let start = |host: Host, out| host.out(out).start_until_ready();
        let path = last.path(out);
        let mut all = Vec::from_iter((0..15).map(|_| start(Host::scenario("wait"), &path)));
        all.push(start(last, &path));
        all.iter_mut().for_each(|running| drop(running.child().stdin.take()));
        let ended = Vec::from_iter(all.into_iter().map(|running| running.finish().done()));
        assert!(ended.iter().all(|ended| ended.stderr.is_empty()));
        assert_eq!(ended[15].rounds_in("out"), vec![1; files]);
    }
}

/// `exec` keeps the process id.
#[test]
#[cfg(unix)]
fn a_process_id_that_comes_round_again_gets_a_new_file() {
    let ended =
        Host::scenario("report-and-exec").out("out/").env("VPROF_EVERY", "1ms").run().done();
    let names = ended.files("out").into_iter().filter(|name| name.ends_with(".json"));
    assert_eq!(names.filter(|name| name.contains(&format!("-{}-", ended.pid))).count(), 2);
}

#[test]
fn a_file_in_the_way_is_named_and_kept() {
    for out in ["file/out.json", "file/", "file/a/b/"] {
        let host = Host::scenario("return").out(out);
        fs::write(host.path("file"), "mine").unwrap();
        let ended = host.run().done();
        assert_complains(&ended, &["cannot write", "file", "directory"]);
        assert_eq!(ended.read("file"), "mine");
    }
}

#[test]
fn a_read_only_file_is_kept() {
    let host = Host::scenario("return").out("out.json");
    fs::write(host.path("out.json"), "mine").unwrap();
    let mut permissions = fs::metadata(host.path("out.json")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(host.path("out.json"), permissions).unwrap();
    let ended = host.run().done();
    assert_complains(&ended, &["out.json", "read-only"]);
    assert_eq!((&*ended.read("out.json"), ended.files(".").len()), ("mine", 1));
}

#[test]
fn periodic_reports_name_each_fault_once() {
    let mut host = Host::scenario("wait").out("out/out.json").env("VPROF_EVERY", "1ms");
    let log = host.path("log");
    host.command.stderr(fs::File::create(&log).unwrap());
    fs::write(host.path("out"), "").unwrap();
    let running = host.start_until_ready();
    let complaints = || fs::read_to_string(&log).unwrap().matches("vprof: ").count();
    eventually(|| (complaints() == 1).then_some(()));

    let other = running.path("other");
    fs::create_dir(&other).unwrap();
    fs::write(other.join("out.json"), "").unwrap();
    let mut permissions = fs::metadata(other.join("out.json")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(other.join("out.json"), permissions).unwrap();
    // A report may make the folder between these two steps.
    eventually(|| {
        let _ = fs::remove_file(running.path("out")).or(fs::remove_dir_all(running.path("out")));
        fs::rename(&other, running.path("out")).ok()
    });
    let log = running.finish().done().read("log");
    let naming = |cause: &str| log.lines().filter(|line| line.contains(cause)).count();
    assert!(naming("not a directory") == 1 && naming("read-only") == 1 && has_table(&log), "{log}");
}
