//! Tests of the `vprof` command and of saved profiles.

mod bad_input;
mod command;
