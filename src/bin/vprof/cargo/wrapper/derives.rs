//! Compiling a crate of which some type does not take the derive of `--census`.

use std::collections::BTreeSet;
use std::io;

use super::diagnostics::{self, Diagnostic};
use super::rustc::{Outcome, Rustc};
use crate::cargo::plan::WITHOUT_CENSUS;
use crate::output::warn;

/// The attempts that leave out only some types. rustc finds errors in stages, so there can be several.
const ATTEMPTS: usize = 3;

/// Has `compile` try again after `errors` in the crate `name`: without the derives that they point to,
/// or else without any. The errors that remain then are not the derive's.
pub fn compile_with_fewer(
    errors: &[Diagnostic],
    name: &str,
    rustc: &Rustc,
    mut compile: impl FnMut(Rustc) -> io::Result<Outcome>,
) -> io::Result<Outcome> {
    let cause = errors.first().map_or("", Diagnostic::message);
    let (mut left_out, mut blamed) = (BTreeSet::new(), diagnostics::underived_types(errors));
    for _ in 0..ATTEMPTS {
        if blamed.is_subset(&left_out) {
            break;
        }
        left_out.append(&mut blamed);
        let cfg = |rustc: Rustc, name| rustc.with_cfg(&format!("{WITHOUT_CENSUS}={name:?}"));
        let outcome = compile(left_out.iter().fold(rustc.clone(), cfg))?;
        if outcome.status.success() {
            let types = Vec::from_iter(left_out).join(", ");
            warn(&format!("these types of {name} stay opaque to the census: {types} ({cause})"));
            return Ok(outcome);
        }
        blamed = diagnostics::underived_types(&outcome.errors);
    }
    let outcome = compile(rustc.clone().with_cfg(WITHOUT_CENSUS))?;
    if outcome.status.success() {
        warn(&format!("all types of {name} stay opaque to the census ({cause})"));
    }
    Ok(outcome)
}
