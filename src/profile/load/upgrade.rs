//! Bringing a profile of an older format version up to the current one.
//!
//! A version only adds members, so the one schema reads every version, and what an older file lacks
//! starts with its default value. The steps here correct the defaults that would be wrong.

use crate::profile::model::Model;
use crate::profile::schema::VERSION;

/// The step at index `n` turns a model of version `n + 1` into one of the next version. The length
/// is part of the type, so that a new version cannot be added without its step.
const STEPS: [fn(&mut Model); VERSION as usize - 1] = [from_version_1];

/// Upgrades `model`, which has been checked and was saved in `version`, from 1 to [`VERSION`].
pub fn upgrade(model: &mut Model, version: u32) {
    STEPS[version as usize - 1..].iter().for_each(|step| step(model));
}

fn from_version_1(_model: &mut Model) {}
