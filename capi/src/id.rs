//! The `void *` in which C keeps a probe.
//!
//! For a probe without a hook it is the [`Probe`] itself, so a hit follows no further pointer. For
//! one with a hook it points one byte into a [`Hooked`], and is known by being odd.
//!
//! Unsafe code: an [`Id`] is null, or was made by [`Id::new`] from something that is never freed.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, Ordering};

use vprof::Probe;

use crate::hook::CHook;

/// A probe as C holds it, or null before it has been made.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Id(*const c_void);

/// What an [`Id`] stands for.
pub enum Target {
    Null,
    Plain(Probe),
    Hooked(&'static Hooked),
}

/// A probe and the hook that it was made with.
pub struct Hooked {
    pub probe: Probe,
    pub hook: CHook,
}

impl Id {
    /// The id of `probe` with `hook`.
    pub fn new(probe: Probe, hook: Option<CHook>) -> Id {
        match hook {
            None => Id(probe.as_ptr()),
            Some(hook) => Id(ptr::from_ref(Hooked::keep(probe, hook)).wrapping_byte_add(1).cast()),
        }
    }

    /// What the id stands for.
    #[inline(always)]
    pub fn target(self) -> Target {
        if self.0.is_null() {
            Target::Null
        } else if self.0.addr().is_multiple_of(2) {
            // SAFETY: `new` got this from `as_ptr`, and a `Probe` is passed as that pointer.
            Target::Plain(unsafe { std::mem::transmute::<*const c_void, Probe>(self.0) })
        } else {
            // SAFETY: `new` added one to the address of a leaked `Hooked`.
            Target::Hooked(unsafe { &*self.0.wrapping_byte_sub(1).cast() })
        }
    }

    /// Puts the id in C's variable. If another thread has filled that first, its probe stays.
    pub fn store_in(self, variable: &AtomicPtr<c_void>) {
        let (null, id) = (ptr::null_mut(), self.0.cast_mut());
        let _ = variable.compare_exchange(null, id, Ordering::Release, Ordering::Relaxed);
    }
}

impl Hooked {
    /// The pair, kept for good. A compiler may make the same one for each function that it compiles,
    /// so pairs are used again.
    fn keep(probe: Probe, hook: CHook) -> &'static Hooked {
        static KEPT: Mutex<BTreeMap<(usize, usize), &'static Hooked>> = Mutex::new(BTreeMap::new());
        let new = || &*Box::leak(Box::new(Hooked { probe, hook }));
        // A second copy does no harm, but waiting could: in a forked child the holder may be gone.
        match KEPT.try_lock() {
            Ok(mut kept) => kept.entry((probe.as_ptr().addr(), hook as usize)).or_insert_with(new),
            Err(_) => new(),
        }
    }
}
