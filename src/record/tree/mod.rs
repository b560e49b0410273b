//! One thread's timed calls.
//!
//! A call either reads the clock or is sampled, and [`sampled`] explains how the two mix.
//!
//! In the first case, each entry and exit reads the clock once. The time between two readings is an
//! *interval*, and is charged to the path of the call that was innermost during it. So self times add up to
//! the total of the roots by construction, and a function's self time is the sum of its paths. A function's
//! total time runs from its outermost entry to that frame's exit, which counts recursion once. Times are on
//! the thread's *own clock*, which is the real one less the profiler's measured cost for each interval. An
//! interval is never negative.
//!
//! An allocation is charged at once to the path of the innermost call, of either sort.

mod control;
mod frames;
mod overhead;
mod panic;
mod paths;
mod places;
mod processor;
mod resolver;
mod sampled;
mod samples;
mod snapshot;
pub mod stack;
mod timers;

pub use frames::{Entered, Left, Token};
pub use overhead::overhead_nanos;
pub use panic::panic_frames;
pub use paths::{Function, Path, Role};
pub use places::{Line, OUTSIDE_BLOCKS, Place};
pub use processor::Round;
pub use samples::Activity;
pub use snapshot::{PathSnapshot, TreeSnapshot};
pub use timers::OpenTimer;

use super::heap::{Batch, Books};
use super::memory::sync::AtomicU64;
use super::memory::{AppendList, Arena, AtomicRef, Counter, Pooled, SystemVec};
use crate::sys::clock::Clock;
use crate::sys::crash::SignalStack;
use frames::Frame;
use overhead::Calibration;
use paths::PathIndex;
use resolver::Resolver;
use samples::Samples;
use timers::OpenTimers;

/// What control functions call the allocations outside all timed functions.
pub const OUTSIDE_NAME: &str = "(outside timed functions)";

/// In a forked child: drops the parent's last panic, and its places.
pub fn forget_parent() {
    Tree::note_panic(None);
    places::forget_parent();
}

/// What any thread can see of a call tree.
#[derive(Default)]
pub struct SharedTree {
    pub batch: Batch,
    /// The own clock at the end of the last interval.
    last: Counter,
    /// The real clock less the own clock.
    lag: Counter,
    /// The epoch up to which control functions have been applied.
    applied: AtomicU64,
    /// It is odd while the owner applies them.
    applications: Counter,
    /// The innermost frame's path, and its function if that path is [`Role::Other`].
    top_path: AtomicRef<Path>,
    top_function: AtomicRef<Function>,
    /// The innermost frame's own function, if that frame is dormant.
    top_dormant: AtomicRef<Function>,
    /// The path that stands for all that is outside timed calls.
    root: AtomicRef<Path>,
    paths: AppendList<Path>,
    functions: AppendList<Function>,
    /// Set at the first sampled call.
    samples: AtomicRef<Samples>,
}

impl SharedTree {
    /// The stack of the tree's thread and the samples of it, if it has made a sampled call.
    pub fn samples(&self) -> Option<&'static Samples> {
        self.samples.load()
    }
}

/// A call tree, as its owner has it.
pub struct Tree {
    shared: &'static SharedTree,
    /// Set at the first timed call.
    clock: Option<Clock>,
    calibration: Calibration,
    /// The open calls that read the clock, from the root, which is always there.
    frames: SystemVec<Frame>,
    index: PathIndex,
    last_token: u64,
    /// Scopes that were taken off the stack while suspended, and until when they were credited.
    detached: SystemVec<(Token, Option<i64>)>,
    resolver: Resolver,
    /// Set while the sampler can see this tree's thread.
    watched: Option<&'static Samples>,
    signal_stack: Option<SignalStack>,
    arena: Arena,
    pub timers: OpenTimers,
    pub books: Books,
}

impl Pooled for Tree {
    type Shared = SharedTree;

    fn new(shared: &'static SharedTree) -> Tree {
        let mut index = PathIndex::default();
        let root = index.add_root(shared);
        let mut tree = Tree {
            shared,
            clock: None,
            calibration: Calibration::default(),
            frames: SystemVec::new(),
            index,
            last_token: 0,
            detached: SystemVec::new(),
            resolver: Resolver::new(root),
            watched: None,
            signal_stack: None,
            arena: Arena::default(),
            timers: OpenTimers::default(),
            books: Books::new(&shared.batch),
        };
        tree.push_root(root);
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
        self.frames.len() == 1 && self.timers.is_empty()
    }

    /// Closes what is open, before the tree goes to another thread.
    pub fn end_thread(&mut self) {
        self.close_all();
        self.stop_watching();
        self.books.end_thread();
        self.detached.truncate(0);
        self.timers = OpenTimers::default();
    }
}
