//! The hits of processes that forked this one and then ended without a report, as `daemon()` does.
//!
//! A forked child has a copy of what its parent had recorded, which it leaves out of its own reports.
//! But if the parent is gone and has reported nothing, the first descendant to notice takes it over.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};

use crate::record::{self, FOREBEARS};
use crate::sys::fork::{self, SharedFlag};
use crate::sys::process;

/// A process that has forked, as its descendants know it.
struct Forebear {
    pid: AtomicU32,
    /// Whether its hits are in a report, be it its own or a descendant's.
    is_reported: SharedFlag,
}

/// By fork generation, up to that of this process.
static LINE: [Forebear; FOREBEARS] =
    [const { Forebear { pid: AtomicU32::new(0), is_reported: SharedFlag::new() } }; FOREBEARS];
static HAS_REPORTED: AtomicBool = AtomicBool::new(false);

/// Before each fork.
pub extern "C" fn prepare() {
    if let Some(this) = LINE.get(fork::depth()) {
        this.pid.store(process::id(), SeqCst);
        this.is_reported.share();
        if HAS_REPORTED.load(SeqCst) {
            this.is_reported.raise();
        }
    }
}

/// In a forked child.
pub fn forget_parent() {
    HAS_REPORTED.store(false, SeqCst);
}

/// Before each report: keeps descendants from reporting this process's hits too.
pub fn note_report() {
    HAS_REPORTED.store(true, SeqCst);
    LINE.get(fork::depth()).map(|this| this.is_reported.raise());
}

/// Takes over the hits that no other process is going to report, and says whether there were any.
pub fn adopt() -> bool {
    let mut has_adopted = false;
    for (depth, forebear) in LINE.iter().enumerate().take(fork::depth()) {
        let is_parent = depth + 1 == fork::depth();
        if fork::has_ended(forebear.pid.load(SeqCst), is_parent) && forebear.is_reported.raise() {
            has_adopted |= record::adopt(depth);
        }
    }
    has_adopted
}
