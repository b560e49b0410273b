//! The shard of a line that allocates.

use super::tally::TallyCache;
use super::{Shard, ShardMemory, TallyShard};
use crate::record::memory::{Counter, Stored, zeroable};
use crate::stats::heap::add_lifetimes;
use crate::stats::recorded::Recorded;
use crate::stats::series::Unit;

zeroable! {
    /// What one thread has seen of the blocks of one line: those that it allocated, and those that it freed.
    pub struct BlockShard {
        pub resizes: Counter,
        pub temporary: Counter,
        values: [TallyShard<u64>; 2],
    }
}

/// The two distributions of a [`BlockShard`].
#[derive(Clone, Copy)]
pub enum BlockValue {
    Size,
    Lifetime,
}

impl Stored for BlockShard {
    type Cache = [TallyCache<u64>; 2];
}

impl BlockShard {
    /// Adds `value`, in the common case.
    #[inline(always)]
    pub fn try_add(&self, cache: &[TallyCache<u64>; 2], of: BlockValue, value: u64) -> bool {
        self.values[of as usize].try_add(&cache[of as usize], value)
    }

    /// Adds `value`.
    pub fn add(
        &self,
        cache: &[TallyCache<u64>; 2],
        of: BlockValue,
        value: u64,
        memory: &mut ShardMemory,
    ) {
        self.values[of as usize].add(&cache[of as usize], value, true, memory);
    }
}

impl Shard for BlockShard {
    fn clear(&self, cache: &Self::Cache) {
        self.values.iter().zip(cache).for_each(|(values, cache)| values.clear(cache));
        self.resizes.clear();
        self.temporary.clear();
    }

    fn read(shards: impl Iterator<Item = &'static Self>, unit: Unit, recorded: &mut Recorded) {
        let (shards, mut lifetimes) = (Vec::from_iter(shards), Recorded::default());
        let of = |value: BlockValue| shards.iter().map(move |shard| &shard.values[value as usize]);
        TallyShard::read(of(BlockValue::Size), unit, recorded);
        TallyShard::read(of(BlockValue::Lifetime), unit, &mut lifetimes);
        add_lifetimes(&mut recorded.lifetimes, &lifetimes.series);
        recorded.own.heap.resizes += shards.iter().map(|it| it.resizes.get()).sum::<u64>();
        recorded.own.heap.temporary += shards.iter().map(|it| it.temporary.get()).sum::<u64>();
    }
}
