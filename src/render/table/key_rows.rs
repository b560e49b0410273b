//! Which keys of a probe get a row, and in what order.

use super::Table;
use crate::figure::Figure;
use crate::profile::entry::{EntryData, KeyRow};
use crate::render::order::{self, Sort};

/// The most frequent keys that are listed.
const FREQUENT: usize = 20;
/// The keys with the largest totals that are listed, however rare they are.
const HEAVY: usize = 10;
/// Integer keys within so many consecutive values are all listed.
const SMALL_RANGE: u128 = 64;

/// The keys of one probe.
pub struct KeyRows<'a> {
    /// Those that get a row. `(other)` is the last, if there is one.
    pub shown: Vec<&'a KeyRow>,
    pub left_out: Vec<&'a KeyRow>,
    /// Whether `shown` are integers in numeric order.
    pub numeric: bool,
}

impl Table<'_> {
    pub(super) fn key_rows<'a>(&self, entry: &'a EntryData) -> KeyRows<'a> {
        let options = self.options;
        let (mut keys, other): (Vec<&KeyRow>, Vec<&KeyRow>) =
            entry.keys.iter().map(|key| &key.0).partition(|row| row.key.is_some());
        order::keys_by_count(&mut keys);
        let may_be_numeric = other.is_empty() && options.sort.is_none();
        let small_range = may_be_numeric && is_small_range(&keys);
        let is_length_chosen = options.top.is_some() || options.limit.is_some();
        let heavy = if is_length_chosen { Vec::new() } else { heavy(entry, &keys) };

        // A key with more slack than hits is there only because it came late.
        let reaches = |row: &&KeyRow| row.summary.count >= options.limit.unwrap_or(row.slack);
        let is_heavy = |row: &&KeyRow| heavy.iter().any(|&key| std::ptr::eq(key, *row));
        let (mut shown, mut left_out): (Vec<&KeyRow>, Vec<&KeyRow>) =
            keys.into_iter().partition(|row| reaches(row) || is_heavy(row));
        let room = self.room(if small_range { usize::MAX } else { FREQUENT });
        let mut cut_off = options.arrange(&mut shown, room);
        shown.extend(cut_off.extract_if(.., |row| is_heavy(row)));
        left_out.extend(cut_off);

        let is_whole = small_range || (may_be_numeric && left_out.is_empty());
        let numeric = is_whole && order::all_keys(&mut shown);
        shown.extend(other);
        KeyRows { shown, left_out, numeric }
    }
}

/// The keys with the largest totals, and that of the greatest value. Of keys that tie, the first.
fn heavy<'a>(entry: &EntryData, keys: &[&'a KeyRow]) -> Vec<&'a KeyRow> {
    let largest = |sort: Sort, count: usize| {
        let mut keys =
            Vec::from_iter(keys.iter().copied().filter(|row| row.summary.sum().is_some()));
        sort.apply(&mut keys);
        keys.into_iter().take(count)
    };
    // Past the limit of keys, one that is missing may have had as much as this.
    let floor = entry.key_counts().filter(|keys| keys.floor > 0).map(|keys| keys.weight_floor);
    let stands_out =
        |row: &&KeyRow| floor.is_none_or(|floor| row.summary.sum() > Some(floor.into()));
    largest(Sort::By(Figure::Sum), HEAVY)
        .filter(stands_out)
        .chain(largest(Sort::By(Figure::Max), 1))
        .collect()
}

fn is_small_range(keys: &[&KeyRow]) -> bool {
    let ints: Option<Vec<i128>> = keys.iter().map(|row| row.key.as_ref()?.as_int()).collect();
    let range = ints.and_then(|ints| Some(ints.iter().max()?.abs_diff(*ints.iter().min()?)));
    range.is_some_and(|range| range < SMALL_RANGE)
}
