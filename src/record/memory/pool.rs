//! Data that belongs to one thread at a time, and outlives it.

use crossbeam_utils::CachePadded;

use super::{AppendList, leak};
use crate::sys::fork;
use crate::sys::lock::{Held, Lock};

/// The generations of processes whose items a forked descendant can still take over.
pub const FOREBEARS: usize = 4;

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
pub struct Pool<T: Pooled> {
    entries: AppendList<PoolEntry<T>>,
    /// The entries of each process that this one was forked from, by that one's `fork::depth`.
    of_forebears: [AppendList<PoolEntry<T>>; FOREBEARS],
    /// Those of them that this process reads as its own. They are never lent.
    adopted: AppendList<&'static T::Shared>,
}

struct PoolEntry<T: Pooled> {
    shared: &'static T::Shared,
    /// The lock is held for as long as the item is lent.
    item: Lock<CachePadded<T>>,
}

impl<T: Pooled> Pool<T> {
    /// An empty pool.
    pub const fn new() -> Pool<T> {
        let of_forebears = [const { AppendList::new() }; FOREBEARS];
        Pool { entries: AppendList::new(), of_forebears, adopted: AppendList::new() }
    }

    /// An item that was given back, or else a new one.
    pub fn lease(&self) -> Lease<T> {
        loop {
            if let Some(lease) = self.entries.iter().find_map(|entry| entry.item.try_hold()) {
                return lease;
            }
            let shared: &CachePadded<T::Shared> = leak(CachePadded::default());
            self.entries
                .push(PoolEntry { shared, item: Lock::new(CachePadded::new(T::new(shared))) });
        }
    }

    /// The shared parts of all items, lent or not.
    pub fn iter(&self) -> impl Iterator<Item = &'static T::Shared> + use<T> {
        self.entries.iter().map(|entry| entry.shared).chain(self.adopted.iter().copied())
    }

    /// In a forked child: drops all items from the pool. They stay in memory.
    pub fn forget(&self) {
        self.entries.forget(self.of_forebears.get(fork::depth().wrapping_sub(1)));
        self.adopted.forget(None);
    }

    /// Lets readers see the items of the forebear at `depth`, and says whether it had any. Those that
    /// were lent when it forked are among them only `with_lent`.
    pub fn adopt(&self, depth: usize, with_lent: bool) -> bool {
        let entries = self.of_forebears[depth].iter();
        let mut has_any = false;
        for entry in entries.filter(|entry| with_lent || entry.item.try_hold().is_some()) {
            self.adopted.push(entry.shared);
            has_any = true;
        }
        has_any
    }
}
