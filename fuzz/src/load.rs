//! Loads any bytes, and then merges, prints and exports whatever was accepted.

#![no_main]
#![allow(dead_code, reason = "the command's modules have more than is used here")]

#[path = "../../src/bin/vprof/hist/bounds.rs"]
mod bounds;
#[path = "../../src/bin/vprof/diff/change.rs"]
mod change;
#[path = "../../src/bin/vprof/export/mod.rs"]
mod export;
#[path = "../../src/bin/vprof/hist/rebucket.rs"]
mod rebucket;
#[path = "../../src/bin/vprof/source.rs"]
mod source;

use export::Export;
use vprof::{__cli, Format, Profile};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(profile) = Profile::from_json(text) else { return };
    let saved = profile.render(Format::Json);
    assert_eq!(Profile::from_json(&saved).unwrap().render(Format::Json), saved);

    let mut doubled = profile.clone();
    doubled.merge(&profile);
    for format in [Format::Table, Format::Classic, Format::Csv] {
        assert!(!doubled.render(format).contains('\u{1b}'));
    }
    let root = source::root(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap();
    for export in [Export::Html, Export::Callgrind, Export::Folded, Export::Pprof, Export::Lcov] {
        let _ = export::write(export, &doubled, &root);
    }
    for (old, new) in profile.iter().zip(&doubled) {
        assert!(change::changes(old, new).iter().all(|change| !change.percent().is_nan()));
        let data = __cli::data(new);
        if let Some(series) = data.series() {
            let bounds = bounds::choose(series);
            assert!(bounds.len() < 40 && bounds.is_sorted_by(|a, b| a < b));
            assert!(
                rebucket::cuts(series, &data.bounds, &bounds).is_sorted_by_key(|cut| cut.below)
            );
        }
    }
});
