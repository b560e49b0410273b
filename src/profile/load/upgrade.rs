//! Bringing a profile of an older format version up to the current one.
//!
//! A version only adds members, so the one schema reads every version, and what an older file lacks
//! starts with its default value. The steps here correct the defaults that would be wrong.

use crate::profile::model::Model;
use crate::profile::schema::VERSION;
use crate::stats::number::Number;

/// The step at index `n` turns a model of version `n + 1` into one of the next version. The length
/// is part of the type, so that a new version cannot be added without its step.
const STEPS: [fn(&mut Model); VERSION as usize - 1] = [from_version_1, from_version_2];

/// Upgrades `model`, which has been checked and was saved in `version`, from 1 to [`VERSION`].
pub fn upgrade(model: &mut Model, version: u32) {
    STEPS[version as usize - 1..].iter().for_each(|step| step(model));
}

/// Version 1 kept keys by their hits alone. The hits that a key may have under `other` weigh at most
/// as much as so many of the greatest value there.
fn from_version_1(model: &mut Model) {
    for keys in model.sites.iter_mut().flat_map(|site| &mut site.recorded.keys) {
        let greatest = keys.other.max().map_or(0.0, Number::as_f64).max(0.0);
        let weight_of = |hits: u64| (hits as f64 * greatest).min(f64::MAX);
        keys.weight_floor = weight_of(keys.floor);
        keys.keys.values_mut().for_each(|key| key.weight_slack = weight_of(key.slack));
    }
}

/// Each member that version 3 added has the right default.
fn from_version_2(_: &mut Model) {}
