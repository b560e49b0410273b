//! The callgrind format: each function's own cost, and the inclusive cost of each call.
//!
//! A reader takes a function's inclusive cost to be the sum of the calls to it. So roots are called
//! by a made-up function, and a function that stands on a path twice is `name'2` the second time,
//! as in callgrind's own output. Folded recursion needs no such name: its calls cost nothing.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use super::call_tree::{CallTree, Function, nanos};
use super::labels::{self, Taken};

const ROOT: &str = "(all threads)";
/// The file that readers know not to look for.
const NO_FILE: &str = "???";

/// Nanoseconds, allocations and their bytes.
type Cost = [u64; 3];

fn add(sum: &mut Cost, more: Cost) {
    sum.iter_mut().zip(more).for_each(|(sum, more)| *sum = sum.saturating_add(more));
}

/// A function's own cost, and its calls and their inclusive cost for each callee.
#[derive(Clone, Default)]
struct Costs {
    own: Cost,
    callees: BTreeMap<usize, (u64, Cost)>,
}

pub fn write(tree: &CallTree<'_>) -> String {
    let mut taken = Taken::default();
    let mut functions = tree.functions(&mut taken, |name| name);
    let function_of = with_repeats_apart(tree, &mut functions, &mut taken);
    let root = functions.len();
    functions.push(Function { name: taken.claim(ROOT.to_owned()), place: None });

    let mut costs = vec![Costs::default(); functions.len()];
    let mut summary = Cost::default();
    // Going from the last node to the first, the callees of each have been added to its total.
    let mut totals = vec![Cost::default(); tree.nodes.len()];
    for (at, node) in tree.nodes.iter().enumerate().rev() {
        let own = [nanos(node), node.allocs().unwrap_or(0), node.bytes().unwrap_or(0)];
        add(&mut summary, own);
        add(&mut costs[function_of[at]].own, own);
        add(&mut totals[at], own);
        let (total, mut caller) = (totals[at], root);
        if let Some(parent) = node.parent() {
            add(&mut totals[parent], total);
            caller = function_of[parent];
        }
        let (calls, inclusive) = costs[caller].callees.entry(function_of[at]).or_default();
        *calls = calls.saturating_add(node.calls());
        add(inclusive, total);
    }

    let events = |[nanos, allocs, bytes]: &Cost| match tree.has_allocations() {
        true => format!("{nanos} {allocs} {bytes}"),
        false => nanos.to_string(),
    };
    let mut out = header(tree);
    let _ = writeln!(out, "summary: {}", events(&summary));
    let (mut files, mut names) = (Numbering::default(), Numbering::default());
    for (function, costs) in functions.iter().zip(&costs) {
        let (file, line) = place(function);
        let _ = writeln!(out, "\nfl={}\nfn={}", files.refer(file), names.refer(&function.name));
        let _ = writeln!(out, "{line} {}", events(&costs.own));
        for (&callee, (calls, inclusive)) in &costs.callees {
            let callee = &functions[callee];
            let (file, target) = place(callee);
            let _ = writeln!(out, "cfl={}\ncfn={}", files.refer(file), names.refer(&callee.name));
            // A frame that was open across a restart has a cost and no call. After `calls=0`,
            // callgrind_annotate would charge that cost to the caller.
            let _ = writeln!(out, "calls={} {target}\n{line} {}", calls.max(&1), events(inclusive));
        }
    }
    out
}

fn header(tree: &CallTree<'_>) -> String {
    let mut out = format!(
        "# callgrind format\nversion: 1\ncreator: vprof {}\npositions: line\n",
        env!("CARGO_PKG_VERSION")
    );
    if let Some(program) = tree.profile.program() {
        let _ = writeln!(out, "cmd: {}", labels::one_line(program));
    }
    if !tree.nodes.iter().all(|node| node.calls_are_known()) {
        out +=
            "desc: Sampled: times are estimates, and an edge whose calls were not counted has 1\n";
    }
    out += "event: ns : Time in nanoseconds\n";
    out + match tree.has_allocations() {
        true => {
            "event: Allocs : Allocations\nevent: Bytes : Bytes allocated\nevents: ns Allocs Bytes\n"
        }
        false => "events: ns\n",
    }
}

fn place(function: &Function) -> (&str, u32) {
    function.place.as_ref().map_or((NO_FILE, 0), |(file, line)| (file, *line))
}

/// Each node's function, after adding `name'2` to `functions` for the nodes that repeat one.
fn with_repeats_apart(
    tree: &CallTree<'_>,
    functions: &mut Vec<Function>,
    taken: &mut Taken,
) -> Vec<usize> {
    let mut children: Vec<Vec<usize>> = vec![Vec::new(); tree.nodes.len()];
    let mut waiting: Vec<(usize, bool)> = Vec::new();
    for (at, node) in tree.nodes.iter().enumerate() {
        match node.parent() {
            Some(parent) => children[parent].push(at),
            None => waiting.push((at, true)),
        }
    }
    let mut function_of = tree.function_of.clone();
    let mut on_path = vec![0_usize; functions.len()];
    let mut repeats: HashMap<(usize, usize), usize> = HashMap::new();
    while let Some((at, entering)) = waiting.pop() {
        let function = tree.function_of[at];
        if !entering {
            on_path[function] -= 1;
            continue;
        }
        on_path[function] += 1;
        let level = on_path[function];
        if level > 1 && !tree.nodes[at].is_recursion() {
            function_of[at] = *repeats.entry((function, level)).or_insert_with(|| {
                let name = taken.claim(format!("{}'{level}", functions[function].name));
                functions.push(Function { name, place: functions[function].place.clone() });
                functions.len() - 1
            });
        }
        waiting.push((at, false));
        waiting.extend(children[at].iter().map(|&child| (child, true)));
    }
    function_of
}

/// Writes a name as `(1) name` at first and `(1)` later, so that one may itself begin with `(1)`.
#[derive(Default)]
struct Numbering<'a>(HashMap<&'a str, usize>);

impl<'a> Numbering<'a> {
    fn refer(&mut self, name: &'a str) -> String {
        let next = self.0.len() + 1;
        match *self.0.entry(name).or_insert(next) {
            number if number == next => format!("({number}) {name}"),
            number => format!("({number})"),
        }
    }
}
