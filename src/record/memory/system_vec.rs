//! A `Vec` on the system allocator, for data that only one thread sees.
//!
//! # Invariant
//!
//! `start` has room for `capacity` items, of which the first `len` are written. If `capacity` is not
//! zero, `start` is an allocation from `System` that nothing else refers to.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System, handle_alloc_error};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use super::Critical;

/// A growing list of `Copy` items that are not zero-sized.
pub struct SystemVec<T: Copy> {
    start: NonNull<T>,
    len: usize,
    capacity: usize,
}

// SAFETY: the vector owns its items, as a `Vec` does.
unsafe impl<T: Copy + Send> Send for SystemVec<T> {}

impl<T: Copy> SystemVec<T> {
    /// An empty vector.
    pub const fn new() -> SystemVec<T> {
        SystemVec { start: NonNull::dangling(), len: 0, capacity: 0 }
    }

    /// Adds `item` at the end.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        while !self.try_push(item) {
            self.grow();
        }
    }

    /// Adds `item` at the end, unless that needs more memory.
    #[inline(always)]
    pub fn try_push(&mut self, item: T) -> bool {
        if self.len == self.capacity {
            return false;
        }
        // SAFETY: `len` is below `capacity`.
        unsafe { self.start.add(self.len).write(item) };
        self.len += 1;
        true
    }

    /// Drops all but the first `len` items.
    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Replaces the items with `len` copies of `item`.
    pub fn refill(&mut self, item: T, len: usize) {
        self.truncate(0);
        self.extend(std::iter::repeat_n(item, len));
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
        let layout = Self::layout(capacity);
        const { assert!(size_of::<T>() > 0) };
        let _in_allocator = Critical::enter();
        // SAFETY: the layout is not empty.
        let start = NonNull::new(unsafe { System.alloc(layout) }.cast::<T>());
        let start = start.unwrap_or_else(|| handle_alloc_error(layout));
        // SAFETY: the new allocation is larger, and apart from the old one.
        unsafe { start.copy_from_nonoverlapping(self.start, self.len) };
        *self = SystemVec { start, len: self.len, capacity };
    }
}

impl<T: Copy> Default for SystemVec<T> {
    fn default() -> SystemVec<T> {
        SystemVec::new()
    }
}

impl<T: Copy> Extend<T> for SystemVec<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<T: Copy> FromIterator<T> for SystemVec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> SystemVec<T> {
        let mut all = SystemVec::new();
        all.extend(items);
        all
    }
}

impl<T: Copy> Deref for SystemVec<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `len` items are written.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T: Copy> DerefMut for SystemVec<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the first `len` items are written, and the vector is borrowed uniquely.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl<T: Copy> Drop for SystemVec<T> {
    fn drop(&mut self) {
        if self.capacity > 0 {
            let _in_allocator = Critical::enter();
            // SAFETY: `grow` allocated this with the same layout.
            unsafe { System.dealloc(self.start.as_ptr().cast(), Self::layout(self.capacity)) };
        }
    }
}
