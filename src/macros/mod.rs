//! The macros. Each declares a static site and makes one call into `api`.
//!
//! An expansion tests no feature, which would be the caller's, and reaches everything through
//! `$crate`, since the caller may have no prelude. Its items have names that no caller would use,
//! because items are not hygienic. The user's value is never inside the block that declares them.
//!
//! Two rules keep completion working in rust-analyzer, which `scripts/check-editor.sh` checks:
//!
//! - The user's expression comes before the site in the final call. rust-analyzer looks only at its
//!   first copy, and the site holds another inside `stringify!`.
//! - A rule that reports a mistake matches `expr`s and not `tt`s. Otherwise it would take half-typed
//!   code such as `s.` away from the rule that it was meant for. A rule for a probe whose last
//!   argument is still to be typed comes first, and keeps the user's expression.

mod blocks;
mod bounds;
mod census;
mod every_value;
mod functions;
mod guards;
mod keys;
mod lines;
mod pairs;
mod site;
mod values;
