//! SIGINT and SIGTERM, with and without `VPROF_SIGNALS`.
#![allow(unsafe_code)]

use std::os::unix::process::CommandExt;

use libc::{SIG_DFL, SIG_IGN, SIGINT, SIGTERM, sighandler_t};

use super::host::{self, Ended, Host, Running, eventually, saved_rounds};

/// A host under `VPROF_SIGNALS` that inherits `action`, whatever the tests themselves did.
pub fn inheriting(action: sighandler_t, host: Host) -> Host {
    let mut host = host.env("VPROF_SIGNALS", "1");
    // SAFETY: `signal` may be called between fork and exec.
    unsafe {
        host.command.pre_exec(move || {
            libc::signal(SIGINT, action);
            libc::signal(SIGTERM, action);
            Ok(())
        });
    }
    host
}

fn catching(name: &str) -> Host {
    inheriting(SIG_DFL, Host::scenario(name))
}

fn send(running: &mut Running, signal: i32) {
    // SAFETY: `kill` takes no pointers. The child has not been reaped, so the id is still its own.
    assert_eq!(unsafe { libc::kill(running.child().id() as i32, signal) }, 0);
}

fn signalled(host: Host, signals: &[i32]) -> Running {
    let mut running = host.start_until_ready();
    signals.iter().for_each(|&signal| send(&mut running, signal));
    running
}

/// Stdin stays open, so only a signal can end the host.
pub fn ended_by(host: Host, signals: &[i32]) -> Ended {
    let mut running = signalled(host, signals);
    let _open = running.child().stdin.take();
    running.finish().died_of(signals[0])
}

#[test]
fn a_signal_gives_a_report_and_then_kills() {
    for signals in [&[SIGINT][..], &[SIGTERM], &[SIGTERM, SIGTERM]] {
        let ended = ended_by(catching("wait"), signals);
        assert_eq!((ended.report().rounds(), &*ended.stdout), (1, ""));
    }
}

#[test]
fn a_later_signal_ends_a_report_that_is_stuck() {
    // Nothing reads stderr until the host has ended.
    let mut running = signalled(catching("wait-with-long-report"), &[SIGINT]);
    eventually(|| {
        send(&mut running, SIGTERM);
        running.child().try_wait().unwrap()
    });
    running.finish().died_of(SIGTERM);
}

#[test]
fn a_signal_and_periodic_reports_work_together() {
    let ended = ended_by(catching("wait").out("out.json").env("VPROF_EVERY", "1h"), &[SIGINT]);
    assert_eq!(saved_rounds(&ended.read("out.json")), 1);
}

#[test]
fn the_switch_is_read_as_people_type_it() {
    for on in ["true", " TRUE ", "yes", "On", "1\r"] {
        let ended = ended_by(catching("wait").env("VPROF_SIGNALS", on), &[SIGTERM]);
        assert_eq!(ended.report().rounds(), 1, "{on}");
    }
    for off in ["", "0", "False", "no", "off"] {
        assert_eq!(ended_by(catching("wait").env("VPROF_SIGNALS", off), &[SIGTERM]).stderr, "");
    }
}

#[test]
fn the_interrupted_thread_gets_no_further() {
    let runs = [(); 5].map(|()| catching("raise-and-return").run().died_of(SIGTERM));
    assert!(runs.iter().all(|ended| ended.report().rounds() == 1));
    // It is held for a second at most, which a starved machine may need for the report.
    assert!(runs.iter().any(|ended| ended.stdout.is_empty()));
}

#[test]
fn a_signal_inside_an_allocators_lock_still_gives_the_report_and_the_status() {
    let host = Host::new(&host::build().program("allocator")).arg("terminate");
    assert_eq!(inheriting(SIG_DFL, host).run().died_of(SIGTERM).report().count("marked"), 4000);
}

#[test]
fn a_host_that_takes_the_signal_itself_lives_on() {
    for name in ["own-handler", "own-sigwait"] {
        let ended = signalled(catching(name), &[SIGTERM]).finish().done();
        assert_eq!(ended.report().rounds(), 2, "{name}");
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let ended =
        signalled(inheriting(SIG_IGN, Host::scenario("wait")), &[SIGINT, SIGTERM]).finish().done();
    assert_eq!(ended.report().rounds(), 1);
}

#[test]
fn a_host_may_close_and_reuse_every_descriptor() {
    let ended = catching("reuse-descriptors").run().died_of(SIGTERM);
    assert_eq!((ended.report().rounds(), &*ended.read("data")), (1, ""));
}

#[test]
#[cfg(target_os = "linux")]
fn by_default_there_is_no_handler_and_no_thread() {
    let mut plain = catching("describe-process");
    plain.command.env_remove("VPROF_SIGNALS");
    plain.run().exited(0, "0 handlers, 1 threads\ndone");
    let asked = catching("describe-process").run().stdout;
    assert!(asked.starts_with("2 handlers") && !asked.contains(" 1 threads"), "{asked}");
}

#[test]
fn a_delay_lets_the_host_find_no_handler() {
    assert_eq!(
        catching("sole-handler").env("VPROF_SIGNALS_DELAY", "1h").run().done().report().rounds(),
        1
    );
    let ended = catching("terminate-once-caught").env("VPROF_SIGNALS_DELAY", "20ms").run();
    assert_eq!(ended.died_of(SIGTERM).report().rounds(), 1);
}
