//! What each thread has: its shelf, its call tree, and the captures that are open on it.
//!
//! This state has no destructor, so it can be used at any time in a thread's life. The shelf and the
//! tree are given back when the thread ends. A hit after that borrows a shelf for itself, and so does one
//! in a signal handler that has interrupted the slow path.
//!
//! # Invariant
//!
//! `Local::handle` is detached, or is attached to the block of `Local::shelf`. It is detached before the
//! shelf is given back, and that never happens during a hit.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::compiler_fence;

use super::heap::Batch;
use super::memory::sync::thread_local;
use super::memory::{AtomicRef, BlockHandle, Critical, Entry, Lease, Lookup, Pool, Pooled, Slot};
use super::shard::{Shard, ShardMemory, SharedShelf, Shelf};
use super::site::call_word::Word;
use super::site::epoch::ZEROED;
use super::site::{Site, registry};
use super::tree::{SharedTree, Tree, stack};
use crate::sys::thread_exit;

static SHELVES: Pool<Shelf> = Pool::new();
static TREES: Pool<Tree> = Pool::new();
/// The shelves of captures, which no report reads.
static CAPTURE_SHELVES: Pool<Shelf> = Pool::new();
static AT_NEXT_FIRST_HIT: AtomicRef<fn()> = AtomicRef::new();

/// A cell that is found borrowed is in use by code which a signal handler has interrupted.
struct Local {
    handle: BlockHandle,
    shelf: RefCell<Option<Lease<Shelf>>>,
    tree: RefCell<Option<Lease<Tree>>>,
    /// Coroutines can end their captures in any order.
    captures: Cell<Vec<Lease<Shelf>>>,
    is_in_hook: Cell<bool>,
    is_unmetered: Cell<bool>,
    is_muted: Cell<bool>,
    has_ended: Cell<bool>,
}

/// Calls [`end_thread`] where [`thread_exit`] is not enough.
struct ThreadExitGuard;

thread_local! {
    static LOCAL: ManuallyDrop<Local> = const {
        ManuallyDrop::new(Local {
            handle: BlockHandle::detached(),
            shelf: RefCell::new(None),
            tree: RefCell::new(None),
            captures: Cell::new(Vec::new()),
            is_in_hook: Cell::new(false),
            is_unmetered: Cell::new(false),
            is_muted: Cell::new(false),
            has_ended: Cell::new(false),
        })
    };
    static EXIT_GUARD: ThreadExitGuard = const { ThreadExitGuard };
}

/// Like `LOCAL.with`, which the compiler would not inline around a whole hit.
#[inline(always)]
fn with_local<R>(work: impl FnOnce(&Local) -> R) -> R {
    // SAFETY: the thread-local has no destructor, so it lasts for as long as this thread runs.
    work(unsafe { &*LOCAL.with(ptr::from_ref) })
}

impl Drop for ThreadExitGuard {
    fn drop(&mut self) {
        thread_exit::cancel();
        end_thread();
    }
}

/// Gives back this thread's shelf and tree.
fn end_thread() {
    with_local(|local| {
        local.has_ended.set(true);
        local.handle.detach();
        compiler_fence(SeqCst);
        drop(local.shelf.try_borrow_mut().map(|mut shelf| shelf.take()));
        local.give_back_tree();
    });
}

fn lease<T: Pooled>(pool: &Pool<T>) -> Lease<T> {
    if let Some(callback) = AT_NEXT_FIRST_HIT.take() {
        let _in_allocator = Critical::enter();
        callback();
    }
    pool.lease()
}

impl Local {
    /// Arranges for [`end_thread`] to run, and says whether that is still possible.
    fn arm_exit_guard(&self) -> bool {
        // Elsewhere std may call the global allocator, whose probes must still record.
        let _in_allocator = thread_exit::IS_SUPPORTED.then(Critical::enter);
        if !self.has_ended.get()
            && !thread_exit::call(end_thread)
            && EXIT_GUARD.try_with(|_| ()).is_err()
        {
            self.has_ended.set(true);
        }
        !self.has_ended.get()
    }

    fn give_back_tree(&self) {
        if let Some(mut tree) = self.tree.try_borrow_mut().ok().and_then(|mut tree| tree.take()) {
            tree.end_thread();
        }
    }

    /// While `work` runs the thread seems to have no captures, so a hit inside it goes to none.
    fn with_captures<R>(&self, work: impl FnOnce(&mut Vec<Lease<Shelf>>) -> R) -> R {
        let mut captures = self.captures.take();
        let result = work(&mut captures);
        if !captures.is_empty() {
            self.captures.set(captures);
            self.handle.detach();
        }
        result
    }
}

/// The shelves of all threads, living and finished.
pub fn shelves() -> impl Iterator<Item = &'static SharedShelf> {
    SHELVES.iter()
}

