//! What each thread has: its table, its call tree, and the captures that are open on it.
//!
//! The state has no destructor, so it can be used at any time in a thread's life. A second
//! thread-local gives the seats back. A hit that comes after that borrows a seat for itself.
//!
//! Unsafe code: `block` is `SHUT` or the block of the thread's own table, which is never freed.
//! `captures` is a chain of locals in frames of [`capturing`] that have not returned.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::AtomicU64;

use super::layout::{Lane, Layout};
use super::list::Link;
use super::pool::{Pool, Seat};
use super::site::Site;
use super::table::{self, Table};
use super::tree::{Meter, Tree};
use super::word::Word;
use super::{control, registry};

static TABLES: Pool<Table> = Pool::new();
static TREES: Pool<Tree> = Pool::new();
/// A block whose gate lets nothing through.
static SHUT: Word = Word(AtomicU64::new(0));
static AT_NEXT_SEAT: Link<fn()> = Link::new();

struct Local {
    block: Cell<*const Word>,
    tree: Cell<Option<&'static Seat<Tree>>>,
    meter: Cell<Option<&'static Meter>>,
    table: Cell<Option<&'static Seat<Table>>>,
    captures: Cell<*const Capture>,
    in_hook: Cell<bool>,
    /// Inside [`with_shard`], which the system may interrupt with a hit of its own.
    busy: Cell<bool>,
    muted: Cell<bool>,
    ended: Cell<bool>,
}

struct Capture {
    table: Table,
    outer: *const Capture,
}

struct Farewell;

thread_local! {
    static LOCAL: Local = const {
        Local {
            block: Cell::new(&raw const SHUT),
            tree: Cell::new(None),
            meter: Cell::new(None),
            table: Cell::new(None),
            captures: Cell::new(ptr::null()),
            in_hook: Cell::new(false),
            busy: Cell::new(false),
            muted: Cell::new(false),
            ended: Cell::new(false),
        }
    };
    static FAREWELL: Farewell = const { Farewell };
}

impl Drop for Farewell {
    fn drop(&mut self) {
        LOCAL.with(|local| {
            local.ended.set(true);
            local.block.set(&SHUT);
            local.table.take().inspect(|seat| seat.give_back());
            local.give_back_tree();
        });
    }
}

impl Local {
    fn take_seat<T: Default>(&self, pool: &Pool<T>) -> &'static Seat<T> {
        if let Some(callback) = AT_NEXT_SEAT.take() {
            callback();
        }
        pool.take()
    }

    fn expect_farewell(&self) {
        if FAREWELL.try_with(|_| ()).is_err() {
            self.ended.set(true);
        }
    }

    fn give_back_tree(&self) {
        self.meter.set(None);
        if let Some(seat) = self.tree.take() {
            seat.data.end_thread();
            seat.give_back();
        }
    }
}

/// The tables of all threads, living and finished.
pub fn tables() -> impl Iterator<Item = &'static Table> {
    TABLES.iter()
}

/// The call trees of all threads, living and finished.
pub fn trees() -> impl Iterator<Item = &'static Tree> {
    TREES.iter()
}

