//! Reading a large profile: the default lengths, the options that sort and cut, and the page's width.

use super::models::{Builder, summary};
use super::{section, table};
use crate::figure::Figure;
use crate::render::order::Sort;
use crate::render::{Format, Options, render, text};
use crate::stats::key_text::KeyType;
use crate::stats::series::Unit;
use crate::stats::summary::Summary;

fn table_with(model: &Builder, options: Options) -> String {
    render(&model.profile(), Format::Table, &options)
}

/// Word number `at` of each line.
fn words(lines: &[String], at: usize) -> Vec<&str> {
    lines.iter().map(|line| line.split(' ').nth(at).unwrap()).collect()
}

/// `main` calls `parse` and `print`, which both call `lex`.
fn compiler() -> Builder {
    let mut model = Builder::new();
    let main = model.call(None, "main", 1, 100);
    let parse = model.call(Some(main), "parse", 2, 200);
    model.call(Some(parse), "lex", 30, 250);
    let print = model.call(Some(main), "print", 40, 400);
    model.call(Some(print), "lex", 5, 50);
    model
}

#[test]
fn three_hundred_functions_take_about_a_hundred_lines() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut model = Builder::new();
    model.0.runs[0].allocations = true;
    model.0.sources[0].path = "/home/someone/work/markdown/src/first_pass.rs".to_owned();
    let mut nodes = vec![model.call(None, "markdown::main", 1, 10)];
    for call in 0..900 {
        let name = format!("markdown::first_pass::FirstPass::parse_block_{}", call % 299);
        let parent = nodes[random.usize(..nodes.len().min(60))];
        nodes.push(model.call(Some(parent), &name, random.u64(1..9000), random.u64(..90_000)));
    }
    model.call(Some(nodes[59]), "markdown::hottest", 1, 5_000_000);
    let table = table(&model, None);
    assert!(table.lines().count() <= 105, "{table}");
    assert!(table.contains("--top N") && table.contains("281 more functions left out"), "{table}");
    assert!(section(&table, "CALL GRAPH")[2].contains("hottest "), "{table}");
    assert!(section(&table, "CALL TREE").iter().any(|row| row.ends_with("hottest")), "{table}");
    assert!(section(&table, "TIME")[2..22].iter().all(|row| row.contains("/first_pass.rs:")));
}

#[test]
fn a_deep_tree_skips_the_middle_of_a_chain_to_reach_the_work() {
    let mut model = Builder::new();
    let mut parent = None;
    for level in 0..70 {
        parent = Some(model.call(parent, &format!("level{level}"), 1, 1));
    }
    model.call(parent, "left", 1, 600);
    model.call(parent, "right", 1, 330);
    let expected = [
        "100.0% 1.00 µs 1 ns 1 level0",
        "99.9% 999 ns 1 ns 1 └ level1",
        "└ (66 levels skipped)",
        "93.2% 932 ns 1 ns 1 └ level68",
        "93.1% 931 ns 1 ns 1 └ level69",
        "60.0% 600 ns 600 ns 1 ├ left",
        "33.0% 330 ns 330 ns 1 └ right",
        "66 more paths left out",
    ];
    assert_eq!(section(&table(&model, None), "CALL TREE")[2..], expected);
    let focused = table_with(&model, Options { focus: Some("level35".into()), ..<_>::default() });
    assert!(focused.contains("└ level35\n") && focused.contains("├ left\n"), "{focused}");
    assert!(!table(&model, Some(0)).contains("skipped"));
}

#[test]
fn a_cheap_subtree_is_not_followed_down_to_calls_that_cost_nothing() {
    let mut model = Builder::new();
    let main = model.call(None, "main", 1, 100_000);
    let mut parent = main;
    for level in 0..10 {
        parent = model.call(Some(parent), &format!("halved{level}"), 1, 1024 >> level);
    }
    for sibling in 0..30 {
        model.call(Some(main), &format!("sibling{sibling}"), 1, 300);
    }
    let tree = section(&table(&model, None), "CALL TREE").join("\n");
    assert!(tree.contains("halved2") && !tree.contains("halved9"), "{tree}");
}

