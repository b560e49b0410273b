//! `#[vprof::calls]`, `#[vprof::time]` and `#[vprof::blocks]`.

mod blocks;
mod functions;
mod groups;
mod layout;
mod marks;
mod rows;
mod unchanged;
