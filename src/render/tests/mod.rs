//! The formats of profiles that are hard to record. `tests/it/formats.rs` uses real probes.

mod functions;
mod large;
mod models;
mod random;
mod statistics;

use super::page::WIDTH;
use super::{Format, Options, render, text};
use crate::profile::tree::{Callee, Node};
use crate::stats::key_text::KeyType;
use crate::stats::kind::Kind;
use crate::stats::recorded::{AuxCounter, AuxCounts, Cost};
use crate::stats::series::{Spread, Unit};
use crate::stats::summary::Summary;
use models::{Builder, summary};

fn table(model: &Builder, limit: Option<u64>) -> String {
    render(&model.profile(), Format::Table, &Options { limit, ..Options::default() })
}

/// The lines of the section that starts with `title`, with single spaces between words.
fn section(table: &str, title: &str) -> Vec<String> {
    let lines = table.lines().skip_while(|line| !line.starts_with(title)).enumerate();
    let lines = lines.take_while(|(at, line)| *at == 0 || !line.starts_with(char::is_uppercase));
    let words = lines.map(|(_, line)| line.split_whitespace().collect::<Vec<_>>().join(" "));
    words.filter(|line| !line.is_empty()).collect()
}

/// A probe of every kind, each with `name` in its name and with counts up to `large`.
fn every_kind(name: &str, large: u64) -> Builder {
    let mut model = Builder::new();
    let named = |what: &str| format!("{name}{what}");
    let (low, high) = (-i128::from(large / 2), i128::from(large));
    model.values(&named("small"), Unit::Plain, &[(3, 50), (4, 30), (9, 20), (20, 1)]);
    model.values(&named("small"), Unit::Plain, &[(5, 7)]);
    model.values(&named("wide"), Unit::Plain, &[(low, large), (high / 3, large), (high, large)]);
    model.values(&named("rate"), Unit::Bool, &[(0, large - 1), (1, 1)]);
    model.values(&named("wait"), Unit::Nanos, &[(800, 5), (52_000, 5), (high, 1)]);
    model.site(Kind::Value, &named("unused"));
    let site = model.histogram(&named("size"), &[16, 256], &[(low, large), (20, 9), (high, large)]);
    site.recorded.registers.i64var = vec![0, i64::MIN];
    model.keys(name, KeyType::Str, [(name, Summary::counted(large)), ("", Summary::counted(2))]);
    let depths = [(-1, summary(&[(low, 1), (high, large)])), (2, summary(&[(1, 2), (4, 1)]))];
    model.keys(&named("depth"), KeyType::Int, depths).other = summary(&[(1, large)]);
    for (kind, function, count) in [
        (Kind::Calls, "a::hot", large),
        (Kind::Calls, "a::cold", 0),
        (Kind::Calls, "b::warm", 30),
        (Kind::Block, "a::hot", large),
        (Kind::Block, "a::hot", 0),
    ] {
        model.site(kind, &named(function)).recorded.count = count;
    }
    let main = model.call(None, &named("app::main"), 1, 4000);
    let parse = model.call(Some(main), &named("app::parse"), large, large);
    model.call(Some(parse), &named("app::lex"), 70, large / 2);
    model.call(Some(main), &named("app::lex"), 5, 900);
    model.0.sites.last_mut().unwrap().recorded.auxiliary =
        AuxCounts([large; AuxCounter::ALL.len()]);
    model.0.runs[0].allocations = true;
    model.0.runs[0].panic_frames = vec![named("app::lex"), named("app::main")];
    model.0.notes.push(named("note"));
    model
}

#[test]
fn an_empty_profile_says_so() {
    assert_eq!(crate::Profile::default().to_string(), "This profile has no probes.\n");
}

#[test]
fn long_and_wide_names_stay_within_the_page() {
    for name in ["", &"long.name + ".repeat(20), &"長い名前 ".repeat(20)] {
        let table = table(&every_kind(name, 123_456_789), None);

        for line in table.lines() {
            assert!(text::width(line) <= WIDTH && line.trim_end() == line, "{line:?}");
        }
    }
}

#[test]
fn the_largest_figures_are_printed_in_full() {
    let model = every_kind("", u64::MAX);
    for limit in [None, Some(0), Some(u64::MAX)] {
        let text =
            |format| render(&model.profile(), format, &Options { limit, ..Options::default() });

        assert!(text(Format::Table).contains("18,446,744,073,709,551,615"));
        assert!(text(Format::Classic).contains(" 18446744073709551615 "));
        assert!(text(Format::Csv).contains(",18446744073709551615,"));
    }
}

#[test]
fn no_format_lets_text_drive_the_terminal() {
    let mut model = every_kind("\x1b[2J\r\u{9b}\u{202e}\0", 1000);
    model.0.sources[0].path = "\x1b]0;title\x07".to_owned();
    model.0.runs.push(model.0.runs[0].clone());
    model.0.runs[1].program = "\x1b[H".to_owned();
    for format in [Format::Table, Format::Classic, Format::Csv] {
        let text = model.profile().render(format);
        assert!(!text.contains(|letter| letter != '\n' && text::is_unsafe(letter)), "{text:?}");
    }
}

