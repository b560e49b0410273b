//! Recording: from a hit at a site to this thread's shard.
//!
//! ```text
//! site ── slot ── offset ──────────────┐
//!                                      ▼
//! thread ──► shelf ──► block: [gate | .. | shard | shard | ..]
//! ```
//!
//! A *site* is a place in the source. Each thread owns a *shelf* of *shards*, which hold what it has
//! recorded at each site. Only the owner writes its shards, with plain loads and stores. A hit compares
//! the site's offset with the shelf's *gate*. That one test fails for a site that is new, new to this
//! thread, paused, or zeroed since the thread last looked.
//!
//! Three rules let a probe stand anywhere, and let a report read at any time:
//!
//! - Memory comes from `std::alloc::System`, never from the global allocator, which may be the caller.
//! - Nothing that another thread can reach is freed. What grows is copied to twice the size, and a
//!   finished thread's shelf goes back to a pool with its figures, for the next thread.
//! - A reader never waits without a bound, and reconciles figures that it catches half-written.
//!
//! The modules are layers. Each imports only those that are declared before it.

mod memory;

mod shard;

pub mod site;

pub mod heap;

pub mod tree;

pub mod thread;

pub mod read;

pub mod allocations;

mod crash;

pub mod sampler;

pub mod hit;

pub mod census;

pub mod control;

pub mod run_time;

pub use memory::FOREBEARS;
pub use thread::adopt;

/// In a forked child: lets go of all that the parent recorded. It frees nothing.
pub fn forget_parent() {
    site::epoch::forget_parent();
    tree::forget_parent();
    thread::forget_parent();
    allocations::forget_parent();
    heap::forget_parent();
    run_time::forget_parent();
}
