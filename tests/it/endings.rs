//! However a process ends, it gives one whole report and is otherwise as it would be without vprof.

use std::process::Command;

use crate::{crates, support};

#[test]
fn returning_from_main_reports() {
    let mut command = Command::new(crates::build("scenarios", &[]).program("scenarios"));
    let output = support::scrub(&mut command).env("VPROF_FORMAT", "csv").output().unwrap();
    let rows: Vec<_> = csv::Reader::from_reader(&*output.stderr).into_records().flatten().collect();
    assert_eq!((rows.len(), &rows[0][1], &rows[0][5]), (1, "work", "100"));
    assert_eq!((output.status.code(), &*output.stdout), (Some(0), &b"done\n"[..]));
}
