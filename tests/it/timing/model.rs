//! Random calls, panics and control functions, against a model that looks at the whole stack at each tick.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::manual::{on_manual_clock, work};
use super::saved::Saved;

const HERE: &str = module_path!();
const NAMES: [&str; 4] = ["north", "south", "east", "far west"];

#[vprof::time]
fn north(model: &mut Model) {
    model.body();
}

#[vprof::time]
fn south(model: &mut Model) {
    model.body();
}

#[vprof::time]
fn east(model: &mut Model) {
    model.body();
}

/// One event with two sites.
fn west(model: &mut Model) {
    if model.stack.len().is_multiple_of(2) {
        vprof::tprof!("far west");
        model.body();
    } else {
        vprof::tprof!("far west");
        model.body();
    }
}

/// Makes this thread take in the control functions that others have given.
#[vprof::time]
fn tick() {}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Running,
    Paused,
    Stopped,
}

#[derive(Default)]
struct Model {
    random: fastrand::Rng,
    with_controls: bool,
    states: [State; 4],
    /// The function of each open call, or `None` if it was stopped when the call began.
    stack: Vec<Option<usize>>,
    /// Calls, self time and total time.
    flat: [[u64; 3]; 4],
    /// Calls by caller and callee.
    edges: BTreeMap<(Option<usize>, usize), u64>,
}

impl Model {
    fn body(&mut self) {
        for _ in 0..self.random.usize(..6) {
            match self.random.usize(..40) {
                0 if !self.stack.is_empty() => resume_unwind(Box::new(())),
                1 => self.compare(),
                2..6 if self.with_controls => self.control(),
                6..22 if self.stack.len() < 9 => self.call(),
                _ => self.work(),
            }
        }
    }

    fn call(&mut self) {
        let function = self.random.usize(..4);
        let timed = self.states[function] == State::Running;
        if timed {
            self.flat[function][0] += 1;
            *self.edges.entry((self.top(), function)).or_default() += 1;
        }
        self.stack.push((self.states[function] != State::Stopped).then_some(function));
        let ended = catch_unwind(AssertUnwindSafe(|| [north, south, east, west][function](self)));
        self.stack.pop();
        if let Err(panic) = ended
            && !self.stack.is_empty()
            && self.random.bool()
        {
            resume_unwind(panic);
        }
    }

    fn top(&self) -> Option<usize> {
        self.stack.iter().rev().flatten().copied().find(|&function| self.is_open(function))
    }

    fn is_open(&self, function: usize) -> bool {
        self.states[function] == State::Running && self.stack.contains(&Some(function))
    }

    fn work(&mut self) {
        let time = self.random.u64(1..100);
        work(time);
        if let Some(top) = self.top() {
            self.flat[top][1] += time;
        }
        for function in 0..4 {
            self.flat[function][2] += if self.is_open(function) { time } else { 0 };
        }
    }

    fn control(&mut self) {
        use State::{Paused, Running, Stopped};
        let function = self.random.usize(..4);
        let (control, after, zeroes): (fn(&str) -> usize, _, _) = match self.random.usize(..8) {
            0 | 1 => (vprof::pause, Paused, false),
            2 | 3 => (vprof::resume, Running, false),
            4 => (vprof::restart, Running, true),
            5 => (vprof::stop, Stopped, true),
            _ => {
                self.states[function] = Running;
                (vprof::start, Running, true)
            }
        };
        let give = move || control(&format!("{HERE}::{0}, {0}", NAMES[function]));
        // Within one interval, it is not known how the pauses of different functions overlap.
        tick();
        if self.random.bool() {
            assert!(std::thread::spawn(give).join().unwrap() > 0);
        } else {
            assert!(give() > 0);
        }
        if self.states[function] != Stopped {
            self.states[function] = after;
            if zeroes {
                self.flat[function] = [0; 3];
            }
        }
    }

    fn compare(&self) {
        if self.with_controls {
            // Until then a reader knows the callers only as the tree has them, with recursion folded.
            tick();
        }
        let saved = Saved::of(&vprof::snapshot().filter(HERE), HERE);
        let function =
            |name: &String| NAMES.iter().position(|&of| of == name.trim_end_matches('\''));
        let (mut edges, mut in_tree) = (BTreeMap::new(), [[0; 2]; 4]);
        for path in saved.paths() {
            let mut functions = path.names.iter().rev().map(function);
            let Some(callee) = functions.next().flatten() else { continue };
            *edges.entry((functions.next().flatten(), callee)).or_default() += path.calls;
            in_tree[callee][0] += path.calls;
            in_tree[callee][1] += path.self_ms;
        }
        for (at, name) in NAMES.into_iter().enumerate() {
            assert_eq!(saved.has("time", name), self.states[at] != State::Stopped, "{name}");
            if saved.has("time", name) {
                assert_eq!(saved.flat(name), self.flat[at], "{name}");
                assert_eq!(in_tree[at], self.flat[at][..2], "{name} in the tree");
            }
        }
        if !self.with_controls {
            assert_eq!(edges, self.edges);
        }
    }
}

fn run(with_controls: bool) {
    for seed in 0..40 {
        println!("seed {seed}");
        vprof::start(HERE);
        let random = fastrand::Rng::with_seed(seed);
        let mut model = Model { random, with_controls, ..Model::default() };
        for _ in 0..10 {
            model.body();
        }
        model.compare();
    }
}

#[test]
fn the_flat_profile_and_the_tree_agree_with_the_model() {
    on_manual_clock(|| run(false));
}

#[test]
fn controls_in_the_middle_of_calls_agree_with_the_model() {
    on_manual_clock(|| run(true));
}
