//! `cargo vprof`, on small projects that are written for each test.

mod allocations;
mod builds;
mod census;
mod dependencies;
mod languages;
mod options;
mod processes;
mod project;
mod reach;
mod settings;
mod time;
mod unchanged;
