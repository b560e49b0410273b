//! The allocator that counts for timed functions.
//!
//! Unsafe code: every call goes to the inner allocator with its arguments unchanged.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

/// A global allocator that gives timed functions their own allocations and bytes.
///
/// ```
/// #[global_allocator]
/// static ALLOC: vprof::Alloc = vprof::Alloc::system();
/// ```
///
/// A reallocation counts as an allocation of its new size, and one that is refused counts for nothing.
/// Without this allocator, reports leave the columns out.
#[derive(Debug, Default)]
pub struct Alloc<A = System>(A);

impl Alloc {
    /// Counts the allocations of the system allocator.
    pub const fn system() -> Alloc {
        Alloc(System)
    }
}

impl<A> Alloc<A> {
    /// Counts the allocations of `inner`.
    ///
    /// ```
    /// use std::alloc::System;
    ///
    /// #[global_allocator]
    /// static ALLOC: vprof::Alloc<System> = vprof::Alloc::new(System);
    /// ```
    pub const fn new(inner: A) -> Alloc<A> {
        Alloc(inner)
    }
}

/// The allocator inside `alloc`, for `cargo vprof --heap` to wrap in its place.
#[cfg(vprof_cargo)]
pub fn inner_of<A>(alloc: &Alloc<A>) -> &A {
    &alloc.0
}

/// Counts `block` unless it was refused, and gives it back.
#[inline(always)]
fn counted(block: *mut u8, bytes: usize) -> *mut u8 {
    if !block.is_null() {
        when_enabled!({ crate::record::allocations::count(bytes) } else (bytes));
    }
    block
}

// SAFETY: the inner allocator does all the work. Counting neither allocates nor panics.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Alloc<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        counted(unsafe { self.0.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        counted(unsafe { self.0.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        counted(unsafe { self.0.realloc(block, layout, new_size) }, new_size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { self.0.dealloc(block, layout) }
    }
}
