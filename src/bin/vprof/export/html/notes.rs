//! Sentences on the page that concern no one probe.

use vprof::__cli::figure::counted;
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

/// The allocations that no function's row has, if they are known.
pub fn outside(model: &Model) -> Option<String> {
    let outside = model.outside()?;
    let (allocs, bytes) = (counted(outside.allocs, "allocation"), counted(outside.bytes, "byte"));
    Some(format!("Outside all timed functions: {allocs} of {bytes}."))
}

/// One of the table's remarks, as a sentence that can stand among others.
pub fn sentence(remark: String) -> String {
    let mut letters = remark.chars();
    letters
        .next()
        .map(|first| first.to_ascii_uppercase())
        .into_iter()
        .chain(letters)
        .chain(['.'])
        .collect()
}
