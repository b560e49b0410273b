//! The library's integration tests, as one binary with a module for each topic.

#![cfg(feature = "enabled")]

mod formats;
mod support;

#[cfg(feature = "macros")]
mod attributes;
mod crates;
mod support;

mod endings;
mod values;
