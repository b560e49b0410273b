//! Where the report goes, in what format, and what is said when it cannot go there.

#[cfg(unix)]
mod devices;
mod files;
mod variables;

use crate::endings::host::Ended;

/// Whether `text` has the table's row for one round of work.
fn has_table(text: &str) -> bool {
    let is_work = |line: &&str| line.starts_with("work ") && line.contains("5,050");
    text.lines().filter(is_work).count() == 1
}

/// Checks that stderr is one `vprof:` line with all of `causes`, and then the table.
#[track_caller]
fn assert_complains(ended: &Ended, causes: &[&str]) {
    let (line, rest) = ended.stderr.split_once('\n').unwrap_or_default();
    let names_them = causes.iter().all(|cause| line.contains(cause));
    assert!(line.starts_with("vprof: ") && names_them, "{causes:?} are not in {line:?}");
    assert!(has_table(rest) && !rest.contains("vprof: "), "{rest}");
}
