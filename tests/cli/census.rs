//! The commands on a saved census.

use crate::command::{Scratch, cells, columns};
use crate::fixture::CENSUS;

fn saved() -> Scratch {
    let scratch = Scratch::new();
    let larger = CENSUS.replace(r#""heap_bytes":1024000"#, r#""heap_bytes":1224000"#);
    scratch.write("old.json", CENSUS).write("new.json", larger);
    scratch
}

#[test]
fn a_merge_keeps_the_mean_census_and_counts_each_string_once() {
    let titles = ["name", "count", "heap_bytes", "spare_bytes", "distinct"];
    let scratch = saved();
    let row = |files: &str, name: &str| {
        let csv = scratch.run(&format!("show {files} --format csv --filter *.{name}")).quiet();
        columns(&csv, &titles).remove(0)
    };
    assert_eq!(row("old.json", "books"), "sample::Library.books 2 512000 128000 ");
    assert_eq!(row("old.json new.json", "books"), "sample::Library.books 4 562000 128000 ");
    let [once, twice] = ["old.json", "old.json new.json"].map(|files| row(files, "title"));
    assert_eq!(once.replace("12000", "24000"), twice);
    let distinct: u64 = once.rsplit(' ').next().unwrap().parse().unwrap();
    assert!(distinct.abs_diff(5000) <= 100, "{once}");
}

#[test]
fn diff_and_check_have_the_bytes_of_fields() {
    let scratch = saved();
    let listing = scratch.run("diff old.json new.json").quiet();
    let changed = ["sample::Library.books", "heap_bytes", "512,000", "612,000", "+19.5%"];
    assert!(cells(&listing).iter().any(|row| row.starts_with(&changed)), "{listing}");
    assert_eq!(scratch.run("diff old.json new.json --fail-above 10").status, Some(1));

    for (rule, status) in [
        ("heap_bytes<=+20%", 0),
        ("heap_bytes<=+10%", 1),
        ("spare_bytes(*.books)<128000", 1),
        ("max(sample::Book)<=64", 0),
        ("unused_bytes(sample::Cover)<=95984", 0),
        ("duplicate_bytes(*.title)<8890", 1),
        ("distinct(word)<=4", 0),
        ("repeats(word)>=33%", 0),
        ("repeats(word)>=34%", 1),
    ] {
        let outcome = scratch.run(&format!("check new.json --against old.json {rule}"));
        assert_eq!(outcome.status, Some(status), "{rule}\n{}{}", outcome.stdout, outcome.stderr);
    }
}

#[test]
fn hist_draws_a_field() {
    let listing = saved().run("hist sample::Book.pages old.json").quiet();
    let rows = cells(&listing).into_iter().filter(|row| row.get(2) == Some(&"25.0%"));
    assert_eq!(Vec::from_iter(rows.map(|row| row[0])), ["< 101", "101", "102", ">= 103"]);
}

#[test]
fn a_damaged_set_of_distinct_keys_is_refused() {
    let hashes = CENSUS.split(r#""hashes":""#).nth(1).unwrap().split('"').next().unwrap();
    for (damaged, cause) in [
        (hashes[1..].to_owned(), "not whole"),
        (hashes.replacen(&hashes[..1], "!", 1), "base 64"),
        (hashes.repeat(2), "do not rise"),
        (r#"","registers":"AAAA"#.to_owned(), "65,536"),
    ] {
        let scratch = Scratch::new();
        let message = scratch.write("p.json", CENSUS.replace(hashes, &damaged)).run("show p.json");
        assert!(message.refusal().contains(cause), "{cause}");
    }
}
