//! Raw memory and the containers that are built on it. Nothing here knows of probes.
//!
//! All memory comes from `std::alloc::System`, because the global allocator may be the very code that
//! is probed. Memory that another thread can reach is *permanent*: it is never freed, so a reader
//! needs no lock to follow a reference.

mod block;
mod counter;
mod critical;
mod growing;
mod list;
mod list_index;
mod permanent;
mod pool;
mod stopwatch;
mod system_vec;

pub use block::{Block, BlockHandle, Entry, Lookup, SharedBlock, Slot, Stored};
pub use counter::Counter;
pub use critical::{Critical, HeldCritically};
pub use growing::{Element, GrowingArray, Segment};
pub use list::AppendList;
pub use list_index::ListIndex;
pub(super) use permanent::zeroable;
pub use permanent::{
    Arena, AtomicRef, OrderedCell, SliceCell, Zeroable, leak, leak_slice, leak_text,
};
pub use pool::{FOREBEARS, Lease, Pool, Pooled};
pub use stopwatch::Stopwatch;
pub use system_vec::SystemVec;

/// What the engine uses to share data between threads. The model in `tests/loom` supplies its own.
pub mod sync {
    #[cfg(not(vprof_loom))]
    pub use std::{
        sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, Ordering, fence},
        thread::yield_now,
        thread_local,
    };

    #[cfg(vprof_loom)]
    pub use crate::sync::*;
}

/// Tells the compiler to keep the branch that calls this out of the straight path.
#[cold]
#[inline]
pub fn cold_path() {}

/// Declares a function that a hit calls when it leaves the inlined path.
///
/// PERF: even a call that is never made costs the probed function every register that the callee may
/// change. `win64` keeps two more integer registers and ten vector ones than System V does, on any
/// system, and needs no landing pad.
macro_rules! out_of_line {
    ($(#[$attribute:meta])* fn $($rest:tt)*) => {
        $(#[$attribute])*
        #[cfg(target_arch = "x86_64")]
        #[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
        #[cold]
        #[inline(never)]
        extern "win64" fn $($rest)*

        $(#[$attribute])*
        #[cfg(not(target_arch = "x86_64"))]
        #[cold]
        #[inline(never)]
        fn $($rest)*
    };
}
pub(super) use out_of_line;
