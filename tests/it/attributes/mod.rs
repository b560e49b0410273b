//! `#[vprof::calls]`, `#[vprof::time]` and `#[vprof::blocks]`.

mod blocks;
mod functions;
mod futures;
mod groups;
mod layout;
mod rows;
mod unchanged;
