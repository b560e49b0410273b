//! The live blocks of each place, now and at the peak.

use super::batch::{Amount, Batch};
use super::history::History;
use crate::record::memory::SystemVec;
use crate::stats::heap::{HeapUse, ProcessHeap};

/// One place. A new peak costs nothing here: a row saves what it had then when it next changes.
#[derive(Clone, Copy, Default)]
struct Row {
    live: Amount,
    at_peak: Amount,
    /// The peak for which that was saved.
    peak_number: u64,
}

/// The accounts of a process, or of one thread during a capture.
pub struct Ledger {
    /// By place.
    rows: SystemVec<Row>,
    totals: Totals,
}

#[derive(Clone, Copy)]
struct Totals {
    live: i64,
    peak: i64,
    peak_number: u64,
    resets: u64,
    /// The bytes allocated so far, at the peak, and at the last reset.
    allocated: u64,
    peak_after: u64,
    start: u64,
    history: History,
}

impl Clone for Ledger {
    fn clone(&self) -> Ledger {
        Ledger { rows: self.rows.iter().copied().collect(), totals: self.totals }
    }
}

impl Ledger {
    pub(super) const fn new() -> Ledger {
        let (live, peak, peak_number, resets, history) = (0, 0, 0, 0, History::new());
        let totals = Totals {
            live,
            peak,
            peak_number,
            resets,
            allocated: 0,
            peak_after: 0,
            start: 0,
            history,
        };
        Ledger { rows: SystemVec::new(), totals }
    }

    pub(super) fn allocated(&self) -> u64 {
        self.totals.allocated
    }

    pub(super) fn apply(&mut self, batch: &Batch) {
        let before = self.totals.allocated;
        let [high, end] = [batch.allocated_at_high(), batch.allocated()].map(|it| before + it);
        self.note(before, high);
        batch.changes().for_each(|(place, [change, _])| self.change(place, change));
        self.note(high, high);
        let totals = &mut self.totals;
        if totals.live > totals.peak {
            (totals.peak, totals.peak_after) = (totals.live, high);
            totals.peak_number += 1;
        }
        batch.changes().for_each(|(place, [_, change])| self.change(place, change));
        self.note(high, end);
        self.totals.allocated = end;
    }

    fn note(&mut self, from: u64, to: u64) {
        let Totals { live, start, ref mut history, .. } = self.totals;
        history.note(from - start..=to - start, live.max(0) as u64);
    }

    fn change(&mut self, place: u32, change: Amount) {
        let missing = (place as usize + 1).saturating_sub(self.rows.len());
        self.rows.extend(std::iter::repeat_n(Row::default(), missing));
        let row = &mut self.rows[place as usize];
        if row.peak_number != self.totals.peak_number {
            (row.at_peak, row.peak_number) = (row.live, self.totals.peak_number);
        }
        row.live.bytes += change.bytes;
        row.live.blocks += change.blocks;
        self.totals.live += change.bytes;
    }

    pub(super) fn reset_peak(&mut self) {
        let totals = &mut self.totals;
        (totals.peak, totals.peak_after, totals.start) =
            (totals.live, totals.allocated, totals.allocated);
        (totals.peak_number, totals.resets) = (totals.peak_number + 1, totals.resets + 1);
        totals.history = History::new();
    }

    /// Resets the peak if that of `other` has been reset since the last call.
    pub(super) fn reset_peak_like(&mut self, other: &Ledger) {
        if self.totals.resets != other.totals.resets {
            self.reset_peak();
            self.totals.resets = other.totals.resets;
        }
    }

    pub(super) fn live_bytes(&self) -> i64 {
        self.totals.live
    }

    /// The whole heap, and the blocks of each place by its number. They are the net bytes of a capture if
    /// it `is_net`.
    pub fn figures(&self, is_net: bool) -> (ProcessHeap, Vec<HeapUse>) {
        let Totals { peak_number, allocated, peak_after, start, ref history, .. } = self.totals;
        let at_peak =
            |row: &Row| if row.peak_number == peak_number { row.at_peak } else { row.live };
        let peak = without_debts(self.rows.iter().map(at_peak).collect(), is_net);
        let live = without_debts(self.rows.iter().map(|row| row.live).collect(), is_net);
        let places = Vec::from_iter(peak.iter().zip(live).map(|(peak, live)| HeapUse {
            peak_bytes: peak.bytes as u64,
            peak_blocks: peak.blocks as u64,
            live_bytes: live.bytes as u64,
            live_blocks: live.blocks as u64,
            ..HeapUse::default()
        }));
        let mut all = HeapUse::default();
        places.iter().for_each(|place| all.merge(place));
        let (allocated, peak_after) = (allocated - start, peak_after - start);
        let (history, step) = history.up_to(allocated);
        (
            ProcessHeap { all, peak_after, allocated, history, step, ..ProcessHeap::default() },
            places,
        )
    }
}

/// `rows` with none below zero.
///
/// A row is below zero where a free has reached the ledger and its allocation has not. In a process, another
/// thread's batch has that. In a capture it came before, and to keep the sum `is_net`, the largest rows make
/// up for it.
fn without_debts(mut rows: Vec<Amount>, is_net: bool) -> Vec<Amount> {
    let mut debt: i64 = rows.iter().filter(|_| is_net).map(|row| (-row.bytes).max(0)).sum();
    let mut order = Vec::from_iter(rows.iter_mut());
    if debt > 0 {
        order.sort_by_key(|row| -row.bytes);
    }
    for row in order {
        let paid = row.bytes.clamp(0, debt);
        (row.bytes, debt) = ((row.bytes - paid).max(0), debt - paid);
        row.blocks = if row.bytes > 0 { row.blocks.max(1) } else { 0 };
    }
    rows
}
