//! One thread's timed calls.
//!
//! Each entry and exit reads the clock once. The time between two readings is an *interval*, and is
//! charged to the path of the call that was innermost during it. So self times add up to the total of the
//! roots by construction, and a function's self time is the sum of its paths. A function's total time
//! runs from its outermost entry to that frame's exit, which counts recursion once.
//!
//! Times are on the thread's *own clock*, which is the real one less the profiler's measured cost for
//! each interval. An interval is never negative.

mod control;
mod frames;
mod overhead;
mod panic;
mod paths;
mod snapshot;
mod timers;
mod untimed;

pub use frames::{Entered, Left, Token};
pub use overhead::overhead_nanos;
pub use panic::{forget_parent, panic_frames};
pub use paths::Role;
pub use snapshot::{PathSnapshot, TreeSnapshot};
pub use timers::OpenTimer;

use super::memory::sync::AtomicU64;
use super::memory::{AppendList, AtomicRef, Counter, Pooled, SystemVec};
use crate::stats::recorded::Cost;
use crate::sys::clock::Clock;
use frames::Frame;
use paths::{Function, Path, PathIndex};
use timers::OpenTimers;
use untimed::UntimedCall;

/// A thread's allocations that have not been charged to a path yet.
#[derive(Debug, Default)]
pub struct Meter {
    allocs: Counter,
    bytes: Counter,
}

impl Meter {
    /// Counts one allocation.
    #[inline(always)]
    pub fn count(&self, bytes: usize) {
        self.allocs.add(1);
        self.bytes.add(bytes as u64);
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.allocs.get() == 0
    }

    #[inline(always)]
    fn get(&self) -> Cost {
        Cost { nanos: 0, allocs: self.allocs.get(), bytes: self.bytes.get() }
    }

    #[inline(always)]
    fn take(&self) -> Cost {
        let taken = self.get();
        self.allocs.set(0);
        self.bytes.set(0);
        taken
    }
}

/// What any thread can see of a call tree.
#[derive(Default)]
pub struct SharedTree {
    pub meter: Meter,
    /// The own clock at the end of the last interval.
    last: Counter,
    /// The real clock less the own clock.
    lag: Counter,
    /// The epoch up to which control functions have been applied.
    applied: AtomicU64,
    /// The innermost frame's path, and its function if that path is [`Role::Other`].
    top_path: AtomicRef<Path>,
    top_function: AtomicRef<Function>,
    /// The path that stands for all that is outside timed calls.
    root: AtomicRef<Path>,
    paths: AppendList<Path>,
    functions: AppendList<Function>,
}

/// A call tree, as its owner has it.
pub struct Tree {
    shared: &'static SharedTree,
    /// Set at the first timed call.
    clock: Option<Clock>,
    /// The profiler's own part of each interval, in nanoseconds.
    interval_cost: i64,
    /// The calls that are open, from the root, which is always there.
    frames: SystemVec<Frame>,
    index: PathIndex,
    last_token: u64,
    /// Scopes that were taken off the stack while suspended, and until when they were credited.
    detached: SystemVec<(Token, Option<i64>)>,
    untimed: SystemVec<UntimedCall>,
    pub timers: OpenTimers,
}

impl Pooled for Tree {
    type Shared = SharedTree;

    fn new(shared: &'static SharedTree) -> Tree {
        let mut tree = Tree {
            shared,
            clock: None,
            interval_cost: 0,
            frames: SystemVec::new(),
            index: PathIndex::default(),
            last_token: 0,
            detached: SystemVec::new(),
            untimed: SystemVec::new(),
            timers: OpenTimers::default(),
        };
        tree.push_root();
        tree
    }
}

impl Tree {
    /// What any thread can see of this tree.
    pub fn shared(&self) -> &'static SharedTree {
        self.shared
    }

    /// Whether no call and no timer is open.
    pub fn is_idle(&self) -> bool {
        self.frames.len() == 1 && self.untimed.is_empty() && self.timers.is_empty()
    }

    /// Closes what is open, before the tree goes to another thread.
    pub fn end_thread(&mut self) {
        self.close_all();
        self.detached.truncate(0);
        self.untimed.truncate(0);
        self.timers = OpenTimers::default();
    }
}
