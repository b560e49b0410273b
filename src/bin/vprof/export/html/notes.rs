//! Sentences on the page that concern no one probe.

use std::collections::BTreeSet;

use vprof::__cli::{Model, NODE_LIMIT, figure, text};

pub fn of(model: &Model) -> Vec<String> {
    let mut notes = model.notes.clone();
    for run in model.runs.iter().filter(|run| !run.panic_frames.is_empty()) {
        let (program, pid, frames) = (&run.program, run.pid, run.panic_frames.join(" ← "));
        notes.push(format!("the last panic of {program}, process {pid}, was in {frames}"));
    }
    if model.tree.is_cut() {
        notes.push(format!(
            "past the limit of {} paths, the call tree gathers new ones under (other paths)",
            figure::count(NODE_LIMIT as u64)
        ));
    }
    notes.iter().map(|note| text::safe(note).into_owned()).collect()
}

/// How time was measured, if it was.
pub fn clock(model: &Model) -> Option<String> {
    let clocks = || model.runs.iter().filter_map(|run| run.clock.as_ref());
    let names: BTreeSet<_> = clocks().map(|clock| text::safe(&clock.name)).collect();
    let overheads = || clocks().map(|clock| clock.overhead_nanos);
    let overhead = match (overheads().min()?, overheads().max()?) {
        (least, most) if least == most => least.to_string(),
        (least, most) => format!("{least} to {most}"),
    };
    Some(format!(
        "Clock: {}. The profiler's own {overhead} ns were subtracted for each timed call.",
        Vec::from_iter(names).join(", ")
    ))
}
