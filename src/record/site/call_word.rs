//! Call words. A *call word* stands for all the calls that are open on a thread.
//!
//! ```text
//! word:  [ a hash of the open calls, 48 bits                  | 0    | clocked | depth, 14 bits ]
//! key:   [ the site's number, 20 bits | sampled | 27 at random | slow | 0       | 1              ]
//! ```
//!
//! Entering a call multiplies the word and adds the site's *key*, which raises the depth by one. So the
//! words of a caller and a callee give back the callee's key, and two words that do not belong together
//! give no site's key. That is how a reader tells a stack that it caught half-changed.
//!
//! A word that is `clocked`, a key that is `slow` and a stack that is too deep all put the lowest 16 bits
//! of the next word beyond any limit. So one comparison sends all three to the slow path.

use super::{Site, registry};
use crate::record::memory::sync::AtomicU64;
use crate::record::memory::sync::Ordering::{Acquire, Relaxed, Release};
use crate::record::memory::{Arena, AtomicRef, GrowingArray};
use crate::stats::key::MIX;

/// The words of this depth and of all greater ones hold this depth.
pub const DEEP: usize = (1 << 14) - 1;
const CLOCKED: u64 = 1 << 14;
const SLOW: u64 = 1 << 15;
const LOW_BITS: u64 = (1 << 16) - 1;
const SAMPLED: u64 = 1 << 43;
const NUMBER_SHIFT: u32 = 44;
/// It leaves the lowest 16 bits of a word as they are.
const MULTIPLIER: u64 = 0x6A09_0001;
/// The least number of counters in a stack. It matters where a call comes before most sites' constructors.
const LEAST_COUNTERS: u64 = 2048;

/// The sites that have keys, by their numbers. They are numbered from 0, as they are first called.
static KEYED: GrowingArray<AtomicRef<Site>> = GrowingArray::new();
static KEYS: AtomicU64 = AtomicU64::new(0);
static COUNTERS: AtomicU64 = AtomicU64::new(0);

/// A call word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word(pub u64);

impl Word {
    /// The word of a thread in which no sampled call is open.
    pub const ROOT: Word = Word(0);

    /// The word after entering the site with `key`, if [`Word::level`] of it is below [`DEEP`].
    #[inline(always)]
    pub fn quickly_enter(self, key: Key) -> Word {
        Word(self.0.wrapping_mul(MULTIPLIER).wrapping_add(key.0))
    }

    /// The word after entering the site with `key`.
    pub fn enter(self, key: Key) -> Word {
        self.quickly_enter(Key(key.0 & !LOW_BITS | u64::from(self.level() < DEEP)))
    }

    /// The site whose call made `word` of this word, if there is one.
    pub fn callee(self, word: Word) -> Option<&'static Site> {
        let number = word.0.wrapping_sub(self.0.wrapping_mul(MULTIPLIER)) >> NUMBER_SHIFT;
        let site = KEYED.get(number as i64)?.load()?;
        (self.enter(site.call_key.get()) == word).then_some(site)
    }

    /// The lowest 16 bits, which are the depth of a word that is neither clocked nor [`DEEP`].
    #[inline(always)]
    pub fn level(self) -> usize {
        (self.0 & LOW_BITS) as usize
    }

    /// The same calls, with one or more inside them that read the clock. Those are not on the stack.
    #[inline(always)]
    pub fn clocked(self) -> Word {
        Word(self.0 | CLOCKED)
    }

    /// The calls on the stack, without those inside them that read the clock.
    #[inline(always)]
    pub fn unclocked(self) -> Word {
        Word(self.0 & !CLOCKED)
    }

    /// Whether the innermost call is on the stack, so that the time now is left to the sampler.
    #[inline(always)]
    pub fn is_sampled(self) -> bool {
        self != Word::ROOT && self != self.clocked()
    }
}

/// A site's key, as it was at one moment.
#[derive(Clone, Copy)]
pub struct Key(u64);

impl Key {
    /// The site's number. It is below [`counters`] if the key is not slow.
    #[inline(always)]
    pub fn number(self) -> usize {
        (self.0 >> NUMBER_SHIFT) as usize
    }

    /// Whether a call of the site has ever been on a stack.
    pub fn is_given(self) -> bool {
        self.0 & !LOW_BITS != 0
    }

    /// Whether the site's calls read no clock.
    pub fn is_sampled(self) -> bool {
        self.0 & SAMPLED != 0
    }
}

/// Where a site keeps its key. Only the holder of the registry changes it.
pub struct CallKey(AtomicU64);

impl CallKey {
    /// The place of a key that is yet to be given.
    pub const fn new() -> CallKey {
        CallKey(AtomicU64::new(SLOW))
    }

    /// The key.
    #[inline(always)]
    pub fn get(&self) -> Key {
        Key(self.0.load(Relaxed))
    }

    /// Lets the site's calls take the inlined path, if they have a counter, or keeps them from it.
    pub(super) fn set_running(&self, is_running: bool) {
        let key = self.get();
        let is_quick = is_running && key.is_given() && key.number() < counters();
        self.0.store(key.0 & !LOW_BITS | if is_quick { 1 } else { SLOW }, Release);
    }
}

/// The number of counters in every stack. It is fixed before the first key is given.
pub fn counters() -> usize {
    COUNTERS.load(Acquire) as usize
}

/// The key of `site`, which is registered. There is none for a site after the first million.
pub fn key_of(site: &'static Site, is_sampled: bool) -> Option<Key> {
    if !Key(site.call_key.0.load(Acquire)).is_given() {
        // A crash is no time to work out a name.
        site.name();
        let _registry = registry::hold();
        let number = KEYS.load(Relaxed);
        if !site.call_key.get().is_given() && number >> (u64::BITS - NUMBER_SHIFT) == 0 {
            if number == 0 {
                let sites = registry::sites().count() as u64;
                COUNTERS.store(sites.max(LEAST_COUNTERS), Release);
            }
            let all = KEYED.reserve(number as usize + 1, &mut Arena::default());
            all[number as usize].store(Some(site));
            KEYS.store(number + 1, Relaxed);
            let mixed = (number + 1).wrapping_mul(MIX);
            let random = ((mixed ^ mixed >> 29).wrapping_mul(MIX) >> 37 | 1) << 16;
            let sampled = if is_sampled { SAMPLED } else { 0 };
            site.call_key.0.store(number << NUMBER_SHIFT | sampled | random | SLOW, Release);
            site.call_key.set_running(site.is_running());
        }
    }
    Some(site.call_key.get()).filter(|key| key.is_given())
}
