//! What a reader must know of how the program was built.

use crate::profile::model::{Build, Model, Site};
use crate::stats::kind::Kind;
use crate::stats::series::Unit;

/// That the times of `model` come from an unoptimised build, if it has times and they do.
pub fn unoptimised(model: &Model) -> Option<String> {
    let has_times = |Site { kind, recorded, .. }: &Site| {
        (*kind == Kind::Time && recorded.count > 0)
            || recorded.series.iter().any(|series| series.unit == Unit::Nanos)
            || recorded.keys.iter().any(|keys| keys.unit == Some(Unit::Nanos))
    };
    let build =
        builds(model).find_map(|build| match (build.optimised, build.debug_assertions) {
            (Some(false), _) => Some("an unoptimised build"),
            (None, Some(true)) => Some("a debug build, which is usually unoptimised"),
            _ => None,
        })?;
    let sentence = || format!("These times are from {build}; use --release.");
    model.sites.iter().any(has_times).then(sentence)
}

/// Words for how each of two profiles was built, if that is known to differ. They follow "built".
#[cfg(feature = "cli")]
pub fn unlike(models: [&Model; 2]) -> Option<[String; 2]> {
    use std::collections::BTreeSet;

    fn either(is: Option<bool>, [yes, no]: [&str; 2]) -> Option<String> {
        is.map(|is| if is { yes } else { no }.to_owned())
    }
    let aspects: [fn(&Build) -> Option<String>; 3] = [
        |it| either(it.optimised, ["optimised", "unoptimised"]),
        |it| either(it.debug_assertions, ["with debug assertions", "without debug assertions"]),
        |it| Some(format!("for {}", it.target)),
    ];
    let differing = aspects.into_iter().filter_map(|aspect| {
        let [old, new] = models.map(|model| BTreeSet::from_iter(builds(model).filter_map(aspect)));
        let differs = !old.is_empty() && !new.is_empty() && old != new;
        differs.then(|| [old, new].map(|ways| Vec::from_iter(ways).join(" and ")))
    });
    differing.reduce(|all, more| [0, 1].map(|side| format!("{} {}", all[side], more[side])))
}

fn builds(model: &Model) -> impl Iterator<Item = &Build> {
    model.runs.iter().filter_map(|run| run.build.as_ref())
}
