//! The exports of the call tree: callgrind, folded and pprof.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use crate::exports_input::{AWKWARD, export, export_text, profile, site};
use crate::exports_readers::{callgrind, flame_graph, pprof};

/// For each path, the lines of its functions from the root, with 0 for the paths without room, and
/// its nanoseconds, calls, allocations and bytes.
type Paths = BTreeMap<Vec<u64>, [u64; 4]>;

/// A random tree through every awkward name, with repeats, folded recursion and cut paths.
fn random_tree(seed: u64) -> (Value, Paths) {
    let mut random = fastrand::Rng::with_seed(seed);
    let line = |function: usize| 10 * (function + 1);
    let sites =
        AWKWARD.iter().enumerate().map(|(at, name)| site("time", name, line(at), json!({})));
    let (mut nodes, mut paths) = (Vec::new(), Paths::new());
    let mut parents: Vec<(Option<usize>, Vec<u64>)> = vec![(None, Vec::new())];
    for step in 0..300 {
        let (parent, mut path) = parents[random.usize(parents.len() / 2..parents.len())].clone();
        let function = if step < AWKWARD.len() { step } else { random.usize(..AWKWARD.len()) };
        let is_cut = step % 50 == 49;
        let recurs = path.contains(&(line(function) as u64)) && !is_cut && random.bool();
        path.push(if is_cut { 0 } else { line(function) as u64 });
        if paths.contains_key(&path) {
            continue;
        }
        let calls = random.u64(1..1000);
        let [nanos, allocs, bytes] =
            [0; 3].map(|_| if recurs { 0 } else { random.u64(1..1 << 36) });
        let mut node =
            json!({ "calls": calls, "self_ns": nanos, "allocs": allocs, "bytes": bytes });
        if let Some(parent) = parent {
            node["parent"] = parent.into();
        }
        if recurs {
            node["recursion"] = function.into();
        } else if !is_cut {
            node["site"] = function.into();
            parents.push((Some(nodes.len()), path.clone()));
        }
        nodes.push(node);
        paths.insert(path, [nanos, calls, allocs, bytes]);
    }
    (profile(sites.collect(), nodes), paths)
}

fn sum(paths: &Paths, figure: usize, chosen: impl Fn(&[u64]) -> bool) -> u64 {
    paths.iter().filter(|(path, _)| chosen(path)).map(|(_, figures)| figures[figure]).sum()
}

#[test]
fn callgrind_has_each_functions_calls_and_costs_and_counts_recursion_once() {
    for seed in 0..8 {
        let (profile, paths) = random_tree(seed);
        let (summary, functions) = callgrind(&export_text(&profile, "callgrind"));
        assert_eq!(summary, [0, 2, 3].map(|figure| sum(&paths, figure, |_| true)));
        for line in (1..=AWKWARD.len() as u64).map(|number| 10 * number) {
            let levels = || functions.values().filter(|costs| costs.line == line);
            let at_end = |figure| sum(&paths, figure, |path| path.last() == Some(&line));
            let own = [0, 1, 2].map(|event| levels().map(|costs| costs.own[event]).sum::<u64>());
            assert_eq!(own, [0, 2, 3].map(at_end));
            assert_eq!(levels().map(|costs| costs.calls).sum::<u64>(), at_end(1));
            let outermost = levels().map(|costs| costs.incoming).max().unwrap();
            assert_eq!(outermost, sum(&paths, 0, |path| path.contains(&line)));
        }
        for (name, costs) in &functions {
            let inclusive = if costs.calls == 0 { summary[0] } else { costs.incoming };
            assert_eq!(costs.own[0] + costs.outgoing, inclusive, "{name}");
        }
    }
}

#[test]
fn inferno_draws_a_frame_for_each_path_and_a_name_for_each_function() {
    for seed in 0..8 {
        let (profile, paths) = random_tree(seed);
        let frames = flame_graph(&export_text(&profile, "folded"));
        let total = |start: &[u64]| sum(&paths, 0, |path| path.starts_with(start));
        let mut expected: Vec<u64> = paths.keys().map(|path| total(path)).collect();
        expected.retain(|&total| total > 0);
        expected.push(total(&[]));
        let mut drawn: Vec<u64> = frames.iter().map(|&(_, total)| total).collect();
        expected.sort_unstable();
        drawn.sort_unstable();
        assert_eq!(drawn, expected);
        let names: HashSet<&str> = frames.iter().map(|(name, _)| name.as_str()).collect();
        assert_eq!(names.len(), AWKWARD.len() + ["all", "(other paths)"].len());
    }
}

