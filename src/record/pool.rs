//! Per-thread data that outlives its thread.
//!
//! A thread takes a seat and gives it back when it ends, figures and all. The next thread adds to
//! those, so memory follows the most threads alive at once, and no figure ever moves.

use crossbeam_utils::CachePadded;

use super::atomic::AtomicBool;
use super::atomic::Ordering::{Acquire, Relaxed, Release};
use super::list::List;

/// Every `T` that any thread has had.
pub struct Pool<T: 'static>(List<Seat<T>>);

/// A `T` with one owner at a time.
pub struct Seat<T> {
    taken: AtomicBool,
    pub data: CachePadded<T>,
}

impl<T: Default> Pool<T> {
    /// An empty pool.
    pub const fn new() -> Pool<T> {
        Pool(List::new())
    }

    /// A seat that is the caller's until it is given back.
    pub fn take(&self) -> &'static Seat<T> {
        let free =
            self.0.iter().find(|seat| !seat.taken.load(Relaxed) && !seat.taken.swap(true, Acquire));
        free.unwrap_or_else(|| {
            self.0.push(Seat { taken: AtomicBool::new(true), data: CachePadded::default() })
        })
    }

    /// The data of all seats, taken or not, for reading.
    pub fn iter(&self) -> impl Iterator<Item = &'static T> + use<T> {
        self.0.iter().map(|seat| &*seat.data)
    }

    /// Drops all seats from the pool.
    pub fn forget(&self) {
        self.0.forget();
    }
}

impl<T> Seat<T> {
    /// Lets another thread take this seat.
    pub fn give_back(&self) {
        self.taken.store(false, Release);
    }
}
