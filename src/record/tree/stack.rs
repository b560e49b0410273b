//! The stack of open calls that a thread keeps for the sampler, with plain stores and no clock.
//!
//! The thread holds its present [call word](crate::record::site::call_word) in a thread-local, and the word
//! of each open call in an array. Leaving a call only puts the caller's word back.
//!
//! # Invariant
//!
//! While `Local::limit` is not 0, `Local::words` has room for that many words, and `Local::calls` has a
//! counter for every key that is not slow. Both are permanent. The limit is at most [`DEEP`]. Only its own
//! thread writes `Local::top`, and another reads it only through a [`Top`].
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU64, compiler_fence};

use super::Line;
use crate::record::memory::sync::thread_local;
use crate::record::memory::{Arena, Counter, GrowingArray};
use crate::record::site::Site;
use crate::record::site::call_word::{self, DEEP, Key, Word};

/// The words for which a new stack has room.
const FIRST_DEPTH: usize = 128;

/// PERF: in the stack's own memory, `top` made a program of short calls a tenth slower.
struct Local {
    top: AtomicU64,
    limit: Cell<usize>,
    words: Cell<*const Counter>,
    calls: Cell<*const Counter>,
    /// Null, or a static. It is atomic because the compiler takes an allocation to read no other memory.
    line: AtomicPtr<Line>,
    /// The stack that has the words of this thread's calls. After a fork, it is the parent's at first.
    stack: Cell<Option<&'static Stack>>,
}

thread_local! {
    static LOCAL: ManuallyDrop<Local> = const {
        ManuallyDrop::new(Local {
            top: AtomicU64::new(Word::ROOT.0),
            limit: Cell::new(0),
            words: Cell::new(ptr::null()),
            calls: Cell::new(ptr::null()),
            line: AtomicPtr::new(ptr::null_mut()),
            stack: Cell::new(None),
        })
    };
}

#[inline(always)]
fn with_local<R>(work: impl FnOnce(&Local) -> R) -> R {
    // SAFETY: the thread-local has no destructor, so it lasts for as long as this thread runs.
    work(unsafe { &*LOCAL.with(ptr::from_ref) })
}

/// This thread's call word.
#[inline(always)]
pub fn top() -> Word {
    // SAFETY: no other thread writes it. Unlike an atomic load, this one can be optimised away.
    Word(with_local(|local| unsafe { *local.top.as_ptr() }))
}

/// Replaces this thread's call word.
#[inline(always)]
pub fn set_top(word: Word) {
    with_local(|local| local.top.store(word.0, Relaxed));
}

/// The line that this thread has marked last.
#[inline(always)]
pub fn line() -> Option<&'static Line> {
    // SAFETY: no other thread writes it, and it is null or a static.
    with_local(|local| unsafe { (*local.line.as_ptr()).as_ref() })
}

/// Replaces that line.
#[inline(always)]
pub fn set_line(line: Option<&'static Line>) {
    let line = line.map_or(ptr::null(), ptr::from_ref).cast_mut();
    with_local(|local| local.line.store(line, Relaxed));
}

/// Counts and enters a call of the site with `key`, unless that takes the slow path. `caller` is [`top`].
///
/// PERF: each instruction here slows a program of short calls by about 4%, and a second test by 15%.
#[inline(always)]
pub fn try_enter(caller: Word, key: Key, calls: u64) -> bool {
    let is_pushed = try_push(caller.quickly_enter(key));
    if is_pushed {
        // SAFETY: see the top of the file. A slow key gives a level beyond any limit.
        with_local(|local| unsafe { &*local.calls.get().add(key.number()) }.add(calls));
    }
    is_pushed
}

/// Enters the call with this `word`, unless that takes the slow path.
#[inline(always)]
pub fn try_push(word: Word) -> bool {
    with_local(
        #[inline(always)]
        |local| {
            if word.level() >= local.limit.get() {
                return false;
            }
            // The word comes first, so that a signal handler's calls go above its place.
            local.top.store(word.0, Relaxed);
            // SAFETY: see the top of the file.
            unsafe { &*local.words.get().add(word.level()) }.set(word.0);
            true
        },
    )
}

/// Sends this thread's calls to the slow path, until that opens the stack again.
pub fn close() {
    with_local(|local| local.limit.set(0));
    compiler_fence(SeqCst);
}

/// The stack that has the words of this thread's calls, if it has made any.
pub fn of_this_thread() -> Option<&'static Stack> {
    with_local(|local| local.stack.get())
}

