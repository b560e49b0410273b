//! Loads any bytes, and then merges, subtracts, prints and exports whatever was accepted.

#![no_main]
#![allow(dead_code, reason = "the command's modules have more than is used here")]

#[path = "../../src/bin/vprof/compare"]
mod compare {
    pub mod difference;
    pub mod listing;
    pub mod pairing;
}
#[path = "../../src/bin/vprof/diff"]
mod diff {
    pub mod change;
    pub mod weights;
}
#[path = "../../src/bin/vprof/export/mod.rs"]
mod export;
#[path = "../../src/bin/vprof/hist"]
mod hist {
    pub mod bounds;
    pub mod rebucket;
}
#[path = "../../src/bin/vprof/source.rs"]
mod source;
#[path = "../../src/bin/vprof/workspace.rs"]
mod workspace;

use std::sync::LazyLock;

use diff::{change, weights::Weights};
use hist::{bounds, rebucket};
use source::SourceRoot;
use vprof::__cli::extension::Export;
use vprof::{__cli, Format, Profile};

// The command's exit statuses, which its listings name.
const FAILED_GATE: u8 = 1;
const BAD_INPUT: u8 = 2;

/// One root serves all inputs, since it may have to run cargo.
static ROOT: LazyLock<SourceRoot> =
    LazyLock::new(|| source::root(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(profile) = Profile::from_json(text) else { return };
    let saved = profile.render(Format::Json);
    assert_eq!(Profile::from_json(&saved).unwrap().render(Format::Json), saved);

    let mut doubled = profile.clone();
    doubled.merge(&profile);
    for derived in [&doubled, &doubled.since(&profile), &profile.since(&profile)] {
        for format in [Format::Table, Format::Classic, Format::Csv, Format::Prometheus] {
            assert!(!derived.render(format).contains('\u{1b}'));
        }
    }
    for export in [Export::Html, Export::Callgrind, Export::Folded, Export::Pprof, Export::Lcov] {
        let _ = export::write(export, &doubled, None, &ROOT);
    }
    let weights = Weights::new([&profile, &doubled]);
    for (old, new) in profile.iter().zip(&doubled) {
        let changes = change::changes(old, new, &weights);
        assert!(changes.iter().all(|change| !change.percent().is_nan()));
        if let Some(series) = __cli::data(new).series() {
            let bounds = bounds::choose(series);
            assert!(bounds.len() < 40 && bounds.is_sorted_by(|a, b| a < b));
            let rows = rebucket::rows(&series.buckets(new.bounds()), &bounds);
            assert_eq!(rows.len(), bounds.len() + 1);
        }
    }
});
