//! Shards: one thread's data for one site and one lane.
//!
//! A shard is a run of words, all zero at first, seen through one of the types here. Each has a
//! `try_add` for the common case, which is inlined into the probed code and may decline, and an
//! `add` for every case.
//!
//! Unsafe code: [`Words`] types are made of words alone, so any words can be seen as one.
#![allow(unsafe_code)]

pub mod figures;
pub mod float;
pub mod histogram;
pub mod int;
pub mod keyed;
pub mod tally;

use super::word::Word;

/// A struct that is a view of words.
///
/// # Safety
///
/// It must be `repr(C)`, and made of nothing but [`Word`]s.
pub unsafe trait Words: Sized {
    /// The number of words.
    const LEN: usize = size_of::<Self>() / size_of::<Word>();

    /// The first of `words` as this type, and the rest. Types that keep addresses rely on their
    /// words being zero at first and never being seen as another type.
    #[inline(always)]
    fn split(words: &[Word]) -> (&Self, &[Word]) {
        let (ours, rest) = words.split_at(Self::LEN);
        // SAFETY: there are enough words, and `Self` is nothing else.
        (unsafe { &*ours.as_ptr().cast::<Self>() }, rest)
    }

    /// The first of `words` as this type.
    #[inline(always)]
    fn of(words: &[Word]) -> &Self {
        Self::split(words).0
    }
}
