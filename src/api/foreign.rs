//! What the package `vprof-c` calls: probes made at run time whose place is in another language.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::probe::{BoundsError, Probe, checked_bounds};
use crate::record::site::{Name, Origin, Site};
use crate::record::{registry, timer};
use crate::stats::bound::Bound;
use crate::stats::kind::Kind;

pub use crate::report::note;

/// Where a probe stands, and what it records.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// The source file, as its compiler named it.
    pub file: &'a str,
    /// The line, from 1.
    pub line: u32,
    /// The text of the probed expression, which names a probe that has no name.
    pub expression: &'a str,
}

/// A probe with an automatic distribution.
pub fn value(name: Option<&str>, place: Place<'_>) -> Probe {
    listed(made(Kind::Value, name, place, std::iter::empty()))
}

/// A probe that counts between `bounds`.
pub fn histogram(
    name: Option<&str>,
    place: Place<'_>,
    bounds: &[i64],
) -> Result<Probe, BoundsError> {
    Ok(listed(made(Kind::Histogram, name, place, checked_bounds(bounds)?)))
}

/// The place where a timer ends, for [`end`]. Times are recorded at the begin, so the report lists
/// this place only if it has an end without a begin.
pub fn timer_end(name: &str, place: Place<'_>) -> Probe {
    made(Kind::Value, Some(name), place, std::iter::empty())
}

/// As `ntprof_begin!`, at a named probe from [`value`].
#[inline]
pub fn begin(timer: Probe) {
    timer::begin(timer.0);
}

/// As `ntprof_end!`.
#[inline]
pub fn end(timer: Probe) {
    timer::end(timer.0);
}

/// Has the report list `probe` even if it is never hit.
fn listed(probe: Probe) -> Probe {
    registry::register(probe.0);
    probe
}

/// The probe of this description. The same one comes back for the same name and place.
fn made(
    kind: Kind,
    name: Option<&str>,
    place: Place<'_>,
    bounds: impl ExactSizeIterator<Item = Bound> + Clone,
) -> Probe {
    static MADE: Mutex<BTreeMap<String, Probe>> = Mutex::new(BTreeMap::new());
    let Place { file, line, expression } = place;
    let bounds = Vec::from_iter(bounds);
    let description = format!("{:?}", (name, file, line, expression, &bounds));
    let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
    *made.entry(description).or_insert_with(|| {
        let keep = |text: &str| &*text.to_owned().leak();
        let name = name.map_or_else(|| Name::Expression(keep(expression)), |n| Name::Late(keep(n)));
        let origin = Origin { file: keep(file), module: "", package: None, folder: None };
        let site = Site::new(kind, name, Box::leak(origin.into()), [line, 0, 0], bounds.leak());
        Probe(Box::leak(site.into()))
    })
}
