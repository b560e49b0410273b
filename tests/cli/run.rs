//! `vprof run`.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::command::{Scratch, columns, command};

/// The program that the tests run. As a test of its own it has nothing to do.
#[test]
#[ignore = "started by the other tests"]
fn program() {
    let Ok(value) = std::env::var("VALUE") else { return };
    vprof::Probe::new("seen").record(value.parse::<u32>().unwrap());
    if std::env::var_os("WAIT").is_some() {
        eprintln!("waiting");
        std::io::stdin().read_exact(&mut [0]).unwrap();
    }
}

/// `vprof run` on a shell script, in which `$PROGRAM` runs [`program`].
fn run(scratch: &Scratch, script: &str) -> Command {
    let script = script.replace("$PROGRAM", "\"$0\" run::program --ignored --nocapture >/dev/null");
    let mut command = command(scratch.path());
    command.args(["run", "--format", "csv", "--", "sh", "-c", &script]);
    command.arg(std::env::current_exe().unwrap()).env("TMPDIR", scratch.path());
    command
}

fn report(stdout: &[u8]) -> Vec<String> {
    columns(str::from_utf8(stdout).unwrap(), &["name", "count", "sum"])
}

#[test]
fn all_processes_are_merged_and_the_status_is_passed_on() {
    let scratch = Scratch::new();
    let mut command = run(&scratch, "VALUE=3 $PROGRAM & cd /; VALUE=4 $PROGRAM; wait; exit 7");
    let output = command.env("VPROF_FORMAT", "none").output().unwrap();
    assert_eq!(report(&output.stdout), ["seen 2 7"]);
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(7), &b""[..]));
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
}

#[test]
fn death_by_a_signal_is_passed_on_after_the_report() {
    let output = run(&Scratch::new(), "VALUE=3 $PROGRAM; kill -KILL $$").output().unwrap();
    assert_eq!(report(&output.stdout), ["seen 1 3"]);
    assert_eq!(output.status.signal(), Some(Signal::KILL.as_raw()));
}

#[test]
fn ctrl_c_and_sigterm_still_give_a_report() {
    // A terminal signals the whole group, and `kill` only the one process.
    type Send = fn(Pid, Signal) -> rustix::io::Result<()>;
    for (send, signal) in [(kill_process_group as Send, Signal::INT), (kill_process, Signal::TERM)]
    {
        let scratch = Scratch::new();
        let mut command = run(&scratch, "VALUE=5 WAIT=1 exec $PROGRAM");
        command
            .env("VPROF_SIGNALS_DELAY", "off")
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // Tests that run in the background inherit SIGINT as ignored, and it would stay so.
        #[allow(unsafe_code)]
        // SAFETY: `signal` may be called between a fork and an exec.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            })
        };
        let mut child = command.spawn().unwrap();
        let _kept_open = child.stdin.take();
        let mut stderr = BufReader::new(child.stderr.take().unwrap()).lines();
        assert_eq!(stderr.next().unwrap().unwrap(), "waiting");
        send(Pid::from_child(&child), signal).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(report(&output.stdout), ["seen 1 5"]);
        assert_eq!(output.status.signal(), Some(signal.as_raw()));
        assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
    }
}

#[test]
fn the_profiles_outlast_a_report_that_fails() {
    let scratch = Scratch::new();
    let output = run(&scratch, "VALUE=3 $PROGRAM; : > $VPROF_OUT/bad.json").output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    let kept = stderr.trim_end().split_once("the profiles are kept in ").unwrap().1;
    std::fs::remove_file(format!("{kept}/bad.json")).unwrap();
    assert_eq!(vprof::Profile::load(kept).unwrap().get("seen").unwrap().sum(), 3);
}

#[test]
fn a_command_without_a_sound_profile_is_explained() {
    let scratch = Scratch::new();
    for (script, status, cause) in [
        ("true", 0, "no process saved a profile"),
        ("echo { > $VPROF_OUT/1.json", 2, "1.json: it is cut short"),
        ("echo { > $VPROF_OUT/1.json; exit 9", 9, "1.json: it is cut short"),
    ] {
        let output = run(&scratch, script).output().unwrap();
        assert_eq!(output.status.code(), Some(status));
        assert!(String::from_utf8(output.stderr).unwrap().contains(cause), "{script}");
    }
    assert!(scratch.run("run -- ./absent").refusal().starts_with("vprof: cannot run ./absent: "));
}

#[test]
fn a_signal_that_was_inherited_as_ignored_stays_ignored() {
    for signal in ["INT", "TERM", "QUIT", "HUP", "PIPE"] {
        let scratch = Scratch::new();
        // The signal goes to `vprof run` and to its child.
        let inner = run(&scratch, &format!("kill -{signal} $PPID $$; VALUE=3 $PROGRAM"));
        let mut outer = Command::new("sh");
        outer.args(["-c", &format!("trap '' {signal}; exec \"$0\" \"$@\"")]);
        let output = outer.arg(inner.get_program()).args(inner.get_args()).output().unwrap();
        assert_eq!(output.status.code(), Some(0), "{signal}");
        assert_eq!(report(&output.stdout), ["seen 1 3"]);
    }
}

#[test]
fn a_failing_command_is_an_ordinary_ending() {
    let output = run(&Scratch::new(), "VALUE=3 $PROGRAM; exit 101").output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(101), &b""[..]));
}

#[test]
fn the_command_has_a_moment_to_set_its_own_handlers() {
    let script = "echo $VPROF_SIGNALS $VPROF_SIGNALS_DELAY >&2; VALUE=3 $PROGRAM";
    assert_eq!(run(&Scratch::new(), script).output().unwrap().stderr, b"1 200ms\n");
}
