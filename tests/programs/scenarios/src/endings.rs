//! Ways to end.

use std::sync::Barrier;
use std::{io, panic, process, thread};

use vprof::{nvprof, tprof};

use crate::{leave_running, park_for_good, work};

pub fn find(name: &str) -> Option<fn()> {
    Some(match name {
        "return" => work,
        "exit" => exit,
        "exit-from-worker" => || thread::spawn(exit).join().unwrap(),
        "exit-on-small-stack" => {
            || thread::Builder::new().stack_size(64 << 10).spawn(exit).unwrap().join().unwrap()
        }
        "exit-in-hook" => || _ = nvprof!("hooked", 1, |_| exit()),
        "exit-in-timed-scope" => || {
            tprof!("open");
            exit();
        },
        "exit-from-many" => || all_at_once(|| process::exit(7)),
        "panic" => fail,
        "panic-in-worker" => || _ = thread::spawn(fail).join(),
        "panic-from-many" => || all_at_once(|| panic!("on purpose")),
        "panic-in-hook" => || _ = nvprof!("hooked", 1, |_| fail()),
        "panic-with-own-hook" => || {
            panic::set_hook(Box::new(|_| println!("first hook")));
            panic::set_hook(Box::new(|_| println!("own hook")));
            fail();
        },
        "panic-with-chained-hook" => || {
            let earlier = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                println!("own hook");
                earlier(info);
            }));
            fail();
        },
        "panic-with-default-hook-restored" => || {
            drop(panic::take_hook());
            fail();
        },
        "panic-with-hook-that-exits" => || {
            panic::set_hook(Box::new(|_| process::exit(7)));
            fail();
        },
        "panic-caught" => || assert!(panic::catch_unwind(fail).is_err()),
        "threads-alive" => threads_alive,
        "threads-scoped" => || thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(work))),
        "streams-locked" => streams_locked,
        "hook-stuck" => hook_stuck,
        _ => return None,
    })
}

fn exit() {
    work();
    print!("leaving");
    process::exit(7);
}

fn fail() {
    work();
    panic!("on purpose");
}

/// Four threads work, and then all call `end`.
fn all_at_once(end: fn()) {
    let barrier = Barrier::new(4);
    let each = || {
        work();
        barrier.wait();
        end();
    };
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(each)));
}

fn threads_alive() {
    leave_running(|started| {
        work();
        park_for_good(started);
    });
    leave_running(|started| {
        work();
        nvprof!("spin", 5);
        started();
        loop {
            nvprof!("spin", 5);
        }
    });
}

fn streams_locked() {
    work();
    leave_running(|started| {
        let _held = io::stderr().lock();
        park_for_good(started);
    });
    print!("leaving");
    io::Write::flush(&mut io::stdout()).unwrap();
    leave_running(|started| {
        let _held = io::stdout().lock();
        park_for_good(started);
    });
    process::exit(7);
}

fn hook_stuck() {
    work();
    nvprof!("hooked", 1, |p| p.ivar[0] = 42);
    leave_running(|started| _ = nvprof!("hooked", 2, |_| park_for_good(started)));
}
