//! Atomics that loom watches, and that can still be `const` or come from zeroed memory.
//!
//! Each holds only its first value. Its address leads to one of loom's, which holds the XOR of the
//! present value and the first. So it must not move once it has been used, and a static is as new at
//! the start of each execution.

use std::cell::RefCell;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;
use std::rc::Rc;

pub use loom::sync::atomic::{Ordering, fence};
pub use loom::thread::yield_now;

pub(crate) use crate::thread::modelled_thread_local as thread_local;

type Watched = Rc<loom::sync::atomic::AtomicU64>;

/// The most atomics that one execution can use.
const LIMIT: usize = 1400;

std::thread_local! {
    // All of loom's threads run on one of the system's, and so share these.
    static SPARE: RefCell<Vec<Watched>> = RefCell::default();
    static BY_ADDRESS: RefCell<HashMap<usize, Watched>> = RefCell::default();
}

/// Returns every atomic to its first value. Loom's are all made now, since it takes the making of
/// one for a write that other threads must be ordered after.
pub fn start_execution() {
    BY_ADDRESS.take();
    SPARE.set((0..LIMIT).map(|_| Watched::default()).collect());
}

fn watched_at(address: usize) -> Watched {
    let spare = || SPARE.with_borrow_mut(Vec::pop).expect("a model within the limit");
    BY_ADDRESS.with_borrow_mut(|all| all.entry(address).or_insert_with(spare).clone())
}

/// For a block that has been copied byte by byte: copies what loom knows of these words too.
pub fn copy_modelled_values(from: *const AtomicU64, to: *const AtomicU64, words: Range<usize>) {
    for at in words {
        let known = BY_ADDRESS.with_borrow(|all| all.get(&from.wrapping_add(at).addr()).cloned());
        if let Some(old) = known {
            let new = watched_at(to.wrapping_add(at).addr());
            new.store(old.load(Ordering::Relaxed), Ordering::Relaxed);
        }
    }
}

#[derive(Debug, Default)]
#[repr(transparent)]
pub struct AtomicU64(u64);

impl AtomicU64 {
    pub const fn new(first: u64) -> AtomicU64 {
        AtomicU64(first)
    }

    fn watched(&self) -> Watched {
        watched_at(ptr::from_ref(self).addr())
    }

    pub fn load(&self, order: Ordering) -> u64 {
        self.watched().load(order) ^ self.0
    }

    pub fn store(&self, value: u64, order: Ordering) {
        self.watched().store(value ^ self.0, order);
    }

    pub fn compare_exchange(
        &self,
        expected: u64,
        value: u64,
        success: Ordering,
        failure: Ordering,
    ) -> Result<u64, u64> {
        let result =
            self.watched().compare_exchange(expected ^ self.0, value ^ self.0, success, failure);
        result.map(|found| found ^ self.0).map_err(|found| found ^ self.0)
    }
}

pub struct AtomicU32(AtomicU64);

impl AtomicU32 {
    pub const fn new(first: u32) -> AtomicU32 {
        AtomicU32(AtomicU64(first as u64))
    }

    pub fn load(&self, order: Ordering) -> u32 {
        self.0.load(order) as u32
    }

    pub fn store(&self, value: u32, order: Ordering) {
        self.0.store(value.into(), order);
    }

    pub fn fetch_update(
        &self,
        success: Ordering,
        failure: Ordering,
        mut update: impl FnMut(u32) -> Option<u32>,
    ) -> Result<u32, u32> {
        let mut found = self.load(failure);
        loop {
            let value = update(found).ok_or(found)?;
            match self.0.compare_exchange(found.into(), value.into(), success, failure) {
                Ok(_) => return Ok(found),
                Err(other) => found = other as u32,
            }
        }
    }
}

pub struct AtomicBool(AtomicU64);

impl AtomicBool {
    pub const fn new(first: bool) -> AtomicBool {
        AtomicBool(AtomicU64(first as u64))
    }

    pub fn load(&self, order: Ordering) -> bool {
        self.0.load(order) == 1
    }

    pub fn store(&self, value: bool, order: Ordering) {
        self.0.store(value.into(), order);
    }
}

pub struct AtomicPtr<T>(AtomicU64, PhantomData<fn() -> T>);

impl<T> AtomicPtr<T> {
    pub const fn new(first: *mut T) -> AtomicPtr<T> {
        assert!(first.is_null());
        AtomicPtr(AtomicU64(0), PhantomData)
    }

    pub fn load(&self, order: Ordering) -> *mut T {
        ptr::with_exposed_provenance_mut(self.0.load(order) as usize)
    }

    pub fn store(&self, value: *mut T, order: Ordering) {
        self.0.store(value.expose_provenance() as u64, order);
    }

    pub fn compare_exchange(
        &self,
        expected: *mut T,
        value: *mut T,
        success: Ordering,
        failure: Ordering,
    ) -> Result<u64, u64> {
        let [expected, value] = [expected, value].map(|pointer| pointer.expose_provenance() as u64);
        self.0.compare_exchange(expected, value, success, failure)
    }
}

impl<T> Default for AtomicPtr<T> {
    fn default() -> AtomicPtr<T> {
        AtomicPtr::new(ptr::null_mut())
    }
}
