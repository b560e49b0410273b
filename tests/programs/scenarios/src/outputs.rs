//! Hosts that make it hard to deliver a report.

use std::{env, fs};

use vprof::{Probe, nkprof, nvprof};

use crate::{wait_for_test, work};

pub fn find(name: &str) -> Option<fn()> {
    Some(match name {
        "wait" => || {
            work();
            wait_for_test();
        },
        "wait-with-long-report" => || {
            long_report();
            wait_for_test();
        },
        "stop-all" => || {
            work();
            vprof::stop("*");
        },
        "long-report" => long_report,
        "change-folder" => || {
            fs::create_dir("elsewhere").unwrap();
            env::set_current_dir("elsewhere").unwrap();
            work();
        },
        "awkward-text" => || {
            let text = env::var("TEXT").unwrap();
            Probe::new(&text).record(1);
            nkprof!("keys", text.as_str());
            nvprof!("=1+1,\"a\"\n\x1b[31m", 1);
            vprof::vprof!(-i32::from("a,\"b".len() > 1));
        },
        #[cfg(unix)]
        "close-stderr" => || {
            work();
            unsafe { libc::close(2) };
        },
        #[cfg(unix)]
        "wait-with-fatal-sigpipe" => || {
            unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
            work();
            wait_for_test();
        },
        #[cfg(unix)]
        "limit-file-size" => || {
            let limit = libc::rlimit { rlim_cur: 100, rlim_max: 100 };
            assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &limit) }, 0);
            work();
        },
        #[cfg(unix)]
        "report-and-exec" => report_and_exec,
        _ => return None,
    })
}

/// More in any format than a pipe holds.
fn long_report() {
    work();
    (0..2000).for_each(|number| _ = Probe::new(&format!("probe {number:040}")).record(1));
}

/// Waits for a periodic report in `out`, and then becomes a new run of this program.
#[cfg(unix)]
fn report_and_exec() {
    use std::os::unix::process::CommandExt;
    let is_report = |entry: fs::DirEntry| entry.file_name().to_string_lossy().ends_with(".json");
    while !fs::read_dir("out").is_ok_and(|entries| entries.flatten().any(is_report)) {
        std::thread::yield_now();
    }
    panic!("{}", std::process::Command::new(env::current_exe().unwrap()).arg("return").exec());
}
