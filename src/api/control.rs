//! The control functions: those of Erlang's cprof, and `resume`.

#[cfg(feature = "enabled")]
use crate::record::control::{Action, Choice, apply};

/// Zeroes and runs the probes that match a [pattern](crate#patterns), stopped ones too.
///
/// Like every control function, it acts on all threads and on probes made later, and returns the
/// number of matching sites.
///
/// ```
/// vprof::stop("*");
/// vprof::start("app::parser::*, -*::skip_space");
/// ```
#[inline]
pub fn start(pattern: &str) -> usize {
    when_enabled!({ apply(Action::Start, Choice::Matching(pattern)) } else (pattern) { 0 })
}

/// Freezes the running probes that match a [pattern](crate#patterns), and keeps their data.
///
/// Returns the number of matching sites. A timed call in progress is timed up to this moment.
///
/// ```
/// vprof::pause("*");
/// // .. work that is not of interest ..
/// vprof::resume("*");
/// ```
#[inline]
pub fn pause(pattern: &str) -> usize {
    when_enabled!({ apply(Action::Pause, Choice::Matching(pattern)) } else (pattern) { 0 })
}

/// Runs the paused probes that match a [pattern](crate#patterns), and keeps their data.
///
/// Returns the number of matching sites. A timed call in progress is timed again from this moment.
#[inline]
pub fn resume(pattern: &str) -> usize {
    when_enabled!({ apply(Action::Resume, Choice::Matching(pattern)) } else (pattern) { 0 })
}

/// Zeroes and runs the probes that match a [pattern](crate#patterns), unless they are stopped.
///
/// Returns the number of matching sites. Zeroing clears a hook's registers and state too.
///
/// ```
/// // .. warm up ..
/// vprof::restart("*");
/// ```
#[inline]
pub fn restart(pattern: &str) -> usize {
    when_enabled!({ apply(Action::Restart, Choice::Matching(pattern)) } else (pattern) { 0 })
}

/// Discards the data of the probes that match a [pattern](crate#patterns), and drops them from the
/// report until [`start`].
///
/// Returns the number of matching sites.
#[inline]
pub fn stop(pattern: &str) -> usize {
    when_enabled!({ apply(Action::Stop, Choice::Matching(pattern)) } else (pattern) { 0 })
}
