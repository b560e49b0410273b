//! Finding the items of a list by a hash.

use std::{iter, mem, ptr};

use super::{AppendList, SystemVec};
use crate::stats::key::MIX;
use crate::sys::fork;

/// A hash index of one [`AppendList`]. It takes in the list's new items whenever it is asked, so an
/// index that is never asked costs nothing.
pub struct ListIndex<T: 'static> {
    /// The fork generation in which it was built.
    generation: u32,
    /// The list's newest item when it was last asked.
    newest: Option<&'static T>,
    /// For each value of a hash's top bits, the last entry with them. The length is a power of two.
    chains: SystemVec<Option<u32>>,
    entries: SystemVec<IndexEntry<&'static T>>,
}

#[derive(Clone, Copy)]
struct IndexEntry<I> {
    hash: u64,
    item: I,
    /// The entry before this one in its chain.
    previous: Option<u32>,
}

impl<T> ListIndex<T> {
    /// An index that has seen no item.
    pub const fn new() -> ListIndex<T> {
        ListIndex {
            generation: 0,
            newest: None,
            chains: SystemVec::new(),
            entries: SystemVec::new(),
        }
    }

    /// The items of `list` that have `hash` among their hashes, which `hashes_of` gives. The list and
    /// the function must be the same at every call.
    pub fn find<H: IntoIterator<Item = u64>>(
        &mut self,
        list: &AppendList<T>,
        hashes_of: impl Fn(&T) -> H,
        hash: u64,
    ) -> impl Iterator<Item = &'static T> + '_ {
        if self.generation != fork::generation() {
            // A thread of the parent process may have been half-way through changing the index, so it
            // cannot be freed. In permanent memory it stays reachable for a leak checker.
            super::leak(mem::take(self));
            self.generation = fork::generation();
        }
        let known = self.newest;
        let is_new = |item: &&T| !known.is_some_and(|known| ptr::eq(known, *item));
        for (position, item) in list.iter().take_while(is_new).enumerate() {
            if position == 0 {
                self.newest = Some(item);
            }
            hashes_of(item).into_iter().for_each(|hash| self.insert(hash, item));
        }
        let entry = |at: Option<u32>| Some(self.entries[at? as usize]);
        let last = entry(self.chains.get(self.chain_of(hash)).copied().flatten());
        let chain = iter::successors(last, move |later| entry(later.previous));
        chain.filter(move |entry| entry.hash == hash).map(|entry| entry.item)
    }

    fn chain_of(&self, hash: u64) -> usize {
        ((u128::from(hash.wrapping_mul(MIX)) * self.chains.len() as u128) >> 64) as usize
    }

    fn insert(&mut self, hash: u64, item: &'static T) {
        self.entries.push(IndexEntry { hash, item, previous: None });
        let mut unlinked = self.entries.len() - 1;
        if self.entries.len() > self.chains.len() {
            self.chains.refill(None, (2 * self.chains.len()).max(16));
            unlinked = 0;
        }
        for at in unlinked..self.entries.len() {
            let chain = self.chain_of(self.entries[at].hash);
            self.entries[at].previous = self.chains[chain].replace(at as u32);
        }
    }
}

impl<T> Default for ListIndex<T> {
    fn default() -> ListIndex<T> {
        ListIndex::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_are_found_by_each_hash_as_the_list_grows() {
        let (list, mut index) = (AppendList::<u64>::new(), ListIndex::new());
        for item in 10..300 {
            list.push(item);
            let mut find = |hash| {
                let found = index.find(&list, |&item| [item, item % 7], hash);
                std::collections::BTreeSet::from_iter(found.copied())
            };
            assert_eq!(find(item), [item].into());
            assert_eq!(find(item + 1), [].into());
            assert_eq!(find(3), (10..=item).step_by(7).collect());
        }
    }
}
