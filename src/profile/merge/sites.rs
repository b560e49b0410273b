//! Adding up sites that are the same site.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::backlog::Backlog;
use crate::profile::identity::Identity;
use crate::profile::model::{Site, spread_census_counts};
use crate::profile::tree::Tree;
use crate::stats::recorded::Cost;

/// A hash of what tells `site` from the others of its file.
pub fn digest(site: &Site) -> u64 {
    Identity::in_file(site).digest()
}

/// Distinct sites, and the call tree over them.
#[derive(Default)]
pub struct Sites {
    sites: Vec<(Site, Backlog)>,
    /// From a source and a digest to an index into `sites`.
    index: HashMap<(usize, u64), usize>,
    pub tree: Tree,
}

impl Sites {
    /// Adds `site`, whose [`digest`] is given, and gives its index.
    pub fn add(&mut self, site: Site, mut digest: u64) -> usize {
        loop {
            match self.index.entry((site.source, digest)) {
                Entry::Vacant(free) => {
                    self.sites.push((site, Backlog::default()));
                    return *free.insert(self.sites.len() - 1);
                }
                Entry::Occupied(taken) => {
                    let (known, backlog) = &mut self.sites[*taken.get()];
                    if Identity::in_file(known) == Identity::in_file(&site) {
                        backlog.add(&mut known.recorded, site.recorded);
                        return *taken.get();
                    }
                    digest = digest.wrapping_add(1);
                }
            }
        }
    }

    /// What each site and each path has used itself.
    pub fn costs_mut(&mut self) -> impl Iterator<Item = &mut Cost> {
        self.sites.iter_mut().map(|(site, _)| &mut site.recorded.own).chain(self.tree.costs_mut())
    }

    /// The sites, with their sources renumbered, and the tree, both in an order that does not
    /// depend on the order of adding.
    pub fn finish(self, renumber: impl Fn(usize) -> usize) -> (Vec<Site>, Tree) {
        let whole = |(mut site, backlog): (Site, Backlog)| {
            backlog.finish(&mut site.recorded);
            Site { source: renumber(site.source), ..site }
        };
        let mut sites: Vec<(usize, Site)> = self.sites.into_iter().map(whole).enumerate().collect();
        sites.sort_unstable_by(|(_, a), (_, b)| {
            (a.source, Identity::in_file(a)).cmp(&(b.source, Identity::in_file(b)))
        });
        let mut places = vec![0; sites.len()];
        sites.iter().enumerate().for_each(|(place, (was, _))| places[*was] = place);
        let mut tree = Tree::default();
        tree.merge(&self.tree, |site| Some(places[site]));
        let mut sites = Vec::from_iter(sites.into_iter().map(|(_, site)| site));
        spread_census_counts(&mut sites);
        (sites, tree.sorted())
    }
}
