//! However a process ends, it gives one whole report and is otherwise as it would be without vprof.

pub mod host;

mod exits;
#[cfg(unix)]
mod forks;
mod libraries;
mod panics;
#[cfg(unix)]
mod signals;
