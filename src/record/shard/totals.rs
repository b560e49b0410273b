//! The sum and the extremes of a shard's values.

use super::scalar::Scalar;
use crate::record::memory::{Counter, zeroable};
use crate::stats::summary::Totals;

zeroable! {
    /// [`Totals`] that one thread adds to while others read them.
    pub struct RunningTotals<V: Scalar> {
        pub sum: V::Sum,
        /// The rank of the greatest value.
        max: Counter,
        /// The rank of the least value, inverted, so that zero stands for no value in both fields.
        inverted_min: Counter,
    }
}

impl<V: Scalar> RunningTotals<V> {
    /// Adds `value`, unless it is a new extreme or needs a carry. NaN and the infinities are refused.
    #[inline(always)]
    pub fn try_add(&self, value: V) -> bool {
        let rank = value.rank();
        rank <= self.max.get() && !rank <= self.inverted_min.get() && value.try_add_to(&self.sum)
    }

    /// Adds `value`, which is finite.
    #[inline(always)]
    pub fn add(&self, value: V) {
        self.widen(value);
        value.add_to(&self.sum);
    }

    /// Makes the extremes include `value`, which is finite.
    #[inline(always)]
    pub fn widen(&self, value: V) {
        self.raise_max(value);
        self.lower_min(value);
    }

    /// Makes the maximum at least `value`, which is finite.
    #[inline(always)]
    pub fn raise_max(&self, value: V) {
        // PERF: with a branch, a rising series does not wait for its last maximum to be stored.
        if value.rank() > self.max.get() {
            self.max.set(value.rank());
        }
    }

    /// Makes the minimum at most `value`, which is finite.
    #[inline(always)]
    pub fn lower_min(&self, value: V) {
        if !value.rank() > self.inverted_min.get() {
            self.inverted_min.set(!value.rank());
        }
    }

    /// The least and the greatest value, if there are any.
    #[inline(always)]
    pub fn range(&self) -> Option<(V, V)> {
        let (min, max) = (!self.inverted_min.get(), self.max.get());
        V::from_rank(min).zip(V::from_rank(max)).filter(|_| min <= max)
    }

    /// The totals as they stand.
    pub fn get(&self) -> Totals {
        self.range().map_or(Totals::None, |(min, max)| V::totals(&self.sum, min, max))
    }

    /// Forgets all values.
    pub fn clear(&self) {
        self.max.clear();
        self.inverted_min.clear();
        V::clear(&self.sum);
    }
}
