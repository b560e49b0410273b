//! An array that one thread widens while others read it.

use std::ops::RangeInclusive;

use super::sync::Ordering::Relaxed;
use super::sync::{AtomicU32, AtomicU64};
use super::{Arena, AtomicRef, Counter, Zeroable, zeroable};

/// An item of a [`GrowingArray`].
pub trait Element: Zeroable + Sync {
    /// Takes the value of `other`. This item is zero, and no other thread sees it yet.
    fn copy_from(&self, other: &Self);
}

impl Element for Counter {
    fn copy_from(&self, other: &Counter) {
        // Leaving zeros alone lets their pages stay unmapped.
        if other.get() != 0 {
            self.set(other.get());
        }
    }
}

impl Element for AtomicU32 {
    fn copy_from(&self, other: &AtomicU32) {
        self.store(other.load(Relaxed), Relaxed);
    }
}

impl Element for AtomicU64 {
    fn copy_from(&self, other: &AtomicU64) {
        self.store(other.load(Relaxed), Relaxed);
    }
}

impl<T: Sync> Element for AtomicRef<T> {
    fn copy_from(&self, other: &AtomicRef<T>) {
        self.store(other.load());
    }
}

impl<T: Element, const N: usize> Element for [T; N] {
    fn copy_from(&self, other: &[T; N]) {
        self.iter().zip(other).for_each(|(ours, theirs)| ours.copy_from(theirs));
    }
}

/// The items of a [`GrowingArray`] at one time.
pub struct Segment<T: 'static> {
    /// The index of the first item.
    pub first: i64,
    pub items: &'static [T],
}

impl<T> Segment<T> {
    /// The item at `index`, if there is one.
    #[inline(always)]
    pub fn get(&self, index: i64) -> Option<&'static T> {
        self.items.get(usize::try_from(index.wrapping_sub(self.first) as u64).ok()?)
    }

    /// The index of the last item.
    #[inline(always)]
    pub fn last(&self) -> i64 {
        self.first + self.items.len() as i64 - 1
    }
}

zeroable! {
    /// Items for a range of indices that can widen in either direction.
    ///
    /// To widen it, its one writer copies the items to a new segment. The old segment stays readable,
    /// with the values that it had. Until it meets the caller's limits, each is at least twice as long as
    /// the one before, so all the old ones together are no larger than the present one.
    pub struct GrowingArray<T: Element> {
        segment: AtomicRef<Segment<T>>,
    }
}

impl<T: Element> GrowingArray<T> {
    /// An array without items.
    pub const fn new() -> GrowingArray<T> {
        GrowingArray { segment: AtomicRef::new() }
    }

    /// The present segment, unless there are no items.
    #[inline(always)]
    pub fn segment(&self) -> Option<&'static Segment<T>> {
        self.segment.load()
    }

    /// All items, from the first.
    #[inline(always)]
    pub fn items(&self) -> &'static [T] {
        self.segment().map_or(&[], |segment| segment.items)
    }

    /// The item at `index`, if there is one.
    #[inline(always)]
    pub fn get(&self, index: i64) -> Option<&'static T> {
        self.segment()?.get(index)
    }

    /// Widens the array to include `wanted`. If it has to grow, it doubles as far as `limits` allow.
    pub fn cover(
        &self,
        wanted: RangeInclusive<i64>,
        limits: RangeInclusive<i64>,
        arena: &mut Arena,
    ) -> &'static Segment<T> {
        let (mut first, mut last) = wanted.into_inner();
        let old = self.segment();
        if let Some(old) = old {
            let (is_below, is_above) = (first < old.first, last > old.last());
            if !is_below && !is_above {
                return old;
            }
            let spare = old.items.len() as i64;
            first = first.min((old.first - i64::from(is_below) * spare).max(*limits.start()));
            last = last.max((old.last() + i64::from(is_above) * spare).min(*limits.end()));
            (first, last) = (first.min(old.first), last.max(old.last()));
        }
        let items: &[T] = arena.zeroed((last - first + 1) as usize);
        if let Some(old) = old {
            let kept = items[(old.first - first) as usize..].iter().zip(old.items);
            kept.for_each(|(new, old)| new.copy_from(old));
        }
        let segment = arena.leak(Segment { first, items });
        self.segment.store(Some(segment));
        segment
    }

    /// Widens an array that starts at index 0 to at least `len` items, and gives them all.
    pub fn reserve(&self, len: usize, arena: &mut Arena) -> &'static [T] {
        self.cover(0..=len as i64 - 1, 0..=i64::MAX, arena).items
    }
}
