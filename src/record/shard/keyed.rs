//! Hits by key, in bounded memory.
//!
//! Records lie end to end in `store`: a [`Head`], then [`Figures`] if the probe takes values, then
//! the key's words. `index` is an open hash table of their offsets. When a key comes to a full
//! shard, the rarer half is folded into `other`; `stats::key_counts` says why that keeps every
//! frequent key. Only that and clearing move records, and both hold the table's key lock.

use std::collections::BTreeMap;

use super::Words;
use super::figures::{Figures, Form, plausible};
use crate::record::run::Run;
use crate::record::table::Table;
use crate::record::word::{self, Word};
use crate::stats::key::{Key, MIX};
use crate::stats::key_counts::{KEY_LIMIT, KeyCount, KeyCounts};
use crate::stats::key_text::KeyText;
use crate::stats::series::Unit;
use crate::stats::summary::Summary;

/// PERF: at this load consecutive integers never collide, so a lookup has no branch to mispredict.
const SLOTS_FOR_A_KEY: usize = 4;
/// Offset 0 marks a free slot, so `other` stands there as a record without a key.
const OTHER: usize = 0;

/// A shard of keys. `form` is that of the values throughout, or `None` if there are none.
#[derive(Debug, Default)]
#[repr(C)]
pub struct KeyedShard {
    index: Run,
    store: Run,
    /// Turns a hash into a slot of `index`.
    shift: Word,
    /// Words of `store` that hold records.
    used: Word,
    keys: Word,
    floor: Word,
}

#[repr(C)]
struct Head {
    count: Word,
    slack: Word,
    /// Words in the whole record.
    len: Word,
    hash: Word,
}

// SAFETY: `repr(C)`, and made of words.
unsafe impl Words for KeyedShard {}
// SAFETY: `repr(C)`, and made of words.
unsafe impl Words for Head {}

impl Head {
    fn most(&self) -> u64 {
        self.count.get() + self.slack.get()
    }
}

#[inline(always)]
fn key_offset(form: Option<Form>) -> usize {
    Head::LEN + if form.is_some() { Figures::LEN } else { 0 }
}

#[inline(always)]
fn hash_of<K: Key + ?Sized>(key: &K) -> u64 {
    let mut hash: u64 = 0;
    key.words(&mut |word| hash = (hash.rotate_left(26) ^ word).wrapping_mul(MIX));
    hash
}

/// The records of `store`, which is cut to its used length, with their offsets. `other` is first.
fn records(store: &[Word]) -> impl Iterator<Item = (usize, &[Word])> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (at, rest) = (next, store.get(next..).filter(|rest| rest.len() >= Head::LEN)?);
        let record = rest
            .get(..Head::of(rest).len.get() as usize)
            .filter(|record| record.len() >= Head::LEN)?;
        next += record.len();
        Some((at, record))
    })
}

#[inline(always)]
fn count_hit(record: &[Word], value: Option<(Form, u64)>) {
    let (head, rest) = Head::split(record);
    if let Some((form, bits)) = value {
        let figures = Figures::of(rest);
        if !figures.try_add(form, bits) {
            figures.add(form, bits);
        }
    }
    head.count.add(1);
}

impl KeyedShard {
    /// Adds a hit, with a finite value if the probe takes any, if `key` is known.
    #[inline(always)]
    pub fn try_add<K: Key + ?Sized>(&self, key: &K, value: Option<(Form, u64)>) -> bool {
        let mut slot = hash_of(key).wrapping_shr(self.shift.own() as u32);
        while let Some(at @ 1..) = self.index.get(slot as i64).map(Word::own) {
            let Some((record, rest)) =
                self.store.words().get(at as usize..).and_then(|rest| {
                    rest.split_at_checked(key_offset(value.map(|(form, _)| form)))
                })
            else {
                break;
            };
            // No key's words are a prefix of another's, so there is no length to compare.
            let (mut stored, mut same) = (rest.iter(), true);
            key.words(&mut |word| same = same && stored.next().map(Word::own) == Some(word));
            if same {
                count_hit(record, value);
                return true;
            }
            slot = self.slot_after(slot);
        }
        false
    }

    /// Adds a hit, with a finite value if the probe takes any. `table` holds this shard.
    pub fn add<K: Key + ?Sized>(&self, key: &K, value: Option<(Form, u64)>, table: &Table) {
        if self.try_add(key, value) {
            return;
        }
        let form = value.map(|(form, _)| form);
        let mut len = key_offset(form);
        key.words(&mut |_| len += 1);
        let (at, record) = self.make_room(len, form, table);
        let mut free = record[key_offset(form)..].iter();
        key.words(&mut |word| free.next().into_iter().for_each(|free| free.set(word)));
        Head::of(record).hash.set(hash_of(key));
        count_hit(record, value);
        self.used.publish((at + len) as u64);
        self.enter(at, record);
    }