/// The way for another thread to read a thread's call word.
pub struct Top(*const AtomicU64);

// SAFETY: it only loads an atomic.
unsafe impl Send for Top {}

impl Top {
    /// That of this thread.
    ///
    /// # Safety
    ///
    /// It must not be read after this thread has ended.
    pub unsafe fn of_this_thread() -> Top {
        Top(with_local(|local| &raw const local.top))
    }

    /// The thread's call word.
    pub fn read(&self) -> Word {
        // SAFETY: its maker has promised that the thread still runs.
        Word(unsafe { (*self.0).load(Relaxed) })
    }
}

/// The words and the counts of calls of one thread at a time. Any thread can read them.
pub struct Stack {
    /// By depth. Those above the present one are left over from earlier calls.
    words: GrowingArray<Counter>,
    /// No open call is deeper than this, if any is [`DEEP`].
    deepest: Counter,
    /// The calls that took the inlined path, by the numbers of their sites.
    calls: &'static [Counter],
    /// What those were when each site was last zeroed. Only a control function writes these.
    zeroed_calls: &'static [Counter],
}

impl Stack {
    /// An empty stack. A key must have been given.
    pub fn new(arena: &mut Arena) -> Stack {
        let [calls, zeroed_calls] = [(); 2].map(|()| arena.zeroed(call_word::counters()));
        let words = GrowingArray::new();
        words.reserve(FIRST_DEPTH, arena);
        Stack { words, deepest: Counter::new(), calls, zeroed_calls }
    }

    /// Makes this the stack of this thread, with the calls that are open on it.
    pub fn take_over(&'static self, arena: &mut Arena) {
        close();
        if let Some(earlier) = of_this_thread() {
            let depth = earlier.depth_of(top().unclocked()).unwrap_or(0);
            let words = self.words.reserve(depth + 1, arena).iter().take(depth + 1);
            words.zip(earlier.words.items()).for_each(|(ours, theirs)| ours.set(theirs.get()));
            self.deepest.set(depth as u64);
        }
        with_local(|local| local.stack.set(Some(self)));
    }

    /// Lets this thread's calls take the inlined path. The stack must be this thread's.
    pub fn open(&'static self) {
        assert!(self.calls.len() == call_word::counters() && !self.calls.is_empty());
        let words = self.words.items();
        with_local(|local| {
            close();
            local.words.set(words.as_ptr());
            local.calls.set(self.calls.as_ptr());
            compiler_fence(SeqCst);
            local.limit.set(words.len().min(DEEP));
        });
    }

    /// Enters a call from `caller` without counting it, and gives its word. The stack must be this
    /// thread's, and is left closed.
    pub fn push(&self, caller: Word, key: Key, arena: &mut Arena) -> Word {
        close();
        let (word, depth) = (caller.enter(key), self.depth_of(caller).unwrap_or(DEEP) + 1);
        self.words.reserve(depth + 1, arena)[depth].set(word.0);
        self.deepest.set(depth as u64);
        set_top(word);
        word
    }

    /// The depth of `word`, which is not clocked. That of a deep one is known only while it is on the stack.
    pub fn depth_of(&self, word: Word) -> Option<usize> {
        if word.level() < DEEP {
            return Some(word.level());
        }
        (DEEP..=self.deepest.get() as usize).rev().find(|&depth| self.word_at(depth) == word)
    }

    /// As [`Stack::depth_of`], for this thread's present word. It shortens later searches.
    pub fn note_top(&self, word: Word) {
        if word.level() == DEEP {
            self.depth_of(word).inspect(|&depth| self.deepest.set(depth as u64));
        }
    }

    /// The word of the latest call at this depth.
    pub fn word_at(&self, depth: usize) -> Word {
        self.words.get(depth as i64).map_or(Word::ROOT, |word| Word(word.get()))
    }

    /// The site of the call at this depth, which is at least 1.
    pub fn site_at(&self, depth: usize) -> Option<&'static Site> {
        self.word_at(depth - 1).callee(self.word_at(depth))
    }

    /// The calls of the site with `key` that took the inlined path since it was last zeroed.
    pub fn calls(&self, key: Key) -> u64 {
        let [zeroed, all] =
            [self.zeroed_calls, self.calls].map(|it| it.get(key.number()).map_or(0, Counter::get));
        all.saturating_sub(zeroed)
    }

    /// For a control function: forgets those calls.
    pub fn zero_calls(&self, key: Key) {
        if self.calls(key) > 0 {
            self.zeroed_calls[key.number()].set(self.calls[key.number()].get());
        }
    }
}
