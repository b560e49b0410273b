//! Items of different types, side by side in one block of memory for each thread.
//!
//! ```text
//! slot ── offset ───────────────┐
//!                               ▼
//! handle ──► block: [gate, len | entry | entry | ..]
//! ```
//!
//! A [`Slot`] names one entry by its offset, which is the same in every block. The block's first word
//! is its *gate*: [`BlockHandle::with_entry`] finds only the entries that start below it. So one
//! comparison turns away a slot that is disabled, has no offset yet or lies beyond this block, and any
//! thread can turn away all slots by closing the gate.
//!
//! # Invariants
//!
//! - Offsets come from one counter. Each is aligned for its slot's type, and the entries of two slots
//!   never overlap. So the words at an offset are only ever seen as one type.
//! - A block is permanent memory, aligned to a cache line and as long as its header says. It starts
//!   zeroed, and grows by being copied. Both are valid for entries, which are [`Zeroable`].
//! - A gate is zero, or the end of an entry that lies within its block.
//! - An entry's cache is reached only through the [`Block`], which is not `Sync`, and through a handle
//!   that is attached to it. Other threads get only the part that is `Sync`. The same goes for data
//!   that a cache points to and that is not `Sync`: nothing but caches of the block refers to it.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr;

use super::permanent::CACHE_LINE;
use super::sync::Ordering::{Acquire, Relaxed, Release, SeqCst};
use super::sync::{AtomicPtr, AtomicU32, AtomicU64};
use super::{Arena, Zeroable, cold_path};

/// The unit of offsets and lengths.
type Word = AtomicU64;

const WORDS_IN_LINE: usize = CACHE_LINE / size_of::<Word>();
/// The places of the gate and of the block's length. No entry shares their cache line.
const GATE: usize = 0;
const LEN: usize = 1;

/// Set in a slot that is disabled, which puts it beyond any gate.
const DISABLED: u32 = 1 << 31;
/// Stands for the offset of a slot that has none yet, and is beyond any gate too.
const NO_OFFSET: u32 = DISABLED - 1;

/// The end of the last entry that has been given an offset.
static NEXT_OFFSET: AtomicU32 = AtomicU32::new(WORDS_IN_LINE as u32);

/// Something that blocks can hold.
pub trait Stored: Zeroable + Sync {
    /// What only the block's owner sees of it. Unlike atomics, this can be read with plain loads,
    /// which the compiler folds into the instructions that use them.
    type Cache: Zeroable;
}

/// One item in a block, as the block's owner sees it.
#[repr(C)]
pub struct Entry<S: Stored> {
    pub cache: S::Cache,
    pub shared: S,
}

// SAFETY: both fields are `Zeroable`.
unsafe impl<S: Stored> Zeroable for Entry<S> {}

/// The name of one entry in every block.
pub struct Slot<S>(AtomicU32, PhantomData<fn(S) -> S>);

impl<S: Stored> Slot<S> {
    const WORDS: usize = size_of::<Entry<S>>().div_ceil(size_of::<Word>());

    /// A slot without an offset.
    pub const fn new(is_enabled: bool) -> Slot<S> {
        const { assert!(align_of::<Entry<S>>() <= size_of::<Word>() && Self::WORDS > 0) };
        Slot(AtomicU32::new(if is_enabled { NO_OFFSET } else { NO_OFFSET | DISABLED }), PhantomData)
    }

    /// Whether a handle may find the entry.
    #[inline(always)]
    pub fn is_enabled(&self) -> bool {
        self.0.load(Relaxed) & DISABLED == 0
    }

    /// Lets handles find the entry, or keeps it from them.
    pub fn set_enabled(&self, is_enabled: bool) {
        let bit = if is_enabled { 0 } else { DISABLED };
        let change = |slot: u32| (slot & DISABLED != bit).then_some(slot ^ DISABLED);
        let _ = self.0.fetch_update(Release, Relaxed, change);
    }

    /// Whether any block has ever been asked to make room for the entry.
    pub fn is_used(&self) -> bool {
        self.offset().is_some()
    }

    fn offset(&self) -> Option<usize> {
        let offset = self.0.load(Acquire) & !DISABLED;
        (offset != NO_OFFSET).then_some(offset as usize)
    }

