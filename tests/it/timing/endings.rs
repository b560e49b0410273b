//! Frames that are still open at a snapshot, an exit or a panic.

use std::panic::catch_unwind;

use super::manual::{on_manual_clock, work};
use super::program;
use super::saved::Saved;
use crate::endings::host;

const HERE: &str = module_path!();
const OPEN_AT_THE_END: [&str; 2] = ["outer: 1, 1 ms", "outer > inner: 1, 10 ms"];

#[vprof::time]
fn descend(depth: u32, bottom: fn()) {
    work(1);
    if depth > 1 { descend(depth - 1, bottom) } else { last(bottom) }
}

#[vprof::time]
fn last(bottom: fn()) {
    work(10);
    bottom();
}

#[test]
fn a_snapshot_counts_open_frames_so_far_and_changes_nothing() {
    on_manual_clock(|| {
        descend(3, || {
            let saved = Saved::now(HERE);
            assert_eq!([saved.flat("descend"), saved.flat("last")], [[3, 3, 13], [1, 10, 10]]);
            work(100);
        });
        assert_eq!(Saved::now(HERE).flat("descend"), [3, 3, 113]);
    });
}

#[test]
fn frames_open_at_an_exit_count_until_then() {
    let (code, saved) = program::saved("exit");
    assert_eq!(code, Some(3));
    assert_eq!(saved.tree(), OPEN_AT_THE_END);
    assert_eq!(saved.flat("outer"), [1, 1, 11]);
    assert_eq!(saved.panic_frames(), [""; 0]);
}

#[test]
fn frames_of_a_thread_that_outlives_main_count_until_the_exit() {
    let (code, saved) = program::saved("outlive");
    assert_eq!(code, Some(0));
    assert_eq!([saved.flat("outer"), saved.flat("inner")], [[1, 1, 111], [1, 110, 110]]);
}

#[test]
fn a_fatal_panic_leaves_its_frames_whether_it_unwinds_or_aborts() {
    for (build, unwinds) in [(&host::build(), true), (&host::build_aborting(), false)] {
        let (status, json) = program::report(build, "panic", "json");
        assert_eq!((status.success(), status.code() == Some(101)), (false, unwinds));
        let saved = Saved::parse(&json, "timed");
        assert_eq!(saved.panic_frames(), ["inner", "outer"]);
        assert_eq!(saved.tree(), OPEN_AT_THE_END);

        let (_, table) = program::report(build, "panic", "table");
        let frames = table.lines().skip_while(|line| !line.starts_with("LAST PANIC")).skip(1);
        let frames: Vec<_> = frames.map_while(|line| line.split_whitespace().next()).collect();
        assert_eq!(frames, ["timed::inner", "timed::outer"]);
    }
}

#[test]
fn only_the_innermost_frames_of_the_last_panic_are_kept() {
    on_manual_clock(|| {
        assert!(catch_unwind(|| descend(100, || panic!("deep"))).is_err());
        let saved = Saved::now(HERE);
        assert_eq!(saved.panic_frames(), [&["last"][..], &["descend"; 15]].concat());

        assert!(std::thread::spawn(|| last(|| panic!("shallow"))).join().is_err());
        assert_eq!(Saved::now(HERE).panic_frames(), ["last"]);

        assert!(catch_unwind(|| panic!("outside")).is_err());
        assert_eq!(Saved::now(HERE).panic_frames(), [""; 0]);
    });
}
