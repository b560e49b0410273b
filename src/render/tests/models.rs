//! Profiles built by hand, with figures that no test program could reach.

use crate::profile::Profile;
use crate::profile::grouping::Grouping;
use crate::profile::model::{Clock, Model, Naming, Run, Site, Source};
use crate::profile::tree::{Callee, Node};
use crate::stats::bucket;
use crate::stats::distribution::Distribution;
use crate::stats::key_counts::{KeyCount, KeyCounts};
use crate::stats::key_text::{KeyText, KeyType};
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::pairs::Pairs;
use crate::stats::recorded::{Cost, Recorded};
use crate::stats::series::{Series, Spread, Unit};
use crate::stats::summary::Summary;

/// A model of one run and one file, whose sites are on lines 1, 2 and so on.
pub struct Builder(pub Model);

impl Builder {
    pub fn new() -> Builder {
        let clock = Some(Clock { name: "test clock".to_owned(), overhead_nanos: 17 });
        Builder(Model {
            runs: vec![Run { program: "app".to_owned(), clock, ..Run::default() }],
            sources: vec![Source { path: "src/main.rs".to_owned(), ..Source::default() }],
            ..Model::default()
        })
    }

    pub fn site(&mut self, kind: Kind, name: &str) -> &mut Site {
        let is_function = matches!(kind, Kind::Calls | Kind::Time | Kind::Block);
        self.0.sites.push(Site {
            kind,
            name: name.to_owned(),
            naming: if is_function { Naming::Code } else { Naming::Event },
            function: String::new(),
            module: name.rsplit_once("::").map_or("app", |(module, _)| module).to_owned(),
            source: 0,
            line: self.0.sites.len() as u32 + 1,
            column: 5,
            block: 0,
            ordinal: 0,
            bounds: Vec::new(),
            recorded: Recorded::default(),
        });
        self.0.sites.last_mut().unwrap()
    }

    /// A value probe with each value so many times.
    pub fn values(&mut self, name: &str, unit: Unit, values: &[(i128, u64)]) -> &mut Site {
        let spread = Spread::Auto(distribution(values));
        let site = self.site(Kind::Value, name);
        site.recorded.series.push(Series { unit, summary: summary(values), spread });
        site
    }

    pub fn histogram(&mut self, name: &str, bounds: &[i128], values: &[(i128, u64)]) -> &mut Site {
        let mut counts = vec![0_u64; bounds.len() + 1];
        for &(value, count) in values {
            let bucket = &mut counts[bounds.partition_point(|&bound| bound <= value)];
            *bucket = bucket.saturating_add(count);
        }
        let site = self.site(Kind::Histogram, name);
        site.bounds = bounds.iter().copied().map(Number::Int).collect();
        let spread = Spread::Bounded(counts);
        site.recorded.series.push(Series { unit: Unit::Plain, summary: summary(values), spread });
        site
    }

    pub fn keys<K: ToString>(
        &mut self,
        name: &str,
        key_type: KeyType,
        keys: impl IntoIterator<Item = (K, Summary)>,
    ) -> &mut KeyCounts {
        let key = |(text, summary): (K, _)| {
            (
                KeyText { key_type, text: text.to_string() },
                KeyCount { summary, ..KeyCount::default() },
            )
        };
        let mut counts =
            KeyCounts { keys: keys.into_iter().map(key).collect(), ..KeyCounts::default() };
        counts.unit = counts.total().sum().map(|_| Unit::Plain);
        let site = self.site(Kind::Key, name);
        site.recorded.keys.push(counts);
        &mut site.recorded.keys[0]
    }

    /// A key probe with a distribution for each key, which has each of its values so many times.
    pub fn keyed_values<K: ToString>(
        &mut self,
        name: &str,
        key_type: KeyType,
        keys: &[(K, Vec<(i128, u64)>)],
    ) -> &mut KeyCounts {
        let counts = self.keys(
            name,
            key_type,
            keys.iter().map(|(key, values)| (key.to_string(), summary(values))),
        );
        for (key, values) in keys {
            let count = counts.keys.get_mut(&KeyText { key_type, text: key.to_string() }).unwrap();
            count.distribution = Some(distribution(values));
        }
        counts
    }

    pub fn pairs(&mut self, name: &str, units: [Unit; 2], pairs: &[(i128, i128)]) -> &mut Site {
        let site = self.site(Kind::Pair, name);
        for &(x, y) in pairs {
            let origins = [(units[0], x.into()), (units[1], y.into())];
            site.recorded.add_pairs(&Pairs::from_offsets(origins, [[0.0; 2]]));
        }
        site
    }

    /// Adds calls of the timed function `name` below `parent`, and gives their node.
    pub fn call(&mut self, parent: Option<usize>, name: &str, calls: u64, nanos: u64) -> usize {
        let site = self.0.sites.iter().position(|site| site.name == name).unwrap_or_else(|| {
            self.site(Kind::Time, name);
            self.0.sites.len() - 1
        });
        let own =
            Cost { nanos, allocs: calls, bytes: calls.saturating_mul(64), ..Default::default() };
        self.0.sites[site].recorded.merge(&Recorded { count: calls, own, ..Recorded::default() });
        let node = self.0.tree.add(Node { parent, callee: Callee::Function(site), calls, own });
        for node in std::iter::successors(Some(node), |&at| self.0.tree.nodes()[at].parent) {
            if let Callee::Function(site) = self.0.tree.nodes()[node].callee {
                let total = &mut self.0.sites[site].recorded.total_nanos;
                *total = total.saturating_add(nanos);
            }
        }
        node
    }

    pub fn profile(&self) -> Profile {
        Profile::new(self.0.clone(), Grouping::ByName)
    }
}

fn distribution(values: &[(i128, u64)]) -> Distribution {
    let buckets = values.iter().map(|&(value, count)| (bucket::of_int(value), count));
    Distribution::new(false, buckets.collect())
}

pub fn summary(values: &[(i128, u64)]) -> Summary {
    let mut summary = Summary::default();
    values.iter().for_each(|&(value, count)| summary.merge(&Summary::repeated(value, count)));
    summary
}
