//! What a key keeps of its values.

use crate::record::memory::{Arena, Stored, zeroable};
use crate::record::shard::scalar::Scalar;
use crate::record::shard::values::{ValueSum, Values};
use crate::stats::distribution::Distribution;
use crate::stats::summary::{Summary, Totals};

/// The values of one key.
pub trait Payload: Stored {
    type Value: Copy;

    /// False where keys are only counted.
    const HAS_VALUES: bool;

    /// `value` as a float, if its type has negative values.
    fn signed(value: Self::Value) -> Option<f64>;

    /// Adds `value` in the common case.
    fn try_add(&self, cache: &Self::Cache, value: Self::Value) -> bool;

    /// Adds `value`, which is finite, to the totals and the distribution, if that needs no more memory.
    fn try_extend(&self, cache: &Self::Cache, value: Self::Value) -> bool;

    /// Adds `value`, which is finite. Without an arena, it is left out of the distribution.
    fn add(&self, cache: &Self::Cache, value: Self::Value, arena: Option<&mut Arena>);

    /// The totals of the values. It allocates nothing.
    fn totals(&self) -> Totals;

    /// The figures of all values of `parts`, provided that none was left out of the distribution.
    fn figures(parts: &[&Self]) -> Option<(Summary, Distribution)>;

    /// Forgets all values.
    fn clear(&self, cache: &Self::Cache);
}

impl<S: Values> Payload for S {
    type Value = S::Value;

    const HAS_VALUES: bool = true;

    #[inline(always)]
    fn signed(value: S::Value) -> Option<f64> {
        value.signed()
    }

    #[inline(always)]
    fn try_add(&self, cache: &S::Cache, value: S::Value) -> bool {
        Values::try_add(self, cache, value)
    }

    #[inline]
    fn try_extend(&self, cache: &S::Cache, value: S::Value) -> bool {
        Values::try_extend(self, cache, value)
    }

    #[inline]
    fn add(&self, cache: &S::Cache, value: S::Value, arena: Option<&mut Arena>) {
        match arena {
            Some(arena) => Values::add(self, cache, value, arena),
            None => self.bypass_buckets(cache).add(value),
        }
    }

    fn totals(&self) -> Totals {
        super::Shard::totals(self)
    }

    fn figures(parts: &[&S]) -> Option<(Summary, Distribution)> {
        Some(ValueSum::of(parts.iter().copied()).finish())
    }

    fn clear(&self, cache: &S::Cache) {
        super::Shard::clear(self, cache);
    }
}

zeroable! {
    /// The payload of a key that is only counted.
    pub struct NoValues {
        nothing: (),
    }
}

impl Stored for NoValues {
    type Cache = ();
}

impl Payload for NoValues {
    type Value = ();

    const HAS_VALUES: bool = false;

    #[inline(always)]
    fn signed((): ()) -> Option<f64> {
        None
    }

    #[inline(always)]
    fn try_add(&self, (): &(), (): ()) -> bool {
        true
    }

    fn try_extend(&self, (): &(), (): ()) -> bool {
        true
    }

    fn add(&self, (): &(), (): (), _: Option<&mut Arena>) {}

    fn totals(&self) -> Totals {
        Totals::None
    }

    fn figures(_: &[&NoValues]) -> Option<(Summary, Distribution)> {
        None
    }

    fn clear(&self, (): &()) {}
}
