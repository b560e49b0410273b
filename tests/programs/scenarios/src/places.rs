//! Awkward places for a probe.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::{env, panic, thread};

use vprof::{Probe, hprof, kprof, ntprof_begin, ntprof_end, nvprof, tprof};

pub fn find(name: &str) -> Option<fn()> {
    Some(match name {
        "thread-local-drop" => thread_local_drop,
        "unwinding" => || {
            let failed = panic::catch_unwind(|| {
                let _dropped = Probed;
                panic!("on purpose");
            });
            assert!(failed.is_err());
        },
        "panic-hook" => || {
            panic::set_hook(Box::new(|_| every_kind()));
            assert!(panic::catch_unwind(|| panic!("on purpose")).is_err());
        },
        "before-main" => || assert!(RAN_BEFORE_MAIN.load(Relaxed)),
        "at-exit" => at_exit,
        "hook" => || thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(nested_hooks))),
        _ => return None,
    })
}

/// Hits one probe of each kind.
pub fn every_kind() {
    tprof!("scope");
    ntprof_begin!("timer");
    nvprof!("integer", 3);
    nvprof!("float", 0.5);
    let (bounded, keyed) = (3, "key");
    hprof!(bounded, [2, 4]);
    kprof!(keyed);
    nvprof!("with hook", 3, |p| p.ivar[0] += 1);
    Probe::new("late").record(3);
    ntprof_end!("timer");
}

struct Probed;

impl Drop for Probed {
    fn drop(&mut self) {
        every_kind();
    }
}

/// 26 rounds. Destructors run both before and after vprof's own, and on threads that had no hit.
fn thread_local_drop() {
    thread_local! {
        static EARLY: Probed = const { Probed };
        static LATE: Probed = const { Probed };
    }
    let around_a_hit = || {
        EARLY.with(|_| ());
        every_kind();
        LATE.with(|_| ());
    };
    let threads = (0..6).map(|_| thread::spawn(around_a_hit));
    let idle = (0..8).map(|_| thread::spawn(|| EARLY.with(|_| ())));
    Vec::from_iter(threads.chain(idle)).into_iter().for_each(|thread| thread.join().unwrap());
}

fn nested_hooks() {
    for _ in 0..100 {
        nvprof!("outer", 1, |p| {
            p.ivar[0] += 1;
            every_kind();
            nvprof!("outer", 1, |_| unreachable!("a hit inside a hook runs no hook"));
        });
    }
}

fn at_exit() {
    unsafe extern "C" {
        safe fn atexit(callback: extern "C" fn()) -> std::ffi::c_int;
    }
    extern "C" fn callback() {
        every_kind();
    }
    assert_eq!(atexit(callback), 0);
}

static RAN_BEFORE_MAIN: AtomicBool = AtomicBool::new(false);

/// Where sections have priorities, this comes before vprof's constructors and those of the sites.
#[used]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCT"))]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(all(unix, not(target_vendor = "apple")), unsafe(link_section = ".init_array.00200"))]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn before_main() {
        if env::var_os("HIT_BEFORE_MAIN").is_some() {
            every_kind();
            RAN_BEFORE_MAIN.store(true, Relaxed);
        }
    }
    before_main
};
