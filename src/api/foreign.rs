//! What the package `vprof-c` calls: probes made at run time whose place is in another language.

use super::probe::{BoundsError, Probe, checked_bounds};
use crate::record::hit;
use crate::record::run_time;
use crate::record::site::registry;
use crate::stats::bound::Bound;
use crate::stats::sample::Value;

pub use crate::record::hit::HookGuard;
pub use crate::record::site::Register;
pub use crate::record::thread::ThisThread;
pub use crate::report::note;

/// The registers of each type that a hook has.
pub const REGISTERS: usize = 4;

/// Where a probe stands, and what it records.
#[derive(Clone, Copy)]
pub struct CallSite<'a> {
    /// The source file, as its compiler named it.
    pub file: &'a str,
    /// The line, from 1.
    pub line: u32,
    /// The text of the probed expression, which names a probe that has no name.
    pub expression: &'a str,
}

/// A probe with an automatic distribution.
pub fn value(name: Option<&str>, place: CallSite<'_>) -> Probe {
    listed(made(name, place, std::iter::empty()))
}

/// A probe that counts between `bounds`.
pub fn histogram(
    name: Option<&str>,
    place: CallSite<'_>,
    bounds: &[i64],
) -> Result<Probe, BoundsError> {
    Ok(listed(made(name, place, checked_bounds(bounds)?)))
}

/// The place where a timer ends, for [`end`]. Times are recorded at the begin, so the report lists
/// this place only if it has an end without a begin.
pub fn timer_end(name: &str, place: CallSite<'_>) -> Probe {
    made(Some(name), place, std::iter::empty())
}

/// Whether `probe` counts between bounds. One from [`histogram`] does not if it is past the limit.
#[inline(always)]
pub fn has_bounds(probe: Probe) -> bool {
    !probe.0.declared.bounds.is_empty()
}

// PERF: `Probe::record` tests for bounds, and shares its code for them among all types of value. These
// are each compiled for one case.

/// [`record_value`] in the common case, which takes no call. It says whether this was one.
#[inline(always)]
pub fn try_record_value(thread: &ThisThread, probe: Probe, value: i64) -> bool {
    hit::try_signed(thread, probe.0, value)
}

/// [`Probe::record`] for a probe without bounds.
#[inline(always)]
pub fn record_value(probe: Probe, value: i64) {
    hit::value(probe.0, value.sample());
}

/// [`Probe::record`] for a probe with bounds.
#[inline(always)]
pub fn record_bounded(probe: Probe, value: i64) {
    hit::bounded(probe.0, probe.0.declared.bounds, value.sample());
}

/// Records `value` at a probe without bounds, and gives the right to run its hook if that is to run.
#[inline(always)]
pub fn record_for_hook(probe: Probe, value: i64) -> Option<HookGuard> {
    HookGuard::take(probe.0, value.sample(), REGISTERS, || record_value(probe, value))
}

/// As `ntprof_begin!`, at a named probe from [`value`].
#[inline]
pub fn begin(timer: Probe) {
    hit::begin(timer.0);
}

/// As `ntprof_end!`.
#[inline]
pub fn end(timer: Probe) {
    hit::end(timer.0);
}

/// Has the report list `probe` even if it is never hit.
fn listed(probe: Probe) -> Probe {
    registry::register(probe.0);
    crate::report::claim_file();
    probe
}

/// The probe of this description. The same one comes back for the same name and place.
fn made(
    name: Option<&str>,
    place: CallSite<'_>,
    bounds: impl ExactSizeIterator<Item = Bound> + Clone,
) -> Probe {
    Probe(run_time::foreign_site(name, place.expression, bounds, (place.file, place.line)))
}