    fn assign_offset(&self) -> usize {
        loop {
            if let Some(offset) = self.offset() {
                return offset;
            }
            let offer = reserve(Self::WORDS);
            // Of threads that race the first one wins, and the others' offsets stay unused.
            let take =
                |slot: u32| (slot & !DISABLED == NO_OFFSET).then_some(slot & DISABLED | offer);
            let _ = self.0.fetch_update(Release, Relaxed, take);
        }
    }
}

/// A new offset for an entry of this many words, which then spans as few cache lines as it can.
fn reserve(words: usize) -> u32 {
    let alignment = words.next_power_of_two().min(WORDS_IN_LINE) as u32;
    let end_after = |free: u32| {
        let end = free.next_multiple_of(alignment).checked_add(u32::try_from(words).ok()?)?;
        (end < NO_OFFSET).then_some(end)
    };
    let free = NEXT_OFFSET.fetch_update(Relaxed, Relaxed, end_after);
    free.expect("the shards of all sites fit in 16 GiB").next_multiple_of(alignment)
}

/// What any thread can see of a block.
#[derive(Default)]
pub struct SharedBlock {
    /// Null, or the present block. An outgrown one stays readable, with the values that it had.
    start: AtomicPtr<Word>,
}

impl SharedBlock {
    /// The shared part of the entry of `slot`, if the block reaches that far.
    pub fn get<S: Stored>(&self, slot: &Slot<S>) -> Option<&'static S> {
        let entry = entry_in(self.start.load(Acquire), slot)?;
        // SAFETY: the entry is valid and permanent, and this part of it is `Sync`.
        Some(unsafe { &(*entry).shared })
    }

    /// Makes the handle find no entry until the owner opens the gate again.
    pub fn close_gate(&self) {
        // SAFETY: a block starts with its gate.
        if let Some(gate) = unsafe { self.start.load(Acquire).as_ref() } {
            gate.store(0, SeqCst);
        }
    }
}

/// The length of the block at `start`, which is null or a block.
fn len_of(start: *const Word) -> usize {
    // SAFETY: a block's header is written before the block is published.
    if start.is_null() { 0 } else { unsafe { (*start.add(LEN)).load(Relaxed) as usize } }
}

/// The entry of `slot` in the block at `start`, which is null or a block.
fn entry_in<S: Stored>(start: *mut Word, slot: &Slot<S>) -> Option<*mut Entry<S>> {
    let offset = slot.offset().filter(|offset| offset + Slot::<S>::WORDS <= len_of(start))?;
    Some(start.wrapping_add(offset).cast())
}

/// A block, as its owner has it.
pub struct Block {
    /// Null, or the present block.
    start: *mut Word,
    /// The end of the last entry that the owner has asked for.
    used: usize,
    shared: &'static SharedBlock,
}

// SAFETY: the block owns the caches, and with them all that they point to and that is not `Sync`.
// Whoever attaches a handle promises to detach it before the block moves to another thread.
unsafe impl Send for Block {}

impl Block {
    /// An empty block, which other threads see through `shared`.
    pub fn new(shared: &'static SharedBlock) -> Block {
        Block { start: ptr::null_mut(), used: 0, shared }
    }

    /// Whether the block has no entry.
    pub fn is_empty(&self) -> bool {
        self.used == 0
    }

    /// Makes room for the entry of `slot`.
    pub fn reserve<S: Stored>(&mut self, slot: &Slot<S>, arena: &mut Arena) {
        let end = slot.assign_offset() + Slot::<S>::WORDS;
        if end > len_of(self.start) {
            self.grow(end, arena);
        }
        self.used = self.used.max(end);
    }

    /// The entry of `slot`, if the block reaches that far.
    pub fn get<S: Stored>(&self, slot: &Slot<S>) -> Option<&Entry<S>> {
        // SAFETY: the entry is valid and permanent, and the borrow keeps it on the owner's thread.
        entry_in(self.start, slot).map(|entry| unsafe { &*entry })
    }

