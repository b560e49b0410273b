//! The entries that record a hit.
//!
//! Unsafe code: each probe that the entries get came from `make.rs`, and each [`Thread`] is a
//! thread-local of the caller's, which only this file writes.
#![allow(unsafe_code)]

use std::cell::Cell;

use vprof::__private::foreign::{self, ThisThread};
use vprof::Probe;

use crate::hook;
use crate::id::{Hooked, Id, Target};

/// A site's thread-local in C, which is null until the thread's first hit there.
///
/// PERF: this library is position-independent, so the compiler takes reading a thread-local of its own
/// for a call, and would save registers at each hit. The program's compiler knows better.
type Thread = Cell<*const ThisThread>;

/// For `_vprof` without a hook and for `_nvprof`, whose id is always a plain probe without bounds.
#[unsafe(no_mangle)]
extern "C" fn vprof_record_value(probe: Probe, value: i64, thread: &Thread) {
    record_value(probe, value, thread);
}

/// For `_jvprof`, and `_vprof` with a hook. It takes any id, and is quickest for a plain value probe.
#[unsafe(no_mangle)]
extern "C" fn vprof_record(id: Id, value: i64, thread: &Thread) {
    match id.target() {
        Target::Plain(probe) if !foreign::has_bounds(probe) => record_value(probe, value, thread),
        Target::Hooked(hooked) => record_with_hook(hooked, value),
        _ => record_any(id, value),
    }
}

#[inline(always)]
fn record_value(probe: Probe, value: i64, thread: &Thread) {
    // SAFETY: the pointer is null, or `record_value_slowly` stored it on this thread.
    let known = unsafe { thread.get().as_ref() };
    if !known.is_some_and(|thread| foreign::try_record_value(thread, probe, value)) {
        record_value_slowly(probe, value, thread);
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

// PERF: as `extern "C"`, this and the next two need no landing pad, so their callers can jump to them.
#[cold]
#[inline(never)]
extern "C" fn record_value_slowly(probe: Probe, value: i64, thread: &Thread) {
    thread.set(ThisThread::address());
    foreign::record_value(probe, value);
}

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
    hook::record(hooked.probe, value, hooked.hook);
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
