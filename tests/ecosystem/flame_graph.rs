//! The folded export, as inferno reads it.

use std::collections::HashSet;

use serde_json::json;

use crate::exports_input::{AWKWARD, export_text, profile, site};
use crate::exports_random_tree::{random_tree, sum};

/// The name and the total of each frame that inferno draws, the root `all` among them.
fn flame_graph(folded: &str) -> Vec<(String, u64)> {
    let mut options = inferno::flamegraph::Options::default();
    options.min_width = 0.0;
    let mut svg = Vec::new();
    inferno::flamegraph::from_lines(&mut options, folded.lines(), &mut svg).unwrap();
    let frame = |after_tag: &str| {
        let title = after_tag.split_once("</title>").unwrap().0;
        let (name, figures) = title.rsplit_once(" (").unwrap();
        let total = figures.split_once(' ').unwrap().0.replace(',', "");
        (name.to_owned(), total.parse().unwrap())
    };
    String::from_utf8(svg).unwrap().split("<title>").skip(1).map(frame).collect()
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
