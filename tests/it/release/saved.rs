//! The profile that release 0.1 saved reads as it did then.

use serde_json::Value;
use vprof::{Format, LoadError, Profile};

use super::compare::{rows, same_classic, same_csv, same_json};
use super::{fixture, fixture_path};

fn profile() -> Profile {
    Profile::load(fixture_path("saved.json")).unwrap()
}

#[test]
fn csv_only_gains_columns_at_the_end() {
    same_csv(&rows(&profile().render(Format::Csv)), &rows(&fixture("shown.csv")));
    same_csv(&rows(&profile().by_site().render(Format::Csv)), &rows(&fixture("by-site.csv")));
}

#[test]
fn classic_is_the_same() {
    same_classic(&profile().render(Format::Classic), &fixture("shown.classic"));
}

#[test]
fn json_only_gains_members() {
    let parse = |text: String| serde_json::from_str::<Value>(&text).unwrap();
    same_json(&parse(profile().render(Format::Json)), &parse(fixture("shown.json")), "");
}

#[test]
fn it_merges_as_it_did() {
    let mut twice = profile();
    twice.merge(&Profile::from_json(&fixture("saved.json")).unwrap());
    same_csv(&rows(&twice.render(Format::Csv)), &rows(&fixture("twice.csv")));
}

#[test]
fn a_load_error_is_an_error_that_can_cross_threads() {
    let error: LoadError = Profile::from_json("").unwrap_err();
    let boxed: Box<dyn std::error::Error + Send + Sync> = error.into();
    assert!(boxed.to_string().contains("empty"));
}
