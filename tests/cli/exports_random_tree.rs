//! Random call trees, with the figures that an export of each must have.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::exports_input::{AWKWARD, profile, site};

/// For each path, the lines of its functions from the root, with 0 for the paths without room, and
/// its nanoseconds, calls, allocations and bytes.
pub type Paths = BTreeMap<Vec<u64>, [u64; 4]>;

/// A random tree through every awkward name, with repeats, folded recursion and cut paths.
pub fn random_tree(seed: u64) -> (Value, Paths) {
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

/// The sum of one figure over the chosen paths.
pub fn sum(paths: &Paths, figure: usize, chosen: impl Fn(&[u64]) -> bool) -> u64 {
    paths.iter().filter(|(path, _)| chosen(path)).map(|(_, figures)| figures[figure]).sum()
}
