//! The call tree as callgrind, folded and pprof see it: paths through numbered functions.
//!
//! These three read a profile only through its public API, as a user's own exporter would.

use std::collections::{BTreeSet, HashMap};
use std::ptr;

use vprof::{CallNode, Entry, Kind, Profile};

use super::labels::{self, Taken};

/// The function that stands for the paths that the tree had no room for.
const OTHER_PATHS: &str = "(other paths)";

/// Frames in all stacks together. Stacks are written out in full, so a deep tree grows by its square.
const FRAME_LIMIT: u64 = 1 << 25;

pub struct CallTree<'a> {
    pub profile: &'a Profile,
    /// Each parent comes before its children.
    pub nodes: Vec<CallNode<'a>>,
    /// The timed probes that are in the tree.
    entries: Vec<&'a Entry>,
    /// For each node, an index into what [`CallTree::functions`] gives.
    pub function_of: Vec<usize>,
}

/// A timed function or scope.
pub struct Function {
    /// No other function has this name.
    pub name: String,
    /// Its file and line, unless it is no real function.
    pub place: Option<(String, u32)>,
}

impl<'a> CallTree<'a> {
    /// The tree of `profile`, or an error that says what `format` needs.
    pub fn of(profile: &'a Profile, format: &str) -> Result<CallTree<'a>, String> {
        let nodes = profile.call_tree();
        let timed = || profile.iter().filter(|entry| entry.kind() == Kind::Time);
        if nodes.is_empty() {
            let found = if timed().count() == 0 { "there is none" } else { "none was entered" };
            return Err(format!(
                "{format} holds the call tree, which needs a `#[vprof::time]` function or a \
                 `tprof!` scope, and in this profile {found}"
            ));
        }
        let used = BTreeSet::from_iter(nodes.iter().filter_map(CallNode::entry).map(ptr::from_ref));
        let entries = Vec::from_iter(timed().filter(|&entry| used.contains(&ptr::from_ref(entry))));
        let numbers: HashMap<_, usize> =
            entries.iter().copied().map(ptr::from_ref).zip(0..).collect();
        let number = |node: &CallNode<'_>| {
            node.entry().map_or(entries.len(), |entry| numbers[&ptr::from_ref(entry)])
        };
        Ok(CallTree { profile, function_of: nodes.iter().map(number).collect(), nodes, entries })
    }

    /// Whether allocations were counted.
    pub fn has_allocations(&self) -> bool {
        self.nodes[0].allocs().is_some()
    }

    /// The functions, with names that `suit` has rewritten for the format.
    pub fn functions(&self, taken: &mut Taken, suit: impl Fn(String) -> String) -> Vec<Function> {
        let sites = self.profile.iter().flat_map(Entry::sites);
        let sources =
            Vec::from_iter(BTreeSet::from_iter(sites.map(|site| (site.package(), site.file()))));
        let files: HashMap<_, _> =
            sources.iter().copied().zip(labels::files(&sources, |_| false)).collect();
        let places = self.entries.iter().map(|entry| (entry.name(), entry.file(), entry.line()));
        let names = taken.functions(&Vec::from_iter(places), suit);
        let function = |(name, entry): (String, &&Entry)| {
            let first = entry.sites().next();
            let place =
                first.map(|site| (files[&(site.package(), site.file())].clone(), site.line()));
            Function { name, place }
        };
        let mut functions = Vec::from_iter(names.into_iter().zip(&self.entries).map(function));
        if self.nodes.iter().any(|node| node.entry().is_none()) {
            functions.push(Function { name: taken.claim(OTHER_PATHS.to_owned()), place: None });
        }
        functions
    }

    /// The functions on the path to `node`, innermost first.
    pub fn stack(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&at| self.nodes[at].parent())
            .map(|at| self.function_of[at])
    }

    /// The sum over all nodes' stacks of each function's `size`.
    pub fn size_of_stacks(&self, size: impl Fn(usize) -> usize) -> u64 {
        let mut sizes: Vec<u64> = Vec::with_capacity(self.nodes.len());
        for (node, &function) in self.nodes.iter().zip(&self.function_of) {
            sizes.push(node.parent().map_or(0, |parent| sizes[parent]) + size(function) as u64);
        }
        sizes.into_iter().fold(0, u64::saturating_add)
    }

    /// Refuses a tree whose stacks are too many frames to write out.
    pub fn check_frames(&self, format: &str) -> Result<(), String> {
        match self.size_of_stacks(|_| 1) {
            ..=FRAME_LIMIT => Ok(()),
            frames => Err(format!(
                "the stacks have {frames} frames in all, and {format} takes {FRAME_LIMIT}; narrow \
                 the profile with --filter, or use callgrind or html"
            )),
        }
    }
}

/// The self time of `node`, which a profile holds as 64 bits of nanoseconds.
pub fn nanos(node: &CallNode<'_>) -> u64 {
    node.self_time().as_nanos().try_into().unwrap_or(u64::MAX)
}
