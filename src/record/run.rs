//! Words indexed by a range of integers that can widen in either direction.
//!
//! Unsafe code: a run's addresses point into the arena given to [`Run::cover`], which is always the
//! arena of whatever holds the run, and so lives as long as the run does.
#![allow(unsafe_code)]

use std::ops::RangeInclusive;

use super::memory::{Arena, LINE, address_of, words_at};
use super::word::{self, Word};

const WORD_BYTES: u64 = size_of::<Word>() as u64;
/// A block's first index and length, which readers need as a pair, come before its words.
const HEADER: usize = 2;

/// A run of words. All zeros is the empty run.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Run {
    /// The address that index 0 would have.
    origin: Word,
    first: Word,
    len: Word,
    /// The only field for readers. An outgrown block stays readable, with the counts it had.
    block: Word,
}

impl Run {
    /// For the owner: the word at `index`, if the run covers it.
    #[inline(always)]
    pub fn get(&self, index: i64) -> Option<&Word> {
        let covered = (index as u64).wrapping_sub(self.first.own()) < self.len.own();
        // SAFETY: the run covers `index`.
        covered.then(|| unsafe { self.get_unchecked(index) })
    }

    /// For the owner: the word at `index`.
    ///
    /// # Safety
    ///
    /// The run must cover `index`.
    #[inline(always)]
    pub unsafe fn get_unchecked(&self, index: i64) -> &Word {
        let address = self.origin.own().wrapping_add((index as u64).wrapping_mul(WORD_BYTES));
        // SAFETY: a covered index lies in the present block.
        unsafe { &words_at(address, 1)[0] }
    }

    /// For the owner: all the words.
    #[inline(always)]
    pub fn words(&self) -> &[Word] {
        match self.len.own() as usize {
            0 => &[],
            // SAFETY: the present block has `len` words after its header.
            len => unsafe { words_at(self.block.own() + HEADER as u64 * WORD_BYTES, len) },
        }
    }

    /// For any thread: the first index and the words.
    pub fn read(&self) -> (i64, &[Word]) {
        match self.block.observe() {
            0 => (0, &[]),
            // SAFETY: a block is published after its header, and has the length that this gives.
            block => unsafe {
                let header = words_at(block, HEADER);
                (
                    header[0].get() as i64,
                    &words_at(block, HEADER + header[1].get() as usize)[HEADER..],
                )
            },
        }
    }

    /// For any thread: each index whose word is not zero, with that word.
    pub fn filled(&self) -> impl Iterator<Item = (i64, u64)> + '_ {
        let (first, words) = self.read();
        (first..).zip(words.iter().map(Word::observe)).filter(|&(_, word)| word != 0)
    }

    /// For the owner: widens the run to cover `wanted` too, and at least doubles it if it must grow,
    /// as far as `limits` allow.
    pub fn cover(&self, wanted: RangeInclusive<i64>, limits: RangeInclusive<i64>, arena: &Arena) {
        let (mut first, mut last) = wanted.into_inner();
        if self.get(first).is_some() && self.get(last).is_some() {
            return;
        }
        let (old_first, old) = self.read();
        let spare = old.len().max(LINE - HEADER) as i64;
        let (old_first, old_last) = if old.is_empty() {
            (first, first - 1)
        } else {
            (old_first, old_first + old.len() as i64 - 1)
        };
        first = if first < old_first {
            first.min((old_first - spare).max(*limits.start()))
        } else {
            old_first
        };
        last = if last > old_last {
            last.max((old_last + spare).min(*limits.end()))
        } else {
            old_last
        };

        let len = (last - first + 1) as usize;
        let block = arena.words(HEADER + len);
        block[0].set(first as u64);
        block[1].set(len as u64);
        word::copy(old, &block[HEADER + (old_first - first) as usize..]);
        self.origin.set(
            address_of(&block[HEADER..]).wrapping_sub((first as u64).wrapping_mul(WORD_BYTES)),
        );
        self.first.set(first as u64);
        self.len.set(len as u64);
        self.block.publish(address_of(block));
    }

    /// For the owner: makes the run cover the indices below `len`.
    pub fn reserve(&self, len: usize, arena: &Arena) {
        self.cover(0..=len as i64 - 1, 0..=i64::MAX, arena);
    }
}