    /// Lets an attached handle find every entry that has room, and says whether it could already.
    pub fn open_gate(&mut self) -> bool {
        // SAFETY: a block starts with its gate.
        let Some(gate) = (unsafe { self.start.as_ref() }) else { return true };
        let was_open = gate.load(Relaxed) == self.used as u64;
        if !was_open {
            gate.store(self.used as u64, SeqCst);
        }
        was_open
    }

    /// Moves to a longer block, whose gate is closed.
    #[cold]
    fn grow(&mut self, least: usize, arena: &mut Arena) {
        let old_len = len_of(self.start);
        // A thread tends to reach the sites that others have, so it goes there in few and large steps.
        let likely = (NEXT_OFFSET.load(Relaxed) as usize).min(least.saturating_mul(16));
        let len = least
            .max(likely)
            .max(2 * old_len)
            .max(8 * WORDS_IN_LINE)
            .next_multiple_of(WORDS_IN_LINE);
        let layout = Layout::from_size_align(len * size_of::<Word>(), CACHE_LINE);
        let start = arena.place(layout.expect("the size is that of data in memory")).cast::<Word>();
        // Pointers are copied as pointers, so that they keep their provenance.
        type Unit = std::sync::atomic::AtomicPtr<()>;
        let (from, to) = (self.start.cast::<Unit>(), start.cast::<Unit>());
        for at in CACHE_LINE / size_of::<Unit>()..old_len * size_of::<Word>() / size_of::<Unit>() {
            // SAFETY: both blocks reach this far and are initialised. Only this thread sees the caches,
            // and all else is atomic.
            let (value, new) = unsafe { ((*from.add(at)).load(Relaxed), &*to.add(at)) };
            // Leaving zeros alone lets their pages stay unmapped.
            if !value.is_null() {
                new.store(value, Relaxed);
            }
        }
        #[cfg(vprof_loom)]
        super::sync::copy_modelled_values(self.start, start, WORDS_IN_LINE..old_len);
        // SAFETY: the new block has a header.
        unsafe { (*start.add(LEN)).store(len as u64, Relaxed) };
        self.start = start;
        self.shared.start.store(start, Release);
    }
}

/// What a [`BlockHandle`] makes of a slot.
pub enum Lookup<'a, S: Stored> {
    Found(&'a Entry<S>),
    /// The slot is disabled.
    Disabled,
    /// The gate turned the slot away, so only the [`Block`] itself can give the entry.
    Closed,
}

/// The quick way to the entries of one block. It belongs in a thread-local.
pub struct BlockHandle {
    /// [`CLOSED_GATE`], or the block to which the handle is attached.
    start: Cell<*const Word>,
}

/// Stands for a block in a handle that is not attached.
static CLOSED_GATE: Word = Word::new(0);

impl BlockHandle {
    /// A handle that finds nothing.
    pub const fn detached() -> BlockHandle {
        BlockHandle { start: Cell::new(&raw const CLOSED_GATE) }
    }

    /// Makes the handle find nothing.
    pub fn detach(&self) {
        self.start.set(&CLOSED_GATE);
    }

    /// Makes the handle find the entries of `block`, as long as that does not grow.
    ///
    /// # Safety
    ///
    /// Before another thread can get `block`, the handle must be detached, and every call of
    /// [`BlockHandle::with_entry`] must have returned.
    pub unsafe fn attach(&self, block: &Block) {
        self.start.set(if block.start.is_null() { &CLOSED_GATE } else { block.start });
    }

    /// Gives `work` the entry of `slot`, if the gate lets the slot through.
    #[inline(always)]
    pub fn with_entry<S: Stored, R>(&self, slot: &Slot<S>, work: impl FnOnce(Lookup<S>) -> R) -> R {
        let (offset, start) = (slot.0.load(Relaxed), self.start.get());
        // SAFETY: the handle points to a gate.
        let gate = unsafe { (*start.add(GATE)).load(Relaxed) };
        work(if u64::from(offset) < gate {
            // SAFETY: the gate is the end of an entry in the block, and entries do not overlap, so one
            // that starts below the gate ends within the block. The block is this thread's.
            Lookup::Found(unsafe { &*start.add(offset as usize).cast() })
        } else {
            cold_path();
            if offset & DISABLED == 0 { Lookup::Closed } else { Lookup::Disabled }
        })
    }
}
