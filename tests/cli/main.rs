//! Tests of the `vprof` command and of saved profiles.

mod bad_input;
mod command;
mod exports_html;
mod exports_input;
mod exports_lcov;
mod exports_readers;
mod exports_tree;
