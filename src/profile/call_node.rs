//! The call tree, as users read it.

use std::fmt;
use std::time::Duration;

use super::Profile;
use super::entry::Entry;
use super::tree::{Callee, Node};
use crate::stats::kind::Kind;

/// One path of timed calls. See [`Profile::call_tree`].
#[derive(Clone, Copy)]
pub struct CallNode<'a> {
    node: &'a Node,
    entry: Option<&'a Entry>,
    calls: Option<u64>,
    allocations: bool,
    has_heap: bool,
}

impl Profile {
    /// The tree of timed calls, with a node for each path. A parent comes before its children.
    ///
    /// A node has only its own time and allocations, so its totals are the sums over its subtree.
    /// This prints the folded stacks that flame graph tools read:
    ///
    /// ```
    /// # let profile = vprof::snapshot();
    /// let mut stacks: Vec<String> = Vec::new();
    /// for node in profile.call_tree() {
    ///     let name = node.entry().map_or("(other paths)", |entry| entry.name());
    ///     let stack = match node.parent() {
    ///         Some(parent) => format!("{};{name}", stacks[parent]),
    ///         None => name.to_owned(),
    ///     };
    ///     println!("{stack} {}", node.self_time().as_nanos());
    ///     stacks.push(stack);
    /// }
    /// ```
    pub fn call_tree(&self) -> Vec<CallNode<'_>> {
        let mut entries: Vec<Option<&Entry>> = vec![None; self.model.sites.len()];
        for entry in self.iter().filter(|entry| entry.kind() == Kind::Time) {
            entry.0.places.iter().for_each(|place| entries[place.site] = Some(entry));
        }
        let (allocations, has_heap) = (self.model.has_allocations(), self.model.heap.is_some());
        let entry = |node: &Node| match node.callee {
            Callee::Function(site) | Callee::Recursion(site) => entries[site],
            Callee::Other => None,
        };
        let nodes = self.model.tree.nodes().iter();
        let calls = |node: &Node| self.model.path_calls(node);
        nodes
            .map(|node| CallNode {
                node,
                entry: entry(node),
                calls: calls(node),
                allocations,
                has_heap,
            })
            .collect()
    }
}

impl<'a> CallNode<'a> {
    /// The index of the caller's node, or `None` for a root.
    pub fn parent(&self) -> Option<usize> {
        self.node.parent
    }

    /// The function or scope that was called. Scopes of one name are one entry, but each of their
    /// sites has its own nodes.
    ///
    /// It is `None` for a leaf that holds all the paths for which the tree had no room.
    pub fn entry(&self) -> Option<&'a Entry> {
        self.entry
    }

    /// Whether this leaf counts calls back into an ancestor, which has their time and allocations.
    pub fn is_recursion(&self) -> bool {
        matches!(self.node.callee, Callee::Recursion(_))
    }

    /// The number of calls along this path, or 0 unless they [are known](CallNode::calls_are_known).
    pub fn calls(&self) -> u64 {
        self.calls.unwrap_or(0)
    }

    /// Whether the calls along this path were counted. `cargo vprof --time` counts only those of each
    /// function as a whole.
    pub fn calls_are_known(&self) -> bool {
        self.calls.is_some()
    }

    /// How far the [self time](CallNode::self_time) can be off, if it is an estimate from samples.
    pub fn self_time_margin(&self) -> Option<Duration> {
        let noise = self.node.own.noise;
        noise.is_sampled().then(|| Duration::from_nanos(noise.margin() as u64))
    }

    /// The time at the end of this path, without that of timed callees.
    pub fn self_time(&self) -> Duration {
        Duration::from_nanos(self.node.own.nanos)
    }

    /// The allocations at the end of this path, if [`Alloc`](crate::Alloc) is installed.
    pub fn allocs(&self) -> Option<u64> {
        self.allocations.then_some(self.node.own.allocs)
    }

    /// The bytes of those allocations.
    pub fn bytes(&self) -> Option<u64> {
        self.allocations.then_some(self.node.own.bytes)
    }

    /// Those of its blocks that are live, if [`Heap`](crate::Heap) is installed.
    pub fn live_blocks(&self) -> Option<u64> {
        self.has_heap.then_some(self.node.own.heap.live_blocks)
    }

    /// The bytes of those blocks.
    pub fn live_bytes(&self) -> Option<u64> {
        self.has_heap.then_some(self.node.own.heap.live_bytes)
    }
}

impl fmt::Debug for CallNode<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CallNode")
            .field("parent", &self.parent())
            .field("name", &self.entry.map(Entry::name))
            .field("calls", &self.calls)
            .field("self_time", &self.self_time())
            .finish_non_exhaustive()
    }
}
