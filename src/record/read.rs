//! Reading a site's shards from any thread, while their owners go on.

use std::collections::BTreeMap;

use super::memory::sync::Ordering::Acquire;
use super::memory::sync::fence;
use super::shard::CensusRows;
use super::site::Site;
use super::thread;
use crate::stats::recorded::{AuxCounter, Recorded};
use crate::stats::series::Unit;
use crate::stats::summary::Summary;

pub use super::shard::SharedShelf;

/// What `read` makes of the figures of `site`, with the epoch in which the site was last zeroed. It is
/// given that epoch, and must skip shelves that have not been cleared since.
fn since_zeroing<T: Default>(site: &Site, read: impl FnOnce(u64) -> T) -> (T, u64) {
    let zeroed = site.zeroed.epoch();
    let result = read(zeroed);
    fence(Acquire);
    match site.zeroed.epoch() {
        latest if latest == zeroed => (result, zeroed),
        // An owner may have been clearing its shard, and all that was read is gone anyway.
        latest => (T::default(), latest),
    }
}

/// All that `shelves` hold for `site`.
pub fn recorded(site: &Site, shelves: &[&SharedShelf]) -> Recorded {
    let (recorded, zeroings) = since_zeroing(site, |zeroed| {
        let mut recorded = Recorded::default();
        for (slot, unit) in site.slots.used() {
            let cleared = shelves.iter().copied().filter(|shelf| shelf.has_cleared(zeroed));
            slot.read(&Vec::from_iter(cleared), unit, &mut recorded);
        }
        recorded
    });
    Recorded { zeroings, ..recorded }
}

/// Adds to `recorded` the hits of `site` that all threads have dropped.
pub fn add_dropped(site: &Site, recorded: &mut Recorded) {
    recorded.auxiliary.0[AuxCounter::Dropped as usize] += site.dropped.get();
}

/// The rows of the censuses that `shelves` hold for `site`, by their names.
pub fn census_rows(site: &Site, shelves: &[&SharedShelf]) -> BTreeMap<String, Recorded> {
    let (rows, zeroings) = since_zeroing(site, |zeroed| {
        let mut rows = CensusRows::new();
        let cleared = shelves.iter().filter(|shelf| shelf.has_cleared(zeroed));
        cleared
            .filter_map(|shelf| shelf.get(&site.slots.census))
            .for_each(|it| it.add_to(&mut rows));
        rows
    });
    rows.into_iter().map(|(name, row)| (name, Recorded { zeroings, ..row })).collect()
}

/// The sampled calls of `site` that took the inlined path, over all threads. No shelf has them.
pub fn quick_calls(site: &Site) -> u64 {
    let key = site.call_key.get();
    let trees = thread::trees().take_while(|_| key.is_sampled());
    trees.filter_map(|tree| Some(tree.samples()?.stack.calls(key))).sum()
}

/// For a hook: the number of values of `unit` at `site`, over all threads. It allocates nothing.
pub fn count(site: &Site, unit: Unit) -> u64 {
    let in_shelf = |shelf: &SharedShelf| match site.hook_group.load() {
        Some(_) => shelf.get(&site.slots.auxiliary).map_or(0, |aux| aux.hooked_values(unit).get()),
        None => {
            let slots = site.slots.used().filter(|&(_, found)| found == unit);
            slots.map(|(slot, _)| slot.count(shelf)).sum()
        }
    };
    since_zeroing(site, |zeroed| shelves_cleared_since(zeroed).map(in_shelf).sum()).0
}

/// For a hook: the totals of those values, without their count. It allocates nothing.
pub fn totals(site: &Site, unit: Unit) -> Summary {
    let read = |zeroed: u64| {
        let mut all = Summary::default();
        for (slot, _) in site.slots.used().filter(|&(_, found)| found == unit) {
            let totals = shelves_cleared_since(zeroed).map(|shelf| slot.totals(shelf));
            totals.for_each(|totals| all.merge(&Summary::new(0, totals)));
        }
        all
    };
    since_zeroing(site, read).0
}

/// The bytes that the largest shelf has taken from the system. It allocates nothing.
pub fn largest_shelf_size() -> usize {
    thread::shelves().map(SharedShelf::size).max().unwrap_or(0)
}

/// The most keys that any one thread has held for `site`. It allocates nothing.
pub fn most_keys(site: &Site) -> usize {
    let in_shelf = |shelf| site.slots.used().map(|(slot, _)| slot.key_records(shelf)).sum();
    thread::shelves().map(in_shelf).max().unwrap_or(0)
}

fn shelves_cleared_since(zeroed: u64) -> impl Iterator<Item = &'static SharedShelf> {
    thread::shelves().filter(move |shelf| shelf.has_cleared(zeroed))
}
