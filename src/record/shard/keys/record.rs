//! One key of a shard, with its hits.

use std::cell::Cell;

use super::payload::Payload;
use crate::record::memory::sync::AtomicU64;
use crate::record::memory::sync::Ordering::{Acquire, Relaxed, Release};
use crate::record::memory::{
    Arena, AtomicRef, Counter, Critical, Entry, GrowingArray, SliceCell, Stored, out_of_line,
    zeroable,
};
use crate::record::shard::reconcile;
use crate::stats::key::{Key, MIX};
use crate::stats::key_counts::KeyRank;
use crate::stats::signed_sum::SignedSum;
use crate::stats::summary::{Summary, Totals};

/// The words of a key that are in the record itself. An integer has no more.
const INLINE_WORDS: usize = 2;

/// A key of any type. It lets the code for new keys be compiled once, and not for each type.
pub struct AnyKey<'a>(pub &'a dyn Fn(PutWord));

/// What a key gives its words to.
type PutWord<'a> = &'a mut dyn FnMut(u64);

#[diagnostic::do_not_recommend]
impl Key for AnyKey<'_> {
    fn words(&self, put: &mut impl FnMut(u64)) {
        (self.0)(put);
    }
}

/// The hash of `key`. Its top bits are the most even.
#[inline(always)]
pub fn hash_of<K: Key + ?Sized>(key: &K) -> u64 {
    let mut hash: u64 = 0;
    key.words(&mut |word| hash = (hash.rotate_left(26) ^ word).wrapping_mul(MIX));
    hash
}

zeroable! {
    /// What readers see of a key.
    pub struct Record<P: Payload> {
        first_words: [Counter; INLINE_WORDS],
        count: Counter,
        pub values: P,
        /// The bits of a [`SignedSum`] of the values, if they can be negative.
        by_sign: [Counter; 2],
        later_words: GrowingArray<Counter>,
        /// The number of the key's words, or 0 while the record has no key.
        key_len: AtomicU64,
        /// `KeyCount` describes these two.
        slack: Counter,
        weight_slack_bits: Counter,
        /// The record that was made before this one.
        pub older: AtomicRef<Record<P>>,
    }
}

zeroable! {
    /// What only the owner sees of a key.
    pub struct RecordCache<P: Payload> {
        hash: Cell<u64>,
        next_free: Cell<Option<&'static OwnedRecord<P>>>,
        /// 1 once values are left out of the distribution.
        is_without_distribution: Cell<u64>,
        later_words: SliceCell<Counter>,
        values: P::Cache,
    }
}

impl<P: Payload> Stored for Record<P> {
    type Cache = RecordCache<P>;
}

/// A record as its owner has it.
pub type OwnedRecord<P> = Entry<Record<P>>;

