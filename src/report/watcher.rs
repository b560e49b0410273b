//! The thread that reports on a signal and at intervals. There is none unless one is asked for.

use std::io;
use std::time::{Duration, Instant};

use super::output::Writer;
use super::{SETTINGS, finish, report};
use crate::sys::lock::Lock;
use crate::sys::{background, signal};

static FAILURE: Lock<Option<io::Error>> = Lock::new(None);

/// Starts the thread if the settings need it. It may be called inside the global allocator.
pub fn start() {
    let Some(settings) = SETTINGS.get().filter(|settings| !settings.silent) else { return };
    if settings.signals || settings.every.is_some() {
        let caught = if settings.signals { signal::catch() } else { Ok(()) };
        let spawned = background::spawn(watch).inspect_err(|_| signal::stop_catching());
        *FAILURE.hold() = caught.and(spawned).err();
    }
}

/// Why the settings that need the thread are not in force.
pub fn problem() -> Option<String> {
    FAILURE
        .hold()
        .as_ref()
        .map(|error| format!("VPROF_SIGNALS or VPROF_EVERY cannot be followed: {error}"))
}

fn watch() {
    let every = SETTINGS.get().and_then(|settings| settings.every).unwrap_or(Duration::MAX);
    let mut last = Instant::now();
    loop {
        if signal::wait(every.saturating_sub(last.elapsed())) {
            finish();
            signal::die_if_caught();
            report(Writer::reopen);
        } else if last.elapsed() >= every {
            report(Writer::write_interim);
            last = Instant::now();
        }
    }
}
