//! Deviations, the quantiles and weights of keys, and pairs.

use super::models::{Builder, summary};
use super::{section, table};
use crate::render::Format;
use crate::stats::key_text::KeyType;
use crate::stats::series::Unit;
use crate::stats::summary::Summary;

/// The cells of the csv in the given columns, with a line for each row.
fn csv(model: &Builder, columns: &[&str]) -> Vec<String> {
    let text = model.profile().render(Format::Csv);
    let rows = csv::Reader::from_reader(text.as_bytes()).into_deserialize();
    let rows = rows.map(Result::<std::collections::HashMap<String, String>, _>::unwrap);
    rows.map(|row| Vec::from_iter(columns.iter().map(|&column| &*row[column])).join(",")).collect()
}

#[test]
fn a_pair_has_its_figures_in_the_table_and_the_csv_and_no_line_in_classic() {
    let mut model = Builder::new();
    model.pairs("size, time", [Unit::Plain, Unit::Nanos], &[(1, 3000), (3, 7000)]);
    model.pairs("flat", [Unit::Plain; 2], &[(1, 5), (3, 5)]);
    model.pairs("idle", [Unit::Plain; 2], &[]);

    let table = table(&model, None);
    let expected = [
        "PAIRS count r slope avg x sd x avg y sd y where",
        "size, time 2 1.000 2.00 µs 2 1 5.00 µs 2.00 µs src/main.rs:1",
        "flat 2 0 2 1 5 0 src/main.rs:2",
        "never hit: idle (src/main.rs:3)",
    ];
    assert_eq!(section(&table, "PAIRS"), expected, "{table}");
    let columns = ["kind", "count", "sum", "slope", "x_mean", "x_sd", "y_mean", "y_sd", "y_unit"];
    let expected = ["pair,2,,2000,2,1,5000,2000,ns", "pair,2,,0,2,1,5,0,number", "pair,0,,,,,,,"];
    assert_eq!(csv(&model, &columns), expected);
    let r = csv(&model, &["r"]);
    assert!(r[0].parse::<f64>().unwrap() > 1.0 - 1e-15 && r[1].is_empty(), "{r:?}");
    assert_eq!(model.profile().render(Format::Classic).lines().count(), 1);
}

#[test]
fn each_key_has_its_own_quantiles_in_the_csv() {
    let mut model = Builder::new();
    let keys = [(1, vec![(0, 90), (7, 10)]), (2, vec![(1000, 1), (5000, 1)])];
    model.keyed_values("index", KeyType::Int, &keys);
    let columns = ["key", "p50", "p90", "p99", "estimated", "sd_estimated"];
    assert_eq!(csv(&model, &columns), ["1,0,0,7,0,0", "2,1000,5000,5000,0,1"]);
}

#[cfg(feature = "load")]
#[test]
fn saving_keeps_pairs_weights_and_the_distributions_of_keys() {
    use crate::stats::recorded::Cost;

    let mut model = Builder::new();
    model.pairs("pair", [Unit::Bool, Unit::Plain], &[(0, 1 << 62), (1, 7), (1, 9)]);
    model.keyed_values("index", KeyType::Int, &[(1, vec![(0, 90), (7000, 10)])]);
    let keys = model.keys("bytes", KeyType::Str, [("a", summary(&[(9, 2)]))]);
    (keys.other, keys.floor, keys.weight_floor) = (summary(&[(3, 4)]), 2, 6.0);
    keys.keys.values_mut().for_each(|key| (key.slack, key.weight_slack) = (1, 3.0));
    model.0.runs[0].outside = Some(Cost::allocating(3, 96));

    let mut loaded = crate::Profile::from_json(&model.profile().render(Format::Json)).unwrap();
    assert_eq!(*loaded.model, model.0);
    for _ in 0..7 {
        loaded.merge(&loaded.clone());
    }
    assert_eq!(
        loaded.model.outside(),
        Some(Cost { nanos: 0, allocs: 3 << 7, bytes: 96 << 7, ..Default::default() })
    );
    assert_eq!(loaded.get("pair").unwrap().count(), 3 << 7);
}

#[test]
fn a_deviation_is_exact_or_marked_or_only_a_bound() {
    let mut model = Builder::new();
    model.values("small", Unit::Plain, &[(2, 1), (4, 3), (5, 2), (7, 1), (9, 1)]);
    model.values("wide", Unit::Plain, &[(1000, 5), (3001, 5), (5000, 5)]);
    model.values("close", Unit::Plain, &[1, 2, 3].map(|step| (1_000_000_000 + step, 1)));

    let table = table(&model, None);
    let sds = section(&table, "QUANTILES");
    let sds = sds.iter().map(|line| Vec::from_iter(line.split(' ').take(2)).join(" "));
    assert_eq!(Vec::from_iter(sds.take(4)), ["QUANTILES sd", "small 2", "wide ~1,630", "close ≤1"]);
    assert!(table.contains("(sd within 10%); ≤ marks an upper bound"), "{table}");
    let cells = csv(&model, &["sd", "sd_estimated"]);
    assert!(
        cells[0] == "2,0" && cells[1].starts_with("163") && cells[1].ends_with(",1"),
        "{cells:?}"
    );
    assert_eq!(cells[2], ",");
}

