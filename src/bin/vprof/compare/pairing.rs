//! Finding each probe of one profile in another, whose lines may have moved.

use std::collections::BTreeMap;

use vprof::__cli::{self, Naming};
use vprof::{Entry, Kind, Profile};

/// The probes of two profiles.
#[derive(Default)]
pub struct Pairing<'a> {
    pub pairs: Vec<[&'a Entry; 2]>,
    /// Those only in the old profile, and those only in the new.
    pub single: [Vec<&'a Entry>; 2],
}

/// A probe that has no partner yet.
struct Candidate<'a> {
    entry: &'a Entry,
    /// What two probes must share to be a pair: the kind, the name, whether it is an event's, and
    /// whether this is a block after the function's entry.
    what: (Kind, &'a str, bool, bool),
    /// The package, the file and the module.
    home: (&'a str, &'a str, &'a str),
}

/// Pairs probes by name, function or expression. Where several share one, the surest evidence goes
/// first, and their order in the source decides the rest.
pub fn pair<'a>(old: &'a Profile, new: &'a Profile) -> Pairing<'a> {
    let mut rest = Rest { sides: [candidates(old), candidates(new)], pairs: Vec::new() };
    let figures = |entry: &Entry| (entry.count(), entry.min().map(|min| min.as_f64().to_bits()));
    rest.pair_by(|probe| (probe.what, probe.home), |olds, news| olds == news);
    rest.pair_by(|probe| (probe.what, probe.home, figures(probe.entry)), |_, _| true);
    rest.pair_by(|probe| (probe.what, probe.home, probe.entry.line()), |_, _| true);
    rest.pair_by(|probe| (probe.what, probe.home), |_, _| true);
    rest.pair_by(|probe| probe.what, |_, _| true);
    let single = rest.sides.map(|side| side.iter().map(|probe| probe.entry).collect());
    Pairing { pairs: rest.pairs, single }
}

fn candidates(profile: &Profile) -> Vec<Candidate<'_>> {
    let model = __cli::model(profile);
    let candidate = |entry| {
        let site = &model.sites[__cli::data(entry).places[0].site];
        let source = &model.sources[site.source];
        // Giving a value probe bounds does not make it another probe.
        let kind = if site.kind == Kind::Histogram { Kind::Value } else { site.kind };
        Candidate {
            entry,
            what: (kind, &site.name, site.naming != Naming::Code, site.block > 0),
            home: (&source.package, &source.path, &site.module),
        }
    };
    profile.iter().map(candidate).collect()
}

struct Rest<'a> {
    sides: [Vec<Candidate<'a>>; 2],
    pairs: Vec<[&'a Entry; 2]>,
}

impl<'a> Rest<'a> {
    /// Pairs, in order, the probes that have one `key`, if `sure` accepts how many each side has.
    fn pair_by<K: Ord>(
        &mut self,
        key: impl Fn(&Candidate<'a>) -> K,
        sure: fn(usize, usize) -> bool,
    ) {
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
                self.pairs.push([self.sides[0][old].entry, self.sides[1][new].entry]);
                (paired[0][old], paired[1][new]) = (true, true);
            }
        }
        for (side, paired) in self.sides.iter_mut().zip(paired) {
            let mut paired = paired.into_iter();
            side.retain(|_| paired.next() == Some(false));
        }
    }
}
