//! The accounts of live blocks that `Heap` keeps. A *place* is a number here, which `tree::places` gives.
//!
//! ```text
//! block ── trailer ── place ──► this thread's batch ──(every 32 KiB)──► the process's ledger
//! ```
//!
//! An allocation or a free only adds to its thread's [`Batch`], with plain stores. A batch is applied to the
//! one [`Ledger`] under a lock, once it has allocated or freed 32 KiB. So the ledger sees a true order of
//! batches, in which each thread is at most that far behind, and its rows always add up. A batch remembers
//! its own highest moment, which makes the peak exact on one thread.

mod batch;
mod history;
mod ledger;
pub mod trailer;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

pub use batch::Batch;
pub use ledger::Ledger;

use super::memory::Critical;
use crate::sys::lock::Lock;
use trailer::Trailer;

/// How long a reader waits for the ledger. A caught signal can hold its holder up for a second.
const PATIENCE: Duration = Duration::from_secs(3);

static LEDGER: Lock<Ledger> = Lock::new(Ledger::new());
static IS_INSTALLED: AtomicBool = AtomicBool::new(false);

/// Whether `Heap` has been seen to be in use.
pub fn is_installed() -> bool {
    IS_INSTALLED.load(Relaxed)
}

/// Takes note that it is.
pub fn mark_installed() {
    if !is_installed() {
        IS_INSTALLED.store(true, Relaxed);
    }
}

/// A copy of the ledger, to which the `batches` of all threads have been applied as they are now.
pub fn read(batches: impl Iterator<Item = &'static Batch>) -> Option<Ledger> {
    let _section = Critical::enter();
    let held = LEDGER.hold_within(PATIENCE)?;
    let mut ledger = held.clone();
    batches.for_each(|batch| ledger.apply(batch));
    Some(ledger)
}

/// The bytes that are live with the `batches` of all threads, if `Heap` is in use.
pub fn live_bytes(batches: impl Iterator<Item = &'static Batch>) -> Option<u64> {
    let _section = Critical::enter();
    let ledger = is_installed().then(|| LEDGER.hold_within(PATIENCE))??;
    Some((ledger.live_bytes() + batches.map(Batch::net_bytes).sum::<i64>()).max(0) as u64)
}

/// Makes what is live now the peak. The calling thread's batch must be empty.
pub fn reset_peak() {
    Critical::hold(&LEDGER).reset_peak();
}

/// In a forked child: starts a new ledger. A thread of the parent may have been changing the old one.
pub fn forget_parent() {
    std::mem::forget(std::mem::replace(&mut *LEDGER.hold(), Ledger::new()));
}

/// One thread's part of the accounts.
pub struct Books {
    batch: &'static Batch,
    /// The bytes that the process had allocated when the batch began.
    clock: u64,
    /// What tells the block that this thread allocated last from any other.
    latest: u64,
    /// The ledger of each open capture, and its number.
    captures: Vec<(u64, Ledger)>,
}

impl Books {
    /// Those of the thread with this `batch`.
    pub fn new(batch: &'static Batch) -> Books {
        Books { batch, clock: 0, latest: 0, captures: Vec::new() }
    }

    /// Adds the block at `address` to `place`, and gives what its trailer must say.
    #[inline(always)]
    pub fn allocate(&mut self, place: u32, address: usize, size: usize) -> Trailer {
        let cell = self.batch.cell(place).unwrap_or_else(|| self.claim(place));
        let allocated = self.batch.allocate(cell, size);
        let birth = self.clock + allocated;
        self.latest = birth.rotate_left(32) ^ address as u64;
        if allocated >= batch::LIMIT {
            self.flush();
        }
        Trailer { place, birth }
    }

    /// Takes a block from its place. Gives its lifetime, and whether it was this thread's latest.
    #[inline(always)]
    pub fn free(
        &mut self,
        Trailer { place, birth }: Trailer,
        address: usize,
        size: usize,
    ) -> (u64, bool) {
        self.batch.mark_high();
        let cell = self.batch.cell(place).unwrap_or_else(|| self.claim(place));
        let lifetime = (self.clock + self.batch.allocated()).saturating_sub(birth);
        if self.batch.free(cell, size) >= batch::LIMIT {
            self.flush();
        }
        (lifetime, self.latest == birth.rotate_left(32) ^ address as u64)
    }

    #[inline(never)]
    fn claim(&mut self, place: u32) -> &'static batch::Cell {
        self.batch.claim(place).unwrap_or_else(|| {
            self.flush();
            self.claim(place)
        })
    }

    /// Applies the batch, and starts the next.
    #[cold]
    pub fn flush(&mut self) {
        if !is_installed() {
            return;
        }
        let mut ledger = Critical::hold(&LEDGER);
        for (_, capture) in &mut self.captures {
            capture.reset_peak_like(&ledger);
            capture.apply(self.batch);
        }
        ledger.apply(self.batch);
        self.batch.clear();
        self.clock = ledger.allocated();
    }

    /// Before the books go to another thread.
    pub fn end_thread(&mut self) {
        self.flush();
        self.captures.clear();
    }

    /// Starts a ledger of this thread alone, and gives its number. It uses the global allocator.
    pub fn open_capture(&mut self) -> u64 {
        static CAPTURES: AtomicU64 = AtomicU64::new(0);
        self.flush();
        let number = CAPTURES.fetch_add(1, Relaxed);
        self.captures.push((number, Ledger::new()));
        number
    }

    /// Ends the ledger with that number.
    pub fn close_capture(&mut self, number: u64) -> Option<Ledger> {
        self.flush();
        let at = self.captures.iter().position(|&(open, _)| open == number)?;
        Some(self.captures.remove(at).1)
    }
}
