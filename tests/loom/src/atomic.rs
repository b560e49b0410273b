//! Atomics that loom watches, and that can still be `const` or come from zeroed memory.
//!
//! Each holds only its first value. Its address leads to one of loom's, which holds the XOR of the
//! present value and the first. So it must not move once it has been used.

use std::cell::RefCell;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::ptr;
use std::rc::Rc;

pub use loom::sync::atomic::{Ordering, fence};

type Watched = Rc<loom::sync::atomic::AtomicU64>;

/// The most atomics that one execution can use.
const LIMIT: usize = 400;

thread_local! {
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

#[derive(Debug, Default)]
#[repr(transparent)]
pub struct AtomicU64(u64);

impl AtomicU64 {
    pub const fn new(first: u64) -> AtomicU64 {
        AtomicU64(first)
    }

    fn watched(&self) -> Watched {
        let spare = || SPARE.with_borrow_mut(Vec::pop).expect("a model within the limit");
        let address = ptr::from_ref(self).addr();
        BY_ADDRESS.with_borrow_mut(|all| all.entry(address).or_insert_with(spare).clone())
    }

    pub fn load(&self, order: Ordering) -> u64 {
        self.watched().load(order) ^ self.0
    }

    pub fn store(&self, value: u64, order: Ordering) {
        self.watched().store(value ^ self.0, order);
    }
}

impl From<u64> for AtomicU64 {
    fn from(first: u64) -> AtomicU64 {
        AtomicU64(first)
    }
}

impl Drop for AtomicU64 {
    fn drop(&mut self) {
        BY_ADDRESS.with_borrow_mut(|all| all.remove(&ptr::from_ref(self).addr()));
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

    pub fn swap(&self, value: bool, order: Ordering) -> bool {
        self.0.watched().swap(u64::from(value) ^ self.0.0, order) ^ self.0.0 == 1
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
        self.0.watched().compare_exchange(expected, value, success, failure)
    }
}
