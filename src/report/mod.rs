//! When and where reports go. This is the only reader of the environment.
//!
//! Any of three things can end a process, on any thread: the exit, a panic that aborts, or a caught
//! signal. All call [`finish`], where the first writes the report and the others wait for it.

mod file_name;
mod forebears;
mod inherited;
mod memory;
mod notes;
mod output;
mod panic_hook;
mod settings;
mod sources;
mod watcher;

use std::panic::catch_unwind;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::record::control::{self, Action, Choice};
use crate::record::site::registry;
use crate::record::{self, thread};
use crate::sys::lock::Lock;
use crate::sys::stream::{self, Stream};
use crate::sys::{fork, process, signal, uptime};
use output::Writer;
use settings::{Destination, Settings};

pub use panic_hook::{install as watch_panics, report_at_panics};

/// How long an ending waits for a report that another thread is writing.
const PATIENCE: Duration = Duration::from_secs(30);

static SETTINGS: OnceLock<Settings> = OnceLock::new();
static WRITER: Lock<Writer> = Lock::new(Writer::new());
/// A forked child reports only once it has had a hit, so that one which only execs or exits is quiet.
static IDLE_CHILD: AtomicBool = AtomicBool::new(false);

process::at_start_and_exit!(start, exit);

fn start() {
    // Probes record nothing under Miri, which would also refuse some of the calls below.
    if !cfg!(miri) {
        thread::unmetered(set_up);
    }
}

fn set_up() {
    uptime::mark_start();
    let settings = SETTINGS.get_or_init(Settings::from_environment);
    if let Some(pattern) = &settings.filter {
        control::apply(Action::Stop, Choice::AllBut(pattern));
    }
    // Looking it up allocates, which a program with none of the variables is spared before `main`.
    if settings.every.is_some() || matches!(settings.destination, Destination::Path { .. }) {
        process::remember_program();
    }
    if registry::sites().next().is_some() {
        claim_file();
    }
    fork::around_each(forebears::prepare, forked);
    if cfg!(panic = "abort") {
        report_at_panics();
    }
    watcher::start();
}

/// For each new site. The file that `VPROF_OUT` names goes to the first copy of vprof that has any probes,
/// of those in a process and its descendants.
pub fn claim_file() {
    // Claiming allocates, and the allocator may make a probe.
    static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
    if let Some(Settings { destination: Destination::Path { base, path }, .. }) = SETTINGS.get()
        && !HAS_BEGUN.load(Relaxed)
        && !HAS_BEGUN.swap(true, Relaxed)
    {
        thread::unmetered(|| file_name::claim(base, path));
    }
}

/// Has the report say that `mistake` was made, and then its `outcome`. A mistake is noted only once.
///
/// A C linker takes from an archive only the objects that something refers to. `vprof-c` calls this
/// function, and so brings in this module's object, with the code that runs at start and exit.
#[inline(never)]
pub fn note(mistake: &str, outcome: &str) {
    notes::add(mistake, outcome);
}

fn exit() {
    if SETTINGS.get().is_some_and(|set| set.destination == Destination::Stream(Stream::Out)) {
        stream::flush_c_stdout();
    }
    finish();
    signal::die_if_caught();
}

extern "C" fn forked() {
    fn first_hit() {
        IDLE_CHILD.store(false, Relaxed);
        watcher::start();
    }
    uptime::mark_start();
    record::forget_parent();
    signal::forget_parent();
    forebears::forget_parent();
    IDLE_CHILD.store(true, Relaxed);
    thread::at_next_first_hit(&(first_hit as fn()));
}

/// Writes the last report, unless it has been written.
fn finish() {
    report(Writer::write_last);
}

fn report(write: fn(&mut Writer, &Settings)) {
    if forebears::adopt() {
        IDLE_CHILD.store(false, Relaxed);
    }
    let has_probes = registry::sites().next().is_some() && !IDLE_CHILD.load(Relaxed);
    // A thread that is muted already is inside a report, and has panicked or exited there.
    if has_probes && !thread::set_muted(true) {
        forebears::note_report();
        let _blocked = signal::Blocked::for_writing();
        let _ = catch_unwind(|| {
            if let Some(mut writer) = WRITER.hold_within(PATIENCE) {
                write(&mut writer, SETTINGS.get_or_init(Settings::from_environment));
            }
        });
        thread::set_muted(false);
    }
}
