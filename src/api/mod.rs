//! What users and expansions call.
//!
//! Each signature exists once, so a program that builds with probes on also builds with them off.
//! Only the bodies depend on the feature, through [`when_enabled`].
//!
//! PERF: a debug build calls these functions. Inlined and never optimised, a hit would be 10 KB of
//! code at each site.

/// The first block with `enabled`. Without it the second, after using the named arguments.
macro_rules! when_enabled {
    ($on:block else ($($unused:expr),*) $($off:block)?) => {{
        #[cfg(feature = "enabled")]
        $on
        #[cfg(not(feature = "enabled"))]
        {
            $(let _ = &$unused;)*
            $($off)?
        }
    }};
}

#[cfg(feature = "std")]
pub mod alloc;
pub mod bounds;
pub mod census;
pub mod control;
pub mod counter;
#[cfg(feature = "enabled")]
pub mod foreign;
pub mod function;
#[cfg(feature = "std")]
pub mod heap;
pub mod hook;
pub mod lines;
#[cfg(feature = "enabled")]
pub mod measure;
pub mod probe;
pub mod site;
#[cfg(feature = "std")]
pub mod snapshot;
pub mod thread;
pub mod timer;
pub mod value;
