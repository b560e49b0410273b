//! Panics that unwind, and panics that abort.

use super::host::{Ended, Host};

/// A scenario, its rounds of work, its stdout, and whether std's hook prints the message.
const PANICS: [(&str, u64, &str, bool); 6] = [
    ("panic", 1, "", true),
    ("panic-in-hook", 1, "", true),
    ("panic-from-many", 4, "", true),
    ("panic-with-own-hook", 1, "own hook\n", false),
    ("panic-with-chained-hook", 1, "own hook\n", true),
    ("panic-with-default-hook-restored", 1, "", true),
];

#[track_caller]
fn aborted(ended: Ended) -> Ended {
    #[cfg(unix)]
    let ended = ended.died_of(libc::SIGABRT);
    assert!(!matches!(ended.status.code(), Some(0 | 101)), "{ended:?}");
    ended
}

#[test]
fn a_panic_that_unwinds_reports_and_runs_the_hosts_hook() {
    for (name, rounds, stdout, message) in PANICS {
        let ended = Host::scenario(name).run().exited(101, stdout);
        let found = (ended.report().rounds(), ended.stderr.contains("on purpose"));
        assert_eq!(found, (rounds, message), "{name}");
    }
}

#[test]
fn a_panic_that_aborts_reports_and_runs_the_hosts_hook() {
    for (name, rounds, stdout, message) in
        PANICS.into_iter().chain([("panic-in-worker", 1, "", true), ("panic-caught", 1, "", true)])
    {
        let ended = aborted(Host::aborting(name).run());
        let found = (ended.report().rounds(), &*ended.stdout, ended.stderr.contains("on purpose"));
        assert_eq!(found, (rounds, stdout, message), "{name}");
    }
}

#[test]
fn a_panic_that_the_host_survives_makes_no_report_of_its_own() {
    for name in ["panic-caught", "panic-in-worker"] {
        assert_eq!(Host::scenario(name).run().done().report().rounds(), 1, "{name}");
    }
}

#[test]
fn a_panic_hook_that_exits_keeps_its_status_and_one_report() {
    for host in [Host::scenario, Host::aborting] {
        assert_eq!(host("panic-with-hook-that-exits").run().exited(7, "").report().rounds(), 1);
    }
}

#[test]
fn a_build_that_aborts_on_panic_reports_at_a_normal_exit_too() {
    assert_eq!(Host::aborting("return").run().done().report().rounds(), 1);
}
