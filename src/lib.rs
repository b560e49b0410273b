//! A value profiler.

#![cfg_attr(not(any(feature = "std", test)), no_std)]
#![allow(dead_code)]

mod stats;

#[cfg(feature = "std")]
mod pattern;
#[cfg(feature = "std")]
mod profile;
#[cfg(feature = "std")]
mod render;

#[cfg(feature = "std")]
pub use profile::{
    Profile,
    analysis::{Analysis, ModuleCalls},
    entry::{Entry, KeyEntry},
};
pub use stats::{
    kind::Kind,
    number::Number,
    sample::{Sample, Value},
    variant::{Variant, variant},
};

/// Whether probes record in this build, which the feature `enabled` decides.
pub const ENABLED: bool = cfg!(feature = "enabled");
