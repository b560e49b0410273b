//! The entries that make a probe at a site's first hit.
//!
//! A mistake in a probe's arguments never stops the program or loses a hit. The probe records as
//! well as it can, and the report gets a note.
//!
//! Unsafe code: the header's macros pass `id` as the address of a `void *` that they read
//! atomically, `list` as an array of `length` numbers, and each string as null or a C string.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::AtomicPtr;

use vprof::__private::foreign::{self, CallSite};

use crate::hook::CHook;
use crate::id::Id;
use crate::text::first_argument;

/// The name of all timers whose name is null, by which their begins and ends still pair up.
const NULL_TIMER: &str = "(null)";

/// What a macro says of its site.
struct Written<'a> {
    file: Cow<'a, str>,
    line: u32,
    arguments: Cow<'a, str>,
    name: Option<Cow<'a, str>>,
}

impl Written<'_> {
    /// # Safety
    ///
    /// Each pointer must be null or a C string, which lasts as long as the result.
    unsafe fn read(
        file: *const c_char,
        line: c_int,
        text: *const c_char,
        name: *const c_char,
    ) -> Self {
        // SAFETY: the caller vouches for each pointer that is not null.
        let read = |text: *const c_char| (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
        let [file, text, name] =
            [file, text, name].map(|text| read(text).map(CStr::to_string_lossy));
        Written {
            file: file.unwrap_or_default(),
            line: line as u32,
            arguments: text.unwrap_or_default(),
            name,
        }
    }

    fn place(&self) -> CallSite<'_> {
        CallSite { file: &self.file, line: self.line, expression: first_argument(&self.arguments) }
    }

    fn note(&self, mistake: &str, outcome: &str) {
        foreign::note(&format!("{}:{}: {mistake}", self.file, self.line), outcome);
    }

    /// The event's name. A macro that `is_named` should have had one.
    fn name(&self, is_named: c_int) -> Option<&str> {
        if is_named != 0 && self.name.is_none() {
            self.note("a probe's name is null", "It is reported as a probe without a name.");
        }
        self.name.as_deref()
    }
}

/// For `_vprof`, `_nvprof`, `_jvprof_init` and `_jnvprof_init`.
#[unsafe(no_mangle)]
unsafe extern "C" fn vprof_make_value(
    id: &AtomicPtr<c_void>,
    file: *const c_char,
    line: c_int,
    text: *const c_char,
    is_named: c_int,
    name: *const c_char,
    hook: Option<CHook>,
) {
    // SAFETY: see the top of the file.
    let written = unsafe { Written::read(file, line, text, name) };
    Id::new(foreign::value(written.name(is_named), written.place()), hook).store_in(id);
}

/// For `_hprof`, `_nhprof`, `_jhprof_init` and `_jnhprof_init`. `list` is the count and the bounds.
#[unsafe(no_mangle)]
unsafe extern "C" fn vprof_make_histogram(
    id: &AtomicPtr<c_void>,
    file: *const c_char,
    line: c_int,
    text: *const c_char,
    is_named: c_int,
    name: *const c_char,
    list: *const i64,
    length: usize,
) {
    // SAFETY: see the top of the file.
    let (written, list) = unsafe {
        (Written::read(file, line, text, name), std::slice::from_raw_parts(list, length))
    };
    let (name, place) = (written.name(is_named), written.place());
    let histogram = counted_bounds(list).and_then(|bounds| {
        foreign::histogram(name, place, bounds).map_err(|error| error.to_string())
    });
    let probe = histogram.unwrap_or_else(|cause| {
        let outcome = format!("It records its values without them, because {cause}.");
        written.note("a histogram's bounds cannot be used", &outcome);
        foreign::value(name, place)
    });
    Id::new(probe, None).store_in(id);
}

/// The bounds in a macro's `n, bounds...`. Those past the count are left out, as in the original.
fn counted_bounds(list: &[i64]) -> Result<&[i64], String> {
    let (&count, given) = list.split_first().unwrap_or((&0, &[]));
    if count < 1 {
        return Err(format!("its count of bounds is {count}, and must be at least 1"));
    }
    let bounds = usize::try_from(count).ok().and_then(|count| given.get(..count));
    bounds.ok_or_else(|| format!("its count of bounds is {count}, but it has {}", given.len()))
}

/// For `_ntprof_begin` and `_ntprof_end`.
#[unsafe(no_mangle)]
unsafe extern "C" fn vprof_make_timer(
    id: &AtomicPtr<c_void>,
    file: *const c_char,
    line: c_int,
    is_end: c_int,
    name: *const c_char,
) {
    // SAFETY: see the top of the file.
    let written = unsafe { Written::read(file, line, std::ptr::null(), name) };
    let name = written.name.as_deref().unwrap_or_else(|| {
        written.note("a timer's name is null", &format!("It is reported as {NULL_TIMER}."));
        NULL_TIMER
    });
    let probe = if is_end == 0 {
        foreign::value(Some(name), written.place())
    } else {
        foreign::timer_end(name, written.place())
    };
    Id::new(probe, None).store_in(id);
}
