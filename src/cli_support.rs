//! The internals that the `vprof` command is built from. Nothing here is a promise.
//!
//! Any module of the command may use the [`figure`]s and the means to lay them out. The rest exposes
//! the model behind a profile, and is only for the modules that `docs/architecture.md` names.

/// The figures that every output is built on.
pub mod figure {
    pub use crate::figure::*;
}

pub use crate::pattern::{Subject, Unmatched, globs, matches, unmatched};
pub use crate::profile::entry::{EntryData, Place};
pub use crate::profile::identity::Identity;
pub use crate::profile::key_entry::KeyRow;
pub use crate::profile::load::load_all;
pub use crate::profile::model::{Build, Model, Naming, Run, Site, Source, source_fingerprint};
pub use crate::profile::save::to_json;
pub use crate::profile::tree::Callee;
pub use crate::render::focus::Focus;
pub use crate::render::order::{self, Sort, natural};
pub use crate::render::{
    Options, Requester, builds, census, extension, file_path, grid, page, remarks, render, text,
    timing,
};
pub use crate::stats::bucket;
pub use crate::stats::distribution::Distribution;
pub use crate::stats::key_counts::KeyCounts;
pub use crate::stats::recorded::{AuxCounter, AuxCounts, Cost, Recorded, Registers};
pub use crate::stats::series::{Series, Spread};
pub use crate::stats::summary::Summary;
pub use crate::sys::file::replace as replace_file;
pub use crate::sys::period;

// Only tests use these, to build profiles that no program could record.
pub use crate::profile::tree::{NODE_LIMIT, Node};
pub use crate::stats::{
    key_counts::KeyCount, key_text::KeyText, key_text::KeyType, pairs::Pairs, summary::Totals,
};

use crate::profile::grouping::Grouping;
use crate::{Entry, KeyEntry, Kind, Profile};

/// The sites behind `profile`. It has one source for each file.
pub fn model(profile: &Profile) -> &Model {
    &profile.model
}

/// The same, without a copy unless `profile` has been cloned.
pub fn into_model(profile: Profile) -> Model {
    let model = std::sync::Arc::clone(&profile.model);
    drop(profile);
    std::sync::Arc::unwrap_or_clone(model)
}

/// The profile that shows `model`.
pub fn profile(model: Model) -> Profile {
    Profile::new(model, Grouping::ByName)
}

/// The profile that shows `merged`, which [`load_all`] gave. It keeps nothing that it does not show.
pub fn settled(merged: Model) -> Profile {
    Profile::settled(merged).without_older_builds()
}

/// [`Profile::since`], or the reason why nothing can be subtracted.
pub fn since(later: &Profile, earlier: &Profile) -> Result<Profile, String> {
    later.checked_since(earlier).map_err(|mismatch| mismatch.to_string())
}

/// The parts of `entry`.
pub fn data(entry: &Entry) -> &EntryData {
    &entry.0
}

/// The parts of `key`.
pub fn key_row(key: &KeyEntry) -> &KeyRow {
    &key.0
}

/// The word for `kind` in csv and json.
pub fn kind_word(kind: Kind) -> &'static str {
    kind.word()
}
