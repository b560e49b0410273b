//! The lcov export.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::exports_input::{AWKWARD, export, export_text, profile, site};

/// A file's record, read as genhtml does: a name ends at a comma, and repeated counts add up.
#[derive(Debug, Default, PartialEq)]
struct Record {
    /// The line and the count, by name.
    functions: BTreeMap<String, (u64, u64)>,
    lines: BTreeMap<u64, u64>,
    branches: Vec<(u64, u64)>,
}

fn read(profile: &Value) -> BTreeMap<String, Record> {
    let mut records: BTreeMap<String, Record> = BTreeMap::new();
    let mut file = String::new();
    for line in export_text(profile, "lcov").lines().filter(|&line| line != "end_of_record") {
        let (tag, rest) = line.split_once(':').unwrap();
        match tag {
            "TN" => continue,
            "SF" => file = rest.to_owned(),
            _ => {}
        }
        let Record { functions, lines, branches } = records.entry(file.clone()).or_default();
        let fields: Vec<&str> = rest.split(',').collect();
        let number = |at: usize| fields[at].parse::<u64>().unwrap();
        let stated = |count: usize| assert_eq!(number(0), count as u64, "{line}");
        match tag {
            "SF" => {}
            "FN" => functions.entry(fields[1].to_owned()).or_default().0 = number(0),
            "FNDA" => functions.get_mut(fields[1]).unwrap().1 += number(0),
            "DA" => *lines.entry(number(0)).or_default() += number(1),
            "BRDA" => branches.push((number(0), number(3))),
            "FNF" => stated(functions.len()),
            "FNH" => stated(functions.values().filter(|(_, count)| *count > 0).count()),
            "LF" => stated(lines.len()),
            "LH" => stated(lines.values().filter(|&&count| count > 0).count()),
            "BRF" => stated(branches.len()),
            "BRH" => stated(branches.iter().filter(|(_, count)| *count > 0).count()),
            _ => panic!("{line}"),
        }
    }
    records
}

fn block(name: &str, number: u32, line: usize, count: u64) -> Value {
    site("block", name, line, json!({ "block": number, "column": 5 + number, "count": count }))
}

#[test]
fn every_function_keeps_its_own_line_and_count() {
    let function =
        |(name, line): (&&str, usize)| site("calls", name, line, json!({ "count": line - 1 }));
    let records = read(&profile(AWKWARD.iter().zip(1..).map(function).collect(), Vec::new()));
    let expected: BTreeSet<(u64, u64)> = (0..AWKWARD.len() as u64).map(|at| (at + 1, at)).collect();
    assert_eq!(BTreeSet::from_iter(records["src/a.rs"].functions.values().copied()), expected);
    assert_eq!(records["src/a.rs"].lines, expected.into_iter().collect());
}

#[test]
fn attributes_of_one_function_and_blocks_of_one_line_do_not_add_up() {
    let sites = vec![
        site("calls", "app::f", 1, json!({ "count": 5 })),
        site("time", "app::f", 1, json!({ "count": 5 })),
        block("app::f", 0, 2, 5),
        block("app::f", 1, 2, 5),
        block("app::f", 2, 2, 0),
        block("app::f", 3, 3, 0),
        block("app::g", 0, 7, 2),
    ];
    let expected = Record {
        functions: [("app::f".to_owned(), (1, 5)), ("app::g".to_owned(), (7, 2))].into(),
        lines: [(1, 5), (2, 5), (3, 0), (7, 2)].into(),
        branches: vec![(2, 5), (2, 5), (2, 0)],
    };
    assert_eq!(read(&profile(sites, Vec::new()))["src/a.rs"], expected);
}

#[test]
fn one_path_in_two_packages_is_two_files() {
    let sites = [0, 1].map(|at| site("calls", "f", 1, json!({ "source": at, "count": at + 1 })));
    let mut profile = profile(sites.into(), Vec::new());
    profile["sources"][1] = json!({ "package": "other", "path": "src/a.rs" });
    let records = read(&profile);
    assert_eq!([records["app/src/a.rs"].lines[&1], records["other/src/a.rs"].lines[&1]], [1, 2]);
}

#[test]
fn a_profile_of_values_is_refused_with_the_probes_that_lcov_needs() {
    let profile = profile(vec![site("value", "len", 1, json!({}))], Vec::new());
    assert!(export(&profile, "lcov").unwrap_err().contains("#[vprof::blocks]"));
}
