//! A lock that allocates nothing, can be given up on, and is free in a forked child.
//!
//! `std::sync::Mutex` has none of the three on every platform. The word holds the fork generation
//! of its holder, so a child can tell that the holder is a thread which it does not have.
//!
//! Unsafe code: the data is reached only through a guard, and at most one guard exists.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use crossbeam_utils::Backoff;

use super::fork;
use super::wait::Wait;

const FREE: u32 = 0;
const NAP: Duration = Duration::from_micros(100);

/// A lock around a `T`. After a fork, `T` may be as a holder left it half-way.
#[derive(Default)]
pub struct Lock<T = ()> {
    holder: AtomicU32,
    data: UnsafeCell<T>,
}

// SAFETY: the lock hands the data to one thread at a time.
unsafe impl<T: Send> Sync for Lock<T> {}

/// The lock, held.
pub struct Held<'a, T = ()>(&'a Lock<T>, PhantomData<&'a mut T>);

impl<T> Lock<T> {
    /// A free lock.
    pub const fn new(data: T) -> Lock<T> {
        Lock { holder: AtomicU32::new(FREE), data: UnsafeCell::new(data) }
    }

    /// Waits for the lock.
    #[inline(always)]
    pub fn hold(&self) -> Held<'_, T> {
        if self.holder.compare_exchange(FREE, fork::generation(), Acquire, Relaxed).is_err() {
            while !wait(&self.holder, Duration::MAX) {}
        }
        Held(self, PhantomData)
    }

    /// The lock, if nobody holds it. One that was held at a fork stays held.
    pub fn try_hold(&self) -> Option<Held<'_, T>> {
        let is_taken = self.holder.load(Relaxed) == FREE
            && self.holder.compare_exchange(FREE, fork::generation(), Acquire, Relaxed).is_ok();
        is_taken.then(|| Held(self, PhantomData))
    }

    /// Waits for the lock, but not for much longer than `patience`.
    pub fn hold_within(&self, patience: Duration) -> Option<Held<'_, T>> {
        wait(&self.holder, patience).then(|| Held(self, PhantomData))
    }
}

#[cold]
fn wait(holder: &AtomicU32, patience: Duration) -> bool {
    let (ours, backoff) = (fork::generation(), Backoff::new());
    let mut wait = None;
    loop {
        let found = holder.load(Relaxed);
        if found != ours && holder.compare_exchange(found, ours, Acquire, Relaxed).is_ok() {
            return true;
        }
        #[cfg(windows)]
        if super::windows::is_alone() {
            return true;
        }
        if !backoff.is_completed() {
            backoff.snooze();
        } else if wait.get_or_insert_with(|| Wait::new(patience)).sleep(NAP).is_break() {
            return false;
        }
    }
}

impl<T> Deref for Held<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: this is the only guard.
        unsafe { &*self.0.data.get() }
    }
}

impl<T> DerefMut for Held<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this is the only guard, and it is borrowed uniquely.
        unsafe { &mut *self.0.data.get() }
    }
}

impl<T> Drop for Held<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.holder.store(FREE, Release);
    }
}
