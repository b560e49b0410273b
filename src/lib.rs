//! A value profiler.

#![cfg_attr(not(any(feature = "std", test)), no_std)]
// Without the engine, nothing makes most of the data that profiles can hold.
#![cfg_attr(not(feature = "enabled"), allow(dead_code))]
// `__cli` exposes internal types. Builds without it check the docs of what is really public.
#![cfg_attr(feature = "cli", allow(missing_docs))]

mod api;
mod macros;
mod stats;

#[cfg(feature = "macros")]
mod attributes;
#[cfg(feature = "std")]
mod pattern;
#[cfg(feature = "std")]
mod profile;
#[cfg(feature = "std")]
mod render;
#[cfg(any(feature = "enabled", feature = "cli"))]
mod sys;

#[cfg(feature = "enabled")]
mod record;
#[cfg(feature = "enabled")]
mod report;
#[cfg(feature = "enabled")]
mod snapshot;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

#[cfg(feature = "cli")]
#[doc(hidden)]
#[path = "cli_support.rs"]
pub mod __cli;

#[cfg(feature = "std")]
pub use api::{
    alloc::Alloc,
    snapshot::{capture, snapshot},
};
pub use api::{
    control::{pause, restart, resume, start, stop},
    hook::Hook,
    probe::{BoundsError, Probe},
};
#[cfg(feature = "macros")]
pub use attributes::{blocks, calls, time};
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
