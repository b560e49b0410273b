//! A forked child reports its own hits and no others.

use super::host::{Host, Report};

fn reports(host: Host) -> Vec<Report> {
    Report::all(&host.run().done().stderr)
}

fn rounds(reports: &[Report]) -> Vec<u64> {
    reports.iter().map(Report::rounds).collect()
}

/// A scenario that forks while it has other threads. In the child, LeakSanitizer would report all that
/// only their stacks point to.
fn with_threads(scenario: &str) -> Host {
    Host::scenario(scenario).env("LSAN_OPTIONS", "detect_leaks=0")
}

#[test]
fn parent_and_child_add_up() {
    let reports = reports(Host::scenario("fork"));
    assert_eq!(rounds(&reports), [2, 1]);
    for (report, times, around) in [(&reports[0], 1, 0), (&reports[1], 2, 1)] {
        report.assert_every_kind(times);
        assert_eq!(report.cell("with hook", "registers"), format!("ivar[0]={times}"));
        assert_eq!(report.count("around"), around);
    }
}

#[test]
fn a_grandchild_has_its_own_report_too() {
    assert_eq!(rounds(&reports(Host::scenario("fork-twice"))), [4, 2, 1]);
}

#[test]
fn a_child_without_hits_is_quiet() {
    assert_eq!(Host::scenario("fork-idle").run().done().report().rounds(), 1);
}

#[test]
fn a_child_never_replaces_its_parents_file() {
    for out in ["out/", "out/profile.json", "out/%p.json"] {
        let ended = Host::scenario("fork-twice").out(out).run().done();
        assert_eq!(ended.rounds_in("out"), [1, 2, 4], "{out}");
    }
    let ended = Host::scenario("fork").out("profile.csv").run().done();
    let [child, parent] = &ended.files(".")[..] else { panic!("{:?}", ended.files(".")) };
    let pid = child.strip_prefix("profile.").and_then(|rest| rest.strip_suffix(".csv")).unwrap();
    assert!(pid.parse::<u32>().is_ok_and(|pid| pid != ended.pid));
    assert_eq!((&**parent, Report::only(&ended.read(parent)).rounds()), ("profile.csv", 1));
}

#[test]
fn a_child_waits_for_no_lock_of_a_thread_that_it_lacks() {
    let reports = reports(with_threads("fork-with-locks-held"));
    assert_eq!(rounds(&reports), [2, 1]);
    assert_eq!(
        (reports[0].count("hooked"), reports[0].cell("hooked", "registers")),
        (1, "ivar[0]=1")
    );
}

#[test]
fn a_fork_may_come_at_any_moment_of_other_threads_and_of_a_periodic_report() {
    let host = with_threads("fork-among-busy-threads").out("out/").env("VPROF_EVERY", "1ms");
    assert_eq!(host.run().done().rounds_in("out"), [vec![1], vec![2; 20]].concat());
}

#[test]
fn a_fork_in_the_middle_of_a_control_loses_none_of_the_childs_hits() {
    with_threads("fork-during-controls").env("VPROF_FORMAT", "none").run().done();
}

#[test]
fn a_child_reports_on_its_own_signal_and_leaves_its_parent_alone() {
    let host = Host::scenario("fork-and-terminate").env("VPROF_SIGNALS", "1");
    assert_eq!(rounds(&reports(host)), [2, 1]);
}

#[test]
fn the_hits_before_a_daemon_leaves_its_parents_are_reported_once() {
    let reports = reports(Host::scenario("daemon"));
    assert_eq!(rounds(&reports).iter().sum::<u64>(), 5);
    // The daemon's own child reports first, and so takes over the first process's hits.
    reports[0].assert_every_kind(1);
    assert_eq!(reports[1].count("integer"), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_that_a_probed_one_starts_writes_beside_its_file() {
    for scenario in ["spawn", "spawn-with-one-variable", "spawn-and-leave"] {
        let ended = Host::scenario(scenario).out("out/p.json").run();
        assert_eq!(ended.rounds_in("out"), [1, 2], "{scenario}");
        assert_eq!(super::host::saved_rounds(&ended.read("out/p.json")), 1, "{scenario}");
    }
}
