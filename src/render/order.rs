//! The order of lists that people read: the usual one, and those that `--sort` chooses.

use std::cmp::Ordering;

use crate::figure::{Figure, Item};
use crate::profile::entry::{Entry, EntryData, KeyRow};
use crate::stats::key_text::KeyType;
use crate::stats::sorting::SharedSort;

/// What a list is sorted by. Figures come largest first, and names in [`natural`] order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    By(Figure),
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    Name,
}

/// A probe or a key.
pub trait Sortable {
    /// What [`Sort::Name`] compares, and what figures are read from.
    fn name_and_item(&self) -> (&str, Item<'_>);
}

impl Sort {
    /// Sorts `items`. Those that lack the figure come last, and ties keep their order.
    pub fn apply<T: Sortable>(self, items: &mut [&T]) {
        let Sort::By(figure) = self else {
            return items.shared_sort_by(|a, b| natural(a.name_and_item().0, b.name_and_item().0));
        };
        let value = |item: &T| {
            Some(figure.of(item.name_and_item().1)?.value).filter(|it| !it.as_f64().is_nan())
        };
        let mut keyed = Vec::from_iter(items.iter().map(|&item| (value(item), item)));
        keyed.shared_sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(Ordering::Equal));
        items.iter_mut().zip(keyed).for_each(|(item, (_, sorted))| *item = sorted);
    }
}

impl Sortable for EntryData {
    fn name_and_item(&self) -> (&str, Item<'_>) {
        (&self.name, self.into())
    }
}

impl Sortable for Entry {
    fn name_and_item(&self) -> (&str, Item<'_>) {
        self.0.name_and_item()
    }
}

impl Sortable for KeyRow {
    fn name_and_item(&self) -> (&str, Item<'_>) {
        (&self.text, self.into())
    }
}

/// Puts probes that are in report order, and were made at one place, in [`natural`] order.
pub fn names_at_one_place<T>(probes: &mut [&T], data: fn(&T) -> &EntryData) {
    let place = |probe: &T| {
        let site = data(probe).first_site();
        (site.kind, site.source, site.line, site.column)
    };
    for alike in probes.chunk_by_mut(|a, b| place(a) == place(b)) {
        alike.shared_sort_by(|a, b| natural(&data(a).name, &data(b).name));
    }
}

/// Sorts keys by falling count, and those of one count in [`natural`] order. `(other)` comes last.
pub fn keys_by_count(keys: &mut [&KeyRow]) {
    let rank = |row: &KeyRow| (row.key.is_some(), row.summary.count);
    keys.shared_sort_by(|a, b| rank(b).cmp(&rank(a)).then_with(|| natural(&a.text, &b.text)));
}

/// Sorts all the keys of a probe: by value if they are integers, which it tells, and else
/// [by count](keys_by_count).
pub fn all_keys(keys: &mut [&KeyRow]) -> bool {
    let is_int = |row: &&KeyRow| row.key.as_ref().is_some_and(|key| key.key_type == KeyType::Int);
    let numeric = keys.iter().all(is_int);
    if numeric {
        keys.shared_sort_by_key(|row| &row.key);
    } else {
        keys_by_count(keys);
    }
    numeric
}

/// Compares names as people count, so that `d=2` comes before `d=10`. Integers, which may be
/// negative, come before all other names.
pub fn natural(left: &str, right: &str) -> Ordering {
    /// Each run of digits, as its length and its digits without leading zeros, and each other byte.
    fn pieces(name: &str) -> impl Iterator<Item = (u8, Option<(usize, &[u8])>)> {
        name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|run| {
            let digits = &run[run.iter().take_while(|&&byte| byte == b'0').count()..];
            match run[0] {
                b'0'..=b'9' => (b'0', Some((digits.len(), digits))),
                byte => (byte.to_ascii_lowercase(), None),
            }
        })
    }
    let integer = |name: &str| name.parse::<i128>().map_err(drop);
    (integer(left).cmp(&integer(right)))
        .then_with(|| pieces(left).cmp(pieces(right)))
        .then_with(|| left.cmp(right))
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_sort_as_people_count() {
        let sorted = ["-10", "-9", "0", "50", "100", "a", "B", "d=02", "d=2", "d=2x", "d=10", "é"];
        let mut names = sorted;
        fastrand::Rng::with_seed(1).shuffle(&mut names);
        names.sort_by(|a, b| super::natural(a, b));
        assert_eq!(names, sorted);
    }
}
