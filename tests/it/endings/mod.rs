//! However a process ends, it gives one whole report and is otherwise as it would be without vprof.

pub mod host;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod c_host;
#[cfg(target_os = "linux")]
mod copies;
mod exits;
#[cfg(unix)]
mod forks;
mod libraries;
mod panics;
mod shortages;
#[cfg(unix)]
mod signals;
