//! Reading the figures of the heap.

use super::item::{Absence, Found, Item};
use super::reading::{Measure, Reading};
use crate::stats::heap::HeapUse;

pub(super) const NOT_FOLLOWED: Absence = Absence::Unknown(
    "the heap was not followed; use cargo vprof --heap, or make vprof::Heap the global allocator",
);
pub(super) const NO_WINDOW: Absence =
    Absence::Unknown("only a window has grown; see vprof show --since");

impl Item<'_> {
    /// One `part` of what is known of the item's blocks.
    pub(super) fn of_blocks(&self, part: fn(HeapUse) -> u64) -> Found {
        Ok(Reading::plain(part(self.heap.ok_or(NOT_FOLLOWED)?)))
    }

    pub(super) fn grown(&self) -> Found {
        let heap = self.heap.ok_or(NOT_FOLLOWED)?;
        self.is_window.then(|| Reading::plain(heap.grown_bytes)).ok_or(NO_WINDOW)
    }

    pub(super) fn lifetime(&self, fraction: f64) -> Found {
        let lifetimes =
            self.recorded.and_then(|it| it.lifetimes.first()).ok_or(Absence::NeverHit)?;
        let (value, accuracy) = lifetimes.quantile(fraction).ok_or(Absence::NeverHit)?;
        Ok(Reading::new(value, Measure::Plain, accuracy))
    }
}
