//! Tests of vprof together with tokio, async-trait, tracing, inferno and trybuild.
//!
//! They are a package of their own because cargo builds all of a package's dev-dependencies before
//! it builds an example. They share their helpers with the tests in `tests/it` and `tests/cli`.

#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../cli/exports_input.rs"]
mod exports_input;
#[path = "../cli/exports_random_tree.rs"]
mod exports_random_tree;
#[path = "../it/timing/manual.rs"]
mod manual;
#[path = "../it/attributes/marks.rs"]
mod marks;
#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../it/timing/saved.rs"]
mod saved;
#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../it/support.rs"]
mod support;

mod attribute_order;
mod blocks;
mod command;
mod compile_errors;
mod coroutines;
mod flame_graph;
mod futures;
