//! Recording: from a hit at a [`site`] to this thread's shard.
//!
//! ```text
//! site.slots[lane] ── offset ──┐
//!                              ▼
//! thread-local ──► block: [gate | .. | shard | shard | ..]
//! ```
//!
//! Each thread owns a [`table`] of shards, and only the owner writes it, with plain loads and
//! stores. A hit compares the site's offset with the table's gate. That one test fails for a site
//! that is new, new to this thread, paused, or zeroed since the thread last looked.
//!
//! Three rules let a probe stand anywhere, and a report read at any time:
//!
//! - Memory comes from `std::alloc::System`, never the global allocator, which may be the caller.
//! - Nothing that another thread can reach is freed. What grows is copied to twice the size, and a
//!   finished thread's table goes back to a [`pool`] with its figures, for the next thread.
//! - Readers wait for nothing without a bound, and mend what they catch half-written.

pub mod allocations;
pub mod control;
pub mod hit;
pub mod hook;
pub mod read;
pub mod registry;
pub mod run_time;
pub mod scope;
pub mod site;
pub mod thread;
pub mod timer;
pub mod tree;

mod function_name;
mod layout;
mod list;
mod memory;
mod pile;
mod pool;
mod run;
mod shard;
mod table;
mod word;

// The shard code takes these from here, so that the model in `tests/loom` can put in its own.
use std::{sync::atomic, thread::yield_now};

/// How long a reader waits for an owner that is in a carry or is moving keys. Both take well under
/// a millisecond, but a caught signal can hold the owner there for a second.
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(3);

/// In a forked child: lets go of all that the parent recorded. It takes constant time.
pub fn forget_parent() {
    thread::forget_parent();
    control::forget_parent();
    run_time::forget_parent();
    tree::forget_parent();
}
