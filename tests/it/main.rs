//! The library's integration tests, as one binary with a module for each topic.

#![cfg(feature = "enabled")]

mod crates;
mod support;

#[cfg(feature = "macros")]
mod attributes;
mod callers;
#[cfg(feature = "macros")]
mod census;
mod control;
mod destinations;
mod endings;
mod formats;
mod key_types;
mod keys;
mod live_reading;
#[cfg(feature = "load")]
mod merging;
mod mistakes;
mod places;
mod prometheus;
mod reader;
mod release;
mod snapshots;
#[cfg(feature = "load")]
mod statistics;
#[cfg(feature = "macros")]
mod timing;
mod values;
mod windows;
