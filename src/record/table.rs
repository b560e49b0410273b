//! One thread's shards, side by side in a block of words.
//!
//! A shard has the same offset in every table. The block's first word is the gate: the hot path may
//! use any offset below it. Whoever zeroes a site raises the epoch and then shuts every gate, which
//! sends each owner to [`Table::open`] to clear its own shards. Until it has, readers skip them.
//!
//! Unsafe code: `block` is zero or the address of words from `arena` whose header gives their number.
#![allow(unsafe_code)]

use super::atomic::{Ordering, fence};
use super::memory::{Arena, LINE, address_of, words_at};
use super::word::{self, Word};
use crate::sys::lock::Lock;

const GATE: usize = 0;
const LEN: usize = 1;
/// The least offset of a shard.
pub const FIRST_OFFSET: usize = LINE;

/// A thread's shards, or those of a `capture`.
#[derive(Default)]
pub struct Table {
    block: Word,
    /// The end of the last shard that the owner has asked for.
    used: Word,
    /// The epoch up to which zeroed shards have been cleared.
    cleared: Word,
    pub arena: Arena,
    /// Held to move keys, and to copy them. It is not in a shard, which growth would copy.
    pub keys: Lock,
}

impl Table {
    /// The block: a header, then the shards. An outgrown one stays readable.
    pub fn block(&self) -> &[Word] {
        match self.block.observe() {
            0 => &[],
            // SAFETY: a block is published after its header, and lives as long as the arena.
            block => unsafe { words_at(block, words_at(block, FIRST_OFFSET)[LEN].get() as usize) },
        }
    }

    /// Whether the shards of a site that was zeroed at `epoch` have been cleared since.
    pub fn has_cleared(&self, epoch: u64) -> bool {
        self.cleared.observe() >= epoch
    }

    /// For any thread, after raising the epoch: sends the owner's next hit to [`Table::open`].
    pub fn shut(&self) {
        fence(Ordering::SeqCst);
        if let Some(gate) = self.block().get(GATE) {
            gate.announce(0);
        }
    }

    /// For the owner: makes room for shards up to `end`, brings the table up to `epoch`, and opens
    /// the gate. `clear` must clear the shards of sites that were zeroed after its second argument.
    pub fn open(&self, end: usize, epoch: &Word, clear: impl Fn(&[Word], u64)) -> &[Word] {
        let used = end.max(self.used.get() as usize);
        self.used.set(used as u64);
        let block = if used > self.block().len() { self.grow(used) } else { self.block() };
        loop {
            let present = epoch.observe();
            if present != self.cleared.get() {
                clear(block, self.cleared.get());
                self.cleared.publish(present);
            } else if block[GATE].get() == used as u64 {
                return block;
            }
            block[GATE].announce(used as u64);
            // Either `shut` comes after this store, or the epoch that went before it is seen next.
            fence(Ordering::SeqCst);
        }
    }

    #[cold]
    fn grow(&self, least: usize) -> &[Word] {
        let old = self.block();
        let block = self.arena.words(least.max(2 * old.len()).max(8 * LINE));
        word::copy(old.get(FIRST_OFFSET..).unwrap_or(&[]), &block[FIRST_OFFSET..]);
        block[LEN].set(block.len() as u64);
        self.block.publish(address_of(block));
        block
    }
}

/// The `len` words at `offset` in the block at `block`, if its gate lets them through.
///
/// # Safety
///
/// `block` must point to a word of 0, or to a block that [`Table::open`] returned and whose table
/// outlives `'a`. `len` must be at most the length of the shard at `offset`.
#[inline(always)]
pub unsafe fn through_gate<'a>(block: *const Word, offset: u32, len: usize) -> Option<&'a [Word]> {
    // SAFETY: a gate is the end of a shard within the block, and shards do not overlap, so one that
    // starts below the gate ends within the block.
    unsafe {
        (u64::from(offset) < (*block.add(GATE)).get())
            .then(|| std::slice::from_raw_parts(block.add(offset as usize), len))
    }
}