impl<P: Payload> OwnedRecord<P> {
    /// A record without a key, at the head of the list that starts at `newest`.
    pub fn new(newest: &AtomicRef<Record<P>>, arena: &mut Arena) -> &'static Self {
        let record: &Self = &arena.zeroed(1)[0];
        record.shared.older.store(newest.load());
        newest.store(Some(&record.shared));
        record
    }

    /// The hash of the key.
    pub fn hash(&self) -> u64 {
        self.cache.hash.get()
    }

    /// For a record without a key: the next such record.
    pub fn next_free(&self) -> Option<&'static Self> {
        self.cache.next_free.get()
    }

    /// Whether this record, which has a key, has this one.
    #[inline(always)]
    pub fn has_key<K: Key + ?Sized>(&self, key: &K) -> bool {
        // No key's words are a prefix of another's, so there is no length to compare.
        let (mut at, mut is_same) = (0, true);
        key.words(&mut |word| {
            is_same = is_same && self.word(at).is_some_and(|stored| stored.get() == word);
            at += 1;
        });
        is_same
    }

    #[inline(always)]
    fn word(&self, at: usize) -> Option<&Counter> {
        match at.checked_sub(INLINE_WORDS) {
            None => Some(&self.shared.first_words[at]),
            Some(later) => self.cache.later_words.get(later as u64),
        }
    }

    /// Gives a key to this record, which has none.
    pub fn set_key(&self, key: &AnyKey, slack: u64, weight_slack: f64, arena: &mut Arena) {
        let mut len: usize = 0;
        key.words(&mut |word| {
            self.word(len).inspect(|stored| stored.set(word));
            len += 1;
        });
        if len > INLINE_WORDS + self.cache.later_words.len() {
            self.cache.later_words.set(self.shared.later_words.reserve(len - INLINE_WORDS, arena));
            return self.set_key(key, slack, weight_slack, arena);
        }
        self.cache.hash.set(hash_of(key));
        self.shared.slack.set(slack);
        self.shared.weight_slack_bits.set(weight_slack.to_bits());
        self.shared.key_len.store(len as u64, Release);
    }

    /// Adds a hit, unless `value` needs more memory. It must be finite.
    #[inline(always)]
    pub fn try_add(&self, value: P::Value) -> bool {
        let is_added =
            self.shared.values.try_add(&self.cache.values, value) || try_extend(self, value);
        if is_added {
            self.shared.count(value);
        }
        is_added
    }

    /// Adds a hit. Without an arena, `value` and all later ones are left out of the distribution.
    pub fn add(&self, value: P::Value, arena: Option<&mut Arena>) {
        self.cache.is_without_distribution.set(arena.is_none().into());
        self.shared.values.add(&self.cache.values, value, arena);
        self.shared.count(value);
    }

    /// Takes the key and the hits away, and puts the record before `next_free`.
    pub fn clear(&self, next_free: Option<&'static Self>) {
        self.shared.key_len.store(0, Relaxed);
        self.shared.count.clear();
        self.shared.by_sign.iter().for_each(Counter::clear);
        self.shared.values.clear(&self.cache.values);
        self.cache.next_free.set(next_free);
    }
}

out_of_line! {
    fn try_extend<P: Payload>(record: &OwnedRecord<P>, value: P::Value) -> bool {
        let (values, cache) = (&record.shared.values, &record.cache.values);
        if record.cache.is_without_distribution.get() == 0 {
            return Critical::attempt(|| values.try_extend(cache, value));
        }
        values.add(cache, value, None);
        true
    }
}

impl<P: Payload> Record<P> {
    /// Counts a hit whose `value` is in the payload.
    #[inline(always)]
    fn count(&self, value: P::Value) {
        if let Some(value) = P::signed(value) {
            let part = &self.by_sign[usize::from(value.is_sign_negative())];
            part.set((f64::from_bits(part.get()) + value.abs()).to_bits());
        }
        self.count.add(1);
    }

    /// The sum of the values by sign, unless they are integers of which none is negative.
    pub fn by_sign(&self) -> Option<SignedSum> {
        let sum = SignedSum(self.by_sign.each_ref().map(|part| f64::from_bits(part.get())));
        (sum.0[1] > 0.0 || matches!(self.values.totals(), Totals::Float { .. }))
            .then(|| sum.finite())
    }

    /// Whether the record has a key.
    pub fn has_key(&self) -> bool {
        self.key_len.load(Acquire) != 0
    }

    /// The words of the key.
    pub fn words(&self) -> impl Iterator<Item = u64> {
        let len = self.key_len.load(Acquire) as usize;
        self.first_words.iter().chain(self.later_words.items()).take(len).map(Counter::get)
    }

    /// The hits and the totals of their values. It allocates nothing.
    pub fn summary(&self) -> Summary {
        let count = self.count.get();
        match P::HAS_VALUES {
            true => reconcile::with_count(count, self.values.totals()),
            false => Summary::counted(count),
        }
    }

    /// The summary, the slack and the weight slack. It allocates nothing.
    pub fn figures(&self) -> (Summary, u64, f64) {
        (self.summary(), self.slack.get(), f64::from_bits(self.weight_slack_bits.get()))
    }

    /// What decides whether the key is dropped, with the `position` at which the caller keeps it.
    pub fn rank(&self, position: usize) -> KeyRank {
        let (summary, slack, weight_slack) = self.figures();
        KeyRank::new(position, &summary, slack, weight_slack)
    }
}
