//! The call tree as the table walks it: by probe, with the costliest paths first.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::label;
use crate::profile::Profile;
use crate::profile::entry::EntryData;
use crate::profile::tree::{Callee, Node, Tree};
use crate::render::focus::{self, Focus};
use crate::render::page::{Cell, Style};
use crate::stats::kind::Kind;
use crate::stats::recorded::Cost;
use crate::stats::sorting::SharedSort;

/// What stands for the paths that found no room in the tree.
const OTHER: &str = "(other paths)";

/// The part of a profile's tree that is in focus, whose callees are indices into `functions`.
pub struct Paths<'a> {
    pub functions: Vec<&'a EntryData>,
    /// For each function, a name that no other has.
    names: Vec<String>,
    tree: Tree,
    /// For each node, its cost with all below it.
    pub totals: Vec<Cost>,
    /// The time of the whole tree, in focus or not.
    pub whole: u64,
    /// For each function, whether the focus matches it. It is empty if there is no focus.
    pub focused: Vec<bool>,
    /// Every node and its depth, each before those below it.
    pub walk: Vec<(usize, usize)>,
}

impl<'a> Paths<'a> {
    pub fn new(profile: &'a Profile, focus: Option<&Focus>) -> Paths<'a> {
        let timed = profile.iter().filter(|entry| entry.kind() == Kind::Time);
        let functions: Vec<&EntryData> = timed.map(|entry| &entry.0).collect();
        let mut function_at: HashMap<usize, usize> = HashMap::new();
        for (at, function) in functions.iter().enumerate() {
            function_at.extend(function.places.iter().map(|place| (place.site, at)));
        }
        let mut tree = Tree::default();
        tree.merge(&profile.model.tree, |site| function_at.get(&site).copied());
        let mut totals = tree.totals(|function| &functions[function].recorded);
        let whole = tree.nodes().iter().map(|node| node.own.nanos).fold(0, u64::saturating_add);
        let mut focused: Vec<bool> = Vec::new();
        if let Some(focus) = focus {
            focused.extend(functions.iter().map(|function| focus.matches(function)));
            let kept = focus::nodes_around(tree.nodes(), |function| focused[function]);
            let (pruned, moved) = focus::prune(&tree, &kept);
            // A caller keeps its whole total, with the callees that are out of focus.
            let mut of_pruned = vec![Cost::default(); pruned.nodes().len()];
            for (total, at) in totals.iter().zip(moved) {
                at.inspect(|&at| of_pruned[at].merge(total));
            }
            (tree, totals) = (pruned, of_pruned);
        }
        let walk = walk(tree.nodes(), &totals);
        Paths { names: distinct_names(&functions), functions, tree, totals, whole, focused, walk }
    }

    /// Whether there is a focus and `node` calls a function that it matches.
    pub fn is_in_focus(&self, node: &Node) -> bool {
        function(node).is_some_and(|function| self.focused.get(function) == Some(&true))
    }

    /// For each node, how much it matters: its time, or with a focus the part of its time that is
    /// spent in a matched function. Recursion has no time of its own, so it ranks with its caller.
    pub fn weights(&self) -> Vec<u64> {
        let nodes = self.nodes();
        let mut counts: Vec<bool> = Vec::with_capacity(nodes.len());
        for node in nodes {
            let below = node.parent.map_or(self.focused.is_empty(), |parent| counts[parent]);
            counts.push(below || self.is_in_focus(node));
        }
        let mut weights = vec![0_u64; nodes.len()];
        for (at, node) in nodes.iter().enumerate().rev() {
            weights[at] = weights[at].saturating_add(if counts[at] { node.own.nanos } else { 0 });
            if let Some(parent) = node.parent {
                weights[parent] = weights[parent].saturating_add(weights[at]);
            }
        }
        for (at, node) in nodes.iter().enumerate() {
            if let (Callee::Recursion(_), Some(parent)) = (node.callee, node.parent) {
                weights[at] = weights[parent];
            }
        }
        weights
    }

    /// The calls on the path of `node`, if they were all counted there.
    pub fn calls(&self, node: &Node) -> Option<u64> {
        let counts = |function: usize| self.functions[function].recorded.counts_paths();
        function(node).map_or(!node.own.noise.is_sampled(), counts).then_some(node.calls)
    }

    /// The calls by which `--limit` judges the path of `node`: those of its function, if it has none itself.
    pub fn most_calls(&self, node: &Node) -> u64 {
        let of_function = || function(node).map_or(u64::MAX, |it| self.functions[it].summary.count);
        if node.calls > 0 { node.calls } else { self.calls(node).unwrap_or_else(of_function) }
    }

    pub fn nodes(&self) -> &[Node] {
        self.tree.nodes()
    }

    pub fn is_cut(&self) -> bool {
        self.tree.is_cut()
    }

    /// The name of a function, or with `None` of the paths that found no room.
    pub fn name(&self, function: Option<usize>) -> &str {
        function.map_or(OTHER, |function| &self.names[function])
    }
}

/// The function that `node` calls, if it is known.
pub fn function(node: &Node) -> Option<usize> {
    match node.callee {
        Callee::Function(function) | Callee::Recursion(function) => Some(function),
        Callee::Other => None,
    }
}

/// What stands for the time of recursive calls, which is in that of an outer call.
pub fn recursive() -> Cell {
    Cell::new("recursive", Style::Faint)
}

fn distinct_names(functions: &[&EntryData]) -> Vec<String> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    functions.iter().for_each(|function| *uses.entry(&function.name).or_default() += 1);
    let name = |function: &&EntryData| match uses[function.name.as_str()] {
        1 => label::name(function),
        _ => format!("{} ({})", label::name(function), label::place(function).text()),
    };
    functions.iter().map(name).collect()
}

/// A depth-first walk. It keeps its own stack, since a path can be as long as the tree is large.
fn walk(nodes: &[Node], totals: &[Cost]) -> Vec<(usize, usize)> {
    let mut order: Vec<usize> = (0..nodes.len()).collect();
    order.shared_sort_by_key(|&at| (totals[at].nanos, nodes[at].calls, Reverse(nodes[at].callee)));
    let (mut stack, mut children) = (Vec::new(), vec![Vec::new(); nodes.len()]);
    for at in order {
        match nodes[at].parent {
            Some(parent) => children[parent].push(at),
            None => stack.push((at, 0)),
        }
    }
    let mut walk = Vec::with_capacity(nodes.len());
    while let Some((at, depth)) = stack.pop() {
        walk.push((at, depth));
        stack.extend(children[at].iter().map(|&child| (child, depth + 1)));
    }
    walk
}
