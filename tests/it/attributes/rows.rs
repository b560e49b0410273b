//! A profile in a shape that a test can write down.

use vprof::{Kind, Profile};

/// The name after `module` and the count of each probe of this kind that was hit, sorted.
pub fn rows<'a>(profile: &'a Profile, kind: Kind, module: &str) -> Vec<(&'a str, u64)> {
    let hit = profile.iter().filter(|entry| entry.kind() == kind && entry.count() > 0);
    let mut rows: Vec<_> = hit
        .map(|entry| {
            let name = entry.name().strip_prefix(module).and_then(|name| name.strip_prefix("::"));
            (name.unwrap_or(entry.name()), entry.count())
        })
        .collect();
    rows.sort();
    rows
}
