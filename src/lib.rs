//! A value profiler.

#![cfg_attr(not(any(feature = "std", test)), no_std)]
#![allow(dead_code)]
// `__cli` exposes internal types. Builds without it check the docs of what is really public.
#![cfg_attr(feature = "cli", allow(missing_docs))]

mod stats;

#[cfg(feature = "std")]
mod pattern;
#[cfg(feature = "std")]
mod profile;
#[cfg(feature = "std")]
mod render;

#[cfg(feature = "cli")]
#[doc(hidden)]
#[path = "cli_support.rs"]
pub mod __cli;

#[cfg(feature = "load")]
pub use profile::load::LoadError;
#[cfg(feature = "std")]
pub use profile::{
    Profile,
    analysis::{Analysis, ModuleCalls},
    entry::{Entry, KeyEntry},
};
#[cfg(feature = "std")]
pub use render::Format;
pub use stats::{
    kind::Kind,
    number::Number,
    sample::{Sample, Value},
    variant::{Variant, variant},
};

/// Whether probes record in this build, which the feature `enabled` decides.
pub const ENABLED: bool = cfg!(feature = "enabled");
