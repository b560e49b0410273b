//! `#[vprof::calls]`, `#[vprof::time]`, `#[vprof::blocks]` and `#[vprof::values]`.

mod blocks;
mod functions;
mod groups;
mod layout;
mod marks;
mod rows;
mod unchanged;
mod values;
mod values_report;
