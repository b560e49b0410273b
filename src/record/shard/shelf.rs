//! Shelves. A *shelf* holds all the shards of one thread, or those of one `capture`.
//!
//! No other thread writes a shard, not even to zero it. Instead, zeroing marks the site with a new
//! *epoch*, which is a number that only rises, and closes the gate of every shelf. That sends each
//! owner's next hit to [`Shelf::open`], where it clears its own shards. Until it has, readers skip them.

use super::Shard;
use crate::record::memory::sync::Ordering::{Acquire, Relaxed, Release, SeqCst};
use crate::record::memory::sync::{AtomicU64, fence};
use crate::record::memory::{Arena, Block, Counter, Entry, Pooled, SharedBlock, Slot};

/// What any thread can see of a shelf.
#[derive(Default)]
pub struct SharedShelf {
    block: SharedBlock,
    /// The epoch up to which the shards of zeroed sites have been cleared.
    cleared: AtomicU64,
    size: Counter,
}

impl SharedShelf {
    /// The shard of `slot`, if the shelf has one.
    pub fn get<S: Shard>(&self, slot: &Slot<S>) -> Option<&'static S> {
        self.block.get(slot)
    }

    /// Whether the shards of a site that was zeroed at `epoch` have been cleared since.
    pub fn has_cleared(&self, epoch: u64) -> bool {
        self.cleared.load(Acquire) >= epoch
    }

    /// After raising the epoch: sends the owner's next hit to [`Shelf::open`].
    pub fn close_gate(&self) {
        fence(SeqCst);
        self.block.close_gate();
    }

    /// The bytes that the shelf has taken from the system.
    pub fn size(&self) -> usize {
        self.size.get() as usize
    }
}

/// Where the shards of one shelf get their memory.
#[derive(Default)]
pub struct ShardMemory {
    pub arena: Arena,
    /// The part of the budget for tallies that has been spent.
    pub(super) tally_counters: usize,
}

/// A shelf, as its owner has it.
pub struct Shelf {
    block: Block,
    memory: ShardMemory,
    shared: &'static SharedShelf,
}

impl Pooled for Shelf {
    type Shared = SharedShelf;

    fn new(shared: &'static SharedShelf) -> Shelf {
        Shelf { block: Block::new(&shared.block), memory: ShardMemory::default(), shared }
    }
}

impl Shelf {
    /// What any thread can see of this shelf.
    pub fn shared(&self) -> &'static SharedShelf {
        self.shared
    }

    /// The block that holds the shards.
    pub fn block(&self) -> &Block {
        &self.block
    }

    /// Makes room for the shard of `slot`. Call [`Shelf::open`] next.
    #[inline]
    pub fn reserve<S: Shard>(&mut self, slot: &Slot<S>) {
        self.block.reserve(slot, &mut self.memory.arena);
    }

    /// Brings the shelf up to the epoch in `zeroed`, and opens its gate. `clear` must clear the shards
    /// of the sites that were zeroed after the epoch that it is given.
    pub fn open(&mut self, zeroed: &AtomicU64, clear: impl Fn(&Block, u64)) {
        loop {
            let (epoch, cleared) = (zeroed.load(Acquire), self.shared.cleared.load(Relaxed));
            if epoch != cleared {
                clear(&self.block, cleared);
                self.shared.cleared.store(epoch, Release);
            }
            if self.block.open_gate() {
                return;
            }
            // Either `close_gate` comes after the opening, or the next turn sees the epoch before it.
            fence(SeqCst);
        }
    }

    /// Lets `write` change the shard of `slot`, for which there must be room.
    #[inline]
    pub fn write<S: Shard>(
        &mut self,
        slot: &Slot<S>,
        write: impl FnOnce(&Entry<S>, &mut ShardMemory),
    ) {
        write(self.block.get(slot).expect("room has been reserved"), &mut self.memory);
        self.shared.size.set(self.memory.arena.size() as u64);
    }
}
