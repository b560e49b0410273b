//! Hits by key, in bounded memory.
//!
//! Each key has a [`Record`], which stays where it is. The owner finds records through an open hash
//! table, and readers follow a list. When a new key comes to a full shard, the rarest keys are dropped
//! and their records are used again. `stats::key_counts` says why that keeps every frequent or heavy key.

mod dropped_keys;
mod payload;
mod reading;
mod record;

use std::cell::Cell;
use std::iter::successors;

use dropped_keys::DroppedKeys;
pub use payload::{NoValues, Payload};
pub use record::AnyKey;
use record::{OwnedRecord, Record, hash_of};

use super::Shard;
use crate::record::memory::sync::AtomicBool;
use crate::record::memory::sync::Ordering::{Relaxed, SeqCst};
use crate::record::memory::{Arena, AtomicRef, SliceCell, Stored, SystemVec, zeroable};
use crate::stats::distinct::hash_of_words;
use crate::stats::key::Key;
use crate::stats::key_counts::{
    DISTRIBUTION_KEY_LIMIT, KEY_LIMIT, KeyRank, PROTECTED_KEYS, keys_to_drop,
};
use crate::stats::recorded::Recorded;
use crate::stats::series::Unit;
use crate::stats::summary::Summary;
use crate::sys::lock::Lock;

/// PERF: at this load consecutive integers never collide, so a lookup has no branch to mispredict.
const PLACES_FOR_A_KEY: usize = 4;

zeroable! {
    /// A shard of keys. `P` is what each key keeps of its values.
    pub struct KeyShard<P: Payload> {
        /// Set at the first hit. It is apart from the shard because a lock cannot move with its block.
        keys: AtomicRef<KeySet<P>>,
    }
}

/// What readers see of a shard's keys.
struct KeySet<P: Payload> {
    /// The list of all records, whether or not they have a key at present.
    newest: AtomicRef<Record<P>>,
    /// Whether there have been few enough keys for each to have a distribution.
    has_distributions: AtomicBool,
    /// The lock is held for taking keys away from records, and for reading the records.
    dropped: Lock<Dropped>,
    dropped_keys: DroppedKeys,
}

impl<P: Payload> KeySet<P> {
    fn records(&self) -> impl Iterator<Item = &'static Record<P>> {
        successors(self.newest.load(), |record| record.older.load())
    }
}

/// What is known of the keys that were dropped. `KeyCounts` describes these fields.
#[derive(Clone, Copy, Default)]
struct Dropped {
    other: Summary,
    floor: u64,
    weight_floor: f64,
}

zeroable! {
    /// The owner's way to the records of a [`KeyShard`].
    pub struct KeyIndex<P: Payload> {
        /// The hash table. Its length is zero or a power of two.
        places: SliceCell<Cell<Option<&'static OwnedRecord<P>>>>,
        /// Turns a hash into a place.
        shift: Cell<u64>,
        keys: Cell<u64>,
        /// The first of the records that have no key.
        free: Cell<Option<&'static OwnedRecord<P>>>,
        /// Copies of the floors in [`Dropped`], which a new key reads without the lock.
        floor: Cell<u64>,
        weight_floor_bits: Cell<u64>,
    }
}

impl<P: Payload> Stored for KeyShard<P> {
    type Cache = KeyIndex<P>;
}

impl<P: Payload> KeyIndex<P> {
    /// Adds a hit, if `key` is known and `value` needs no more memory.
    #[inline(always)]
    pub fn try_add<K: Key + ?Sized>(&self, key: &K, value: P::Value) -> bool {
        self.find(key).is_some_and(|record| record.try_add(value))
    }

    #[inline(always)]
    fn find<K: Key + ?Sized>(&self, key: &K) -> Option<&'static OwnedRecord<P>> {
        let mut place = hash_of(key).wrapping_shr(self.shift.get() as u32);
        loop {
            let record = self.places.get(place)?.get()?;
            if record.has_key(key) {
                return Some(record);
            }
            place = self.place_after(place);
        }
    }

    #[inline(always)]
    fn place_after(&self, place: u64) -> u64 {
        (place + 1) & (self.places.len() as u64 - 1)
    }

    fn insert(&self, record: &'static OwnedRecord<P>) {
        let mut place = record.hash() >> self.shift.get();
        while self.places.items()[place as usize].get().is_some() {
            place = self.place_after(place);
        }
        self.places.items()[place as usize].set(Some(record));
        self.keys.set(self.keys.get() + 1);
    }

    /// Empties the hash table, and gives the records that were in it.
    fn take_all(&self) -> SystemVec<&'static OwnedRecord<P>> {
        self.keys.set(0);
        self.places.items().iter().filter_map(Cell::take).collect()
    }

    fn make_room_for_one(&self, arena: &mut Arena) {
        let len = ((self.keys.get() as usize + 1) * PLACES_FOR_A_KEY).next_power_of_two().max(16);
        if len > self.places.len() {
            let records = self.take_all();
            self.places.set(arena.zeroed(len));
            self.shift.set((u64::BITS - len.ilog2()).into());
            records.iter().for_each(|record| self.insert(record));
        }
    }

    /// Takes the key and the hits away from `record`. The shard's lock must be held.
    fn release(&self, record: &'static OwnedRecord<P>) {
        record.clear(self.free.replace(Some(record)));
    }

    fn copy_floors(&self, dropped: &Dropped) {
        self.floor.set(dropped.floor);
        self.weight_floor_bits.set(dropped.weight_floor.to_bits());
    }
}