#[test]
fn every_name_can_stand_alone_as_a_folded_stack() {
    let sites = AWKWARD.iter().zip(1..).map(|(name, line)| site("time", name, line, json!({})));
    let roots = (0..AWKWARD.len()).map(|at| json!({ "site": at, "calls": 1, "self_ns": 1 << at }));
    let frames = flame_graph(&export_text(&profile(sites.collect(), roots.collect()), "folded"));
    assert_eq!(frames.len(), AWKWARD.len() + 1);
    assert!(frames.contains(&("all".to_owned(), (1 << AWKWARD.len()) - 1)), "{frames:?}");
}

#[test]
fn pprof_has_a_sample_for_each_path_and_a_name_for_each_function() {
    for seed in 0..8 {
        let (profile, paths) = random_tree(seed);
        let read = pprof(&export(&profile, "pprof").unwrap());
        let types = ["time/nanoseconds", "calls/count", "alloc_objects/count", "alloc_space/bytes"];
        assert_eq!(read.sample_types, types);
        let path = |(stack, values): &(Vec<u64>, Vec<u64>)| {
            let lines = stack.iter().rev().map(|id| read.locations[id].1).collect();
            (lines, values[..].try_into().unwrap())
        };
        assert_eq!(read.samples.len(), paths.len());
        assert_eq!(read.samples.iter().map(path).collect::<Paths>(), paths);
        let names: HashSet<&String> = read.locations.values().map(|(name, _)| name).collect();
        assert_eq!(names.len(), read.locations.len());
        assert!(names.contains(&"app::<[u8; 4] as Read>::read".to_owned()));
        assert!(!read.locations.contains_key(&0));
    }
}

#[test]
fn scopes_of_one_name_are_one_function_and_allocations_not_counted_are_left_out() {
    let scopes = [5, 9].map(|line| site("time", "io", line, json!({ "naming": "event" })));
    let roots = [0, 1].map(|site| json!({ "site": site, "calls": 1, "self_ns": 20 }));
    let mut profile = profile(scopes.into(), roots.into());
    profile["runs"][0]["allocations"] = false.into();
    assert_eq!(export_text(&profile, "folded"), "io 40\n");
    assert_eq!(callgrind(&export_text(&profile, "callgrind")).1["io"].own, [40]);
    assert_eq!(pprof(&export(&profile, "pprof").unwrap()).sample_types.len(), 2);
}

#[test]
fn time_without_a_call_stays_with_its_function() {
    let open = json!({ "site": 0, "calls": 0, "self_ns": 20 });
    let profile = profile(vec![site("time", "main", 1, json!({}))], vec![open]);
    assert_eq!(callgrind(&export_text(&profile, "callgrind")).1["main"].incoming, 20);
}

#[test]
fn a_profile_without_a_tree_is_refused_with_the_probes_that_make_one() {
    let profile = profile(vec![site("calls", "app::f", 1, json!({ "count": 3 }))], Vec::new());
    for format in ["callgrind", "folded", "pprof"] {
        let message = export(&profile, format).unwrap_err();
        assert!(message.contains("#[vprof::time]") && message.contains("tprof!"), "{message}");
    }
}

#[test]
fn what_a_format_cannot_hold_is_refused() {
    let main = || vec![site("time", "main", 1, json!({}))];
    let long = profile(main(), vec![json!({ "site": 0, "calls": 1, "self_ns": u64::MAX })]);
    assert!(export(&long, "pprof").unwrap_err().contains("64 bits"));
    assert_eq!(export_text(&long, "folded"), format!("main {}\n", u64::MAX));

    let link = |parent| json!({ "parent": parent, "site": 0, "calls": 1, "self_ns": 1 });
    let chain = [json!({ "site": 0, "calls": 1 })].into_iter().chain((0..9000).map(link));
    let deep = profile(main(), chain.collect());
    for format in ["folded", "pprof"] {
        assert!(export(&deep, format).unwrap_err().contains("--filter"));
    }
    assert_eq!(callgrind(&export_text(&deep, "callgrind")).1["main"].incoming, 9000);
}
