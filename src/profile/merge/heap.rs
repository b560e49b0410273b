//! Which process's peak a sum of profiles has.

use crate::stats::heap::ProcessHeap;

/// The side of a sum whose rows must forget their blocks at the peak.
#[derive(Clone, Copy, PartialEq)]
pub enum Lesser {
    Sum,
    Added,
}

/// Adds the heap of one more profile to `sum`. Gives the side that does not have the peak, and whether its
/// live bytes are outdated too, because the other side is the same process later on.
pub fn add(sum: &mut Option<ProcessHeap>, added: Option<ProcessHeap>) -> Option<(Lesser, bool)> {
    let added = added?;
    let Some(known) = sum.take() else {
        *sum = Some(added);
        return None;
    };
    let process = |heap: &ProcessHeap| (heap.started_micros, heap.pid);
    let is_same = process(&known) == process(&added) && !known.is_sum && !added.is_sum;
    let rank = |heap: &ProcessHeap| {
        (
            if is_same { heap.allocated } else { 0 },
            heap.all.peak_bytes,
            process(heap),
            heap.allocated,
        )
    };
    let (side, mut lesser, mut greater) = match rank(&added) > rank(&known) {
        true => (Lesser::Sum, known, added),
        false => (Lesser::Added, added, known),
    };
    lesser.all.forget(is_same);
    greater.all.merge(&lesser.all);
    *sum = Some(ProcessHeap { is_sum: !is_same, ..greater });
    Some((side, is_same))
}