impl<P: Payload> KeyShard<P> {
    /// Adds a hit. `value` is finite.
    pub fn add(&self, index: &KeyIndex<P>, key: &AnyKey, value: P::Value, arena: &mut Arena) {
        let keys = self.keys.get_or_init(|| {
            let (has_distributions, dropped) = (AtomicBool::new(true), Lock::default());
            let (newest, dropped_keys) = (AtomicRef::new(), DroppedKeys::new());
            arena.leak(KeySet { newest, has_distributions, dropped, dropped_keys })
        });
        let record = index.find(key).unwrap_or_else(|| keys.add_key(index, key, arena));
        record.add(value, keys.has_distributions.load(Relaxed).then_some(arena));
    }
}

impl<P: Payload> KeySet<P> {
    fn add_key(
        &self,
        index: &KeyIndex<P>,
        key: &AnyKey,
        arena: &mut Arena,
    ) -> &'static OwnedRecord<P> {
        match index.keys.get() as usize {
            DISTRIBUTION_KEY_LIMIT => self.has_distributions.store(false, SeqCst),
            KEY_LIMIT => self.drop_rare_keys(index, arena),
            _ => {}
        }
        index.make_room_for_one(arena);
        let record = index.free.get().unwrap_or_else(|| OwnedRecord::new(&self.newest, arena));
        index.free.set(record.next_free());
        let weight_slack = f64::from_bits(index.weight_floor_bits.get());
        record.set_key(key, index.floor.get(), weight_slack, arena);
        index.insert(record);
        record
    }

    /// Keeps the most frequent half of the keys, and where there are values also the heaviest.
    fn drop_rare_keys(&self, index: &KeyIndex<P>, arena: &mut Arena) {
        let records = index.take_all();
        let rank = |(at, record): (usize, &&OwnedRecord<P>)| record.shared.rank(at);
        let mut ranks: SystemVec<KeyRank> = records.iter().enumerate().map(rank).collect();
        let count = KEY_LIMIT / 2 - if P::HAS_VALUES { PROTECTED_KEYS } else { 0 };
        let to_drop = keys_to_drop(&mut ranks, count);

        let hash = |rank: &KeyRank| hash_of_words(records[rank.position].shared.words());
        self.dropped_keys.add(to_drop.iter().map(hash), arena);
        let mut dropped = self.dropped.hold();
        for rank in to_drop {
            dropped.other.merge(&records[rank.position].shared.summary());
            dropped.floor = dropped.floor.max(rank.hits);
            dropped.weight_floor = dropped.weight_floor.max(rank.weight);
            index.release(records[rank.position]);
        }
        index.copy_floors(&dropped);
        drop(dropped);
        records.iter().filter(|record| record.shared.has_key()).for_each(|kept| index.insert(kept));
    }
}

impl<P: Payload> Shard for KeyShard<P> {
    fn clear(&self, index: &KeyIndex<P>) {
        let Some(keys) = self.keys.load() else { return };
        let records = index.take_all();
        let mut dropped = keys.dropped.hold();
        records.iter().for_each(|record| index.release(record));
        *dropped = Dropped::default();
        keys.dropped_keys.clear();
        index.copy_floors(&dropped);
        keys.has_distributions.store(true, Relaxed);
    }

    fn read(shards: impl Iterator<Item = &'static Self>, unit: Unit, recorded: &mut Recorded) {
        let sets = Vec::from_iter(shards.filter_map(|shard| shard.keys.load()));
        let counts = reading::counts(&sets, P::HAS_VALUES.then_some(unit));
        if !counts.is_empty() {
            recorded.add_keys(&counts);
        }
    }

    fn key_records(&self) -> usize {
        self.keys.load().map_or(0, |keys| keys.records().count())
    }
}
