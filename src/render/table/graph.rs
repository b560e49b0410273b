//! The call graph: each timed function with its callers and callees.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::paths::{self, Paths};
use super::{Table, label};
use crate::figure::{self, Figure, Reading};
use crate::profile::entry::EntryData;
use crate::profile::tree::Callee;
use crate::render::grid::Column::{Function, Place, Right};
use crate::render::grid::Grid;
use crate::render::order::Sort;
use crate::render::page::{Cell, Style};
use crate::render::{remarks, timing};
use crate::stats::recorded::Cost;
use crate::stats::sorting::SharedSort;

/// Functions are listed, by falling self time, until the graph has this many lines.
const LINES: usize = 20;
/// The callers, and the callees, that are listed for each.
const NEIGHBOURS: usize = 3;
/// The same for a function that `--focus` names, which is what the reader came for.
const NEIGHBOURS_IN_FOCUS: usize = 12;

/// The calls from one function to another, on all paths.
#[derive(Clone, Copy, Default)]
struct Edge {
    /// Unless `lacks_calls`, these are all of them. Otherwise they serve only for `--limit`.
    calls: u64,
    lacks_calls: bool,
    /// `None` where every call was recursive, so that its time is in an outer call.
    cost: Option<Cost>,
    /// How often the edge is on the path being walked. Its time counts only for the outermost.
    open: usize,
}

/// The edges by caller and callee. The callee `None` is the paths that found no room.
fn edges(paths: &Paths<'_>) -> BTreeMap<(usize, Option<usize>), Edge> {
    let nodes = paths.nodes();
    let mut edges: BTreeMap<_, Edge> = BTreeMap::new();
    let mut path: Vec<Option<(usize, Option<usize>)>> = Vec::new();
    for &(at, depth) in &paths.walk {
        for ends in path.drain(depth..).flatten() {
            edges.entry(ends).and_modify(|edge| edge.open -= 1);
        }
        let node = &nodes[at];
        let caller = node.parent.and_then(|parent| paths::function(&nodes[parent]));
        let ends = caller.map(|caller| (caller, paths::function(node)));
        path.push(ends);
        let Some(ends) = ends else { continue };
        let edge = edges.entry(ends).or_default();
        edge.calls = edge.calls.saturating_add(paths.most_calls(node));
        edge.lacks_calls |= paths.calls(node).is_none();
        if edge.open == 0 && !matches!(node.callee, Callee::Recursion(_)) {
            edge.cost.get_or_insert_default().merge(&paths.totals[at]);
        }
        edge.open += 1;
    }
    edges
}

impl Table<'_> {
    pub(super) fn call_graph(&mut self, paths: &Paths<'_>) {
        let mut callers = vec![Vec::new(); paths.functions.len()];
        let mut callees = callers.clone();
        for ((caller, callee), edge) in edges(paths) {
            callees[caller].push((callee, edge));
            if let Some(callee) = callee {
                callers[callee].push((Some(caller), edge));
            }
        }
        let linked = |&at: &usize| !(callers[at].is_empty() && callees[at].is_empty());
        let chosen = |&at: &usize| paths.focused.get(at) != Some(&false);
        let indices = (0..paths.functions.len()).filter(linked).filter(chosen);
        let index_of: HashMap<usize, usize> =
            indices.map(|at| (paths.functions[at].places[0].site, at)).collect();
        let has_row = |function: &&EntryData| {
            index_of.contains_key(&function.places[0].site)
                && remarks::was_hit(function)
                && !timing::is_too_short(&function.recorded)
        };
        let mut order: Vec<&EntryData> = paths.functions.iter().copied().filter(has_row).collect();
        let mut left_out = order.len();
        order.retain(|function| self.reaches(function.summary.count));
        Sort::By(Figure::SelfTime).apply(&mut order);
        self.options.arrange(&mut order, self.room(usize::MAX));
        if order.is_empty() {
            return;
        }

        let mut grid = Grid::new(&[
            ("function", Function),
            ("total", Right),
            ("self", Right),
            ("calls", Right),
            ("where", Place),
        ])
        .indented();
        let has_budget = self.options.top.is_none() && self.options.limit.is_none();
        for function in order {
            if has_budget && grid.lines() >= LINES {
                break;
            }
            let figures =
                [Figure::Sum, Figure::SelfTime, Figure::Calls].map(|it| it.text(function));
            let cells = [label::name(function)]
                .into_iter()
                .chain(figures)
                .map(|cell| Cell::new(cell, Style::Heading));
            grid.row(cells.chain([label::place(function)]));
            let at = index_of[&function.places[0].site];
            self.neighbours(paths, ("  from ", "caller"), &mut callers[at], &mut grid);
            self.neighbours(paths, ("    to ", "callee"), &mut callees[at], &mut grid);
            left_out -= 1;
        }
        self.heading("CALL GRAPH", Vec::new(), None);
        grid.write(&mut self.page);
        self.say_left_out(left_out, "function");
    }

    fn neighbours(
        &self,
        paths: &Paths<'_>,
        (link, noun): (&str, &str),
        edges: &mut Vec<(Option<usize>, Edge)>,
        grid: &mut Grid,
    ) {
        let all = edges.len();
        edges.retain(|(_, edge)| self.reaches(edge.calls));
        edges.shared_sort_by_key(|(_, edge)| Reverse((edge.cost.map(|it| it.nanos), edge.calls)));
        let usual = if self.focus.is_some() { NEIGHBOURS_IN_FOCUS } else { NEIGHBOURS };
        // One more row takes no more room than saying that it was left out.
        edges.truncate(self.room(if all == usual + 1 { all } else { usual }));
        for &(function, edge) in edges.iter() {
            let time = |cost: Cost| Reading::nanos(cost.nanos).sampled(cost.noise.margin());
            grid.row([
                Cell::led(link, paths.name(function), Style::Plain),
                edge.cost.map_or_else(paths::recursive, |cost| time(cost).to_string().into()),
                Cell::default(),
                if edge.lacks_calls { Cell::default() } else { figure::count(edge.calls).into() },
            ]);
        }
        if all > edges.len() {
            grid.sentence(Style::Faint, self.left_out(all - edges.len(), noun));
        }
    }
}
