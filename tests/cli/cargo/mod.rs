//! `cargo vprof`, on small projects that are written for each test.

mod allocations;
mod builds;
mod dependencies;
mod languages;
mod options;
mod project;
mod short_functions;
