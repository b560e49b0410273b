//! The call tree: one node for each path of timed calls.
//!
//! A node holds only what was spent in it directly, so totals are sums over subtrees and cannot
//! disagree with self times. Recursion is folded: a call that would add no new function to its path
//! is a [`Callee::Recursion`] leaf, which counts the calls while their cost goes to the nearest
//! ancestor of that function.

use std::collections::HashMap;

use crate::stats::recorded::{Cost, Recorded};

/// Nodes in a profile's tree, not counting the [`Callee::Other`] leaves.
pub const NODE_LIMIT: usize = 65_536;

/// What a node stands for. The numbers are indices into `Model::sites`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Callee {
    Function(usize),
    /// Calls back into an ancestor. It has no cost and no children.
    Recursion(usize),
    /// All paths below the parent for which there was no room. It has no children.
    Other,
}

/// One path of calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    /// An earlier node, or `None` for a root.
    pub parent: Option<usize>,
    pub callee: Callee,
    pub calls: u64,
    pub own: Cost,
}

/// The paths of all threads. A parent comes before its children.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    nodes: Vec<Node>,
    index: HashMap<(Option<usize>, Callee), usize>,
    /// The nodes that count towards [`NODE_LIMIT`].
    named: usize,
}

impl PartialEq for Tree {
    fn eq(&self, other: &Tree) -> bool {
        self.nodes == other.nodes
    }
}

impl Tree {
    /// The nodes, each parent before its children.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// What each path has used itself.
    #[cfg(feature = "load")]
    pub fn costs_mut(&mut self) -> impl Iterator<Item = &mut Cost> {
        self.nodes.iter_mut().map(|node| &mut node.own)
    }

    /// The index of the node for `callee` below `parent`, if there is one.
    pub fn find(&self, parent: Option<usize>, callee: Callee) -> Option<usize> {
        self.index.get(&(parent, callee)).copied()
    }

    /// Adds `node`'s figures to its path, and gives the index of the node that took them.
    pub fn add(&mut self, mut node: Node) -> usize {
        let at = match node.parent {
            Some(parent) if self.nodes[parent].callee == Callee::Other => parent,
            parent => {
                if self.named >= NODE_LIMIT && !self.index.contains_key(&(parent, node.callee)) {
                    node.callee = Callee::Other;
                }
                *self.index.entry((parent, node.callee)).or_insert_with(|| {
                    self.named += usize::from(node.callee != Callee::Other);
                    self.nodes.push(Node { calls: 0, own: Cost::default(), ..node });
                    self.nodes.len() - 1
                })
            }
        };
        self.nodes[at].calls = self.nodes[at].calls.saturating_add(node.calls);
        self.nodes[at].own.merge(&node.own);
        at
    }

    /// Adds `other`, whose sites `place` renumbers. Where it gives `None` the site's nodes are left
    /// out, and their children move up.
    pub fn merge(&mut self, other: &Tree, place: impl Fn(usize) -> Option<usize>) {
        let mut moved: Vec<Option<usize>> = Vec::with_capacity(other.nodes.len());
        for node in &other.nodes {
            let parent = node.parent.and_then(|parent| moved[parent]);
            let callee = match node.callee {
                Callee::Function(site) => place(site).map(Callee::Function),
                Callee::Recursion(site) => place(site).map(Callee::Recursion),
                Callee::Other => {
                    (parent.is_some() == node.parent.is_some()).then_some(Callee::Other)
                }
            };
            moved.push(callee.map(|callee| self.add(Node { parent, callee, ..*node })).or(parent));
        }
    }

    /// The same tree in an order that depends only on its paths: depth first, by rising callee.
    #[cfg(feature = "load")]
    pub fn sorted(&self) -> Tree {
        let mut edges: Vec<_> = self.index.iter().map(|(&edge, &at)| (edge, at)).collect();
        edges.sort_unstable();
        let children = |parent: Option<usize>| {
            let before = edges.partition_point(|((above, _), _)| *above < parent);
            let after = edges.partition_point(|((above, _), _)| *above <= parent);
            edges[before..after].iter().rev().map(|&(_, child)| child)
        };
        let mut sorted = Tree::default();
        let mut pending: Vec<_> = children(None).map(|root| (root, None)).collect();
        while let Some((at, parent)) = pending.pop() {
            let place = sorted.add(Node { parent, ..self.nodes[at] });
            pending.extend(children(Some(at)).map(|child| (child, Some(place))));
        }
        sorted
    }

    /// For each node, its own cost and that of all below it. `recorded` gives the figures of a callee.
    pub fn totals<'a>(&self, recorded: impl Fn(usize) -> &'a Recorded) -> Vec<Cost> {
        let mut totals: Vec<Cost> = self.nodes.iter().map(|node| node.own).collect();
        for (at, node) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                let below = totals[at];
                totals[parent].merge(&below);
            }
        }
        // The errors of the parts of a total mostly cancel, and a function knows by how much.
        for (node, total) in self.nodes.iter().zip(&mut totals) {
            if let Callee::Function(function) = node.callee
                && let Recorded { total_nanos, total_noise, .. } = *recorded(function)
                && total_noise.is_sampled()
                && total_nanos == total.nanos
            {
                total.noise = total_noise;
            }
        }
        totals
    }

    /// Whether some paths found no room.
    pub fn is_cut(&self) -> bool {
        self.nodes.iter().any(|node| node.callee == Callee::Other)
    }
}
