//! What the profiler needs from the platform, behind safe functions.

pub mod file;
pub mod period;

#[cfg(feature = "enabled")]
pub mod background;
#[cfg(feature = "enabled")]
pub mod claim;
#[cfg(feature = "enabled")]
pub mod clock;
#[cfg(feature = "enabled")]
pub mod cpu_clock;
#[cfg(feature = "enabled")]
pub mod crash;
#[cfg(feature = "enabled")]
pub mod fork;
#[cfg(feature = "enabled")]
pub mod lock;
#[cfg(feature = "enabled")]
pub mod memory;
#[cfg(feature = "enabled")]
pub mod process;
#[cfg(feature = "enabled")]
pub mod signal;
#[cfg(feature = "enabled")]
pub mod stack;
#[cfg(feature = "enabled")]
pub mod stream;
#[cfg(feature = "enabled")]
pub mod thread_exit;
#[cfg(feature = "enabled")]
pub mod uptime;
#[cfg(feature = "enabled")]
pub mod wait;
#[cfg(all(feature = "enabled", windows))]
pub mod windows;
