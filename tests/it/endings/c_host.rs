//! A C program that links probes as a static library.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::LazyLock;

use libc::{SIG_DFL, SIGTERM};

use super::host::{self, Host, Report};
use super::signals::{ended_by, inheriting};

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("c-host");
    // Another test process may be running an earlier build.
    let fresh = program.with_extension(process::id().to_string());
    let mut cc = Command::new("cc");
    cc.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/scenarios/host.c"));
    cc.arg(host::build().file("libplugin.a")).arg("-o").arg(&fresh);
    let status = cc.args(["-Wl,--gc-sections,-S", "-lm", "-ldl", "-pthread"]).status();
    assert!(status.unwrap().success());
    std::fs::rename(fresh, &program).unwrap();
    program
});

/// A C linker takes from an archive only the objects that something refers to.
#[test]
fn a_static_library_reports_at_exit() {
    assert_eq!(Host::new(&PROGRAM).run().exited(7, "leaving\n").report().rounds(), 1);
}

#[test]
fn a_report_on_stdout_follows_what_c_has_buffered() {
    let stdout = Host::new(&PROGRAM).env("VPROF_OUT", "-").run().stdout;
    assert_eq!(Report::only(stdout.strip_prefix("leaving\n").unwrap()).rounds(), 1);
}

#[test]
fn after_pthread_exit_in_main_the_process_ends_with_its_last_thread() {
    let plugin = host::build().file("libplugin.so");
    for (name, value) in [("VPROF_SIGNALS", "1"), ("VPROF_EVERY", "1h"), ("VPROF_EVERY", "1ms")] {
        // A second copy of vprof has a thread too, and neither may wait for the other.
        for preloaded in [Path::new(""), &plugin] {
            let host = Host::new(&PROGRAM).arg("pthread-exit").out("out/").env(name, value);
            let ended = host.env("LD_PRELOAD", preloaded).start_until_ready().finish();
            let ended = ended.exited(0, "");
            let saved = ended.files("out");
            assert!(saved.iter().all(|name| name.starts_with("c-host")), "{saved:?}");
            let has_both_rounds = |name: &String| {
                let json = ended.read(&format!("out/{name}"));
                json.contains("10100") && host::saved_rounds(&json) == 2
            };
            assert!(saved.iter().any(has_both_rounds), "{name}={value}");
        }
    }
}

#[test]
fn after_pthread_exit_in_main_a_signal_still_gives_a_report() {
    let host = inheriting(SIG_DFL, Host::new(&PROGRAM).arg("pthread-exit"));
    assert_eq!(ended_by(host, &[SIGTERM]).report().rounds(), 1);
}
