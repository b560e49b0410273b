//! The call tree of a window.

use crate::profile::tree::{Callee, Node, Tree};

/// The paths of `later` less those of `earlier`, which numbers its sites alike. A path stays if
/// anything happened in or below it. That of a `zeroed` site is kept whole or else emptied.
pub fn since(later: &Tree, earlier: &Tree, zeroed: &[bool], keep_zeroed: bool) -> Tree {
    let mut nodes = later.nodes().to_vec();
    // For each node, the index of the same path in `earlier`.
    let mut twins: Vec<Option<usize>> = Vec::with_capacity(nodes.len());
    for node in &mut nodes {
        let twin = match node.parent {
            None => earlier.find(None, node.callee),
            Some(parent) => twins[parent].and_then(|twin| earlier.find(Some(twin), node.callee)),
        };
        twins.push(twin);
        let before = match node.callee {
            Callee::Function(site) | Callee::Recursion(site) if zeroed[site] => {
                (!keep_zeroed).then_some(*node)
            }
            _ => twin.map(|twin| earlier.nodes()[twin]),
        };
        if let Some(before) = before {
            node.calls = node.calls.saturating_sub(before.calls);
            node.own = node.own.since(&before.own);
        }
    }

    let is_used = |node: &Node| node.calls > 0 || !node.own.is_zero();
    let mut used: Vec<bool> = nodes.iter().map(is_used).collect();
    for (at, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            used[parent] |= used[at];
        }
    }
    let mut tree = Tree::default();
    let mut places: Vec<Option<usize>> = Vec::with_capacity(nodes.len());
    for (node, used) in nodes.into_iter().zip(used) {
        let parent = node.parent.and_then(|parent| places[parent]);
        places.push(used.then(|| tree.add(Node { parent, ..node })));
    }
    tree
}
