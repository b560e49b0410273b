//! One thread's timed calls.
//!
//! Each entry and exit reads the clock once and charges the lap since the last reading to the frame
//! on top, in its [`Path`]. Self times therefore add up to the roots' total by construction, and a
//! reader finds a function's by adding up its paths. A [`Function`]'s total runs from its outermost entry to that frame's
//! exit, which counts recursion once and does not depend on the tree having room.
//!
//! Times are on the thread's own clock, which is the real one less the profiler's measured cost for
//! each lap. A lap is never negative.
//!
//! Unsafe code: `private` is used only by the thread that holds the tree's seat, and no function
//! that borrows it calls the host's code.
#![allow(unsafe_code)]

mod frames;
mod overhead;
mod paths;
mod reading;

use std::cell::UnsafeCell;

pub use frames::{Left, Token};
pub use overhead::overhead_nanos;
pub use reading::{Reading, Role};

use super::list::{Link, List};
use super::pile::Pile;
use super::site::Site;
use super::word::Word;
use super::{thread, timer};
use crate::sys::clock::Clock;
use crate::sys::lock::Lock;
use frames::Frame;
use paths::{Function, Index, Path};

/// Frames of a panic that are kept, from the innermost.
const PANIC_FRAMES: usize = 16;

static LAST_PANIC: Lock<[Option<&'static Site>; PANIC_FRAMES]> = Lock::new([None; PANIC_FRAMES]);

/// Allocations since the last lap.
#[derive(Debug, Default)]
pub struct Meter {
    allocs: Word,
    bytes: Word,
}

impl Meter {
    /// Counts one allocation.
    #[inline(always)]
    pub fn count(&self, bytes: usize) {
        self.allocs.add(1);
        self.bytes.add(bytes as u64);
    }
}

/// The timed calls of one thread at a time.
#[derive(Default)]
pub struct Tree {
    pub meter: Meter,
    /// The thread's own time at the last lap.
    last: Word,
    /// The real clock less the thread's own.
    lag: Word,
    /// The epoch up to which verbs have been taken in.
    settled: Word,
    /// The top frame's path, for readers, and its function if that path is [`Role::Other`].
    top_path: Link<Path>,
    top_function: Link<Function>,
    paths: List<Path>,
    functions: List<Function>,
    private: UnsafeCell<Private>,
}

// SAFETY: see the top of the file. All else is atomic.
unsafe impl Sync for Tree {}

#[derive(Default)]
struct Private {
    /// Set, with the root frame, at the first timed call.
    clock: Option<Clock>,
    lap_cost: i64,
    frames: Pile<Frame>,
    index: Index,
    last_token: u64,
    /// Scopes that were taken off the stack while suspended, and until when they were credited.
    detached: Pile<(Token, Option<i64>)>,
    timers: timer::Open,
}

impl Tree {
    /// Only the seat's holder may call this, and `work` must not reach it again.
    #[inline(always)]
    fn with_private<R>(&self, work: impl FnOnce(&mut Private) -> R) -> R {
        // SAFETY: see the top of the file.
        work(unsafe { &mut *self.private.get() })
    }

    /// For the seat's holder: closes what is open, before the tree goes to another thread.
    pub fn end_thread(&self) {
        self.with_private(|private| {
            self.close_all(private);
            private.detached.truncate(0);
            private.timers = timer::Open::default();
        });
    }
}

/// After a verb: has it take effect in this thread's open frames at once, so that what they allocate
/// from now on is told from what they allocated before.
pub fn take_in_own_verb() {
    if let Some(tree) = thread::tree() {
        tree.with_private(|private| {
            if let Some(clock) = private.clock {
                tree.take_in_verbs(private, clock.now());
            }
        });
    }
}

/// Gives `work` this thread's open timers.
pub fn with_timers<R>(work: impl FnOnce(&mut timer::Open) -> R) -> R {
    let (result, idle) =
        thread::take_tree().with_private(|private| (work(&mut private.timers), private.is_idle()));
    if idle {
        thread::tree_is_idle();
    }
    result
}

impl Private {
    #[inline(always)]
    fn is_idle(&self) -> bool {
        self.frames.len() <= 1 && self.timers.is_empty()
    }
}

/// For the panic hook: keeps this thread's innermost frames as those of the last panic.
pub fn note_panic() {
    let mut sites = [None; PANIC_FRAMES];
    if let Some(tree) = thread::tree() {
        tree.with_private(|private| {
            let open = private.frames.iter().rev().filter_map(Frame::site);
            sites.iter_mut().zip(open).for_each(|(kept, site)| *kept = Some(site));
        });
    }
    *LAST_PANIC.hold() = sites;
}

/// The timed frames that were open at the last panic, innermost first.
pub fn panic_frames() -> impl Iterator<Item = &'static Site> {
    let sites = LAST_PANIC.hold_within(std::time::Duration::from_secs(1)).map(|sites| *sites);
    sites.into_iter().flatten().flatten()
}

/// In a forked child: drops the parent's last panic.
pub fn forget_parent() {
    *LAST_PANIC.hold() = [None; PANIC_FRAMES];
}
