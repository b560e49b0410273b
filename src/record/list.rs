//! References and lists that any thread can follow without a lock, since their items last for good.
//!
//! Unsafe code: a `Link` holds null or a `&'static T`.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr;

use super::atomic::AtomicPtr;
use super::atomic::Ordering::{AcqRel, Acquire, Release};

/// An atomic `Option<&'static T>`.
pub struct Link<T: 'static>(AtomicPtr<T>, PhantomData<&'static T>);

impl<T> Link<T> {
    /// A link to nothing.
    pub const fn new() -> Link<T> {
        Link(AtomicPtr::new(ptr::null_mut()), PhantomData)
    }

    /// The target.
    #[inline(always)]
    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: only null and `&'static T` are stored.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    /// Sets the target.
    #[inline(always)]
    pub fn set(&self, target: Option<&'static T>) {
        self.0.store(Self::raw(target), Release);
    }

    /// Clears the target, and gives it to just one of the threads that ask.
    pub fn take(&self) -> Option<&'static T> {
        self.get().filter(|&target| self.replace(Some(target), None))
    }

    /// Sets the target if it is still `expected`, and says whether it was.
    pub fn replace(&self, expected: Option<&'static T>, target: Option<&'static T>) -> bool {
        self.0.compare_exchange(Self::raw(expected), Self::raw(target), AcqRel, Acquire).is_ok()
    }

    /// The target, which `make` gives if there is none. Of threads that race, the first one wins.
    pub fn get_or_set(&self, make: impl FnOnce() -> &'static T) -> &'static T {
        self.get().unwrap_or_else(|| {
            let made = make();
            self.replace(None, Some(made));
            self.get().unwrap_or(made)
        })
    }

    #[inline(always)]
    fn raw(target: Option<&'static T>) -> *mut T {
        target.map_or(ptr::null_mut(), |target| ptr::from_ref(target).cast_mut())
    }
}

impl<T> Default for Link<T> {
    fn default() -> Link<T> {
        Link::new()
    }
}

/// A list that only grows.
pub struct List<T: 'static>(Link<Cell<T>>);

struct Cell<T: 'static> {
    item: T,
    older: Link<Cell<T>>,
}

impl<T> List<T> {
    /// An empty list.
    pub const fn new() -> List<T> {
        List(Link::new())
    }

    /// Adds `item` for the rest of the process.
    pub fn push(&self, item: T) -> &'static T {
        let cell: &'static Cell<T> = super::memory::leak(Cell { item, older: Link::new() });
        loop {
            let newest = self.0.get();
            cell.older.set(newest);
            if self.0.replace(newest, Some(cell)) {
                return &cell.item;
            }
        }
    }

    /// The items, newest first.
    pub fn iter(&self) -> impl Iterator<Item = &'static T> + use<T> {
        std::iter::successors(self.0.get(), |cell| cell.older.get()).map(|cell| &cell.item)
    }

    /// Empties the list. The items stay in memory.
    pub fn forget(&self) {
        self.0.set(None);
    }
}

impl<T> Default for List<T> {
    fn default() -> List<T> {
        List::new()
    }
}
