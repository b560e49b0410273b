//! Sorting for lists that are made once for a report.
//!
//! PERF: `slice::sort_by` is compiled anew for each caller, at about 11 KB of code. With some thirty
//! callers, that was a quarter of this crate's build. Here all callers share one sort, of indices.

use std::cmp::Ordering;

/// Stable sorts that are quick to compile, and somewhat slower to run than those of `std`.
pub trait SharedSort<T> {
    /// Like `slice::sort_by`.
    fn shared_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Like `slice::sort_by_key`.
    fn shared_sort_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.shared_sort_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> SharedSort<T> for [T] {
    fn shared_sort_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let sources = sorted_indices(self.len(), &|a, b| compare(&self[a], &self[b]));
        permute(sources, &mut |a, b| self.swap(a, b));
    }
}

#[inline(never)]
fn sorted_indices(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..len).collect();
    indices.sort_by(|&a, &b| compare(a, b));
    indices
}

/// Swaps items until each place holds the item that was at its index in `sources`.
#[inline(never)]
fn permute(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        // The item from `start` travels along its cycle. A place that is done is its own source.
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use super::SharedSort;

    #[test]
    fn the_order_is_that_of_the_stable_sort_in_std() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in 0..100 {
            let mut items: Vec<(u8, usize)> = (0..len).map(|at| (random.u8(..10), at)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            items.shared_sort_by_key(|item| item.0);
            assert_eq!(items, expected);
        }
    }
}
