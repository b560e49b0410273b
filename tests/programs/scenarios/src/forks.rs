//! Hosts that fork. Each works once before, and its child twice unless it is to be idle.

use std::os::unix::process::CommandExt;
use std::process::{self, Command};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::{env, io, thread};

use vprof::{Probe, nkprof, nvprof, tprof};

use crate::places::every_kind;
use crate::{leave_running, park_for_good, work};

pub fn find(name: &str) -> Option<fn()> {
    Some(match name {
        "fork" => || {
            tprof!("around");
            work();
            every_kind();
            in_child(|| {
                work();
                every_kind();
                thread::spawn(work).join().unwrap();
            });
            every_kind();
        },
        "fork-twice" => || {
            work();
            in_child(|| {
                work();
                in_child(|| (0..4).for_each(|_| work()));
                work();
            });
        },
        "fork-idle" => || {
            work();
            in_child(|| ());
            let mut command = Command::new("true");
            // With a closure to run, std must fork.
            assert!(unsafe { command.pre_exec(|| Ok(())) }.status().unwrap().success());
        },
        "fork-with-locks-held" => with_locks_held,
        "fork-among-busy-threads" => among_busy_threads,
        "fork-during-controls" => during_controls,
        "daemon" => || {
            work();
            every_kind();
            let first = process::id() as i32;
            leave_parent();
            work();
            leave_parent();
            while unsafe { libc::kill(first, 0) } == 0 {
                thread::yield_now();
            }
            in_child(work_twice);
            work();
        },
        "spawn" => || {
            work();
            assert!(again("work-twice").status().unwrap().success());
        },
        // The environment then holds no claim.
        "spawn-with-one-variable" => || {
            work();
            let out = env::var_os("VPROF_OUT").unwrap();
            assert!(
                again("work-twice").env_clear().env("VPROF_OUT", out).status().unwrap().success()
            );
        },
        "spawn-and-leave" => || {
            work();
            // The shell starts the program only once this one has ended.
            let script =
                "while kill -0 $1 2>/dev/null; do sleep 0.01; done; exec \"$0\" work-twice";
            let mut shell = Command::new("sh");
            shell
                .args(["-c", script])
                .arg(env::current_exe().unwrap())
                .arg(process::id().to_string());
            #[expect(clippy::zombie_processes)]
            shell.spawn().unwrap();
        },
        "work-twice" => work_twice,
        "fork-and-terminate" => || {
            work();
            let status = status_of(|| {
                (0..2).for_each(|_| work());
                unsafe { libc::raise(libc::SIGTERM) };
                park_for_good(&|| ());
            });
            assert!(libc::WIFSIGNALED(status) && libc::WTERMSIG(status) == libc::SIGTERM);
        },
        _ => return None,
    })
}

fn work_twice() {
    (0..2).for_each(|_| work());
}

fn again(scenario: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.arg(scenario).stdout(process::Stdio::null());
    command
}

/// Goes on in a child, as `daemon` does, and waits until the parent is gone.
fn leave_parent() {
    let parent = process::id();
    if unsafe { libc::fork() } != 0 {
        unsafe { libc::_exit(0) };
    }
    while std::os::unix::process::parent_id() == parent {
        thread::yield_now();
    }
}

pub fn status_of(body: impl FnOnce()) -> i32 {
    let (child, mut status) = (unsafe { libc::fork() }, 0);
    if child == 0 {
        // A child that hangs must not outlive the test.
        unsafe { libc::alarm(150) };
        body();
        process::exit(0);
    }
    assert_eq!(unsafe { libc::waitpid(child, &mut status, 0) }, child);
    status
}

fn in_child(body: impl FnOnce()) {
    assert_eq!(status_of(body), 0);
}

fn with_locks_held() {
    work();
    nvprof!("hooked", 1, |p| p.ivar[0] += 100);
    leave_running(|started| {
        let _held = io::stderr().lock();
        nvprof!("hooked", 1, |_| park_for_good(started));
    });
    in_child(|| {
        (0..2).for_each(|_| work());
        nvprof!("hooked", 1, |p| p.ivar[0] += 1);
    });
}

/// Forks 20 times while other threads go in and out of every lock that vprof has.
fn among_busy_threads() {
    static DONE: AtomicBool = AtomicBool::new(false);
    let chores: [fn(u32); 4] = [
        |_| every_kind(),
        |_| _ = vprof::resume("nothing"),
        |round| _ = Probe::new(&format!("made {}", round % 20)),
        |round| nkprof!("churn", round % 50),
    ];
    work();
    thread::scope(|scope| {
        for chore in chores {
            scope.spawn(move || (0..).take_while(|_| !DONE.load(Relaxed)).for_each(chore));
        }
        for _ in 0..20 {
            in_child(|| {
                (0..2).for_each(|_| work());
                chores.iter().for_each(|chore| chore(0));
            });
        }
        DONE.store(true, Relaxed);
    });
}

/// Forks 20 times while another thread is marking sites as zeroed. Each child checks its own count.
fn during_controls() {
    static DONE: AtomicBool = AtomicBool::new(false);
    let probes = Vec::from_iter((0..200).map(|at| Probe::new(&format!("zeroed {at}"))));
    thread::scope(|scope| {
        scope.spawn(|| {
            (0..).take_while(|_| !DONE.load(Relaxed)).for_each(|_| _ = vprof::restart("*"))
        });
        let child = || {
            probes.iter().for_each(|probe| _ = probe.record(1));
            let hits: u64 = vprof::snapshot().iter().map(vprof::Entry::count).sum();
            process::exit((hits != 200).into());
        };
        let statuses = [(); 20].map(|()| status_of(child));
        DONE.store(true, Relaxed);
        assert_eq!(statuses, [0; 20]);
    });
}