#[test]
fn sort_and_top_choose_the_functions_and_leave_the_shares() {
    for (sort, first) in [
        (None, ["print", "lex"]),
        (Some(Sort::By(Figure::Count)), ["print", "lex"]),
        (Some(Sort::By(Figure::Sum)), ["main", "print"]),
        (Some(Sort::By(Figure::Mean)), ["main", "parse"]),
        (Some(Sort::Name), ["lex", "main"]),
    ] {
        let table = table_with(&compiler(), Options { sort, top: Some(2), ..<_>::default() });
        let flat = section(&table, "TIME");
        let names = flat[2..4].iter().map(|row| row.rsplit(' ').nth(1).unwrap());
        assert_eq!(Vec::from_iter(names), first, "{table}");
        assert_eq!(flat[4], "2 more functions left out");
        assert!(flat.iter().all(|row| !row.contains(" lex ") || row.starts_with("30.0%")));
    }
}

#[test]
fn sort_and_top_apply_to_values_and_keys_in_the_table_and_the_csv() {
    let mut model = Builder::new();
    model.values("rare", Unit::Plain, &[(900, 1)]);
    model.values("often", Unit::Plain, &[(2, 50)]);
    let keys = [("d=10", (1, 30)), ("d=2", (500, 1)), ("d=3", (20, 2))];
    model.keys("depth", KeyType::Str, keys.map(|(key, values)| (key, summary(&[values]))));
    for (sort, value, keys) in [
        (None, "often", ["d=10", "d=3"]),
        (Some(Sort::By(Figure::Max)), "rare", ["d=2", "d=3"]),
        (Some(Sort::Name), "often", ["d=2", "d=3"]),
    ] {
        let options = |top| Options { sort, top: Some(top), ..Options::default() };
        let one = table_with(&model, options(1));
        assert_eq!(words(&section(&one, "VALUES")[1..2], 0), [value]);
        assert!(one.contains("1 more probe left out"), "{one}");
        assert_eq!(words(&section(&table_with(&model, options(2)), "KEYS")[2..4], 0), keys);

        let csv = render(&model.profile(), Format::Csv, &options(1));
        let starts = csv.lines().skip(1).map(|row| row.split(",src/").next().unwrap());
        let expected = [format!("value,{value},"), format!("key,depth,{}", keys[0])];
        assert_eq!(Vec::from_iter(starts), expected);
    }
}

#[test]
fn a_focus_keeps_callers_and_callees_with_their_shares_of_the_whole() {
    let table = table_with(&compiler(), Options { focus: Some("parse".into()), ..<_>::default() });
    assert!(!table.contains("print"), "{table}");
    assert_eq!(words(&section(&table, "TIME")[2..5], 0), ["30.0%", "20.0%", "10.0%"]);
    let graph = ["parse 450 ns 200 ns 2 src/main.rs:2", "from main 450 ns 2", "to lex 250 ns 30"];
    assert_eq!(section(&table, "CALL GRAPH")[2..], graph);
    assert_eq!(words(&section(&table, "CALL TREE")[2..], 0), ["100.0%", "45.0%", "25.0%"]);
}

#[test]
fn a_long_path_loses_folders_to_stay_in_its_row_unless_the_terminal_is_wide() {
    let path = "../someone/work/clients/northern-lights/2026/checkouts/markdown-0.9.6/src/parse.rs";
    let mut model = compiler();
    model.0.sources[0].path = path.to_owned();
    model.values("line.len()", Unit::Plain, &[(3, 5), (900, 1)]);
    let caller = format!("{path}:1467:21");
    model.keys("caller", KeyType::Location, [(&caller, Summary::counted(3))]);

    let narrow = table(&model, None);
    assert!(section(&narrow, "VALUES")[1].ends_with("/src/parse.rs:5"), "{narrow}");
    assert!(section(&narrow, "TIME")[2].ends_with("/src/parse.rs:4"), "{narrow}");
    assert!(section(&narrow, "KEYS").last().unwrap().contains("/src/parse.rs:1467:21 3 "));
    assert!(narrow.lines().all(|line| text::width(line) <= 100), "{narrow}");

    let wide = table_with(&model, Options { width: Some(180), ..Options::default() });
    assert!(!wide.contains('…') && section(&wide, "TIME")[2].contains(path), "{wide}");
}
