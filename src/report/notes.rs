//! Notes for the report on mistakes that no compiler or `Result` could point out, as in C's probes.

use std::iter::successors;

use crate::sys::lock::Lock;

/// The newest note. A note is added with one store, so a fork cannot leave the list half changed.
static NEWEST: Lock<Option<&'static Note>> = Lock::new(None);

struct Note {
    mistake: String,
    outcome: String,
    earlier: Option<&'static Note>,
}

fn newest_first(newest: Option<&'static Note>) -> impl Iterator<Item = &'static Note> {
    successors(newest, |note| note.earlier)
}

/// Adds a note, unless there is one on this `mistake` already.
pub fn add(mistake: &str, outcome: &str) {
    let is_known = |newest| newest_first(newest).any(|note| note.mistake == mistake);
    let newest = *NEWEST.hold();
    if is_known(newest) {
        return;
    }
    // It is allocated before the lock is taken, and freed after, since the allocator may be probed.
    let mut note =
        Box::new(Note { mistake: mistake.into(), outcome: outcome.into(), earlier: None });
    let mut newest = NEWEST.hold();
    if !is_known(*newest) {
        note.earlier = *newest;
        *newest = Some(Box::leak(note));
    }
}

/// The text of each note, oldest first.
pub fn all() -> Vec<String> {
    let newest = *NEWEST.hold();
    let text = |note: &Note| format!("{}. {}", note.mistake, note.outcome);
    let mut texts = Vec::from_iter(newest_first(newest).map(text));
    texts.reverse();
    texts
}
