//! Critical sections: work that a signal handler on the same thread must not join in.
//!
//! A thread is in one while it calls the system's allocator, holds a lock that a hit may wait for, or
//! rearranges a shard that the inlined path can reach. None of these calls the host's code, so a hit
//! that finds its thread in one has interrupted it. Such a hit takes the inlined path or is dropped.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::compiler_fence;

use super::sync::thread_local;
use crate::sys::lock::{Held, Lock};

thread_local! {
    static IS_ENTERED: Cell<bool> = const { Cell::new(false) };
}

/// A critical section, which ends when this is dropped. Sections can nest.
pub struct Critical {
    was_entered: bool,
    on_this_thread: PhantomData<*const ()>,
}

impl Critical {
    /// Starts a section.
    #[inline(always)]
    pub fn enter() -> Critical {
        let was_entered = IS_ENTERED.with(|is_entered| is_entered.replace(true));
        compiler_fence(SeqCst);
        Critical { was_entered, on_this_thread: PhantomData }
    }

    /// Runs `attempt` in a section, or gives false if the thread is in one already.
    #[inline(always)]
    pub fn attempt(attempt: impl FnOnce() -> bool) -> bool {
        let section = Critical::enter();
        !section.was_entered && attempt()
    }

    /// Whether this thread is in a section.
    #[inline(always)]
    pub fn is_entered() -> bool {
        IS_ENTERED.with(Cell::get)
    }

    /// Waits for `lock`, and holds it in a section.
    pub fn hold<T>(lock: &Lock<T>) -> HeldCritically<'_, T> {
        let _section = Critical::enter();
        HeldCritically { held: lock.hold(), _section }
    }
}

impl Drop for Critical {
    #[inline(always)]
    fn drop(&mut self) {
        compiler_fence(SeqCst);
        IS_ENTERED.with(|is_entered| is_entered.set(self.was_entered));
    }
}

/// A lock that is held in a critical section. The order of the fields lets go of the lock first.
pub struct HeldCritically<'a, T> {
    held: Held<'a, T>,
    _section: Critical,
}

impl<T> Deref for HeldCritically<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.held
    }
}

impl<T> DerefMut for HeldCritically<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.held
    }
}
