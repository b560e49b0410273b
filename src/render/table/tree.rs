//! The call tree: a row for each path of timed calls.

use std::cmp::Reverse;

use super::Table;
use super::paths::{self, Paths};
use crate::profile::tree::{Callee, NODE_LIMIT};
use crate::render::figure::{self, counted, duration};
use crate::render::grid::Column::{Function, Point, Right};
use crate::render::grid::Grid;
use crate::render::page::{Cell, GAP, Style};

use crate::stats::recorded::{Cost, PATH_LIMIT};

/// The costliest paths that are listed.
const PATHS: usize = 40;
/// Below this depth, paths show their depth as a number and move no further right.
const DEEPEST: usize = 10;

impl Table<'_> {
    pub(super) fn call_tree(&mut self, paths: &Paths<'_>) {
        let nodes = paths.nodes();
        // Where nothing calls anything, the flat profile has said it all.
        if nodes.iter().all(|node| node.parent.is_none()) && !paths.is_cut() {
            return;
        }
        let shown = self.shown_paths(paths);
        let walk: Vec<(usize, usize)> =
            paths.walk.iter().copied().filter(|&(at, _)| shown[at]).collect();
        let roots = paths.walk.iter().filter(|&&(_, depth)| depth == 0);
        let whole = roots.map(|&(at, _)| paths.totals[at].nanos).fold(0, u64::saturating_add);

        let mut grid = Grid::new(&[
            ("share", Point),
            ("total", Right),
            ("self", Right),
            ("calls", Right),
            ("allocs", Right),
            ("bytes", Right),
            ("path", Function),
        ])
        .indented();
        let allocations = self.profile.model.has_allocations();
        for (&(at, _), branch) in walk.iter().zip(branches(&walk)) {
            let (node, total) = (&nodes[at], paths.totals[at].nanos);
            let Cost { nanos, allocs, bytes } = node.own;
            let has_cost = !matches!(node.callee, Callee::Recursion(_));
            let cell =
                |known: bool, text: String| if known { text.into() } else { Cell::default() };
            grid.row([
                cell(has_cost, figure::rough_share(total, whole)),
                if has_cost { duration(total as f64).into() } else { paths::recursive() },
                cell(has_cost, duration(nanos as f64)),
                figure::count(node.calls).into(),
                cell(has_cost && allocations, figure::count(allocs)),
                cell(has_cost && allocations, figure::count(bytes)),
                Cell::led(&branch, paths.name(paths::function(node)), Style::Plain),
            ]);
        }

        self.heading("CALL TREE", vec![counted(nodes.len(), "path")], None);
        grid.write(&mut self.page);
        self.say_left_out(nodes.len() - walk.len(), "path");
        if paths.is_cut() {
            let sentence = format!(
                "the tree reached its limit of {} paths for a thread or {} in all; later ones are \
                 under (other paths), and totals are still right",
                figure::count(PATH_LIMIT as u64),
                figure::count(NODE_LIMIT as u64),
            );
            self.page.sentence(GAP, Style::Warning, &sentence);
        }
    }

    /// For each node, whether it has a row. Whatever leads to a row has one too.
    fn shown_paths(&self, paths: &Paths<'_>) -> Vec<bool> {
        let nodes = paths.nodes();
        let mut shown: Vec<bool> = nodes.iter().map(|node| self.reaches(node.calls)).collect();
        if self.limit.is_none() {
            // Recursion has no cost of its own, so it ranks with its caller.
            let weight = |at: usize| match nodes[at].callee {
                Callee::Recursion(_) => paths.totals[nodes[at].parent.unwrap_or(at)].nanos,
                _ => paths.totals[at].nanos,
            };
            let mut order: Vec<usize> = paths.walk.iter().map(|&(at, _)| at).collect();
            order.sort_by_key(|&at| Reverse(weight(at)));
            order.into_iter().skip(PATHS).for_each(|at| shown[at] = false);
        }
        for (at, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                shown[parent] |= shown[at];
            }
        }
        shown
    }
}

/// The lines that join each row to its caller.
fn branches(walk: &[(usize, usize)]) -> Vec<String> {
    // Going upwards, `later[depth]` is whether a row further down has the same caller.
    let mut later: Vec<bool> = Vec::new();
    let mut branches: Vec<String> = Vec::with_capacity(walk.len());
    for &(_, depth) in walk.iter().rev() {
        later.resize(depth + 1, false);
        let above = later.iter().take(depth.min(DEEPEST)).skip(1);
        let mut branch: String = above.map(|&later| if later { "│ " } else { "  " }).collect();
        match depth {
            0 => {}
            1..=DEEPEST => branch.push_str(if later[depth] { "├ " } else { "└ " }),
            _ => branch.push_str(&format!("[{depth}] ")),
        }
        later[depth] = true;
        branches.push(branch);
    }
    branches.reverse();
    branches
}
