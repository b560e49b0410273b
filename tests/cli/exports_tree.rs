//! The exports of the call tree: callgrind, folded and pprof.

use std::collections::HashSet;

use serde_json::json;

use crate::exports_input::{AWKWARD, export, export_text, profile, site};
use crate::exports_random_tree::{Paths, random_tree, sum};
use crate::exports_readers::{callgrind, pprof};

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
