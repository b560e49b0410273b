//! Reading a site's shards from any thread, while their owners go on.

use super::atomic::{Ordering, fence};
use super::layout::{Lane, Layout, hooked_hits, shard_in};
use super::shard::float::FloatShard;
use super::shard::int::IntShard;
use super::shard::keyed::{self, KeyedShard};
use super::shard::{Words, histogram, tally};
use super::site::Site;
use super::word::Word;
use super::{PATIENCE, thread};
use crate::stats::distribution::Distribution;
use crate::stats::key_counts::KeyCounts;
use crate::stats::recorded::{AuxCounter, Recorded};
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::summary::{Summary, Totals};

pub use super::table::Table;

/// What `read` makes of `table`, unless `site` was zeroed and the table has yet to be cleared.
fn unless_zeroed<T>(site: &Site, table: &Table, read: impl FnOnce() -> T) -> Option<T> {
    let zeroed = site.zeroed.epoch.observe();
    let result = table.has_cleared(zeroed).then(read)?;
    fence(Ordering::Acquire);
    (site.zeroed.epoch.get() == zeroed).then_some(result)
}

/// All that `tables` hold for `site`.
pub fn recorded(site: &Site, tables: &[&Table]) -> Recorded {
    let mut recorded = Recorded::default();
    for lane in Lane::ALL.into_iter().filter(|&lane| site.offset(lane).is_some()) {
        for table in tables {
            if let Some(Some(part)) = unless_zeroed(site, table, || shard(site, lane, table)) {
                recorded.merge(&part);
            }
        }
    }
    recorded
}

fn shard(site: &Site, lane: Lane, table: &Table) -> Option<Recorded> {
    let (layout, words) = shard_in(table.block(), site, lane)?;
    let mut recorded = Recorded::default();
    let auto =
        |(summary, distribution): (Summary, Distribution)| (summary, Spread::Auto(distribution));
    let (summary, spread) = match (layout, lane) {
        (Layout::Keyed, _) => {
            recorded.keys.extend(keys(site, lane, table).filter(|keys| keys.total().count > 0));
            return Some(recorded);
        }
        (_, Lane::Count) => return Some(Recorded { count: words[0].get(), ..recorded }),
        (_, Lane::Auxiliary) => {
            recorded.auxiliary.0 = std::array::from_fn(|at| words[at].get());
            // A capture that holds a timer's end but not its begin has a count below zero.
            let unended = &mut recorded.auxiliary.0[AuxCounter::Unended as usize];
            *unended = (*unended as i64).max(0) as u64;
            return Some(recorded);
        }
        (Layout::Counters(_), _) => auto(tally::read(0, words)),
        (Layout::Int, _) => auto(IntShard::of(words).read(lane.form())),
        (Layout::Float, _) => auto(FloatShard::of(words).read()),
        (Layout::Histogram(_), _) => {
            let mut counts: Vec<u64> = Vec::new();
            (
                histogram::scan(words, lane.form(), |count| counts.push(count)),
                Spread::Bounded(counts),
            )
        }
    };
    recorded.series.push(Series { unit: lane.unit()?, summary, spread });
    (summary.count > 0).then_some(recorded)
}

fn keys(site: &Site, lane: Lane, table: &Table) -> Option<KeyCounts> {
    let shard = || shard_in(table.block(), site, lane).map(|(_, words)| KeyedShard::of(words));
    loop {
        // Allocated before the lock is taken, since the allocator may hit this very probe.
        let mut copy: Vec<Word> = Vec::with_capacity(2 * shard()?.stored_len());
        let held = table.keys.hold_within(PATIENCE);
        let floor = shard()?.copy_into(&mut copy, lane.unit().map(|_| lane.form()));
        drop(held);
        if let Some(floor) = floor {
            return Some(keyed::decode(&copy, floor, lane.unit().map(|unit| (lane.form(), unit))));
        }
    }
}

/// For a hook: the number of values of `unit` at `site` over all threads. It allocates nothing.
pub fn count(site: &Site, unit: Unit) -> u64 {
    if site.group.get().is_none() {
        return values(site, unit, true).count;
    }
    let hits = |table: &Table| {
        Some(shard_in(table.block(), site, Lane::Auxiliary)?.1[hooked_hits(unit)].get())
    };
    thread::tables().filter_map(|table| unless_zeroed(site, table, || hits(table))?).sum()
}

/// For a hook: the totals of those values. It allocates nothing.
pub fn totals(site: &Site, unit: Unit) -> Totals {
    values(site, unit, false).totals
}

/// Counting a shard of integers means adding up its buckets, so that is done only if `counted`.
fn values(site: &Site, unit: Unit, counted: bool) -> Summary {
    let mut total = Summary::default();
    for lane in Lane::ALL
        .into_iter()
        .filter(|&lane| lane.unit() == Some(unit) && site.offset(lane).is_some())
    {
        for table in thread::tables() {
            let read = || match shard_in(table.block(), site, lane)? {
                (Layout::Counters(_), words) => Some(tally::scan(0, words, |_, _| ())),
                (Layout::Int, words) => Some(IntShard::of(words).summary(lane.form(), counted)),
                (Layout::Float, words) => Some(FloatShard::of(words).scan(|_, _| ())),
                (Layout::Histogram(_), words) => Some(histogram::scan(words, lane.form(), |_| ())),
                (Layout::Keyed, _) => None,
            };
            total.merge(&unless_zeroed(site, table, read).flatten().unwrap_or_default());
        }
    }
    total
}
