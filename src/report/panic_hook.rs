//! The panic hook: it notes the timed frames, and reports if the panic is going to abort.
//!
//! It is installed only under `panic = "abort"` or where something is timed. The host's own
//! `set_hook` drops it, and being dropped is its cue to wrap the new hook.

use std::panic;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::record::thread;

static INSTALLED: AtomicBool = AtomicBool::new(false);
static ABORTS: AtomicBool = AtomicBool::new(false);

struct ComesBack;

impl Drop for ComesBack {
    fn drop(&mut self) {
        INSTALLED.store(false, Relaxed);
        install();
    }
}

/// For a program that is built with `panic = "abort"`, which a panic ends.
pub fn report_at_panics() {
    ABORTS.store(true, Relaxed);
    install();
}

/// Wraps the present hook, unless ours is in place.
pub fn install() {
    // Setting a hook while panicking panics.
    if cfg!(miri) || std::thread::panicking() || INSTALLED.swap(true, Relaxed) {
        return;
    }
    thread::unmetered(|| {
        let (hosts, comes_back) = (panic::take_hook(), ComesBack);
        panic::set_hook(Box::new(move |info| {
            let _owned = &comes_back;
            thread::note_panic();
            // Before the host's hook, which may never return.
            if ABORTS.load(Relaxed) {
                super::finish();
            }
            hosts(info);
        }));
    });
}
