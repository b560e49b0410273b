//! Tests of the `vprof` command and of saved profiles.

mod allocations;
mod annotate;
mod bad_input;
mod builds;
#[cfg(unix)]
mod cargo;
mod census;
mod check;
mod command;
mod diff;
mod exports_html;
mod exports_input;
mod exports_lcov;
mod exports_random_tree;
mod exports_readers;
mod exports_tree;
mod fixture;
mod growth;
mod hist;
mod limits;
mod models;
mod mutation;
#[cfg(all(unix, feature = "enabled"))]
mod readings;
mod run;
mod show;
mod since;
mod source_root;
mod watch;
