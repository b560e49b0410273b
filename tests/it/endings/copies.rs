//! Several copies of vprof in one process, of which each must get its report out.

use std::fs;

use libc::{SIG_DFL, SIGINT, SIGTERM};

use super::host::{self, Host, Report, eventually, saved_rounds};
use super::signals::{ended_by, inheriting};

/// A scenario with two plugins, and so three copies.
fn with_plugins(scenario: &str) -> Host {
    let (host, plugin) = (Host::scenario(scenario), host::build().file("libplugin.so"));
    // The loader takes a file with another inode for another library.
    let second = host.path("second.so");
    fs::copy(&plugin, &second).unwrap();
    host.arg(plugin).arg(second)
}

#[test]
fn a_signal_gives_the_report_of_every_copy_and_then_kills() {
    for signals in [&[SIGINT][..], &[SIGTERM], &[SIGTERM, SIGTERM]] {
        let ended = ended_by(inheriting(SIG_DFL, with_plugins("plugins-and-wait")), signals);
        let mut rounds = Vec::from_iter(Report::all(&ended.stderr).iter().map(Report::rounds));
        rounds.sort();
        assert_eq!(rounds, [1, 2, 3]);
    }
}

#[test]
fn the_first_copy_gets_the_file_and_later_ones_write_beside_it() {
    let ended = with_plugins("plugins-and-wait").out("out/p.json").start_until_ready().finish();
    assert_eq!(ended.rounds_in("out"), [1, 2, 3]);
    assert_eq!(saved_rounds(&ended.read("out/p.json")), 1);
    let beside = format!("p.{}-", ended.pid);
    let names = ended.files("out");
    assert!(names[..2].iter().all(|name| name.starts_with(&beside) && name.ends_with(".json")));
}

#[test]
fn each_copy_keeps_to_one_file_through_periodic_reports() {
    for out in ["out/p.json", "out/%p.json", "out/"] {
        let host = with_plugins("plugins-and-wait").out(out).env("VPROF_EVERY", "1ms");
        let running = host.start_until_ready();
        let is_report = |entry: &fs::DirEntry| entry.path().extension() == Some("json".as_ref());
        let reports =
            || Some(fs::read_dir(running.path("out")).ok()?.flatten().filter(is_report).count());
        eventually(|| reports().filter(|&count| count >= 3));
        assert_eq!(running.finish().done().rounds_in("out"), [1, 2, 3], "{out}");
    }
}

#[test]
fn every_copy_reports_in_a_forked_child_too() {
    let ended = inheriting(SIG_DFL, with_plugins("plugins-and-fork")).out("out/p.json").run();
    assert_eq!(ended.done().rounds_in("out"), [1, 2, 3, 10, 20, 30]);
}

#[test]
fn no_two_copies_write_the_same_prometheus_series() {
    let ended = with_plugins("plugins-and-wait").out("out/p.prom").start_until_ready().finish();
    let text =
        String::from_iter(ended.files("out").iter().map(|it| ended.read(&format!("out/{it}"))));
    let lines = text.lines().filter(|line| line.starts_with("vprof_"));
    let series = Vec::from_iter(lines.map(|line| line.rsplit_once(' ').unwrap().0));
    assert_eq!(series.iter().collect::<std::collections::HashSet<_>>().len(), series.len());
    assert_eq!(
        series.iter().filter(|it| it.starts_with("vprof_hits") && it.contains("\"work\"")).count(),
        3
    );
    assert!(!ended.read("out/p.prom").contains("copy="));
}
