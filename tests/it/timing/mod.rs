//! The timing engine, on a clock that moves only when a test says so.

pub mod manual;
pub mod saved;

mod allocations;
mod analysis;
mod control;
mod endings;
mod latency;
mod model;
mod program;
mod scopes;
mod threads;
mod timers;
mod tree;
