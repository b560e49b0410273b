//! Noticing `fork`.
//!
//! Unsafe code: one call of `pthread_atfork`.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// The generation of a process that was not forked.
pub const FIRST_GENERATION: u32 = 1;

static GENERATION: AtomicU32 = AtomicU32::new(FIRST_GENERATION);

/// A number that is one higher in a forked child than in its parent.
#[inline(always)]
pub fn generation() -> u32 {
    GENERATION.load(Relaxed)
}

/// Has `handler` run in each forked child, before `fork` returns there. Call it once.
#[cfg(all(unix, not(target_os = "emscripten")))]
pub fn in_each_child(handler: extern "C" fn()) {
    extern "C" fn next_generation() {
        GENERATION.fetch_add(1, Relaxed);
    }
    for handler in [next_generation, handler] {
        // SAFETY: the C library forgets a library's handlers when it is unloaded.
        unsafe { libc::pthread_atfork(None, None, Some(handler)) };
    }
}

/// There is no `fork` here.
#[cfg(not(all(unix, not(target_os = "emscripten"))))]
pub fn in_each_child(_: extern "C" fn()) {}