/// The hot path's view of a site.
pub enum Lookup {
    Ready(&'static [Word]),
    Halted,
    /// Only [`with_shard`] can tell.
    Unknown,
}

/// This thread's shard for `site` and `lane`, whose layout there must be `layout`.
#[inline(always)]
pub fn lookup(site: &Site, lane: Lane, layout: Layout) -> Lookup {
    debug_assert_eq!(layout, Layout::of(site, lane));
    let (offset, running) = site.slot(lane);
    // SAFETY: see the top of the file. The shard at `offset` was made with this layout's length.
    match unsafe {
        table::through_gate(LOCAL.with(|local| local.block.get()), offset, layout.len())
    } {
        Some(words) => Lookup::Ready(words),
        None => {
            rarely();
            if running { Lookup::Unknown } else { Lookup::Halted }
        }
    }
}

/// Moves the branch that calls this out of the straight path.
#[cold]
#[inline]
fn rarely() {}

/// Registers `site`, and says whether a hit of it on this thread is to be recorded.
#[inline]
pub fn records(site: &'static Site) -> bool {
    registry::register(site);
    site.is_running() && !LOCAL.with(|local| local.muted.get())
}

/// Gives `write` this thread's shard for `site` and `lane`, and then that of each open capture.
pub fn with_shard(site: &Site, lane: Lane, write: &dyn Fn(&[Word], &Table)) {
    let offset = registry::offset(site, lane);
    let end = offset + Layout::of(site, lane).len();
    let write_to = |table: &Table| {
        let block = control::open(table, end);
        write(&block[offset..end], table);
        block.as_ptr()
    };
    LOCAL.with(|local| {
        let interrupting = local.busy.replace(true);
        if !interrupting && !local.ended.get() && local.table.get().is_none() {
            local.expect_farewell();
            local.table.set((!local.ended.get()).then(|| local.take_seat(&TABLES)));
        }
        if let Some(own) = local.table.get().filter(|_| !interrupting) {
            local.block.set(&SHUT);
            let block = write_to(&own.data);
            if local.captures.get().is_null() && !local.muted.get() {
                local.block.set(block);
            }
        } else {
            let borrowed = local.take_seat(&TABLES);
            write_to(&borrowed.data);
            borrowed.give_back();
        }
        let mut next = if interrupting { ptr::null() } else { local.captures.get() };
        // SAFETY: see the top of the file.
        while let Some(capture) = unsafe { next.as_ref() } {
            write_to(&capture.table);
            next = capture.outer;
        }
        local.busy.set(interrupting);
    });
}

/// Runs `work` while this thread's hits go to a table of their own too, and gives that table.
pub fn capturing<R>(work: impl FnOnce() -> R) -> (R, Table) {
    struct Open<'a>(&'a Capture);
    impl Drop for Open<'_> {
        fn drop(&mut self) {
            LOCAL.with(|local| local.captures.set(self.0.outer));
        }
    }
    let capture =
        Capture { table: Table::default(), outer: LOCAL.with(|local| local.captures.get()) };
    let open = Open(&capture);
    LOCAL.with(|local| {
        local.captures.set(open.0);
        local.block.set(&SHUT);
    });
    let result = work();
    drop(open);
    (result, capture.table)
}

/// This thread's call tree, if it has one.
#[inline(always)]
pub fn tree() -> Option<&'static Tree> {
    LOCAL.with(|local| local.tree.get()).map(|seat| &*seat.data)
}

/// This thread's call tree. Call [`tree_is_idle`] once nothing is open in it.
#[inline]
pub fn take_tree() -> &'static Tree {
    #[cold]
    fn take(local: &Local) -> &'static Tree {
        let seat = local.take_seat(&TREES);
        local.tree.set(Some(seat));
        local.meter.set(Some(&seat.data.meter));
        local.expect_farewell();
        &seat.data
    }
    tree().unwrap_or_else(|| LOCAL.with(take))
}

/// Gives back the tree of a thread whose destructors have run, since no later chance will come.
#[inline(always)]
pub fn tree_is_idle() {
    #[cold]
    fn give_back() {
        LOCAL.with(Local::give_back_tree);
    }
    if has_ended() {
        give_back();
    }
}

/// Whether this thread's destructors have run.
#[inline(always)]
pub fn has_ended() -> bool {
    LOCAL.with(|local| local.ended.get())
}

/// Where this thread's allocations are counted, if they are.
#[inline(always)]
pub fn meter() -> Option<&'static Meter> {
    LOCAL.with(|local| local.meter.get())
}

/// Runs `work` without charging its allocations to the timed function around it.
pub fn unmetered<R>(work: impl FnOnce() -> R) -> R {
    let metered = LOCAL.with(|local| local.meter.take()).is_some();
    let result = work();
    if metered {
        LOCAL.with(|local| local.meter.set(tree().map(|tree| &tree.meter)));
    }
    result
}

/// Notes whether this thread is inside a hook, and says whether it was.
#[inline(always)]
pub fn set_in_hook(in_hook: bool) -> bool {
    LOCAL.with(|local| local.in_hook.replace(in_hook))
}

/// Makes this thread's hits count for nothing, or count again, and says whether it was muted.
///
/// A thread that writes a report is muted: its calls of a probed allocator are not the program's,
/// and must not wait for a hook in which another thread is stuck.
pub fn set_muted(muted: bool) -> bool {
    LOCAL.with(|local| {
        local.block.set(&SHUT);
        local.meter.set(tree().filter(|_| !muted).map(|tree| &tree.meter));
        local.muted.replace(muted)
    })
}

/// Whether this thread's hits count for nothing.
#[inline(always)]
pub fn is_muted() -> bool {
    LOCAL.with(|local| local.muted.get())
}

/// Has `callback` run once, when a thread next records for the first time.
pub fn at_next_first_hit(callback: &'static fn()) {
    AT_NEXT_SEAT.set(Some(callback));
}

/// In a forked child: drops every table and tree, this thread's too.
pub fn forget_parent() {
    TABLES.forget();
    TREES.forget();
    LOCAL.with(|local| {
        local.block.set(&SHUT);
        local.table.set(None);
        local.tree.set(None);
        local.meter.set(None);
    });
}
