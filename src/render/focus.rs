//! The part of a profile that `--focus` keeps: some functions, their direct callers, and all that
//! they call.

use std::collections::HashSet;

use crate::pattern;
use crate::profile::entry::EntryData;
use crate::profile::model::{Model, Site};
use crate::profile::tree::{Callee, Node, Tree};
use crate::stats::kind::Kind;

/// The sites and paths of one [`Model`] that a focus keeps. It changes none of their figures.
pub struct Focus {
    /// For each site, whether the pattern matches it.
    matched: Vec<bool>,
    /// For each site, whether it is matched or belongs to a caller or callee of one that is.
    sites: Vec<bool>,
    /// For each node of the tree, whether it is [around](nodes_around) a matched site.
    #[cfg(feature = "cli")]
    nodes: Vec<bool>,
}

impl Focus {
    /// The focus on the sites of `model` that `pattern` matches.
    pub fn new(model: &Model, pattern: &str) -> Focus {
        let matches = |site| pattern::matches(pattern, model.subject(site));
        let matched: Vec<bool> = model.sites.iter().map(matches).collect();
        let nodes = nodes_around(model.tree.nodes(), |site| matched[site]);
        let mut sites = matched.clone();
        for (node, _) in model.tree.nodes().iter().zip(&nodes).filter(|(_, kept)| **kept) {
            if let Callee::Function(site) | Callee::Recursion(site) = node.callee {
                sites[site] = true;
            }
        }
        // A function's other attributes have sites of their own, under the same name.
        let timed = model.sites.iter().zip(&sites).filter(|(site, _)| site.kind == Kind::Time);
        let functions: HashSet<&str> =
            timed.filter(|(_, kept)| **kept).map(|(site, _)| site.name.as_str()).collect();
        let counts_one = |site: &Site| {
            matches!(site.kind, Kind::Calls | Kind::Block | Kind::Heap)
                && functions.contains(&*site.name)
        };
        sites.iter_mut().zip(&model.sites).for_each(|(kept, site)| *kept |= counts_one(site));
        Focus {
            matched,
            sites,
            #[cfg(feature = "cli")]
            nodes,
        }
    }

    /// Whether the pattern matches `entry` itself.
    pub fn matches(&self, entry: &EntryData) -> bool {
        entry.places.iter().any(|place| self.matched[place.site])
    }

    /// Whether `entry` is matched, or is a caller or callee of a probe that is.
    pub fn keeps(&self, entry: &EntryData) -> bool {
        entry.places.iter().any(|place| self.sites[place.site])
    }

    /// Whether the node at index `node` of the model's tree is kept.
    #[cfg(feature = "cli")]
    pub fn keeps_node(&self, node: usize) -> bool {
        self.nodes[node]
    }

    /// `model` with nothing but what is kept, for the formats that state no shares.
    #[cfg(feature = "cli")]
    pub fn narrow(&self, model: &Model) -> Model {
        let pruned = Model { tree: prune(&model.tree, &self.nodes).0, ..model.clone() };
        let mut sites = self.sites.iter();
        pruned.retaining(|_| sites.next() == Some(&true))
    }
}

/// For each of `nodes`, whether it is a call of a function that `chosen` accepts, makes one, or lies
/// below one.
pub fn nodes_around(nodes: &[Node], chosen: impl Fn(usize) -> bool) -> Vec<bool> {
    let is_chosen = |node: &&Node| matches!(node.callee, Callee::Function(it) if chosen(it));
    let mut kept: Vec<bool> = Vec::with_capacity(nodes.len());
    for node in nodes {
        kept.push(is_chosen(&node) || node.parent.is_some_and(|parent| kept[parent]));
    }
    let callers = nodes.iter().filter(is_chosen).filter_map(|node| node.parent);
    callers.for_each(|caller| kept[caller] = true);
    kept
}

/// The `kept` nodes of `tree`, and where each node went. One whose caller is not kept becomes a root,
/// so that no call appears which never happened.
pub fn prune(tree: &Tree, kept: &[bool]) -> (Tree, Vec<Option<usize>>) {
    let (mut pruned, mut moved) = (Tree::default(), Vec::<Option<usize>>::new());
    for (node, &kept) in tree.nodes().iter().zip(kept) {
        let parent = node.parent.and_then(|parent| moved[parent]);
        moved.push(kept.then(|| pruned.add(Node { parent, ..*node })));
    }
    (pruned, moved)
}
