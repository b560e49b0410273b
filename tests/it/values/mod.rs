//! Value, histogram and pair probes.

mod counters;
mod events;
mod exactness;
mod hooks;
mod pairs;
mod run_time;
