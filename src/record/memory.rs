//! The profiler's own memory, which bypasses the global allocator.
//!
//! Unsafe code: an arena frees its words only when it is dropped, which its borrowers cannot
//! outlive. An address made by [`address_of`] is turned back only while that arena lives.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System, handle_alloc_error};
use std::ptr::{self, NonNull};

use super::word::Word;

/// Words in a cache line.
pub const LINE: usize = 8;

/// Zeroed memory for `layout`, which is not empty.
pub fn allocate(layout: Layout) -> NonNull<u8> {
    assert!(layout.size() > 0);
    // SAFETY: the layout is not empty.
    NonNull::new(unsafe { System.alloc_zeroed(layout) })
        .unwrap_or_else(|| handle_alloc_error(layout))
}

/// Keeps `value` for the rest of the process.
pub fn leak<T>(value: T) -> &'static mut T {
    &mut leak_all(std::iter::once(value))[0]
}

/// Keeps `items` for the rest of the process.
pub fn leak_all<T>(items: impl ExactSizeIterator<Item = T>) -> &'static mut [T] {
    let room = items.len();
    let layout = Layout::array::<T>(room).expect("the items fit in memory");
    let start = if layout.size() == 0 { NonNull::dangling() } else { allocate(layout).cast::<T>() };
    // SAFETY: there is room for `room` items, and no more are taken.
    let len =
        items.take(room).enumerate().map(|(at, item)| unsafe { start.add(at).write(item) }).count();
    // SAFETY: that many are written, and nothing else refers to them or frees them.
    unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), len) }
}

/// Keeps a copy of `text` for the rest of the process.
pub fn leak_text(text: &str) -> &'static str {
    str::from_utf8(leak_all(text.bytes())).expect("a copy of a `str`")
}

/// The address of `words`, for keeping in a word.
#[inline(always)]
pub fn address_of(words: &[Word]) -> u64 {
    words.as_ptr().expose_provenance() as u64
}

/// The `len` words at `address`.
///
/// # Safety
///
/// They must lie within one result of [`Arena::words`], whose arena outlives `'a`.
#[inline(always)]
pub unsafe fn words_at<'a>(address: u64, len: usize) -> &'a [Word] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(ptr::with_exposed_provenance(address as usize), len) }
}

/// Memory for one writer, which is freed all at once or never.
#[derive(Debug, Default)]
pub struct Arena {
    /// The latest allocation. Each starts with the address of the one before and its own length.
    latest: Word,
    size: Word,
}

impl Arena {
    const HEADER: usize = 2;

    fn layout(len: usize) -> Layout {
        Layout::array::<Word>(len).expect("the words fit in memory")
    }

    /// For the arena's writer: the words that it holds.
    pub fn size(&self) -> usize {
        self.size.own() as usize
    }

    /// `len` zero words, on cache lines of their own. Only the arena's writer may call this.
    pub fn words(&self, len: usize) -> &[Word] {
        // Asking the system for the alignment would make it touch every page to zero it.
        let whole = Self::HEADER + LINE + len.next_multiple_of(LINE);
        let start = allocate(Self::layout(whole)).cast::<Word>();
        // SAFETY: the allocation has `whole` words, and zero bytes are a `Word` of 0.
        let words = unsafe { std::slice::from_raw_parts(start.as_ptr(), whole) };
        words[0].set(self.latest.get());
        words[1].set(whole as u64);
        self.latest.set(address_of(words));
        self.size.add(whole as u64);
        let misplaced = words[Self::HEADER..].as_ptr().addr() / size_of::<Word>() % LINE;
        &words[Self::HEADER + (LINE - misplaced) % LINE..][..len]
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        let mut address = self.latest.get();
        while address != 0 {
            let start = ptr::with_exposed_provenance_mut::<u8>(address as usize);
            // SAFETY: `words` made this allocation with this header and layout, and `&mut self`
            // shows that nothing borrows it.
            unsafe {
                let header = words_at(address, Self::HEADER);
                address = header[0].get();
                System.dealloc(start, Self::layout(header[1].get() as usize));
            }
        }
    }
}
