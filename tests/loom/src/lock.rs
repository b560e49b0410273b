//! Stands in for `sys::lock`, whose waiting would block all of loom's threads.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use crate::sync::Ordering::{Acquire, Relaxed, Release};
use crate::sync::{AtomicU64, yield_now};

#[derive(Default)]
pub struct Lock<T = ()>(AtomicU64, UnsafeCell<T>);

// SAFETY: the lock hands the data to one thread at a time.
unsafe impl<T: Send> Sync for Lock<T> {}

pub struct Held<'a, T = ()>(&'a Lock<T>);

impl<T> Lock<T> {
    pub const fn new(data: T) -> Lock<T> {
        Lock(AtomicU64::new(0), UnsafeCell::new(data))
    }

    pub fn try_hold(&self) -> Option<Held<'_, T>> {
        self.0.compare_exchange(0, 1, Acquire, Relaxed).is_ok().then(|| Held(self))
    }

    pub fn hold(&self) -> Held<'_, T> {
        loop {
            match self.try_hold() {
                Some(held) => return held,
                None => yield_now(),
            }
        }
    }

    pub fn hold_within(&self, _: Duration) -> Option<Held<'_, T>> {
        Some(self.hold())
    }
}

impl<T> Deref for Held<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: this is the only guard.
        unsafe { &*self.0.1.get() }
    }
}

impl<T> DerefMut for Held<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this is the only guard.
        unsafe { &mut *self.0.1.get() }
    }
}

impl<T> Drop for Held<'_, T> {
    fn drop(&mut self) {
        self.0.0.store(0, Release);
    }
}
