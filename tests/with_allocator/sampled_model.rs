//! Random sampled and clocked calls, with control functions. Their calls and allocations are
//! exact, and so can be held against a model.

use std::collections::BTreeMap;
use std::hint::black_box;

use crate::support::isolated;

const HERE: &str = module_path!();
const NAMES: [&str; 5] = ["north", "south", "east", "west", "centre"];
/// The first so many of those are sampled.
const SAMPLED: usize = 3;

#[vprof::time(__sampled)]
fn north(model: &mut Model) {
    model.body();
}

#[vprof::time(__sampled)]
fn south(model: &mut Model) {
    model.body();
}

#[vprof::time(__sampled)]
fn east(model: &mut Model) {
    model.body();
}

#[vprof::time]
fn west(model: &mut Model) {
    model.body();
}

fn centre(model: &mut Model) {
    vprof::tprof!("centre");
    model.body();
}

/// It allocates only where it says so.
struct Model {
    random: fastrand::Rng,
    with_controls: bool,
    is_paused: [bool; 5],
    stack: Vec<usize>,
    calls: [u64; 5],
    /// By caller, where 5 is none, and by function.
    bytes: [[u64; 5]; 6],
    /// Whether one function was ever called directly by another.
    edges: [[bool; 5]; 6],
}

impl Model {
    fn body(&mut self) {
        for _ in 0..self.random.usize(..6) {
            match self.random.usize(..20) {
                0..2 if self.with_controls => self.control(),
                2..12 if self.stack.len() < 10 => self.call(),
                _ => self.allocate(),
            }
        }
    }

    fn running(&self) -> impl Iterator<Item = usize> {
        self.stack.iter().rev().copied().filter(|&function| !self.is_paused[function])
    }

    fn call(&mut self) {
        let function = self.random.usize(..5);
        self.calls[function] += u64::from(!self.is_paused[function]);
        self.edges[self.stack.last().copied().unwrap_or(5)][function] = true;
        self.stack.push(function);
        [north, south, east, west, centre][function](self);
        self.stack.pop();
    }

    fn allocate(&mut self) {
        let size = self.random.usize(1..100);
        drop(black_box(Vec::<u8>::with_capacity(size)));
        let [function, caller] = [0, 1].map(|at| self.running().nth(at));
        if let Some(function) = function {
            self.bytes[caller.unwrap_or(5)][function] += size as u64;
        }
    }

    fn control(&mut self) {
        const PATTERNS: [&str; 5] = ["*::north", "*::south", "*::east", "*::west", "centre"];
        let (function, choice) = (self.random.usize(..5), self.random.usize(..9));
        let control = [vprof::pause, vprof::resume, vprof::restart][choice / 4];
        control(PATTERNS[function]);
        self.is_paused[function] = choice < 4;
        if choice == 8 {
            self.calls[function] = 0;
            self.bytes.iter_mut().for_each(|of_caller| of_caller[function] = 0);
        }
    }

    fn compare(&self) {
        let profile = vprof::snapshot().filter(HERE);
        let number = |name: &str| NAMES.iter().position(|it| name.ends_with(it)).unwrap();
        for entry in profile.iter().filter(|entry| entry.kind() == vprof::Kind::Time) {
            let function = number(entry.name());
            let bytes = self.bytes.iter().map(|of_caller| of_caller[function]).sum();
            assert_eq!(
                (entry.count(), entry.bytes()),
                (self.calls[function], Some(bytes)),
                "{entry:?}"
            );
        }
        let nodes = profile.call_tree();
        let function = |at: usize| number(nodes[at].entry().unwrap().name());
        let mut in_tree = BTreeMap::new();
        for (at, node) in nodes.iter().enumerate() {
            assert!(node.calls_are_known() == (function(at) >= SAMPLED));
            let caller = node.parent().map_or(5, function);
            assert!(self.with_controls || self.edges[caller][function(at)]);
            *in_tree.entry(function(at)).or_insert(0) += node.bytes().unwrap();
        }
        for (function, bytes) in in_tree {
            assert_eq!(bytes, self.bytes.iter().map(|of_caller| of_caller[function]).sum::<u64>());
        }
    }
}

fn run(with_controls: bool) {
    for seed in 0..40 {
        println!("seed {seed}");
        vprof::start(HERE);
        let (random, stack) = (fastrand::Rng::with_seed(seed), Vec::with_capacity(16));
        let (is_paused, calls, bytes, edges) = Default::default();
        let mut model = Model { random, with_controls, is_paused, stack, calls, bytes, edges };
        (0..10).for_each(|_| model.body());
        model.compare();
    }
}

#[test]
fn calls_and_allocations_agree_with_the_model_and_the_tree_has_only_calls_that_happened() {
    isolated(|| run(false));
}

#[test]
fn controls_in_the_middle_of_calls_agree_with_the_model() {
    isolated(|| run(true));
}
