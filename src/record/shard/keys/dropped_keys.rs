//! The keys that a shard has dropped, so that each is still counted once among the distinct ones.

use crate::record::memory::{Arena, Counter, GrowingArray};
use crate::stats::distinct::{Distinct, REGISTERS, register_of};

const IN_A_WORD: usize = size_of::<u64>();

/// The registers of a [`Distinct`], several to a word. They take no memory until a key is dropped.
pub struct DroppedKeys(GrowingArray<Counter>);

impl DroppedKeys {
    pub fn new() -> DroppedKeys {
        DroppedKeys(GrowingArray::new())
    }

    /// For the owner: adds the keys with these hashes.
    pub fn add(&self, hashes: impl Iterator<Item = u64>, arena: &mut Arena) {
        let words = self.0.reserve(REGISTERS / IN_A_WORD, arena);
        for (index, rank) in hashes.map(register_of) {
            let (word, shift) = (&words[index / IN_A_WORD], index % IN_A_WORD * 8);
            let rise = rank.saturating_sub((word.get() >> shift) as u8);
            word.add(u64::from(rise) << shift);
        }
    }

    /// For the owner: forgets all keys.
    pub fn clear(&self) {
        self.0.items().iter().for_each(Counter::clear);
    }

    /// The keys, if any have been dropped.
    pub fn read(&self) -> Option<Distinct> {
        let registers = Vec::from_iter(self.0.items().iter().flat_map(|it| it.get().to_le_bytes()));
        registers.iter().any(|&rank| rank > 0).then_some(Distinct::Registers(registers))
    }
}
