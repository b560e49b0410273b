//! The call tree as callgrind, folded and pprof see it: paths through numbered functions.

use std::collections::HashMap;

use vprof::__cli::{self, Callee, Model, Node, Site};
use vprof::{Kind, Profile};

use super::labels::{self, Taken};

/// The function that stands for the paths that the tree had no room for.
const OTHER_PATHS: &str = "(other paths)";

/// Frames in all stacks together. Stacks are written out in full, so a deep tree grows by its square.
const FRAME_LIMIT: u64 = 1 << 25;

pub struct CallTree<'a> {
    pub model: &'a Model,
    /// The first site of each timed probe that is in the tree.
    sites: Vec<&'a Site>,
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
        let model = __cli::model(profile);
        let timed = || profile.iter().filter(|entry| entry.kind() == Kind::Time);
        if model.tree.nodes().is_empty() {
            let found = if timed().count() == 0 { "there is none" } else { "none was entered" };
            return Err(format!(
                "{format} holds the call tree, which needs a `#[vprof::time]` function or a \
                 `tprof!` scope, and in this profile {found}"
            ));
        }
        let mut first_site: Vec<usize> = (0..model.sites.len()).collect();
        for places in timed().map(|entry| &__cli::data(entry).places) {
            places.iter().for_each(|place| first_site[place.site] = places[0].site);
        }
        let first_of = |node: &Node| match node.callee {
            Callee::Function(site) | Callee::Recursion(site) => Some(first_site[site]),
            Callee::Other => None,
        };
        let mut used: Vec<usize> = model.tree.nodes().iter().filter_map(first_of).collect();
        used.sort_unstable();
        used.dedup();
        let numbers: HashMap<usize, usize> = used.iter().copied().zip(0..).collect();
        let number = |node| first_of(node).map_or(used.len(), |site| numbers[&site]);
        Ok(CallTree {
            model,
            sites: used.iter().map(|&site| &model.sites[site]).collect(),
            function_of: model.tree.nodes().iter().map(number).collect(),
        })
    }

    /// The nodes, each parent before its children.
    pub fn nodes(&self) -> &'a [Node] {
        self.model.tree.nodes()
    }

    /// The functions, with names that `suit` has rewritten for the format.
    pub fn functions(&self, taken: &mut Taken, suit: impl Fn(String) -> String) -> Vec<Function> {
        let files = labels::files(self.model, |_| false);
        let names = taken.functions(self.model, &self.sites, suit);
        let function = |(name, site): (String, &&Site)| Function {
            name,
            place: Some((files[site.source].clone(), site.line)),
        };
        let mut functions: Vec<Function> =
            names.into_iter().zip(&self.sites).map(function).collect();
        if self.model.tree.is_cut() {
            functions.push(Function { name: taken.claim(OTHER_PATHS.to_owned()), place: None });
        }
        functions
    }

    /// The functions on the path to `node`, innermost first.
    pub fn stack(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&at| self.nodes()[at].parent)
            .map(|at| self.function_of[at])
    }

    /// The sum over all nodes' stacks of each function's `size`.
    pub fn size_of_stacks(&self, size: impl Fn(usize) -> usize) -> u64 {
        let mut sizes: Vec<u64> = Vec::with_capacity(self.nodes().len());
        for (node, &function) in self.nodes().iter().zip(&self.function_of) {
            sizes.push(node.parent.map_or(0, |parent| sizes[parent]) + size(function) as u64);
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
