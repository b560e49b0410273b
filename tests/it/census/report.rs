//! A census in the table and in the csv.

use vprof::{Census, Format};

use super::{Node, census_of, row, table, tree};
use crate::support::cell;

#[test]
fn the_table_leads_with_the_largest_savings() {
    let (profile, size) = (census_of!(tree(1000)), size_of::<Node>());
    let (text, spare) = (table(&profile), format!("{size} kB"));
    let facts = [
        format!("Node.children: 99.9% are empty, and {spare} is spare"),
        "Content: none is Table, which needs 96 B, and the smaller variants leave 90.1 kB unused"
            .to_owned(),
        "Node.depth: every value fits in u16, and 6.01 kB is beyond that".to_owned(),
        "Node.name: 11 distinct among 1,001, and 5.94 kB is in duplicates".to_owned(),
    ];
    let places = facts.map(|fact| text.find(&fact).unwrap_or_else(|| panic!("{fact}\n{profile}")));
    assert!(text.starts_with("CENSUS tree(1000) ") && places.is_sorted(), "{profile}");
    for fact in
        ["99.9% true", "0.10% Some", "Empty 751 75.0%, needs 0 B", "Table 0 0.0%, needs 96 B"]
    {
        assert!(text.contains(fact), "{fact}\n{profile}");
    }
    assert!(profile.to_string().lines().all(|line| line.chars().count() <= 100), "{profile}");
}

#[test]
fn the_narrowest_type_holds_every_value() {
    let narrowest =
        |text: String| Some(text.split_once("fits in ")?.1.split([' ', ',']).next()?.to_owned());
    for (values, expected) in [
        ([0, 255], Some("u8")),
        ([0, 256], Some("u16")),
        ([-128, 127], Some("i8")),
        ([-129, 0], Some("i16")),
        ([-1, 128], Some("i16")),
        ([0, i64::from(u32::MAX)], Some("u32")),
        ([-1, i64::from(u32::MAX)], None),
    ] {
        assert_eq!(narrowest(table(&census_of!(values))).as_deref(), expected, "{values:?}");
    }
    assert_eq!(narrowest(table(&census_of!([0.5, f64::NAN]))).as_deref(), Some("f32"));
    assert_eq!(narrowest(table(&census_of!([0.5, 0.1]))), None);
    assert_eq!(narrowest(table(&census_of!([Box::new(1_u8)]))), None);
}

#[test]
fn padding_is_what_no_field_takes() {
    #[derive(Census)]
    struct Padded(u64, #[census(skip)] u16, bool);
    let text =
        table(&census_of!(Vec::from_iter((0..100).map(|at| Padded(u64::MAX - at, 0, true)))));
    assert!(text.contains("Padded: 5 of its 16 B are padding, or 500 B in all"), "{text}");
}

#[test]
fn the_csv_has_a_row_for_each_field_and_variant_and_no_contents() {
    let profile = census_of!(tree(100));
    let name = row(&profile, "Content::Text.0").name();
    assert_eq!(name, "it::census::Content::Text.0");
    let columns = ["kind", "count", "sum", "p50", "heap_bytes", "spare_bytes", "distinct"];
    assert_eq!(
        columns.map(|it| cell(&profile, name, it)),
        ["census", "25", "150", "6", "150", "0", "1"]
    );
    let csv = profile.render(Format::Csv);
    let variants = csv.lines().filter_map(|line| line.strip_prefix("census,it::census::Content,"));
    let variants = variants.map(|line| Vec::from_iter(line.split(','))).map(|it| (it[0], it[3]));
    assert_eq!(Vec::from_iter(variants), [("Empty", "76"), ("Text", "25"), ("Table", "0")]);
    assert!(!profile.render(Format::Json).contains("secret"));
}

#[test]
fn many_strings_give_estimates_that_are_close_and_marked() {
    let word = |at: usize| {
        format!("{}{at}", "-".repeat(if at.is_multiple_of(1000) { 5000 } else { at % 20 }))
    };
    let words = Vec::from_iter((0..200_000).chain(0..50_000).map(word));
    let profile = census_of!(words);
    let distinct = row(&profile, "words[]").distinct().unwrap();
    assert!(distinct.abs_diff(200_000) <= 4000, "{distinct}");
    let (text, bytes) = (table(&profile), |words: &[String]| words.concat().len() as f64);
    assert!(text.contains("words[]: ~") && text.contains(" kB is in duplicates"), "{text}");
    let json: serde_json::Value = serde_json::from_str(&profile.render(Format::Json)).unwrap();
    let saved = &json["sites"].as_array().unwrap().last().unwrap()["census"];
    let [found, margin] =
        ["duplicate_bytes", "duplicate_margin"].map(|it| saved[it].as_f64().unwrap());
    assert!((found - bytes(&words[200_000..])).abs() <= margin, "{found} {margin}");
    assert!(margin <= 0.02 * bytes(&words[..200_000]), "{margin}");
}
