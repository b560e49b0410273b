//! The control functions, for the sites that exist and for those that come later.
//!
//! None of them writes a shard. Halting a site disables its slots. Zeroing marks the site with a new
//! epoch and closes the gate of every shelf, and each owner then clears its own shards.

use std::ptr;

use super::allocations::{self, OUTSIDE};
use super::memory::SystemVec;
use super::memory::sync::Ordering::SeqCst;
use super::memory::sync::fence;
use super::shard::SharedShelf;
use super::site::{Site, epoch, registry};
use super::tree::{SharedTree, Tree};
use super::{heap, thread};
use crate::stats::kind::Kind;
use crate::sys::clock::Clock;

pub use super::site::{Action, Choice};

/// Does `action` to the sites of `choice`, and gives their number.
pub fn apply(action: Action, choice: Choice<'_>) -> usize {
    if cfg!(miri) {
        return 0;
    }
    let mut registry = registry::hold();
    let (epoch, time) = (epoch::start(), Clock::started().map_or(0, Clock::now));
    registry.rules.remember(action, choice, epoch);
    let chosen = registry.chosen(choice);
    let all = chosen.iter().copied().chain(choice.has(&OUTSIDE).then_some(&OUTSIDE));
    let affected: SystemVec<&Site> =
        all.filter(|site| !site.is_stopped() || action == Action::Start).collect();

    let mut is_timed_marked = false;
    for &site in affected.iter() {
        if ptr::eq(site, &OUTSIDE) {
            allocations::start_outside_anew(action.zeroes());
        }
        let is_halted_now = action.halts() && site.is_running();
        if is_halted_now {
            site.set_running(false, time);
        }
        if action.zeroes() {
            site.set_stopped(action == Action::Stop);
            let key = site.call_key.get();
            let stacks = thread::trees().take_while(|_| key.is_sampled());
            stacks.filter_map(SharedTree::samples).for_each(|it| it.stack.zero_calls(key));
            site.running_time.mark_zeroing(time);
            site.zeroed.set(epoch, time);
            site.dropped.clear();
            site.hook_group.load().inspect(|group| group.zero());
        }
        is_timed_marked |= site.declared.kind == Kind::Time && (is_halted_now || action.zeroes());
    }
    if action.zeroes() && !affected.is_empty() {
        epoch::ZEROED.store(epoch, SeqCst);
        // Either a shelf that is being made is in the list, or its owner sees the epoch.
        fence(SeqCst);
        thread::shelves().for_each(SharedShelf::close_gate);
    }
    if is_timed_marked {
        epoch::TIMED.store(epoch, SeqCst);
    }
    if !action.halts() {
        // Only now, or a hit could land in a shard that is about to be cleared.
        let is_resumed = |site: &&Site| site.declared.kind == Kind::Time && !site.is_running();
        let resumes_timed = affected.iter().any(is_resumed);
        affected.iter().for_each(|site| site.set_running(true, time));
        if resumes_timed {
            epoch::TIMED.store(epoch::start(), SeqCst);
        }
    }
    drop(registry);
    thread::with_existing_tree(Tree::apply_control);
    let has_blocks = |site: &&Site| matches!(site.declared.kind, Kind::Time | Kind::Heap);
    if action.zeroes() && !action.halts() && heap::is_installed() && affected.iter().any(has_blocks)
    {
        thread::with_existing_tree(|tree| tree.books.flush());
        heap::reset_peak();
    }
    // The lines of a function are no sites of the user's.
    chosen.iter().filter(|site| site.declared.kind != Kind::Heap).count()
}