#[test]
fn keys_have_their_quantiles_beside_them_or_else_below() {
    let mut model = Builder::new();
    let keys = [(100, vec![(0, 90), (7, 10)]), (0, vec![(3, 10)]), (50, vec![(0, 5)])];
    model.keyed_values("index", KeyType::Int, &keys);
    let expected = [
        "key count of hits of total avg [min : max] total p50 p90 p99 shape",
        "0 10 8.7% 30.0% 3 [3 : 3] 30 3 3 3 █",
        "50 5 4.3% 0.0% 0 [0 : 0] 0 0 0 0 █",
        "100 100 87.0% 70.0% 0.7 [0 : 7] 70 0 0 7 █······▂",
    ];
    assert_eq!(section(&table(&model, None), "KEYS")[1..], expected);

    let mut model = Builder::new();
    let keys =
        [("GET /api/v1/users", vec![(1200, 900), (7_000_000, 100)]), ("GET /", vec![(900, 1)])];
    model.keyed_values("request", KeyType::Str, &keys).unit = Some(Unit::Nanos);
    let table = table(&model, None);
    let lines = section(&table, "KEYS");
    let expected = [
        "key p50 p90 p99 shape",
        "GET /api/v1/users ~1.20 µs ~1.20 µs ~7.00 ms █······▂",
        "~ marks an estimate, within 1%",
    ];
    assert_eq!(lines[lines.len() - 3..], expected, "{table}");
}

#[test]
fn the_heaviest_keys_and_that_of_the_maximum_are_listed_however_rare() {
    let mut model = Builder::new();
    let common = (0..300).map(|key| (format!("file {key}"), summary(&[(800, 1000)])));
    let rare = [("huge", 1 << 30, 2), ("longest", (1 << 30) + 1, 1)];
    let rare = rare.map(|(key, value, count)| (key.to_owned(), summary(&[(value, count)])));
    let heavy = (0..12).map(|key| (format!("heavy {key}"), summary(&[(1 << 29, 3)])));
    model.keys("len", KeyType::Str, common.chain(rare).chain(heavy));

    let table = table(&model, None);
    let rows = Vec::from_iter(table.lines().map(str::trim_start));
    let row = |key: &str| rows.iter().position(|row| row.starts_with(key));
    assert!(row("file 2 ") < row("file 10 ") && row("file 20 ").is_none(), "{table}");
    assert!(rows[row("huge ").unwrap()].contains(" 9.4%"), "{table}");
    assert!(row("longest ").is_some() && row("heavy 8 ").is_some(), "{table}");
    assert!(
        table.contains("283 more keys left out: 280,009 hits, 93.3%, with 22.2% of the total"),
        "{table}"
    );
    assert!(table.contains("quantiles were left out, because there are more than 256 keys"));
}

#[test]
fn keys_have_no_share_of_a_total_with_negative_parts() {
    let mut model = Builder::new();
    model.keyed_values("delta", KeyType::Int, &[(1, vec![(5, 1)]), (2, vec![(-3, 1)])]);
    assert!(!table(&model, None).contains("of total"));
}

#[test]
fn integer_keys_are_in_numeric_order_only_if_all_are_shown() {
    let first_keys = |keys: u64| {
        let mut model = Builder::new();
        model.keys(
            "size",
            KeyType::Int,
            (0..keys).map(|key| (50 * key, Summary::counted(key + 1))),
        );
        let lines = section(&table(&model, None), "KEYS");
        Vec::from_iter(lines[2..5].iter().map(|line| line.split(' ').next().unwrap().to_owned()))
    };
    assert_eq!(first_keys(20), ["0", "50", "100"]);
    assert_eq!(first_keys(21), ["1000", "950", "900"]);
}

#[test]
fn names_made_at_one_place_sort_as_people_count_in_the_table_only() {
    let mut model = Builder::new();
    for name in ["d=10", "d=2", "d=1"] {
        model.values(name, Unit::Plain, &[(1, 1)]).line = 1;
    }
    let table = table(&model, None);
    let names = table.lines().skip(1).map(|line| line.split(' ').next().unwrap());
    assert_eq!(Vec::from_iter(names), ["d=1", "d=2", "d=10"]);
    assert_eq!(csv(&model, &["name"]), ["d=1", "d=10", "d=2"]);
}

#[test]
fn locations_in_two_checkouts_are_one_key_of_a_merged_profile() {
    let mut model = Builder::new();
    let places = [
        "/home/a/lexer/src/lib.rs:4:9",
        "/ci/build/lexer/src/lib.rs:4:9",
        "/ci/build/lexer/src/lib.rs:5:9",
    ];
    model.keys("caller", KeyType::Location, places.map(|place| (place, Summary::counted(2))));
    assert_eq!(csv(&model, &["count"]), ["2"; 3]);

    model.0.runs.push(model.0.runs[0].clone());
    let expected = [format!("{},4", places[1]), format!("{},2", places[2])];
    assert_eq!(csv(&model, &["key", "count"]), expected);
}