    /// The offset and the words of a new record.
    fn make_room(&self, len: usize, form: Option<Form>, table: &Table) -> (usize, &[Word]) {
        if self.used.get() == 0 {
            self.store.reserve(key_offset(form), &table.arena);
            Head::of(self.store.words()).len.set(key_offset(form) as u64);
            self.used.publish(key_offset(form) as u64);
        }
        if self.keys.get() == KEY_LIMIT as u64 {
            let _moving = table.keys.hold();
            self.fold_rarer_half(form);
        }
        self.keys.add(1);
        let slots = (self.keys.get() as usize * SLOTS_FOR_A_KEY).next_power_of_two().max(16);
        if self.shift.get() == 0 || slots as u64 > self.slots() {
            self.index.cover(0..=slots as i64 - 1, 0..=slots as i64 - 1, &table.arena);
            self.shift.set((64 - slots.ilog2()).into());
            self.rebuild_index();
        }
        let at = self.used.get() as usize;
        self.store.reserve(at + len, &table.arena);
        let record = &self.store.words()[at..at + len];
        word::clear(record);
        Head::of(record).len.set(len as u64);
        Head::of(record).slack.set(self.floor.get());
        (at, record)
    }

    #[inline(always)]
    fn slots(&self) -> u64 {
        self.index.words().len() as u64
    }

    #[inline(always)]
    fn slot_after(&self, slot: u64) -> u64 {
        (slot + 1) & self.slots().wrapping_sub(1)
    }

    fn keyed_records(&self) -> impl Iterator<Item = (usize, &[Word])> {
        records(&self.store.words()[..self.used.get() as usize]).filter(|&(at, _)| at != OTHER)
    }

    fn enter(&self, at: usize, record: &[Word]) {
        let index = self.index.words();
        let mut slot = Head::of(record).hash.get() >> self.shift.get();
        while index[slot as usize].get() != 0 {
            slot = self.slot_after(slot);
        }
        index[slot as usize].set(at as u64);
    }

    fn rebuild_index(&self) {
        self.index.words().iter().for_each(|slot| slot.set(0));
        self.keyed_records().for_each(|(at, record)| self.enter(at, record));
    }

    fn fold_rarer_half(&self, form: Option<Form>) {
        let reaches_half = |cut: u64| {
            self.keyed_records().filter(|(_, record)| Head::of(record).most() <= cut).count()
                >= KEY_LIMIT / 2
        };
        // Gallop and then bisect to the median, which is mostly just above the last one.
        let (mut below, mut cut) = (self.floor.get(), self.floor.get() + 1);
        while !reaches_half(cut) {
            (below, cut) = (cut, cut + 2 * (cut - below));
        }
        while cut - below > 1 {
            let middle = below.midpoint(cut);
            if reaches_half(middle) { cut = middle } else { below = middle }
        }

        let store = self.store.words();
        let (other, other_figures) = Head::split(store);
        let (mut used, mut keys) = (key_offset(form), 0);
        for (_, record) in self.keyed_records() {
            let (head, figures) = Head::split(record);
            if head.most() > cut {
                record.iter().zip(&store[used..]).for_each(|(from, to)| to.set(from.get()));
                (used, keys) = (used + record.len(), keys + 1);
            } else {
                other.count.add(head.count.get());
                form.inspect(|&form| Figures::of(other_figures).absorb(form, Figures::of(figures)));
            }
        }
        self.used.publish(used as u64);
        self.keys.set(keys);
        self.floor.set(cut);
        self.rebuild_index();
    }

    /// Forgets all keys, and keeps the memory. `table` holds this shard.
    pub fn clear(&self, table: &Table) {
        let _moving = table.keys.hold();
        [&self.used, &self.keys, &self.floor].iter().for_each(|word| word.set(0));
        word::clear(self.index.words());
        word::clear(self.store.words());
    }

    /// The words that [`KeyedShard::copy_into`] needs at present.
    pub fn stored_len(&self) -> usize {
        self.used.get() as usize
    }

    /// With the key lock held: copies the records if `copy` has room, and gives the floor.
    pub fn copy_into(&self, copy: &mut Vec<Word>, form: Option<Form>) -> Option<u64> {
        let used = self.used.observe() as usize;
        if used > copy.capacity() {
            return None;
        }
        let store = self.store.read().1;
        copy.extend(store.iter().take(used).map(|word| Word(word.get().into())));
        // Word by word, a sum may have been copied half-way through a carry.
        if matches!(form, Some(Form::Unsigned | Form::Signed)) {
            for (at, record) in records(copy).filter(|(_, record)| record.len() >= key_offset(form))
            {
                let live = Figures::of(&store[at + Head::LEN..]);
                Figures::of(&record[Head::LEN..]).sum.copy_int(&live.sum);
            }
        }
        Some(self.floor.get())
    }
}

/// The keys in a copy of a shard's records.
pub fn decode(copy: &[Word], floor: u64, values: Option<(Form, Unit)>) -> KeyCounts {
    let form = values.map(|(form, _)| form);
    let mut counts = KeyCounts {
        unit: values.map(|(_, unit)| unit),
        keys: BTreeMap::new(),
        other: Summary::default(),
        floor,
        weight_floor: 0.0,
    };
    for (_, record) in records(copy).filter(|(_, record)| record.len() >= key_offset(form)) {
        let (head, rest) = Head::split(record);
        let summary = match form {
            Some(form) => plausible(head.count.get(), Figures::of(rest).totals(form)),
            None => Summary::counted(head.count.get()),
        };
        match KeyText::decode(&mut record[key_offset(form)..].iter().map(Word::get)) {
            _ if summary.count == 0 => {}
            Some(key) => {
                // A `u128` and a `u8` of one value are stored apart.
                let slack = head.slack.get();
                counts.add_key(key, KeyCount { summary, slack, ..KeyCount::default() });
            }
            None => counts.other.merge(&summary),
        }
    }
    counts
}