/// The call trees of all threads, living and finished.
pub fn trees() -> impl Iterator<Item = &'static SharedTree> {
    TREES.iter()
}

/// The batches of all threads.
pub fn batches() -> impl Iterator<Item = &'static Batch> {
    trees().map(|tree| &tree.batch)
}

/// A thread's way to its shards. Its address holds for as long as the thread runs, so C can keep it.
#[repr(transparent)]
pub struct ThisThread(BlockHandle);

impl ThisThread {
    /// That of the calling thread, which alone may follow the pointer.
    #[inline(always)]
    pub fn address() -> *const ThisThread {
        with_local(|local| ptr::from_ref(&local.handle).cast())
    }

    /// Lets `work` see what the gate of this thread's shelf makes of `slot`.
    #[inline(always)]
    pub(super) fn look_up<S: Shard, R>(
        &self,
        slot: &Slot<S>,
        work: impl FnOnce(Lookup<S>) -> R,
    ) -> R {
        self.0.with_entry(slot, work)
    }
}

/// Gives `work` this thread's way to its shards.
#[inline(always)]
pub(super) fn with_this<R>(work: impl FnOnce(&ThisThread) -> R) -> R {
    // SAFETY: the thread-local has no destructor, so it lasts for as long as this thread runs.
    work(unsafe { &*ThisThread::address() })
}

/// Registers `site`, and says whether a hit of it on this thread is to be recorded.
#[inline]
pub(super) fn records(site: &'static Site) -> bool {
    if is_dropped(site) {
        return false;
    }
    registry::register(site);
    site.is_running() && !is_muted()
}

/// Whether a hit of `site` has interrupted a critical section, in which case this counts it as dropped.
#[inline(always)]
pub(super) fn is_dropped(site: &Site) -> bool {
    let has_interrupted = Critical::is_entered();
    if has_interrupted && site.is_running() {
        site.dropped.add_one();
    }
    has_interrupted
}

/// Gives `write` this thread's shard for `slot`, and then that of each open capture.
pub(super) fn write_shard<S: Shard>(slot: &Slot<S>, write: impl Fn(&Entry<S>, &mut ShardMemory)) {
    for_each_shelf(&|shelf| {
        let is_new = shelf.block().is_empty();
        shelf.reserve(slot);
        open(shelf, is_new);
        shelf.write(slot, &write);
    });
}

fn for_each_shelf(write: &dyn Fn(&mut Shelf)) {
    with_local(|local| {
        let Ok(mut own) = local.shelf.try_borrow_mut() else { return write(&mut lease(&SHELVES)) };
        local.handle.detach();
        // A signal handler must find the shelf out of its reach by now.
        compiler_fence(SeqCst);
        if own.is_none() && local.arm_exit_guard() {
            *own = Some(lease(&SHELVES));
        }
        if let Some(shelf) = &mut *own {
            write(shelf);
        } else {
            write(&mut lease(&SHELVES));
        }
        let is_capturing = local.with_captures(|captures| {
            captures.iter_mut().for_each(|shelf| write(shelf));
            !captures.is_empty()
        });
        if let Some(shelf) = own.as_ref().filter(|_| !is_capturing && !local.is_muted.get()) {
            // SAFETY: see the top of the file.
            unsafe { local.handle.attach(shelf.block()) };
        }
    });
}

/// Clears the shards of sites that have been zeroed, of which a new shelf has none, and opens the gate.
fn open(shelf: &mut Shelf, is_new: bool) {
    shelf.open(&ZEROED, |block, cleared| {
        let sites = registry::sites().take_while(|_| !is_new);
        for site in sites.filter(|site| site.zeroed.epoch() > cleared) {
            site.slots.used().for_each(|(slot, _)| slot.clear(block));
        }
    });
}

