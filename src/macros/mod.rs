//! The macros. Each declares a static site and makes one call into `api`.
//!
//! An expansion tests no feature, which would be the caller's, and reaches everything through
//! `$crate`, since the caller may have no prelude. Its items have names that no caller would use,
//! because items are not hygienic. The user's value is never inside the block that declares them.

mod bounds;
mod every_value;
mod functions;
mod guards;
mod keys;
mod site;
mod values;
