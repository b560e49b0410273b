//! The table's sections on functions and blocks.

use super::models::Builder;
use super::{section, table};
use crate::stats::kind::Kind;
use crate::stats::recorded::AuxCounter;

#[test]
fn the_flat_profile_gives_up_modules_to_keep_a_row_on_one_line() {
    let mut model = Builder::new();
    model.0.sources[0].path = "src/syntax/parser.rs".to_owned();
    let parse = model.call(None, "compiler::syntax::parser::Parser::parse", 2, 1_000);
    model.call(Some(parse), "compiler::syntax::<Lexer as Iterator>::next", 600_000, 3_000_000);
    let expected = [
        "TIME 3.00 ms 600,002 calls 2 functions",
        "share self running calls self/call total function where",
        ">99.9% *3.00 ms 3.00 ms 600,000 5 ns 3.00 ms Lexer::next src/syntax/parser.rs:2",
        "<0.1% 1.00 µs 3.00 ms 2 500 ns 3.00 ms Parser::parse src/syntax/parser.rs:1",
    ];
    assert_eq!(section(&table(&model, None), "TIME")[..4], expected);
}

#[test]
fn time_that_is_mostly_the_profilers_is_marked_and_its_cost_is_stated() {
    let mut model = Builder::new();
    let main = model.call(None, "main", 1_000, 17_000);
    model.call(Some(main), "index", 1_000, 16_999);
    let time = section(&table(&model, None), "TIME");
    assert!(time[2].starts_with("50.0% 17.0 µs") && time[3].starts_with("50.0% *17.0 µs"));
    let end = time[4..].join(" ");
    assert!(end.starts_with("* marks self time that is mostly the profiler's own"), "{end}");
    assert!(
        end.ends_with("took about 34.0 µs, or 50.0% of the run inside timed functions"),
        "{end}"
    );
}

#[test]
fn functions_too_short_to_time_have_their_calls_and_no_times() {
    let mut model = Builder::new();
    let main = model.call(None, "main", 1, 1_000);
    for (name, untimed) in [("peek", 101), ("index", 9_900), ("grew", 100)] {
        model.call(Some(main), name, 100, 4_000);
        let recorded = &mut model.0.sites.last_mut().unwrap().recorded;
        recorded.count += untimed;
        recorded.auxiliary.0[AuxCounter::Untimed as usize] = untimed;
    }
    let expected = [
        "TIME 13.0 µs 10,402 calls 4 functions",
        "share self running calls self/call total function where",
        "30.8% 4.00 µs 4.00 µs 200 40 ns 4.00 µs grew src/main.rs:4",
        "100 calls too short to time, whose time is in the callers",
        "7.7% 1.00 µs 5.00 µs 1 1.00 µs 13.0 µs main src/main.rs:1",
        "2 functions were too short to time; the calls are counted, and their time is in the callers:",
        "calls function where",
        "10,000 index src/main.rs:3",
        "201 peek src/main.rs:2",
        "clock: test clock; 17 ns of overhead subtracted for each call",
        "timing itself took about 5.12 µs, or 28.2% of the run inside timed functions",
    ];
    assert_eq!(section(&table(&model, None), "TIME"), expected);
}

#[test]
fn a_future_that_is_counted_and_timed_has_one_row() {
    let mut model = Builder::new();
    for (kind, counter, amount) in
        [(Kind::Calls, AuxCounter::Created, 9), (Kind::Time, AuxCounter::Waiting, 70)]
    {
        let site = model.site(kind, "app::fetch");
        (site.line, site.recorded.count) = (3, 8);
        site.recorded.auxiliary.0[AuxCounter::Started as usize] = 8;
        site.recorded.auxiliary.0[counter as usize] = amount;
    }
    let futures = section(&table(&model, None), "FUTURES");
    assert_eq!(futures[1..], ["app::fetch 9 8 0 70 ns src/main.rs:3"]);
}

#[test]
fn a_file_has_its_totals_its_top_ten_blocks_and_those_that_never_ran() {
    let mut model = Builder::new();
    for count in (1..=12).chain([0; 12]) {
        model.site(Kind::Block, "app::run").recorded.count = count;
    }
    let cut = table(&model, None);
    let blocks = section(&cut, "BLOCKS");
    assert_eq!(blocks[0], "BLOCKS src/main.rs 24 blocks 12 ran (50.0%) 78 executions avg 3.25");
    assert_eq!(blocks[2], "12 15.4% app::run src/main.rs:12");
    let end = [
        "3 3.8% app::run src/main.rs:3",
        "2 more blocks left out",
        "never ran: src/main.rs:13 and lines 14, 15, 16, 17, 18, 19, 20, 21, 22 and 2 more",
    ];
    assert_eq!(blocks[11..], end);
    assert!(cut.contains("--limit 0") && !table(&model, Some(0)).contains("--limit"));
}

#[test]
fn a_panics_frames_have_their_places_and_recursion_takes_one_line() {
    let mut model = Builder::new();
    let main = model.call(None, "main", 1, 1);
    model.call(Some(main), "walk", 1, 1);
    model.0.runs[0].panic_frames = ["walk", "walk", "walk", "main"].map(str::to_owned).into();
    let frames = section(&table(&model, None), "LAST PANIC");
    assert_eq!(frames[1..], ["walk 3 frames src/main.rs:2", "main src/main.rs:1"]);
}
