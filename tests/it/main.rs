//! The library's integration tests, as one binary with a module for each topic.

#![cfg(feature = "enabled")]

mod crates;
mod support;

#[cfg(feature = "macros")]
mod attributes;
mod endings;
mod formats;
#[cfg(feature = "load")]
mod merging;
mod values;
