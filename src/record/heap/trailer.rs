//! The record that follows each block of `Heap`.
//!
//! It comes after the block, so that the block's address is the inner allocator's own. That keeps every
//! alignment, and lets C's `free` take the block. A block that C has allocated has no trailer, which the
//! check reveals: the bytes after it pass for one once in 2^32 times.
//!
//! Unsafe code: each function reads or writes the [`SIZE`] bytes that follow a block.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::record::memory::cold_path;
use crate::stats::key::MIX;
use crate::sys::memory;

/// The bytes that are added to each block.
pub const SIZE: usize = size_of::<Written>();
/// The least size of a page on any platform.
const PAGE: usize = 4096;

/// Some of the pages that hold the end of a live trailer whose block ends on the page before.
static REACHED: [AtomicUsize; 256] = [const { AtomicUsize::new(0) }; 256];

/// What a trailer says.
#[derive(Clone, Copy)]
pub struct Trailer {
    pub place: u32,
    /// The bytes that had been allocated with this block.
    pub birth: u64,
}

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Written {
    birth: u64,
    place: u32,
    check: u32,
}

impl Trailer {
    /// That of a block which is in no figure.
    pub const UNTRACKED: Trailer = Trailer { place: u32::MAX, birth: 0 };

    /// It is never 0. It differs between the copies of vprof in one process.
    #[inline(always)]
    fn check(self, block: *mut u8) -> u32 {
        let seed = (block.addr() ^ REACHED.as_ptr().addr() << 16) as u64;
        let mixed =
            (seed ^ self.birth.rotate_left(24) ^ u64::from(self.place) << 3).wrapping_mul(MIX);
        (mixed >> 32) as u32 | 1
    }

    /// Writes it after the `size` bytes at `block`.
    ///
    /// # Safety
    ///
    /// The caller owns that block and [`SIZE`] bytes after it.
    #[inline(always)]
    pub unsafe fn put(self, block: *mut u8, size: usize) {
        let written = Written { birth: self.birth, place: self.place, check: self.check(block) };
        // SAFETY: the caller owns these bytes, and the type needs no alignment.
        unsafe { block.add(size).cast::<Written>().write(written) };
        if let Some((page, note)) = further_page(block, size) {
            note.store(page, Relaxed);
        }
    }

    /// Reads and erases the trailer after the `size` bytes at `block`, if there is one.
    ///
    /// # Safety
    ///
    /// The caller owns that block, which is not empty and came from an allocator.
    #[inline(always)]
    pub unsafe fn take(block: *mut u8, size: usize) -> Option<Trailer> {
        if let Some((page, note)) = further_page(block, size)
            && note.compare_exchange(page, 0, Relaxed, Relaxed).is_err()
            && !memory::is_readable(page)
        {
            return None;
        }
        let at = block.wrapping_add(size).cast::<Written>();
        // SAFETY: the bytes can be read, since they are on the block's last page or on one that was tested.
        // After another allocator's block they are not ours, so the read is volatile.
        let Written { birth, place, check } = unsafe { at.read_volatile() };
        let trailer = Some(Trailer { place, birth }).filter(|it| it.check(block) == check)?;
        // SAFETY: the trailer is ours. Without this, a later block of C's at this address would seem to be
        // too. The compiler would drop a plain write before a free.
        unsafe { at.cast::<u8>().add(SIZE - 4).cast::<Unaligned>().write_volatile(Unaligned(0)) };
        Some(trailer)
    }
}

#[repr(C, packed)]
struct Unaligned(u32);

/// The page on which the trailer of a block would end, if the block ends on the one before.
#[inline(always)]
fn further_page(block: *mut u8, size: usize) -> Option<(usize, &'static AtomicUsize)> {
    let last = block.addr().wrapping_add(size).wrapping_add(SIZE - 1);
    if last % PAGE >= SIZE {
        return None;
    }
    cold_path();
    Some((last - last % PAGE, &REACHED[last / PAGE % REACHED.len()]))
}
