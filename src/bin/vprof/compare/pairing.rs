//! Finding each probe of one profile in another, whose lines may have moved.

use std::collections::{BTreeMap, HashMap};

use vprof::__cli::figure::Item;
use vprof::__cli::{self, KeyRow};
use vprof::{Entry, Profile};

/// The probes of two profiles.
#[derive(Default)]
pub struct Pairing<'a> {
    pub pairs: Vec<[&'a Entry; 2]>,
    /// Those only in the old profile, and those only in the new.
    pub single: [Vec<&'a Entry>; 2],
}

/// Pairs probes by name, function or expression. Where several share one, the surest evidence goes
/// first, and their order in the source decides the rest.
pub fn pair<'a>(old: &'a Profile, new: &'a Profile) -> Pairing<'a> {
    let mut rest = Rest { sides: [old, new].map(Vec::from_iter), pairs: Vec::new() };
    let at_home = |probe: &'a Entry| __cli::data(probe).identity().after_edit();
    let figures = |probe: &Entry| (probe.count(), probe.min().map(|min| min.as_f64().to_bits()));
    rest.pair_by(at_home, |olds, news| olds == news);
    rest.pair_by(|probe| (at_home(probe), figures(probe)), |_, _| true);
    rest.pair_by(|probe| (at_home(probe), probe.line()), |_, _| true);
    rest.pair_by(at_home, |_, _| true);
    rest.pair_by(|probe| at_home(probe).anywhere(), |_, _| true);
    Pairing { pairs: rest.pairs, single: rest.sides }
}

/// One key of a probe, in the old profile and in the new.
pub struct KeyPair<'a> {
    pub text: &'a str,
    pub sides: [Option<Item<'a>>; 2],
    /// Whether both sides have the key, with all of its hits.
    pub is_exact: bool,
}

/// Pairs the keys of one probe by their values. Those that are gone come last.
pub fn keys([old, new]: [&Entry; 2]) -> Vec<KeyPair<'_>> {
    let [old, new] = [old, new].map(|entry| entry.keys().iter().map(__cli::key_row));
    let mut gone: HashMap<_, &KeyRow> = old.clone().map(|row| (row.identity(), row)).collect();
    let mut rows = Vec::from_iter(new.map(|row| (row, [gone.remove(&row.identity()), Some(row)])));
    let gone = old.filter(|row| gone.contains_key(&row.identity()));
    rows.extend(gone.map(|row| (row, [Some(row), None])));
    let is_whole = |row: &KeyRow| row.key.is_some() && row.slack == 0;
    Vec::from_iter(rows.into_iter().map(|(row, sides)| KeyPair {
        text: &row.text,
        sides: sides.map(|side| side.map(Item::from)),
        is_exact: sides.iter().all(|side| side.is_some_and(is_whole)),
    }))
}

/// The probes that have no partner yet, and the pairs so far.
struct Rest<'a> {
    sides: [Vec<&'a Entry>; 2],
    pairs: Vec<[&'a Entry; 2]>,
}

impl<'a> Rest<'a> {
    /// Pairs, in order, the probes that have one `key`, if `sure` accepts how many each side has.
    fn pair_by<K: Ord>(&mut self, key: impl Fn(&'a Entry) -> K, sure: fn(usize, usize) -> bool) {
        let mut groups: BTreeMap<K, [Vec<usize>; 2]> = BTreeMap::new();
        for (side, probes) in self.sides.iter().enumerate() {
            for (at, probe) in probes.iter().enumerate() {
                groups.entry(key(probe)).or_default()[side].push(at);
            }
        }
        let mut paired = self.sides.each_ref().map(|side| vec![false; side.len()]);
        for [olds, news] in groups.into_values().filter(|[olds, news]| sure(olds.len(), news.len()))
        {
            for (old, new) in olds.into_iter().zip(news) {
                self.pairs.push([self.sides[0][old], self.sides[1][new]]);
                (paired[0][old], paired[1][new]) = (true, true);
            }
        }
        for (side, paired) in self.sides.iter_mut().zip(paired) {
            let mut paired = paired.into_iter();
            side.retain(|_| paired.next() == Some(false));
        }
    }
}
