//! What qualifies the figures on the page.

use vprof::__cli::{Aside, EntryData, Model, text};

pub fn of_profile(model: &Model) -> Vec<String> {
    model.notes.iter().map(|note| text::safe(note).into_owned()).collect()
}

pub fn of_probe(probe: &EntryData) -> Vec<String> {
    let counts = Aside::ALL.map(|aside| (aside.word(), probe.recorded.asides.get(aside)));
    let counted = counts.into_iter().filter(|&(_, count)| count > 0);
    counted.map(|(word, count)| format!("{word}: {count}")).collect()
}
