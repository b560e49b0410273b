//! Looking into a lock or a cell, when some of its contents may be put off until later.
//!
//! # Invariant
//!
//! A guard waits in [`Field::later`] below all the work that borrows from it. That list is done, or
//! dropped, from its end. No borrow gets anywhere else: a visitor is generic over the lifetime, and so
//! can only hand it back to the field.
#![allow(unsafe_code)]

use std::cell::Ref;
use std::ops::Deref;
use std::ptr;
use std::sync::{MutexGuard, RwLockReadGuard, TryLockError, TryLockResult};

use super::Field;
use super::fallback::Visitor;
use crate::stats::census::Amount;

/// A guard whose target stays where it is, and can be read, until the guard is dropped.
pub(super) trait Guard: Deref {}

impl<T: ?Sized> Guard for Ref<'_, T> {}
impl<T: ?Sized> Guard for MutexGuard<'_, T> {}
impl<T: ?Sized> Guard for RwLockReadGuard<'_, T> {}

/// The guard of a lock that was free. A poisoned lock still owns its memory.
pub(super) fn unless_held<G>(attempt: TryLockResult<G>) -> Option<G> {
    match attempt {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

impl<'a> Field<'a> {
    /// Goes on to the target of `guard`. Without a guard, it counts a value as skipped.
    pub(super) fn guarded<G: Guard + 'a>(
        &mut self,
        guard: Option<G>,
        visitor: impl Visitor<G::Target>,
    ) {
        let Some(guard) = guard else { return self.counters().amounts.add(Amount::Skipped, 1) };
        if self.is_root(&*guard) {
            return;
        }
        let target = ptr::from_ref(&*guard);
        self.later.push(Box::new(move |_| drop(guard)));
        let with_guard = self.later.len();
        // SAFETY: see the top of the file.
        visitor.visit(unsafe { &*target }, self);
        if self.later.len() == with_guard {
            self.later.pop();
        }
    }
}
