//! What one thread has allocated and freed since it last went to the ledger. Any thread can read it.

use crate::record::memory::Counter;

/// A batch ends when it has allocated this many bytes, or has freed them.
pub const LIMIT: u64 = 32 << 10;
/// The cells of a batch. Each has a bit in one word.
const CELLS: usize = u64::BITS as usize;
/// A batch also ends when it has this many places, so that finding a cell stays quick.
const PLACE_LIMIT: u32 = 48;
/// A change has its blocks in so many low bits, and its bytes above them.
const BLOCK_BITS: u32 = LIMIT.ilog2() + 3;

/// A number of bytes and of blocks, or a change of them.
#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub bytes: i64,
    pub blocks: i64,
}

impl Amount {
    fn unpacked(word: u64) -> Amount {
        let blocks = (word as i64) << (u64::BITS - BLOCK_BITS) >> (u64::BITS - BLOCK_BITS);
        Amount { bytes: (word as i64 - blocks) >> BLOCK_BITS, blocks }
    }
}

/// The change of one place.
#[derive(Default)]
pub struct Cell {
    /// The place, with the batch's `highs` above it as they were when the cell last changed.
    tag: Counter,
    change: Counter,
    /// What that was at the batch's highest moment, unless the cell has not changed since.
    change_at_high: Counter,
}

/// A batch.
pub struct Batch {
    /// An open hash table by place.
    cells: [Cell; CELLS],
    /// A bit for each cell that is in use.
    used: Counter,
    allocated: Counter,
    freed: Counter,
    /// The most that the live bytes have been above those at the start, before any of the frees.
    high: Counter,
    allocated_at_high: Counter,
    /// It rises by 2^32 at each new high.
    highs: Counter,
}

impl Default for Batch {
    fn default() -> Batch {
        let (used, allocated, freed, high, allocated_at_high) = Default::default();
        let (cells, highs) =
            (std::array::from_fn(|_| Cell::default()), Counter::starting_at(1 << 32));
        Batch { cells, used, allocated, freed, high, allocated_at_high, highs }
    }
}

impl Batch {
    /// The cell of `place`, if it is ready for a change.
    #[inline(always)]
    pub(super) fn cell(&self, place: u32) -> Option<&Cell> {
        let cell = &self.cells[place as usize % CELLS];
        (cell.tag.get() == self.highs.get() | u64::from(place)).then_some(cell)
    }

    /// Makes the cell of `place` ready, unless the batch has no room for it.
    pub(super) fn claim(&self, place: u32) -> Option<&Cell> {
        let (used, tag) = (self.used.get(), self.highs.get() | u64::from(place));
        let mut at = place as usize % CELLS;
        while used >> at & 1 == 1 && self.cells[at].tag.get() as u32 != place {
            at = (at + 1) % CELLS;
        }
        if used >> at & 1 == 0 && used.count_ones() == PLACE_LIMIT {
            return None;
        }
        let cell = &self.cells[at];
        if cell.tag.get() != tag {
            cell.change_at_high.set(cell.change.get());
            cell.tag.set(tag);
        }
        self.used.set(used | 1 << at);
        Some(cell)
    }

    /// Adds a block, and gives the bytes that the batch has allocated.
    #[inline(always)]
    pub(super) fn allocate(&self, cell: &Cell, size: usize) -> u64 {
        cell.change.add((size as u64) << BLOCK_BITS | 1);
        self.allocated.add(size as u64);
        self.allocated.get()
    }

    /// Takes a block away, and gives the bytes that the batch has freed.
    #[inline(always)]
    pub(super) fn free(&self, cell: &Cell, size: usize) -> u64 {
        cell.change.add(((size as u64) << BLOCK_BITS | 1).wrapping_neg());
        self.freed.add(size as u64);
        self.freed.get()
    }

    /// The bytes that the batch has allocated.
    #[inline(always)]
    pub(super) fn allocated(&self) -> u64 {
        self.allocated.get()
    }

    /// How much it has raised the live bytes.
    pub(super) fn net_bytes(&self) -> i64 {
        self.allocated.get().wrapping_sub(self.freed.get()) as i64
    }

    #[inline(always)]
    fn is_at_new_high(&self) -> bool {
        self.allocated.get() > self.freed.get() + self.high.get()
    }

    /// Before a free: remembers this moment if it is the highest. Each cell saves its part when it next changes.
    #[inline(always)]
    pub(super) fn mark_high(&self) {
        if self.is_at_new_high() {
            self.high.set(self.allocated.get() - self.freed.get());
            self.allocated_at_high.set(self.allocated.get());
            self.highs.add(1 << 32);
        }
    }

    fn used_cells(&self) -> impl Iterator<Item = &Cell> {
        let rest = |&bits: &u64| Some(bits & (bits - 1)).filter(|&rest| rest != 0);
        let all = std::iter::successors(Some(self.used.get()).filter(|&bits| bits != 0), rest);
        all.map(|bits| &self.cells[bits.trailing_zeros() as usize])
    }

    /// The bytes allocated up to the highest moment.
    pub(super) fn allocated_at_high(&self) -> u64 {
        if self.is_at_new_high() { self.allocated.get() } else { self.allocated_at_high.get() }
    }

    /// Each place, with its change up to the highest moment and its change after that.
    pub(super) fn changes(&self) -> impl Iterator<Item = (u32, [Amount; 2])> {
        let is_at_high = self.is_at_new_high();
        self.used_cells().map(move |cell| {
            let (tag, change) = (cell.tag.get(), cell.change.get());
            let has_changed_since = !is_at_high && tag >> 32 == self.highs.get() >> 32;
            let before = if has_changed_since { cell.change_at_high.get() } else { change };
            (tag as u32, [before, change.wrapping_sub(before)].map(Amount::unpacked))
        })
    }

    /// Starts the next batch.
    pub(super) fn clear(&self) {
        for cell in self.used_cells() {
            // No place has this number.
            cell.tag.set(u64::MAX);
            cell.change.set(0);
        }
        let Batch { used, allocated, freed, high, allocated_at_high, .. } = self;
        [used, allocated, freed, high, allocated_at_high].into_iter().for_each(|it| it.set(0));
    }
}
