//! The thread that reports on a signal and at intervals. There is none unless one is asked for.

use std::time::Duration;

use super::output::Writer;
use super::{SETTINGS, finish, report};
use crate::record::thread;
use crate::sys::wait::Wait;
use crate::sys::{background, signal};

/// How long the thread sleeps at most, and so how long it can keep a finished process alive.
const LONGEST_SLEEP: Duration = Duration::from_millis(100);

/// Starts the thread if the settings need it. It may be called inside the global allocator.
pub fn start() {
    let Some(settings) = SETTINGS.get().filter(|settings| !settings.silent) else { return };
    if settings.signals || settings.every.is_some() {
        let listen = |()| if settings.signals { signal::listen() } else { Ok(()) };
        let failure = background::spawn(watch).and_then(listen).err();
        if failure.is_none() && settings.signals && settings.signals_delay.is_none() {
            signal::catch();
        }
        *settings.thread_failure.hold() = failure;
    }
}

fn watch() {
    let Some(settings) = SETTINGS.get() else { return };
    let every = settings.every.unwrap_or(Duration::MAX);
    let step = if settings.signals { signal::POLL_INTERVAL } else { LONGEST_SLEEP };
    let mut next_report = Wait::new(every);
    let mut delay = settings.signals_delay.filter(|_| settings.signals).map(Wait::new);
    while !host_has_ended() {
        if delay.take_if(|delay| delay.sleep(step.min(every)).is_break()).is_some() {
            signal::catch();
        }
        let is_due = next_report.sleep(step).is_break();
        if signal::is_caught() {
            finish();
            signal::die_if_caught();
            report(Writer::reopen);
        } else if is_due {
            report(Writer::write_interim);
            next_report = Wait::new(every);
        }
    }
}

fn host_has_ended() -> bool {
    // Finding out may allocate, and probes in the global allocator must not count that.
    thread::set_muted(true);
    let has_ended = background::host_has_ended();
    thread::set_muted(false);
    has_ended
}
