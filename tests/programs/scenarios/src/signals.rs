//! Hosts that have their own ideas about signals.

use std::fs::{self, File};
use std::mem::zeroed;
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;

use libc::{SIGINT, SIGTERM, SIGUSR1, c_int};
use vprof::nvprof;

use crate::places::every_kind;
use crate::{park_for_good, wait_for_test, work};

static EARLIER_HANDLER: AtomicUsize = AtomicUsize::new(0);
static HANDLED: AtomicUsize = AtomicUsize::new(0);

pub fn find(name: &str) -> Option<fn()> {
    Some(match name {
        "describe-process" => describe_process,
        "own-handler" => own_handler,
        "own-sigwait" => own_sigwait,
        "raise-and-return" => || {
            work();
            unsafe { libc::raise(SIGTERM) };
        },
        "reuse-descriptors" => || {
            (3..64).for_each(|fd| _ = unsafe { libc::close(fd) });
            let _files = [(); 8].map(|()| File::create("data").unwrap());
            work();
            unsafe { libc::raise(SIGTERM) };
            park_for_good(&|| ());
        },
        "signal-handler" => || {
            extern "C" fn handler(_: c_int) {
                every_kind();
            }
            handle(SIGUSR1, handler);
            (0..3).for_each(|_| _ = unsafe { libc::raise(SIGUSR1) });
        },
        "signal-storm" => signal_storm,
        _ => return None,
    })
}

fn handle(signal: c_int, handler: extern "C" fn(c_int)) -> libc::sighandler_t {
    unsafe { libc::signal(signal, handler as libc::sighandler_t) }
}

fn describe_process() {
    every_kind();
    let handled = [SIGINT, SIGTERM].into_iter().filter(|&signal| unsafe {
        let mut action: libc::sigaction = zeroed();
        libc::sigaction(signal, null(), &mut action);
        action.sa_sigaction != libc::SIG_DFL
    });
    let threads = fs::read_dir("/proc/self/task").map_or(0, Iterator::count);
    println!("{} handlers, {threads} threads", handled.count());
}

/// Its handler calls the one that it replaced, as those of `signal-hook` and tokio do.
fn own_handler() {
    extern "C" fn handler(signal: c_int) {
        let earlier = EARLIER_HANDLER.load(SeqCst);
        if earlier != libc::SIG_DFL {
            let earlier: extern "C" fn(c_int) = unsafe { std::mem::transmute(earlier) };
            earlier(signal);
        }
        HANDLED.fetch_add(1, SeqCst);
    }
    EARLIER_HANDLER.store(handle(SIGTERM, handler), SeqCst);
    work();
    wait_for_test();
    while HANDLED.load(SeqCst) == 0 {
        thread::yield_now();
    }
    work();
}

fn own_sigwait() {
    let (mut set, mut signal) = (unsafe { zeroed() }, 0);
    unsafe {
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, SIGTERM);
        libc::pthread_sigmask(libc::SIG_BLOCK, &set, null_mut());
    }
    work();
    wait_for_test();
    unsafe { libc::sigwait(&set, &mut signal) };
    assert_eq!(signal, SIGTERM);
    work();
}

/// Interrupts a thread's hits 300 times with those of another site, and prints how many it made.
fn signal_storm() {
    static OVER: AtomicBool = AtomicBool::new(false);
    extern "C" fn handler(_: c_int) {
        nvprof!("in handler", true);
        HANDLED.fetch_add(1, SeqCst);
    }
    let hit = || nvprof!("interrupted", 7);
    hit();
    handler(0);
    handle(SIGUSR1, handler);
    let target = unsafe { libc::pthread_self() } as usize;
    let sender = thread::spawn(move || {
        while HANDLED.load(SeqCst) < 300 {
            unsafe { libc::pthread_kill(target as libc::pthread_t, SIGUSR1) };
            thread::sleep(std::time::Duration::from_micros(20));
        }
        OVER.store(true, SeqCst);
    });
    let hits = (0..).take_while(|_| !OVER.load(SeqCst)).inspect(|_: &u64| _ = hit()).count();
    sender.join().unwrap();
    unsafe { libc::signal(SIGUSR1, libc::SIG_IGN) };
    println!("{} {}", hits + 1, HANDLED.load(SeqCst));
}
