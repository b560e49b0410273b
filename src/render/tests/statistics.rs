//! Deviations, the quantiles and weights of keys, and pairs.

use super::models::Builder;
use super::{section, table};
use crate::render::Format;
use crate::stats::key_text::KeyType;
use crate::stats::series::Unit;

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
    let keys = model.keys("bytes", KeyType::Str, [("a", super::summary(&[(9, 2)]))]);
    (keys.other, keys.floor, keys.weight_floor) = (super::summary(&[(3, 4)]), 2, 6.0);
    keys.keys.values_mut().for_each(|key| (key.slack, key.weight_slack) = (1, 3.0));
    model.0.runs[0].outside = Some(Cost { nanos: 0, allocs: 3, bytes: 96 });

    let mut loaded = crate::Profile::from_json(&model.profile().render(Format::Json)).unwrap();
    assert_eq!(*loaded.model, model.0);
    for _ in 0..7 {
        loaded.merge(&loaded.clone());
    }
    assert_eq!(loaded.model.outside(), Some(Cost { nanos: 0, allocs: 3 << 7, bytes: 96 << 7 }));
    assert_eq!(loaded.get("pair").unwrap().count(), 3 << 7);
}
