//! Counting the allocations that `Alloc` and `Heap` see.
//!
//! A thread with a call tree charges them to the innermost timed call, or to the tree's
//! root. Other threads share a few counters, since an allocator cannot safely arrange for a
//! thread-local's destructor on every platform.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crossbeam_utils::CachePadded;

use super::site::{Name, Site};
use super::thread;
use super::tree::{OUTSIDE_NAME, Role, Tree};
use crate::stats::key::MIX;
use crate::stats::kind::Kind;
use crate::stats::recorded::Cost;

/// What control functions match, for the allocations outside all timed functions. It is not registered.
pub(super) static OUTSIDE: Site = Site::unplaced(Kind::Time, Name::Expression(OUTSIDE_NAME));

static ARE_COUNTED: AtomicBool = AtomicBool::new(false);
/// The allocations of threads without a call tree. Each thread uses one of these.
static WITHOUT_TREE: [CachePadded<SharedCost>; 64] =
    [const { CachePadded::new(SharedCost::new()) }; 64];
/// The figure for [`OUTSIDE`] at the last control function that chose it, and [`all_outside`] then.
static KEPT: SharedCost = SharedCost::new();
static BASE: SharedCost = SharedCost::new();

struct SharedCost {
    allocs: AtomicU64,
    bytes: AtomicU64,
}

impl SharedCost {
    const fn new() -> SharedCost {
        SharedCost { allocs: AtomicU64::new(0), bytes: AtomicU64::new(0) }
    }

    fn get(&self) -> Cost {
        Cost::allocating(self.allocs.load(Relaxed), self.bytes.load(Relaxed))
    }

    fn set(&self, cost: Cost) {
        self.allocs.store(cost.allocs, Relaxed);
        self.bytes.store(cost.bytes, Relaxed);
    }
}

/// Counts an allocation of this many bytes on this thread.
#[inline(always)]
pub fn count(bytes: usize) {
    let try_count = |tree: &mut Tree| {
        let (path, _) = tree.try_innermost().filter(|(path, _)| path.role != Role::Other)?;
        path.usage.allocate(bytes);
        Some(())
    };
    if !thread::is_metered() || thread::with_existing_tree(try_count).flatten().is_none() {
        count_slowly(bytes);
    }
}

/// The same, in any case.
#[inline(never)]
pub(super) fn count_slowly(bytes: usize) {
    thread_local!(static MARKER: u8 = const { 0 });
    if !are_counted() {
        ARE_COUNTED.store(true, Relaxed);
    }
    let count = |tree: &mut Tree| {
        let (path, function) = tree.innermost();
        path.usages(function).for_each(|usage| usage.allocate(bytes));
    };
    if thread::is_metered() && thread::with_existing_tree(count).is_none() {
        let address = MARKER.with(|marker| std::ptr::from_ref(marker).addr() as u64);
        let place = address.wrapping_mul(MIX) >> (u64::BITS - WITHOUT_TREE.len().ilog2());
        WITHOUT_TREE[place as usize].allocs.fetch_add(1, Relaxed);
        WITHOUT_TREE[place as usize].bytes.fetch_add(bytes as u64, Relaxed);
    }
}

/// Whether `Alloc` has been seen to be in use. That takes one allocation on the slow path, such as any
/// before the first timed call, or any in a snapshot.
#[inline]
pub fn are_counted() -> bool {
    ARE_COUNTED.load(Relaxed)
}

/// Whether reports show the allocations outside all timed functions.
pub fn is_outside_reported() -> bool {
    are_counted() && !OUTSIDE.is_stopped()
}

/// The allocations outside all timed functions, on all threads. It allocates nothing.
pub fn outside() -> Cost {
    let mut cost = KEPT.get();
    if OUTSIDE.is_running() {
        let (all, base) = (all_outside(), BASE.get());
        cost.allocs += all.allocs.saturating_sub(base.allocs);
        cost.bytes += all.bytes.saturating_sub(base.bytes);
    }
    cost
}

/// For a control function that chooses [`OUTSIDE`], before it halts or runs that.
pub(super) fn start_outside_anew(is_zeroed: bool) {
    KEPT.set(if is_zeroed { Cost::default() } else { outside() });
    BASE.set(all_outside());
}

/// In a forked child, which has no trees: drops the parent's other counts.
pub(super) fn forget_parent() {
    start_outside_anew(true);
}

/// As [`outside`], but since the process began and whatever the control functions have done.
fn all_outside() -> Cost {
    let in_trees = thread::trees().map(|tree| tree.allocations_outside());
    let mut all = Cost::default();
    in_trees.chain(WITHOUT_TREE.iter().map(|cost| cost.get())).for_each(|cost| all.merge(&cost));
    all
}
