//! A `Vec` on the system allocator, for data that only one thread sees.
//!
//! Unsafe code: `start` has room for `capacity` items, of which the first `len` are written.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

/// A growing list of `Copy` items that are not zero-sized.
pub struct Pile<T: Copy> {
    start: NonNull<T>,
    len: usize,
    capacity: usize,
}

// SAFETY: a pile owns its items, as a `Vec` does.
unsafe impl<T: Copy + Send> Send for Pile<T> {}

impl<T: Copy> Pile<T> {
    /// An empty pile.
    pub const fn new() -> Pile<T> {
        Pile { start: NonNull::dangling(), len: 0, capacity: 0 }
    }

    /// Adds `item` at the end.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        if self.len == self.capacity {
            self.grow();
        }
        // SAFETY: `len` is below `capacity`.
        unsafe { self.start.add(self.len).write(item) };
        self.len += 1;
    }

    /// Whether one more item would need more memory.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len == self.capacity
    }

    /// Drops all but the first `len` items.
    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Takes out the item at `at`, keeping the order of the others.
    pub fn remove(&mut self, at: usize) -> T {
        let item = self[at];
        self.copy_within(at + 1.., at);
        self.len -= 1;
        item
    }

    fn layout(capacity: usize) -> Layout {
        Layout::array::<T>(capacity).expect("the items fit in memory")
    }

    #[cold]
    fn grow(&mut self) {
        let capacity = (self.capacity * 2).max(16);
        let start = super::memory::allocate(Self::layout(capacity)).cast::<T>();
        // SAFETY: the new allocation is larger, and apart from the old one.
        unsafe { start.copy_from_nonoverlapping(self.start, self.len) };
        *self = Pile { start, len: self.len, capacity };
    }
}

impl<T: Copy> Default for Pile<T> {
    fn default() -> Pile<T> {
        Pile::new()
    }
}

impl<T: Copy> Extend<T> for Pile<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<T: Copy> Deref for Pile<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `len` items are written.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T: Copy> DerefMut for Pile<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the first `len` items are written, and the pile is borrowed uniquely.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl<T: Copy> Drop for Pile<T> {
    fn drop(&mut self) {
        if self.capacity > 0 {
            // SAFETY: `grow` allocated this with the same layout.
            unsafe { System.dealloc(self.start.as_ptr().cast(), Self::layout(self.capacity)) };
        }
    }
}