#[test]
fn colour_changes_nothing_but_colour() {
    let model = every_kind("", 1000);
    let coloured =
        render(&model.profile(), Format::Table, &Options { colour: true, ..Options::default() });
    let mut parts = coloured.split('\x1b');
    let start = parts.next().unwrap().to_owned();
    let plain = parts.fold(start, |plain, part| plain + part.split_once('m').unwrap().1);
    assert!(plain.len() < coloured.len());
    assert_eq!(plain, table(&model, None));
}

#[test]
fn every_auxiliary_counter_is_reported() {
    for counter in AuxCounter::ALL {
        let mut model = Builder::new();
        let auxiliary = &mut model.site(Kind::Time, "app::f").recorded.auxiliary;
        auxiliary.0[AuxCounter::Suspended as usize] = 1;
        auxiliary.0[counter as usize] = 777;
        assert!(table(&model, None).contains("777"), "{counter:?}");
    }
}

#[test]
fn tiny_floats_and_folded_keys_are_explained() {
    let mut model = Builder::new();
    let site = model.values("x", Unit::Plain, &[(0, 3), (9, 1)]);
    let Spread::Auto(distribution) = &mut site.recorded.series[0].spread else { unreachable!() };
    distribution.tiny = 3;
    let keys = model.keys("id", KeyType::Int, [(7, Summary::counted(60))]);
    (keys.other, keys.floor) = (Summary::counted(40), 2);
    keys.keys.values_mut().for_each(|key| key.slack = 1);

    let table = table(&model, None);
    assert!(table.contains("3 tiny values"), "{table}");
    let keys = section(&table, "KEYS");
    assert!(keys[2].starts_with("7 60 60.0% 60.0% +1 "), "{table}");
    assert_eq!(keys[3], "(other) 40 40.0% 100.0%");
    assert!(keys.join(" ").contains("no key that is missing had more than 2 hits"), "{table}");
}

#[test]
fn a_limit_shortens_the_lists_and_keeps_the_totals() {
    let model = every_kind("", 1000);
    let limited = table(&model, Some(50));
    let calls = section(&limited, "CALLS");
    assert_eq!(calls[0], section(&table(&model, Some(0)), "CALLS")[0]);
    assert!(calls.contains(&"3 functions left out, with a count below 50".to_owned()), "{limited}");
    assert!(calls.contains(&"hot 1,000 47.5% src/main.rs:10".to_owned()), "{limited}");
    assert!(limited.contains("3 probes left out"), "{limited}");
    // `main` was called once, and still leads to its hot callees.
    let tree = section(&limited, "CALL TREE");
    assert!(tree[2].ends_with("app::main") && tree[4].ends_with("└ app::lex"), "{limited}");
    assert_eq!(tree[5], "1 path left out, with a count below 50");

    let whole = table(&model, Some(0));
    assert!(
        !whole.contains("left out, with") && whole.contains("never hit: unused (src/main.rs:6)")
    );
    assert!(section(&whole, "CALLS").contains(&"cold 0 0.0% src/main.rs:11".to_owned()));
}

#[test]
fn the_graph_adds_up_paths_and_marks_recursion() {
    let mut model = Builder::new();
    let main = model.call(None, "main", 1, 100);
    let parse = model.call(Some(main), "parse", 2, 200);
    model.call(Some(parse), "lex", 30, 300);
    let alone = model.call(None, "parse", 1, 10);
    model.call(Some(alone), "lex", 4, 40);
    let node = |callee, calls| Node { parent: Some(parse), callee, calls, own: Cost::default() };
    model.0.tree.add(node(Callee::Recursion(1), 5));
    model.0.tree.add(node(Callee::Other, 6));
    model.0.sites[1].recorded.count += 5;

    let table = table(&model, None);
    let graph = section(&table, "CALL GRAPH");
    let expected = [
        "parse 550 ns 210 ns 8 src/main.rs:2",
        "from main 500 ns 2",
        "from parse recursive 5",
        "to lex 340 ns 34",
        "to (other paths) 0 ns 6",
        "to parse recursive 5",
    ];
    assert_eq!(graph[4..10], expected, "{table}");
    let tree = section(&table, "CALL TREE");
    assert_eq!(tree[1], "share total self calls path");
    assert!(tree.contains(&"recursive 5 └ parse".to_owned()), "{table}");
    assert!(tree.iter().any(|line| line.contains("limit of 16,384 paths")), "{table}");
}

#[test]
fn the_deepest_tree_needs_no_deep_stack_or_long_lines() {
    const DEPTH: usize = 20_000;
    let mut model = Builder::new();
    let mut parent = None;
    for site in 0..DEPTH {
        model.site(Kind::Time, &format!("f{site}"));
        let node = Node { parent, callee: Callee::Function(site), calls: 1, own: Cost::default() };
        parent = Some(model.0.tree.add(node));
    }
    let tree = section(&table(&model, Some(0)), "CALL TREE");
    assert_eq!(tree.last().unwrap(), "0.0% 0 ns 0 ns 1 [19999] f19999");
    assert_eq!(
        section(&table(&model, None), "CALL TREE").last().unwrap(),
        "19,996 more paths left out"
    );
}
