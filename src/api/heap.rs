//! The allocator that also sees frees.
//!
//! Unsafe code: a block with a trailer is known to the inner allocator by its [`padded`] layout, and one
//! without by its own. Without probes, and under Miri, every call goes to it unchanged.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

#[cfg(feature = "enabled")]
use crate::record::heap::trailer::{self, Trailer};
#[cfg(feature = "enabled")]
use crate::record::hit;

/// A global allocator that tells what holds the memory: at its peak, and now.
///
/// ```
/// #[global_allocator]
/// static HEAP: vprof::Heap = vprof::Heap::system();
///
/// let ((), profile) = vprof::capture(|| drop(std::hint::black_box(vec![0_u8; 1000])));
/// assert_eq!(profile.peak_bytes(), Some(1000));
/// ```
///
/// It does all that [`Alloc`](crate::Alloc) does. It also gives each timed function its bytes at the peak,
/// its live bytes, and the sizes and lifetimes of its blocks. Each block takes 16 more bytes from the inner
/// allocator, which no figure includes.
#[derive(Debug, Default)]
pub struct Heap<A = System>(A);

impl Heap {
    /// Follows the blocks of the system allocator.
    pub const fn system() -> Heap {
        Heap(System)
    }
}

impl<A> Heap<A> {
    /// Follows the blocks of `inner`.
    pub const fn new(inner: A) -> Heap<A> {
        Heap(inner)
    }
}

/// `layout` for `size` bytes and a trailer, unless that is too large for any allocator.
#[cfg(feature = "enabled")]
#[inline(always)]
fn padded(layout: Layout, size: usize) -> Option<Layout> {
    let size = size + trailer::SIZE;
    // SAFETY: the alignment is that of a layout, and the size has been tested.
    (size <= isize::MAX as usize - (layout.align() - 1))
        .then(|| unsafe { Layout::from_size_align_unchecked(size, layout.align()) })
}

/// The block that `allocate` gives for the padded `layout`, with its trailer.
#[cfg(feature = "enabled")]
#[inline(always)]
fn tracked(layout: Layout, allocate: impl FnOnce(Layout) -> *mut u8) -> *mut u8 {
    let block = padded(layout, layout.size()).map_or(std::ptr::null_mut(), allocate);
    if !block.is_null() {
        // SAFETY: the block has room for a trailer.
        unsafe { hit::allocated(block.addr(), layout.size(), false).put(block, layout.size()) };
    }
    block
}

// SAFETY: see the top of the file. Recording uses no global allocator, and does not panic.
#[cfg(all(feature = "enabled", not(miri)))]
unsafe impl<A: GlobalAlloc> GlobalAlloc for Heap<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the layout is not empty.
        tracked(layout, |layout| unsafe { self.0.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the layout is not empty.
        tracked(layout, |layout| unsafe { self.0.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        let Some(wanted) = padded(layout, new_size) else { return std::ptr::null_mut() };
        // SAFETY: the caller owns the block. The inner allocator gets the layout that it knows it by, and
        // whichever block comes out of that has room for a trailer, unless it is the old one without.
        unsafe {
            let trailer = Trailer::take(block, layout.size());
            let known = trailer.and_then(|_| padded(layout, layout.size())).unwrap_or(layout);
            let resized = self.0.realloc(block, known, wanted.size());
            if resized.is_null() {
                trailer.inspect(|trailer| trailer.put(block, layout.size()));
            } else {
                trailer.inspect(|&trailer| hit::freed(block.addr(), layout.size(), trailer, true));
                hit::allocated(resized.addr(), new_size, true).put(resized, new_size);
            }
            resized
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller owns the block, and the inner allocator gets the layout that it knows it by.
        unsafe {
            let trailer = Trailer::take(block, layout.size());
            trailer.inspect(|&trailer| hit::freed(block.addr(), layout.size(), trailer, false));
            self.0.dealloc(
                block,
                trailer.and_then(|_| padded(layout, layout.size())).unwrap_or(layout),
            );
        }
    }
}

// SAFETY: every call goes to an allocator with its arguments unchanged.
#[cfg(not(all(feature = "enabled", not(miri))))]
unsafe impl<A: GlobalAlloc> GlobalAlloc for Heap<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller's promises are the same.
        unsafe { self.0.realloc(block, layout, new_size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are the same.
        unsafe { self.0.dealloc(block, layout) }
    }
}
