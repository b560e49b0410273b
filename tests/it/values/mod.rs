//! Value and histogram probes.

mod events;
mod exactness;
mod hooks;
mod run_time;
