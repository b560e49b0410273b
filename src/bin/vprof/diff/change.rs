//! The figures that differ between two readings of one probe.

use std::collections::HashMap;

use vprof::__cli::{self, KeyRow, Summary, Unit};
use vprof::{Entry, Kind, Number};

/// The part of a float sum that the order of its terms can change.
const ROUNDING: f64 = 1e-12;

/// One figure that differs.
pub struct Change<'a> {
    /// The probe, in the new profile.
    pub entry: &'a Entry,
    pub key: Option<&'a str>,
    pub figure: &'static str,
    pub old: Number,
    pub new: Number,
    pub nature: Nature,
}

/// Whether a figure can fail the gate, and why not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    Gated,
    /// Nanoseconds, which differ from run to run.
    Time,
    /// Of a key that only one side has, or whose count is not exact. The probe's totals are gated.
    LooseKey,
    /// A mean or an extreme, which says how values changed and not how much work there was.
    Shape,
}

/// `new - old`, which is exact for integers however large they are.
fn difference(old: Number, new: Number) -> Number {
    match old.as_i128().zip(new.as_i128()) {
        Some((old, new)) => new.saturating_sub(old).into(),
        None => (new.as_f64() - old.as_f64()).into(),
    }
}

/// The rise in percent of the old magnitude. From zero it is infinite.
pub fn percent(old: Number, new: Number) -> f64 {
    let (difference, old) = (difference(old, new).as_f64(), old.as_f64().abs());
    // Multiplying first keeps a rise of exactly 7% from being rounded to just above it.
    let ways = [difference * 100.0 / old, difference / old * 100.0];
    let finite = ways.into_iter().find(|percent| percent.is_finite());
    finite.unwrap_or(f64::INFINITY.copysign(difference))
}

impl Change<'_> {
    /// How far the figure moved, up or down.
    pub fn size(&self) -> f64 {
        difference(self.old, self.new).as_f64().abs()
    }

    pub fn percent(&self) -> f64 {
        percent(self.old, self.new)
    }

    /// Whether it is of a count or a sum, which the same work always gives alike.
    pub fn is_count(&self) -> bool {
        matches!(self.nature, Nature::Gated | Nature::LooseKey)
    }

    fn is_real(&self) -> bool {
        let exact = difference(self.old, self.new).as_i128().is_some();
        self.old != self.new && (exact || self.percent().abs() > 100.0 * ROUNDING)
    }
}

/// The unit of the values of `entry`, if it has any.
pub fn unit(entry: &Entry) -> Option<Unit> {
    let data = __cli::data(entry);
    data.series().map(|series| series.unit).or(data.key_counts().and_then(|keys| keys.unit))
}

/// What differs between `old` and `new`.
pub fn changes<'a>(old: &'a Entry, new: &'a Entry) -> Vec<Change<'a>> {
    let mut changes = Vec::new();
    let mut compare = |key, figure, old, new_figure, nature| {
        let change = Change { entry: new, key, figure, old, new: new_figure, nature };
        changes.extend(Some(change).filter(Change::is_real));
    };
    let (sum_unit, comparable) = match (unit(old), unit(new)) {
        (Some(old), Some(new)) => (Some(new), old == new),
        (None, unit) => (unit, old.count() == 0),
        (unit, None) => (unit, new.count() == 0),
    };
    let mut summaries = |key, old: &Summary, new: &Summary, nature| {
        compare(key, "count", old.count.into(), new.count.into(), nature);
        let [old, new] = [old, new].map(|summary| summary.sum().unwrap_or(Number::Int(0)));
        match sum_unit.filter(|_| comparable) {
            Some(Unit::Nanos) => compare(key, "sum", old, new, Nature::Time),
            Some(Unit::Bool) => compare(key, "true", old, new, nature),
            Some(_) => compare(key, "sum", old, new, nature),
            None => {}
        }
    };
    let (before, after) = (__cli::data(old), __cli::data(new));
    summaries(None, &before.summary, &after.summary, Nature::Gated);

    let rows = |entry: &'a Entry| entry.keys().iter().map(__cli::key_row);
    let exact = |row: &KeyRow| row.key.is_some() && row.slack == 0;
    let mut unmatched: HashMap<_, &KeyRow> = rows(old).map(|row| (&row.key, row)).collect();
    for row in rows(new) {
        let was = unmatched.remove(&row.key);
        let gated = exact(row) && was.is_some_and(exact);
        let nature = if gated { Nature::Gated } else { Nature::LooseKey };
        let was = was.map(|was| was.summary).unwrap_or_default();
        summaries(Some(&*row.text), &was, &row.summary, nature);
    }
    for row in rows(old).filter(|row| unmatched.contains_key(&row.key)) {
        summaries(Some(&*row.text), &row.summary, &Summary::default(), Nature::LooseKey);
    }

    let means = old.mean().zip(new.mean()).filter(|_| comparable);
    match (sum_unit, means) {
        (Some(Unit::Bool), Some((was, is))) => {
            compare(None, "% true", (was * 100.0).into(), (is * 100.0).into(), Nature::Shape);
        }
        (Some(Unit::Plain), Some((was, is))) => {
            compare(None, "avg", was.into(), is.into(), Nature::Shape);
            for (figure, extreme) in [("min", Entry::min as fn(_) -> _), ("max", Entry::max)] {
                if let Some((was, is)) = extreme(old).zip(extreme(new)) {
                    compare(None, figure, was, is, Nature::Shape);
                }
            }
        }
        _ => {}
    }

    if new.kind() == Kind::Time {
        let (was, is) = (before.recorded.own, after.recorded.own);
        // A total would repeat each change for every caller, but a scope that is held across an
        // `.await` has nothing else.
        if was.nanos == 0 && is.nanos == 0 {
            compare(None, "total", old.sum(), new.sum(), Nature::Time);
        } else {
            compare(None, "self", was.nanos.into(), is.nanos.into(), Nature::Time);
        }
        if before.allocations && after.allocations {
            compare(None, "allocs", was.allocs.into(), is.allocs.into(), Nature::Gated);
            compare(None, "bytes", was.bytes.into(), is.bytes.into(), Nature::Gated);
        }
    }
    changes
}