/// While this is open, the hits of the thread that opened it go to a shelf of its own too.
pub struct Capture(&'static SharedShelf);

impl Capture {
    /// Opens a capture on this thread.
    pub fn open() -> Capture {
        let mut shelf = CAPTURE_SHELVES.lease();
        if !shelf.block().is_empty() {
            let slots = registry::sites().flat_map(|site| site.slots.used());
            slots.for_each(|(slot, _)| slot.clear(shelf.block()));
        }
        open(&mut shelf, true);
        let capture = Capture(shelf.shared());
        with_local(|local| local.with_captures(|captures| captures.push(shelf)));
        stack::close();
        capture
    }

    /// Closes the capture, and lets `read` see its shelf.
    pub fn close<R>(self, read: impl FnOnce(&SharedShelf) -> R) -> R {
        let _kept_from_other_captures = self.take_shelf();
        read(self.0)
    }

    fn take_shelf(&self) -> Option<Lease<Shelf>> {
        let take = |captures: &mut Vec<Lease<Shelf>>| {
            let at = captures.iter().position(|shelf| ptr::eq(shelf.shared(), self.0))?;
            Some(captures.remove(at))
        };
        with_local(|local| local.with_captures(take))
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        unmetered(|| drop(self.take_shelf()));
        give_back_idle_tree();
    }
}

/// Lets `work` use this thread's call tree, if it has one.
#[inline(always)]
pub fn with_existing_tree<R>(work: impl FnOnce(&mut Tree) -> R) -> Option<R> {
    with_local(
        #[inline(always)]
        |local| Some(work(local.tree.try_borrow_mut().ok()?.as_mut()?)),
    )
}

/// Lets `work` use this thread's call tree, unless this is a signal handler that has interrupted a use.
pub fn with_tree<R>(work: impl FnOnce(&mut Tree) -> R) -> Option<R> {
    if Critical::is_entered() {
        return None;
    }
    with_local(|local| {
        if local.tree.try_borrow().is_ok_and(|tree| tree.is_none()) && !cfg!(miri) {
            local.arm_exit_guard();
            // Both may reach the global allocator, and so a timed call that takes a tree first.
            let tree = lease(&TREES);
            local.tree.try_borrow_mut().ok()?.get_or_insert(tree);
        }
        let result = with_existing_tree(work);
        give_back_idle_tree();
        result
    })
}

/// Puts a call of `site` on this thread's stack, and gives the word to go back to. A thread that has ended
/// has no stack, since nothing would take it from the sampler again.
pub(super) fn enter_sampled(site: &'static Site) -> Option<Word> {
    if cfg!(miri) || Critical::is_entered() || is_muted() || has_ended() {
        return None;
    }
    registry::register(site);
    // The inlined path would count the call in no capture.
    let may_be_quick = with_local(|local| local.with_captures(|captures| captures.is_empty()));
    with_tree(|tree| (!has_ended()).then(|| tree.enter_sampled(site, may_be_quick)))?
}

/// Gives back the tree of a thread that has ended if nothing needs it, since no later chance may come.
#[inline]
pub(super) fn give_back_idle_tree() {
    with_local(|local| {
        if local.has_ended.get()
            && with_existing_tree(|tree| tree.is_idle()) == Some(true)
            && local.with_captures(|captures| captures.is_empty())
        {
            local.give_back_tree();
        }
    });
}

/// Whether this thread's destructors have run.
#[inline(always)]
pub(super) fn has_ended() -> bool {
    with_local(|local| local.has_ended.get())
}

/// Whether this thread's allocations are the program's own, and so are counted.
#[inline(always)]
pub(super) fn is_metered() -> bool {
    with_local(|local| !local.is_muted.get() && !local.is_unmetered.get())
}

/// Runs `work` without counting its allocations.
pub fn unmetered<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            set_unmetered(self.0);
        }
    }
    fn set_unmetered(is_unmetered: bool) -> bool {
        with_local(|local| local.is_unmetered.replace(is_unmetered))
    }
    let _restore = Restore(set_unmetered(true));
    work()
}

/// Notes whether this thread is inside a hook, and says whether it was.
#[inline(always)]
pub(super) fn set_in_hook(is_in_hook: bool) -> bool {
    with_local(|local| local.is_in_hook.replace(is_in_hook))
}

/// Makes this thread's hits count for nothing, or count again, and says whether it was muted.
///
/// A thread that writes a report is muted: its calls of a probed allocator are not the program's,
/// and must not wait for a hook in which another thread is stuck.
pub fn set_muted(is_muted: bool) -> bool {
    with_local(|local| {
        let was_muted = local.is_muted.replace(is_muted);
        local.handle.detach();
        stack::close();
        was_muted
    })
}

/// Whether this thread's hits count for nothing.
#[inline(always)]
pub(super) fn is_muted() -> bool {
    with_local(|local| local.is_muted.get())
}

/// For the panic hook: keeps this thread's innermost frames as those of the last panic.
pub fn note_panic() {
    with_existing_tree(|tree| Tree::note_panic(Some(tree)))
        .unwrap_or_else(|| Tree::note_panic(None));
}

/// Has `callback` run once, when a thread next records for the first time.
pub fn at_next_first_hit(callback: &'static fn()) {
    AT_NEXT_FIRST_HIT.store(Some(callback));
}

/// In a forked child: drops every shelf and tree, this thread's too.
pub(super) fn forget_parent() {
    SHELVES.forget();
    TREES.forget();
    with_local(|local| {
        local.handle.detach();
        drop(local.shelf.try_borrow_mut().map(|mut shelf| shelf.take()));
        local.give_back_tree();
    });
}

/// Takes over what the process at this `fork::depth` had recorded when it forked, and says whether it
/// had recorded anything. The trees of its other threads are left out, since their calls never end.
pub fn adopt(depth: usize) -> bool {
    SHELVES.adopt(depth, true) | TREES.adopt(depth, false)
}
