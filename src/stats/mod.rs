//! Pure data: what a probe is given, and the figures that add up from it.
//!
//! Nothing here knows of threads, sites or output. Every `merge` is commutative and associative
//! (floats to rounding), and saturates rather than overflows, since figures may come from a file.

pub mod bound;
pub mod fingerprint;
pub mod key;
#[cfg(not(feature = "std"))]
mod key_without_std;
pub mod kind;
pub mod number;
pub mod sample;
pub mod thread_key;
pub mod variant;

#[cfg(feature = "std")]
pub mod accuracy;
#[cfg(feature = "std")]
pub mod bucket;
#[cfg(feature = "std")]
pub mod census;
#[cfg(feature = "std")]
pub mod count_text;
#[cfg(feature = "std")]
pub mod deviation;
#[cfg(feature = "std")]
pub mod distinct;
#[cfg(feature = "std")]
pub mod distribution;
#[cfg(feature = "std")]
pub mod float_sum;
#[cfg(feature = "std")]
pub mod heap;
#[cfg(feature = "std")]
pub mod key_counts;
#[cfg(feature = "std")]
pub mod key_text;
#[cfg(feature = "std")]
pub mod noise;
#[cfg(feature = "std")]
pub mod pairs;
#[cfg(feature = "std")]
pub mod recorded;
#[cfg(feature = "std")]
pub mod series;
#[cfg(feature = "std")]
pub mod signed_sum;
#[cfg(feature = "std")]
pub mod sorting;
#[cfg(feature = "std")]
pub mod summary;
#[cfg(feature = "std")]
pub mod value_range;
