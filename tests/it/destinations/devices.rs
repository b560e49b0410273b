//! Devices, pipes and links, and outputs that fail.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::Command;
use std::thread;

use super::assert_complains;
use crate::endings::host::{Host, Report, saved_rounds};

fn with_fifo(scenario: &str) -> Host {
    let host = Host::scenario(scenario).env("VPROF_OUT", "fifo");
    assert!(Command::new("mkfifo").arg(host.path("fifo")).status().unwrap().success());
    host
}

#[test]
fn a_standard_stream_is_added_to_even_when_it_is_a_file() {
    for out in ["/dev/stdout", "/dev/fd/1", "link"] {
        let mut host = Host::scenario("return").env("VPROF_OUT", out);
        symlink("/dev/stdout", host.path("link")).unwrap();
        let log = File::create(host.path("log")).unwrap();
        host.command.stdout(log);
        let log = host.run().exited(0, "").read("log");
        assert_eq!(Report::only(log.strip_prefix("done").unwrap()).rounds(), 1, "{out}");
    }
    for out in ["/dev/stderr", "/dev/fd/2"] {
        let ended = Host::scenario("return").env("VPROF_OUT", out).run().done();
        assert_eq!(ended.report().rounds(), 1, "{out}");
    }
}

#[test]
fn a_named_pipe_gets_all_of_a_long_report_and_stays_a_pipe() {
    let host = with_fifo("long-report");
    let path = host.path("fifo");
    let reader = thread::spawn(|| fs::read_to_string(path).unwrap());
    let ended = host.run().done();
    assert_eq!(ended.stderr, "");
    let report = Report::only(&reader.join().unwrap());
    assert_eq!(report.0.iter().filter(|row| row["name"].starts_with("probe ")).count(), 2000);
    assert!(fs::metadata(ended.path("fifo")).unwrap().file_type().is_fifo());
}

#[test]
fn only_the_report_at_a_normal_exit_waits_for_a_slow_reader() {
    let unopened = with_fifo("return").start();
    let paged = Host::scenario("long-report").start();
    let periodic = Host::scenario("wait-with-long-report").env("VPROF_OUT", "-");
    let mut periodic = periodic.env("VPROF_EVERY", "500ms").start_until_ready();
    // Nothing reads either pipe until the periodic report, which began later, has been given up.
    let mut complaint = String::new();
    BufReader::new(periodic.child().stderr.take().unwrap()).read_line(&mut complaint).unwrap();
    assert!(complaint.contains("stopped reading"), "{complaint}");
    let report = paged.finish().done().report();
    assert_eq!(report.0.iter().filter(|row| row["name"].starts_with("probe ")).count(), 2000);
    assert_complains(&unopened.finish().done(), &["fifo", "nothing reads"]);
}

#[test]
fn a_link_is_followed_and_the_files_mode_is_kept() {
    let host = Host::scenario("return").out("link.json");
    fs::write(host.path("real"), "").unwrap();
    fs::set_permissions(host.path("real"), Permissions::from_mode(0o600)).unwrap();
    symlink("real", host.path("link.json")).unwrap();
    let ended = host.run().done();
    assert!(ended.path("link.json").is_symlink());
    assert_eq!(saved_rounds(&ended.read("real")), 1);
    assert_eq!(fs::metadata(ended.path("real")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_loop_of_links_is_named() {
    let host = Host::scenario("return").out("loop");
    symlink("loop", host.path("loop")).unwrap();
    assert_complains(&host.run().done(), &["loop", "symbolic links"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_device_is_named() {
    let mut host = Host::scenario("return").out("/dev/fd/0");
    host.command.stdin(File::open("/dev/full").unwrap());
    assert_complains(&host.run().done(), &["/dev/fd/0", "No space left"]);
}

/// The limit also raises SIGXFSZ, which kills by default.
#[test]
fn a_write_that_fails_half_way_leaves_the_old_file_and_no_other() {
    let host = Host::scenario("limit-file-size").out("out.json");
    fs::write(host.path("out.json"), "old").unwrap();
    let ended = host.run().done();
    assert_complains(&ended, &["out.json", "too large"]);
    assert_eq!((&*ended.read("out.json"), ended.files(".").len()), ("old", 1));
}

#[test]
fn a_closed_stderr_changes_nothing() {
    assert_eq!(Host::scenario("close-stderr").run().done().stderr, "");
}

#[test]
fn a_broken_stderr_changes_nothing() {
    for name in ["wait", "wait-with-fatal-sigpipe"] {
        let mut running = Host::scenario(name).start_until_ready();
        drop(running.child().stderr.take());
        running.finish().done();
    }
}

#[test]
fn a_broken_stdout_is_named() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut host = Host::scenario("return").out("-");
    host.command.stdout(writer);
    assert_complains(&host.run().exited(0, ""), &["stdout", "Broken pipe"]);
}

#[test]
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    use std::io::Read;
    use std::os::fd::FromRawFd;
    use std::ptr::{null, null_mut};

    for (no_color, coloured) in [("", true), ("1", false)] {
        let (mut ours, mut theirs) = (0, 0);
        // SAFETY: `openpty` takes null for the rest, and gives two descriptors that nothing owns.
        let [mut ours, theirs] = unsafe {
            assert_eq!(libc::openpty(&mut ours, &mut theirs, null_mut(), null(), null()), 0);
            [ours, theirs].map(|fd| File::from_raw_fd(fd))
        };
        let mut host = Host::scenario("return").out("").env("NO_COLOR", no_color);
        host.command.stderr(theirs);
        host.run().done();
        let mut start = [0; 8];
        ours.read_exact(&mut start).unwrap();
        assert_eq!(start.contains(&0x1b), coloured, "{start:?}");
    }
}
