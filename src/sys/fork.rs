//! Noticing `fork`.
//!
//! Unsafe code: calls of the C library, and a page that is mapped for good.
#![allow(unsafe_code)]

use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

/// The generation of a process that was not forked.
pub const FIRST_GENERATION: u32 = 1;

static GENERATION: AtomicU32 = AtomicU32::new(FIRST_GENERATION);

/// A number that is one higher in a forked child than in its parent.
#[inline(always)]
pub fn generation() -> u32 {
    GENERATION.load(Relaxed)
}

/// The number of forks that have led to this process.
pub fn depth() -> usize {
    (generation() - FIRST_GENERATION) as usize
}

pub use platform::{around_each, has_ended};

/// A flag that a process and those forked from it can all see, once it has been shared.
pub struct SharedFlag(AtomicPtr<AtomicBool>);

impl SharedFlag {
    /// A flag that is not shared yet.
    pub const fn new() -> SharedFlag {
        SharedFlag(AtomicPtr::new(null_mut()))
    }

    /// Makes the flag, lowered, unless it has been made.
    pub fn share(&self) {
        if self.0.load(SeqCst).is_null() {
            let _ = self.0.compare_exchange(null_mut(), platform::shared_page(), SeqCst, SeqCst);
        }
    }

    /// Raises the flag, and says whether it was shared and no process had done so yet.
    pub fn raise(&self) -> bool {
        // SAFETY: the pointer is null, or to a page that started as zeros and is never unmapped.
        unsafe { self.0.load(SeqCst).as_ref() }.is_some_and(|flag| !flag.swap(true, SeqCst))
    }
}

#[cfg(all(unix, not(target_os = "emscripten")))]
mod platform {
    use super::{AtomicBool, GENERATION, Relaxed, null_mut};

    /// Has `before` run before each fork, and `in_child` before `fork` returns there. Call it once.
    pub fn around_each(before: extern "C" fn(), in_child: extern "C" fn()) {
        extern "C" fn next_generation() {
            GENERATION.fetch_add(1, Relaxed);
        }
        // SAFETY: the C library forgets a library's handlers when it is unloaded.
        unsafe {
            libc::pthread_atfork(Some(before), None, Some(next_generation));
            libc::pthread_atfork(None, None, Some(in_child));
        }
    }

    /// Whether the process `pid` has ended. If it `is_parent`, it need not have been waited for.
    pub fn has_ended(pid: u32, is_parent: bool) -> bool {
        // In a new namespace of ids, the parent's is 0 and the others mean nothing.
        let parent = std::os::unix::process::parent_id();
        // SAFETY: the signal 0 is never sent.
        let is_unknown = || unsafe { libc::kill(pid as libc::pid_t, 0) } != 0
            && std::io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH);
        parent != 0 && if is_parent { parent != pid } else { is_unknown() }
    }

    /// Zeros that stay shared across a fork, or null.
    pub(super) fn shared_page() -> *mut AtomicBool {
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANON);
        // SAFETY: the mapping goes where nothing else is.
        let page = unsafe { libc::mmap(null_mut(), 1, access, kind, -1, 0) };
        if page == libc::MAP_FAILED { null_mut() } else { page.cast() }
    }
}

/// There is no `fork` here.
#[cfg(not(all(unix, not(target_os = "emscripten"))))]
mod platform {
    use super::{AtomicBool, null_mut};

    pub fn around_each(_: extern "C" fn(), _: extern "C" fn()) {}

    pub fn has_ended(_: u32, _: bool) -> bool {
        false
    }

    pub(super) fn shared_page() -> *mut AtomicBool {
        null_mut()
    }
}
