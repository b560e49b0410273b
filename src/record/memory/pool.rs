//! Data that belongs to one thread at a time, and outlives it.

use crossbeam_utils::CachePadded;

use super::{AppendList, leak};
use crate::sys::lock::{Held, Lock};

/// Something that a [`Pool`] lends. It is the owner's alone, but for a part that any thread may read.
pub trait Pooled: Send + 'static {
    /// The part that any thread may read.
    type Shared: Default + Sync;

    /// A new item around its shared part.
    fn new(shared: &'static Self::Shared) -> Self;
}

/// The ownership of one item. Dropping it gives the item back to the pool as it is.
pub type Lease<T> = Held<'static, CachePadded<T>>;

/// Every `T` that has been lent. It has as many as were ever out at one time.
pub struct Pool<T: Pooled>(AppendList<PoolEntry<T>>);

struct PoolEntry<T: Pooled> {
    shared: &'static T::Shared,
    /// The lock is held for as long as the item is lent.
    item: Lock<CachePadded<T>>,
}

impl<T: Pooled> Pool<T> {
    /// An empty pool.
    pub const fn new() -> Pool<T> {
        Pool(AppendList::new())
    }

    /// An item that was given back, or else a new one.
    pub fn lease(&self) -> Lease<T> {
        loop {
            if let Some(lease) = self.0.iter().find_map(|entry| entry.item.try_hold()) {
                return lease;
            }
            let shared: &CachePadded<T::Shared> = leak(CachePadded::default());
            self.0.push(PoolEntry { shared, item: Lock::new(CachePadded::new(T::new(shared))) });
        }
    }

    /// The shared parts of all items, lent or not.
    pub fn iter(&self) -> impl Iterator<Item = &'static T::Shared> + use<T> {
        self.0.iter().map(|entry| entry.shared)
    }

    /// Drops all items from the pool. They stay in memory.
    pub fn forget(&self) {
        self.0.forget();
    }
}
