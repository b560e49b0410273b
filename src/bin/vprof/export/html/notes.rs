//! Sentences on the page that concern no one probe.

use vprof::__cli::{Model, remarks, text};

pub fn of(model: &Model, focus: Option<&str>) -> Vec<String> {
    let mut notes = Vec::from_iter(focus.map(remarks::focus));
    notes.extend(remarks::of_profile(model));
    for run in model.runs.iter().filter(|run| !run.panic_frames.is_empty()) {
        let (program, pid, frames) = (&run.program, run.pid, run.panic_frames.join(" ← "));
        notes.push(format!("the last panic of {program}, process {pid}, was in {frames}"));
    }
    notes.iter().map(|note| text::safe(note).into_owned()).collect()
}
