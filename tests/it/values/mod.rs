//! Value and histogram probes.

mod counters;
mod events;
mod exactness;
mod hooks;
mod run_time;
