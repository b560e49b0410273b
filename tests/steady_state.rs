//! After its first few thousand hits, a probe allocates nothing for a hit that brings nothing new. This
//! test needs an allocator, and so a binary, of its own.

#![cfg(feature = "enabled")]
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use vprof::{Probe, hprof, kprof, tprof, variant, vprof};

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

// SAFETY: `System` does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises hold for `System` too.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Bytes in use from `System`, which shards ask directly, where the C library can tell.
fn system_bytes() -> Option<usize> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the function has no precondition.
    return Some(unsafe { libc::mallinfo2() }).map(|heap| heap.uordblks + heap.hblkhd);
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    return None;
}

#[test]
fn known_values_and_keys_allocate_nothing() {
    let long = "long ".repeat(100);
    let hit_all = || {
        for at in (0..20_000_i64).map(|at| at * 7919 % 12_000) {
            tprof!("scope");
            vprof!(at);
            vprof!(-at);
            vprof!(at as f64);
            vprof!(at > 9);
            hprof!(at, [16, 256]);
            vprof!(at, |p| p.i64var[0] += p.with_state(|last: &mut i64, at| at - *last));
            kprof!(at % 4, at);
            kprof!(long[..at as usize % 300]);
            kprof!(variant(&Some(at)));
            Probe::new("made at run time").record(at);
        }
    };
    hit_all();
    let before = (ALLOCATIONS.get(), system_bytes());
    hit_all();
    hit_all();
    assert_eq!((ALLOCATIONS.get(), system_bytes()), before);
    assert_eq!(vprof::snapshot().get("at").unwrap().count(), 60_000);
    vprof::stop("*");
}
