//! What the page's scripts are given.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use vprof::__cli::{self, Callee, Cost, Focus, Model, order, remarks, text};
use vprof::{Entry, Profile};

use super::files::Files;
use super::json::{figure, flag, object};
use super::{notes, probe};
use crate::source::SourceRoot;

/// The part of a profile that the page shows, which is all of it unless there is a focus.
pub struct Shown<'a> {
    pub probes: Vec<&'a Entry>,
    profile: &'a Profile,
    focus: Option<(&'a str, Focus)>,
}

impl<'a> Shown<'a> {
    pub fn new(profile: &'a Profile, focus: Option<&'a str>) -> Shown<'a> {
        let focus = focus.map(|pattern| (pattern, Focus::new(__cli::model(profile), pattern)));
        let is_kept =
            |entry: &&_| focus.as_ref().is_none_or(|(_, focus)| focus.keeps(__cli::data(entry)));
        let mut probes: Vec<&Entry> = profile.iter().filter(is_kept).collect();
        order::names_at_one_place(&mut probes, __cli::data);
        Shown { probes, profile, focus }
    }
}

pub fn of(shown: &Shown<'_>, root: &SourceRoot) -> Value {
    let model = __cli::model(shown.profile);
    let focus = shown.focus.as_ref().map(|&(pattern, _)| pattern);
    let runs = model.runs.iter().map(|run| {
        json!({ "program": text::safe(&run.program), "pid": run.pid, "time_ms": figure(run.time_ms) })
    });
    // A function that is both counted and timed has two probes, of which the analysis lists one.
    let analysis = shown.profile.analyse(0);
    let functions = analysis.modules().iter().flat_map(|module| module.functions());
    let in_calls: HashSet<usize> = functions.map(|&function| first_site(function)).collect();
    let places = shown.probes.iter().flat_map(|entry| &__cli::data(entry).places);
    let files = Files::read(model, places.map(|place| place.site), root);
    let probes = shown.probes.iter().map(|&entry| {
        let listed = ("in_calls", flag(in_calls.contains(&first_site(entry))));
        object(probe::members(model, &files, entry).into_iter().chain([listed]))
    });
    let self_times = shown.profile.iter().map(|entry| __cli::data(entry).recorded.own.nanos);
    let window = model.window_length().zip(remarks::window(model));
    let (tree, whole) = tree(shown);
    let timing = remarks::timing_cost(model).map(|cost| format!("; {cost}")).unwrap_or_default();
    let clock = remarks::clock(model).map(|clock| clock + &timing);
    object([
        ("runs", runs.collect()),
        ("processes", figure(model.processes())),
        ("allocations", model.has_allocations().into()),
        (
            "window",
            window
                .map(|(length, text)| json!({ "seconds": length.as_secs_f64(), "text": text }))
                .into(),
        ),
        ("notes", notes::of(model, focus).into()),
        ("outside", notes::outside(model).into()),
        ("partial_allocations", remarks::partial_allocations(model).map(notes::sentence).into()),
        ("cut_tree", remarks::cut_tree(model).map(notes::sentence).into()),
        ("clock", clock.map(|clock| text::safe(&clock).into_owned()).into()),
        ("files", files.to_json(model)),
        ("probes", probes.collect()),
        // Shares are of these wholes, which a focus does not change.
        ("calls", figure(analysis.total())),
        ("self_ns", figure(self_times.fold(0, u64::saturating_add))),
        ("whole", cost(whole)),
        ("tree", tree),
    ])
}

fn first_site(entry: &Entry) -> usize {
    __cli::data(entry).places[0].site
}

fn cost(cost: Cost) -> Value {
    json!({ "ns": figure(cost.nanos), "allocs": figure(cost.allocs), "bytes": figure(cost.bytes) })
}

/// The nodes that are shown, and the cost of the whole tree.
fn tree(shown: &Shown<'_>) -> (Value, Cost) {
    let model: &Model = __cli::model(shown.profile);
    let (all, totals) = (model.tree.nodes(), model.tree.totals());
    let mut probe_of: HashMap<usize, usize> = HashMap::new();
    for (at, entry) in shown.probes.iter().enumerate() {
        probe_of.extend(__cli::data(entry).places.iter().map(|place| (place.site, at)));
    }
    let is_kept = |&at: &usize| shown.focus.as_ref().is_none_or(|(_, focus)| focus.keeps_node(at));
    let kept: Vec<usize> = (0..all.len()).filter(is_kept).collect();
    let nodes = kept.iter().map(|&at| {
        let node = &all[at];
        let probe = match node.callee {
            Callee::Function(site) | Callee::Recursion(site) => probe_of.get(&site).copied(),
            Callee::Other => None,
        };
        object([
            ("parent", node.parent.and_then(|parent| kept.binary_search(&parent).ok()).into()),
            ("probe", probe.into()),
            ("name", probe.is_none().then_some("(other paths)").into()),
            ("recursion", flag(matches!(node.callee, Callee::Recursion(_)))),
            ("calls", figure(node.calls)),
            ("self", figure(node.own.nanos)),
            ("total", cost(totals[at])),
        ])
    });
    let mut nodes: Vec<Value> = nodes.collect();
    let mut whole = model.outside().unwrap_or_default();
    if whole.allocs > 0 && !nodes.is_empty() && shown.focus.is_none() {
        let total = json!({ "allocs": figure(whole.allocs), "bytes": figure(whole.bytes) });
        nodes.push(json!({ "name": remarks::OUTSIDE, "total": total }));
    }
    all.iter().for_each(|node| whole.merge(&node.own));
    (nodes.into(), whole)
}
