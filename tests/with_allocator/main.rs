//! The tests that need vprof's allocator to be the global one.
#![cfg(all(feature = "enabled", feature = "macros"))]

#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../it/support.rs"]
mod support;

mod heap;
mod heap_blocks;
mod sampled;
mod sampled_model;

#[global_allocator]
static ALLOCATOR: vprof::Heap = vprof::Heap::system();
