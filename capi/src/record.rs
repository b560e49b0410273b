//! The entries that record a hit.
//!
//! Unsafe code: only the unmangled names. Each probe that they get came from `make.rs`.
#![allow(unsafe_code)]

use vprof::__private::foreign;
use vprof::Probe;

use crate::hook;
use crate::id::{Hooked, Id, Target};

/// For `_vprof` without a hook and for `_nvprof`, whose id is always a plain probe without bounds.
#[unsafe(no_mangle)]
extern "C" fn vprof_record_value(probe: Probe, value: i64) {
    foreign::record_value(probe, value);
}

/// For `_jvprof`, and `_vprof` with a hook. It takes any id, and is quickest for a plain value probe.
#[unsafe(no_mangle)]
extern "C" fn vprof_record(id: Id, value: i64) {
    match id.target() {
        Target::Plain(probe) if !foreign::has_bounds(probe) => foreign::record_value(probe, value),
        _ => record_any(id, value),
    }
}

/// For `_hprof`, `_nhprof` and `_jhprof`. It takes any id, and is quickest for a histogram.
#[unsafe(no_mangle)]
extern "C" fn vprof_record_histogram(id: Id, value: i64) {
    match id.target() {
        Target::Plain(probe) if foreign::has_bounds(probe) => foreign::record_bounded(probe, value),
        _ => record_any(id, value),
    }
}

// PERF: as `extern "C"`, this and the next need no landing pad, so their callers can jump to them.
#[cold]
#[inline(never)]
extern "C" fn record_any(id: Id, value: i64) {
    match id.target() {
        Target::Plain(probe) => _ = probe.record(value),
        Target::Hooked(hooked) => record_with_hook(hooked, value),
        Target::Null => foreign::note(
            "_jvprof or _jhprof was given a null id",
            "Those hits are left out. Make the probe first, with _jvprof_init or a similar macro.",
        ),
    }
}

#[inline(never)]
extern "C" fn record_with_hook(hooked: &Hooked, value: i64) {
    hooked.probe.record_with(value, |state| hook::run(hooked.hook, state));
}

/// For `_ntprof_begin`.
#[unsafe(no_mangle)]
extern "C" fn vprof_begin(timer: Probe) {
    foreign::begin(timer);
}

/// For `_ntprof_end`.
#[unsafe(no_mangle)]
extern "C" fn vprof_end(timer: Probe) {
    foreign::end(timer);
}
