//! The call tree as the page's scripts are given it, and each function's callers and callees.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};
use vprof::__cli::figure::{Figure, Item, Reading, rough_fraction};
use vprof::__cli::{self, Callee, Cost, Focus, Model, Node, remarks};
use vprof::Entry;

use super::json::{flag, object};
use super::readings::{self, Readings, Row};

/// What the width of a frame can stand for: a figure that includes the callees, the word on its
/// button, and the title of its column.
const WIDTHS: [(Figure, &str, &str); 5] = [
    (Figure::Sum, "Time", "total"),
    (Figure::Allocs, "Allocations", "allocations"),
    (Figure::Bytes, "Bytes", "bytes"),
    (Figure::Peak, "At peak", "bytes at the peak"),
    (Figure::Live, "Live", "live bytes"),
];
/// The figures of a path that leave out its callees.
const OWN: [Figure; 2] = [Figure::SelfTime, Figure::Calls];

const OTHER_PATHS: &str = "(other paths)";

/// The paths that the page shows.
pub struct Paths<'a> {
    model: &'a Model,
    totals: Vec<Cost>,
    /// The indices of the nodes that a focus keeps, in rising order.
    kept: Vec<usize>,
    has_focus: bool,
    /// For each site, the index of its probe on the page.
    probe_of: HashMap<usize, usize>,
}

/// The calls from one function to another, on all paths.
#[derive(Default)]
struct Edge {
    calls: u64,
    lacks_calls: bool,
    /// `None` where every call was recursive, so that its time is in an outer call.
    time: Option<Reading>,
    /// How often the edge is on the path being walked. Its time counts only for the outermost.
    open: usize,
}

impl<'a> Paths<'a> {
    pub fn new(model: &'a Model, probes: &[&Entry], focus: Option<&Focus>) -> Paths<'a> {
        let mut probe_of = HashMap::new();
        for (at, entry) in probes.iter().enumerate() {
            probe_of.extend(__cli::data(entry).places.iter().map(|place| (place.site, at)));
        }
        let is_kept = |&at: &usize| focus.is_none_or(|focus| focus.keeps_node(at));
        let kept = (0..model.tree.nodes().len()).filter(is_kept).collect();
        let totals = model.tree.totals(|site| &model.sites[site].recorded);
        Paths { model, totals, kept, has_focus: focus.is_some(), probe_of }
    }

    fn probe(&self, node: &Node) -> Option<usize> {
        match node.callee {
            Callee::Function(site) | Callee::Recursion(site) => self.probe_of.get(&site).copied(),
            Callee::Other => None,
        }
    }

    /// `node` as if it had used the `total` of all below it itself.
    fn with_callees(&self, node: &Node, total: Cost) -> Item<'a> {
        self.item(&Node { own: total, ..*node }, total)
    }

    fn item(&self, node: &Node, total: Cost) -> Item<'a> {
        Item::of_path(self.model, node, total, self.model.path_calls(node))
    }

    /// The members `tree`, `root` and `widths`. Shares are of the whole tree, whatever the focus.
    pub fn members(&self, readings: &mut Readings) -> [(&'static str, Value); 3] {
        let all = self.model.tree.nodes();
        let mut own = self.model.outside().unwrap_or_default();
        all.iter().for_each(|node| own.merge(&node.own));
        let root =
            self.with_callees(&Node { parent: None, callee: Callee::Other, calls: 0, own }, own);
        let widths = WIDTHS.into_iter().filter_map(|width| Some((width, width.0.of(root)?)));
        let widths = Vec::from_iter(widths);
        let inclusive = |readings: &mut Readings, item: Item<'_>, skipped: &[Figure]| {
            let mut row = Row::default();
            for &((figure, ..), whole) in widths.iter().filter(|it| !skipped.contains(&it.0.0)) {
                readings.add(&mut row, figure, item);
                if let Some(part) = figure.of(item) {
                    let fraction = part.value.as_f64() / whole.value.as_f64().max(1.0);
                    row.add_share(
                        &format!("{} share", figure.name()),
                        part.value,
                        rough_fraction(fraction),
                    );
                }
            }
            row
        };

        let mut nodes = Vec::new();
        for &at in &self.kept {
            let (node, total) = (&all[at], self.totals[at]);
            let mut row = inclusive(readings, self.with_callees(node, total), &[]);
            row.figures.extend(readings.of(self.item(node, total), &OWN).figures);
            let parent = node.parent.and_then(|parent| self.kept.binary_search(&parent).ok());
            nodes.push(object([
                ("parent", parent.into()),
                ("probe", self.probe(node).into()),
                ("name", self.probe(node).is_none().then_some(OTHER_PATHS).into()),
                ("recursion", flag(matches!(node.callee, Callee::Recursion(_)))),
                ("marked", flag(row.is_marked)),
                ("figures", row.figures.into()),
            ]));
        }
        let has_outside = self.model.outside().is_some_and(|outside| !outside.is_zero());
        if let Some(outside) = Item::outside(self.model)
            && has_outside
            && !nodes.is_empty()
            && !self.has_focus
        {
            let figures = inclusive(readings, outside, &[Figure::Sum]).figures;
            nodes.push(json!({ "name": remarks::OUTSIDE, "figures": figures }));
        }
        let root = inclusive(readings, root, &[]).figures;
        let widths = widths.iter().map(|((figure, button, title), _)| {
            json!({ "name": figure.name(), "button": button, "title": title })
        });
        [("tree", nodes.into()), ("root", root.into()), ("widths", widths.collect())]
    }

    /// The calls from each probe to each other. The callee is missing for the paths that found no room.
    pub fn edges(&self) -> Value {
        let all = self.model.tree.nodes();
        let mut children: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
        self.kept.iter().for_each(|&at| children.entry(all[at].parent).or_default().push(at));
        let below = |parent, depth| {
            children.get(&parent).into_iter().flatten().map(move |&child| (child, depth))
        };
        let mut edges: BTreeMap<(usize, Option<usize>), Edge> = BTreeMap::new();
        let (mut waiting, mut path) = (Vec::from_iter(below(None, 0)), Vec::new());
        while let Some((at, depth)) = waiting.pop() {
            waiting.extend(below(Some(at), depth + 1));
            for ends in path.drain(depth..).flatten() {
                edges.entry(ends).and_modify(|edge| edge.open -= 1);
            }
            let node = &all[at];
            let caller = node.parent.and_then(|parent| self.probe(&all[parent]));
            let ends = caller.map(|caller| (caller, self.probe(node)));
            path.push(ends);
            let Some(edge) = ends.map(|ends| edges.entry(ends).or_default()) else { continue };
            edge.calls = edge.calls.saturating_add(node.calls);
            edge.lacks_calls |= self.model.path_calls(node).is_none();
            let time = Figure::Sum.of(self.item(node, self.totals[at]));
            edge.time =
                edge.time.into_iter().chain(time.filter(|_| edge.open == 0)).reduce(Reading::plus);
            edge.open += 1;
        }
        let edge = |((caller, callee), edge): ((usize, Option<usize>), Edge)| {
            let calls = (!edge.lacks_calls).then(|| readings::json(Reading::plain(edge.calls)));
            let calls = ("calls", calls.into());
            object([
                ("caller", caller.into()),
                ("callee", callee.into()),
                ("name", callee.is_none().then_some(OTHER_PATHS).into()),
                ("figures", object([calls, ("sum", edge.time.map(readings::json).into())])),
            ])
        };
        edges.into_iter().map(edge).collect()
    }
}
