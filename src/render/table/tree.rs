//! The call tree: a row for each path of timed calls.
//!
//! A large tree shows its costliest paths. So that a deep one still reaches the functions that do the
//! work, the middle of each long *chain* is skipped. A chain is a run of calls in which each function
//! hands nearly all of its time to the next.

use std::cmp::Reverse;

use super::Table;
use super::paths::{self, Paths};
use crate::figure::{self, Figure, Item, counted};
use crate::profile::tree::Callee;
use crate::render::grid::Column::{Function, Point, Right};
use crate::render::grid::Grid;
use crate::render::page::{Cell, GAP, Style};
use crate::render::remarks;
use crate::stats::sorting::SharedSort;

/// The rows of a tree that is cut short.
const ROWS: usize = 22;
/// Below this depth, paths show their depth as a number and move no further right.
const DEEPEST: usize = 10;
/// A call is part of a chain if all but its costliest callee take less than one part in this many
/// of the whole profile's time.
const SLIGHT: u64 = 50;
/// The same of the call's own time. Without this, every cheap subtree would count as one chain.
const SLIGHT_OF_CALL: u64 = 5;
/// The calls that are shown at each end of a chain.
const CHAIN_END: usize = 2;

/// What the table does with one node.
#[derive(Clone, Copy, PartialEq)]
enum Showing {
    LeftOut,
    Row,
    /// It starts the skipped middle of a chain, and one row stands for so many levels.
    Skip(usize),
    /// It is among those levels.
    Skipped,
}

impl Table<'_> {
    pub(super) fn call_tree(&mut self, paths: &Paths<'_>) {
        let nodes = paths.nodes();
        // Where nothing calls anything, the flat profile has said it all.
        if paths.walk.iter().all(|&(_, depth)| depth == 0) && !paths.is_cut() {
            return;
        }
        let showing = self.showing(paths);
        // Each row's node, its true depth and how far it is indented.
        let mut rows: Vec<(usize, usize, usize)> = Vec::new();
        let mut indents = vec![0; nodes.len()];
        for &(at, depth) in &paths.walk {
            let step = usize::from(showing[at] != Showing::Skipped);
            indents[at] = nodes[at].parent.map_or(0, |parent| indents[parent] + step);
            if matches!(showing[at], Showing::Row | Showing::Skip(_)) {
                rows.push((at, depth, indents[at]));
            }
        }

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
        for (&(at, ..), branch) in rows.iter().zip(branches(&rows)) {
            if let Showing::Skip(levels) = showing[at] {
                let words = format!("({} skipped)", counted(levels, "level"));
                let skip = Cell::led(&branch, &words, Style::Faint).phrase();
                grid.row(std::iter::repeat_n(Cell::default(), 6).chain([skip]));
                continue;
            }
            let (node, total) = (&nodes[at], paths.totals[at]);
            let path = Item::of_path(&self.profile.model, node, total, paths.calls(node));
            let totals = match node.callee {
                Callee::Recursion(_) => [Cell::default(), paths::recursive()],
                _ => [figure::rough_share(total.nanos, paths.whole), Figure::Sum.text(path)]
                    .map(Cell::from),
            };
            let own = [Figure::SelfTime, Figure::Calls, Figure::Allocs, Figure::Bytes]
                .map(|it| it.text(path).into());
            let style = if paths.is_in_focus(node) { Style::Heading } else { Style::Plain };
            let name = Cell::led(&branch, paths.name(paths::function(node)), style);
            grid.row(totals.into_iter().chain(own).chain([name]));
        }

        self.heading("CALL TREE", vec![counted(nodes.len(), "path")], None);
        grid.write(&mut self.page);
        let shown = showing.iter().filter(|&&showing| showing == Showing::Row).count();
        self.say_left_out(paths.walk.len() - shown, "path");
        if let Some(sentence) = remarks::cut_tree(&self.profile.model) {
            self.page.sentence(GAP, Style::Warning, &sentence);
        }
    }

    /// What to do with each node. Whatever leads to a row is shown too, or skipped in so many words.
    fn showing(&self, paths: &Paths<'_>) -> Vec<Showing> {
        let nodes = paths.nodes();
        let mut wanted = vec![false; nodes.len()];
        for &(at, _) in paths.walk.iter().rev() {
            wanted[at] |= self.reaches(paths.most_calls(&nodes[at]));
            if let Some(parent) = nodes[at].parent {
                wanted[parent] |= wanted[at];
            }
        }
        let mut order: Vec<usize> =
            paths.walk.iter().map(|&(at, _)| at).filter(|&at| wanted[at]).collect();
        let mut showing = vec![Showing::LeftOut; nodes.len()];
        let mut room = self.room(ROWS);
        if order.len() <= room {
            order.into_iter().for_each(|at| showing[at] = Showing::Row);
            return showing;
        }

        // No node outweighs its parent and the sort is stable, so parents come first.
        let weights = paths.weights();
        order.shared_sort_by_key(|&at| Reverse(weights[at]));
        let mut next: Vec<Option<usize>> = vec![None; nodes.len()];
        for &at in order.iter().rev() {
            if let Some(parent) = nodes[at].parent
                && !matches!(nodes[at].callee, Callee::Recursion(_))
            {
                let limit = (paths.whole / SLIGHT).min(weights[parent] / SLIGHT_OF_CALL);
                let is_slight = weights[parent] - weights[at] <= limit;
                next[parent] = (is_slight && !paths.is_in_focus(&nodes[parent])).then_some(at);
            }
        }
        for at in order {
            let has_parent = nodes[at].parent.is_none_or(|parent| showing[parent] == Showing::Row);
            if showing[at] != Showing::LeftOut || !has_parent || room == 0 {
                continue;
            }
            let starts_chain = nodes[at].parent.is_none_or(|parent| next[parent] != Some(at));
            let links = std::iter::successors(Some(at), |&link| next[link]);
            let chain: Vec<usize> = if starts_chain { links.collect() } else { Vec::new() };
            let rows = 2 * CHAIN_END + 1;
            if chain.len() > rows + CHAIN_END && room >= rows {
                chain.iter().for_each(|&link| showing[link] = Showing::Row);
                let middle = &chain[CHAIN_END..chain.len() - CHAIN_END];
                middle.iter().for_each(|&link| showing[link] = Showing::Skipped);
                showing[middle[0]] = Showing::Skip(middle.len());
                room -= rows;
            } else {
                showing[at] = Showing::Row;
                room -= 1;
            }
        }
        showing
    }
}

/// The lines that join each row to its caller.
fn branches(rows: &[(usize, usize, usize)]) -> Vec<String> {
    // Going upwards, `later[indent]` is whether a row further down has the same caller.
    let mut later: Vec<bool> = Vec::new();
    let mut branches: Vec<String> = Vec::with_capacity(rows.len());
    for &(_, depth, indent) in rows.iter().rev() {
        later.resize(indent + 1, false);
        let above = later.iter().take(indent.min(DEEPEST)).skip(1);
        let mut branch: String = above.map(|&later| if later { "│ " } else { "  " }).collect();
        match indent {
            0 => {}
            1..=DEEPEST => branch.push_str(if later[indent] { "├ " } else { "└ " }),
            _ => branch.push_str(&format!("[{depth}] ")),
        }
        later[indent] = true;
        branches.push(branch);
    }
    branches.reverse();
    branches
}
