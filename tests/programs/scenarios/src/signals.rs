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
        "signals-at-the-same-sites" => signals_at_the_same_sites,
        "late-destructors" => late_destructors,
        "sole-handler" => || {
            extern "C" fn handler(_: c_int) {}
            assert_eq!(handle(SIGINT, handler), libc::SIG_DFL);
            work();
        },
        "terminate-once-caught" => || {
            work();
            while !is_handled(SIGTERM) {
                thread::yield_now();
            }
            unsafe { libc::raise(SIGTERM) };
            park_for_good(&|| ());
        },
        _ => return None,
    })
}

fn handle(signal: c_int, handler: extern "C" fn(c_int)) -> libc::sighandler_t {
    unsafe { libc::signal(signal, handler as libc::sighandler_t) }
}

fn is_handled(signal: c_int) -> bool {
    unsafe {
        let mut action: libc::sigaction = zeroed();
        libc::sigaction(signal, null(), &mut action);
        action.sa_sigaction != libc::SIG_DFL
    }
}

fn describe_process() {
    every_kind();
    let handled = [SIGINT, SIGTERM].into_iter().filter(|&signal| is_handled(signal));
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

/// A timer interrupts hits with others at the same sites, whose values make each shard change its shape.
/// It prints how many hits it made of "apart", which only the handler has.
fn signals_at_the_same_sites() {
    static IS_IN_HITS: AtomicBool = AtomicBool::new(false);
    #[inline(never)]
    fn hit(value: i64) {
        nvprof!("unsigned", value.unsigned_abs());
        nvprof!("signed", value);
        nvprof!("float", value as f64);
        nvprof!("hooked", value, |p| p.ivar[0] ^= 1);
        vprof::nkprof!("keyed", value % 3, value);
        vprof::nxyprof!("pair", value, value);
    }
    extern "C" fn handler(_: c_int) {
        if IS_IN_HITS.swap(false, SeqCst) {
            let round = HANDLED.fetch_add(1, SeqCst) as i64;
            nvprof!("apart", round);
            let far = [1, -1][round as usize % 2] << (round % 60);
            (0..300).for_each(|step| hit(far + step));
        }
    }
    handle(libc::SIGALRM, handler);
    let period = libc::timeval { tv_sec: 0, tv_usec: 170 };
    let timer = libc::itimerval { it_interval: period, it_value: period };
    unsafe extern "C" {
        fn setitimer(which: c_int, new: &libc::itimerval, old: *mut libc::itimerval) -> c_int;
    }
    unsafe { setitimer(0, &timer, null_mut()) };
    for round in 0..600 {
        vprof::restart("*, -apart");
        (0..round % 3 * 100).for_each(hit);
        IS_IN_HITS.store(true, SeqCst);
        (0..)
            .take_while(|_| IS_IN_HITS.load(SeqCst))
            .for_each(|step| hit(step % 50 * (round % 7 - 3)));
    }
    println!("{}", HANDLED.load(SeqCst));
}

/// Threads whose only hit is in the destructor of a pthread key. It prints by how many bytes the last
/// 500 of them made the heap grow.
fn late_destructors() {
    unsafe extern "C" fn destructor(_: *mut libc::c_void) {
        every_kind();
    }
    extern "C" fn set(key: *mut libc::c_void) -> *mut libc::c_void {
        unsafe { libc::pthread_setspecific(key as libc::pthread_key_t, std::ptr::dangling()) };
        null_mut()
    }
    let mut key = 0;
    unsafe { libc::pthread_key_create(&mut key, Some(destructor)) };
    let heap_after = |threads| unsafe {
        for _ in 0..threads {
            let mut thread = zeroed();
            libc::pthread_create(&mut thread, null(), set, key as usize as *mut libc::c_void);
            libc::pthread_join(thread, null_mut());
        }
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        return libc::mallinfo().uordblks;
        #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
        return 0;
    };
    // The first ones fill the shards' logs.
    let before = heap_after(4500);
    println!("{}", heap_after(500) - before);
}
