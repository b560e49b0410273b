//! The samples of one thread's stack, in a call tree that only the sampler writes.
//!
//! A sample stands for the *gap* since the one before. The gap is chosen before the sample is seen, so the
//! sums are unbiased whatever the gaps are. Their variance is estimated from the changes between one sample
//! and the next: that gives the binomial variance for calls that are shorter than a gap, and next to none
//! for one long call.
//!
//! Unsafe code: a thread is watched only from [`Samples::watch_this_thread`] to [`Samples::stop_watching`].
#![allow(unsafe_code)]

use std::iter::successors;
use std::ptr;

use super::SharedTree;
use super::paths::{Function, PathIndex, Role};
use super::processor::{Processor, Round};
use super::resolver::{Resolved, Resolver};
use super::stack::{Stack, Top};
use crate::record::memory::sync::Ordering::{Acquire, Relaxed, Release};
use crate::record::memory::{self, Arena, Critical, SystemVec};
use crate::record::site::call_word::Word;
use crate::record::site::epoch::TIMED;
use crate::stats::noise::Noise;
use crate::sys::lock::Lock;

/// How often a stack is read before a sample makes do with the part of it that held still.
const TRIES: usize = 8;

/// A thread's stack, and what the sampler has seen of it.
pub struct Samples {
    pub stack: Stack,
    pub tree: SharedTree,
    observer: Lock<Option<Observer>>,
}

/// What a thread has done in a gap.
#[derive(Clone, Copy, Default)]
pub struct Activity {
    /// The nanoseconds for which it ran, if the platform tells.
    pub running: u64,
    /// Whether it is in another call than before.
    pub has_moved: bool,
}

struct Thread {
    top: Top,
    processor: Option<Processor>,
}

struct Observer {
    thread: Option<Thread>,
    index: PathIndex,
    resolver: Resolver,
    /// The last sample's word, and where its self time went.
    word: Word,
    innermost: Option<Resolved>,
    /// The sampled functions that were open then, each once, and a list to use for the next.
    open: [SystemVec<&'static Function>; 2],
    /// The number of that sample, from 1.
    number: u64,
}

impl Samples {
    /// None yet, of a new stack.
    pub fn new(arena: &mut Arena) -> &'static Samples {
        let (stack, tree, observer) = (Stack::new(arena), SharedTree::default(), Lock::new(None));
        let samples: &'static Samples = memory::leak(Samples { stack, tree, observer });
        let mut index = PathIndex::default();
        let resolver = Resolver::new(index.add_root(&samples.tree));
        let (thread, innermost, open) = Default::default();
        let word = Word::ROOT;
        *samples.observer.hold() =
            Some(Observer { thread, index, resolver, word, innermost, open, number: 1 });
        samples
    }

    /// Lets the sampler see this thread, which must call [`Samples::stop_watching`] before it ends.
    pub(super) fn watch_this_thread(&self) {
        // SAFETY: see the top of the file. The lock keeps a sample from outlasting the watch.
        let top = unsafe { Top::of_this_thread() };
        self.set_thread(Some(Thread { top, processor: Processor::of_this_thread() }));
    }

    /// Hides this thread from the sampler.
    pub(super) fn stop_watching(&self) {
        self.set_thread(None);
    }

    fn set_thread(&self, thread: Option<Thread>) {
        if let Some(observer) = &mut *Critical::hold(&self.observer) {
            (observer.thread, observer.word, observer.innermost) = (thread, Word::ROOT, None);
            observer.open[0].truncate(0);
            observer.number += 1;
        }
    }

    /// For the sampler: takes a sample, if a thread is being watched.
    pub fn take(&self, round: Round) -> Option<Activity> {
        let mut observer = self.observer.try_hold()?;
        let observer = observer.as_mut().filter(|observer| observer.thread.is_some())?;
        observer.apply_control(&self.tree);
        let (word, resolved) = observer.look(self)?;
        let processor = observer.thread.as_mut()?.processor.as_mut();
        let (used, running) = processor.and_then(|it| it.account(round)).unzip();
        let has_moved = std::mem::replace(&mut observer.word, word) != word;

        // A long gap has ended in some work. The rest of it was spent where the thread was waiting.
        let mut gap = round.gap;
        if let Some(running) = running.filter(|_| round.follows_idle && has_moved) {
            observer.charge(gap - running, Some(0));
            gap = running;
        }
        observer.move_to(word, resolved, gap);
        observer.charge(gap, running);
        Some(Activity { running: used.unwrap_or(0), has_moved })
    }
}

impl Observer {
    fn apply_control(&mut self, tree: &SharedTree) {
        let (epoch, applied) = (TIMED.load(Acquire), tree.applied.load(Relaxed));
        if epoch != applied {
            tree.clear_zeroed(applied);
            let is_zeroed = |function: &&Function| function.site.zeroed.epoch() > applied;
            tree.functions.iter().filter(is_zeroed).for_each(|it| it.total.set(0, false, 0));
            self.resolver.forget();
            tree.applied.store(epoch, Release);
        }
    }

    /// The thread's word, and what its calls on the stack stand for.
    fn look(&mut self, samples: &Samples) -> Option<(Word, Resolved)> {
        let mut word = Word::ROOT;
        for _ in 0..TRIES {
            word = self.thread.as_ref()?.top.read();
            // The callers of a path that found no room are known only from the stack.
            let known =
                self.resolver.recent(word.unclocked()).filter(|it| it.path.role != Role::Other);
            let (stack, index) = (&samples.stack, &mut self.index);
            let read = || self.resolver.read(word.unclocked(), stack, index, &samples.tree);
            if let Some(resolved) = known.or_else(read) {
                return Some((word, resolved));
            }
        }
        Some((word, self.resolver.innermost()))
    }

    /// Makes `resolved` the calls that are charged, and adds the variance of doing so after this `gap`.
    fn move_to(&mut self, word: Word, resolved: Resolved, gap: u64) {
        let variance = Noise::variance_of_change(gap);
        let innermost = Some(resolved).filter(|it| word.is_sampled() && it.path.parent.is_some());
        let identity = |it: Resolved| (ptr::from_ref(it.path), ptr::from_ref(it.function));
        if innermost.map(identity) != self.innermost.map(identity) {
            for Resolved { path, function, .. } in innermost.into_iter().chain(self.innermost) {
                path.usages(function).for_each(|usage| usage.variance.add(variance));
            }
        }
        self.innermost = innermost;

        self.open.swap(0, 1);
        self.number += 1;
        let [open, before] = &mut self.open;
        open.truncate(0);
        let callers = successors(Some(resolved.path), |path| path.parent).map(|path| path.function);
        let is_cut = resolved.path.role == Role::Other;
        let levels = self.resolver.levels().iter().map(|level| level.function);
        for function in callers.take_while(|_| !is_cut).chain(levels.take_while(|_| is_cut)) {
            let seen = function.last_sample.get();
            if seen != self.number && function.site.call_key.get().is_sampled() {
                function.last_sample.set(self.number);
                function.total_variance.add(if seen + 1 == self.number { 0 } else { variance });
                open.push(function);
            }
        }
        let left = before.iter().filter(|function| function.last_sample.get() != self.number);
        left.for_each(|function| function.total_variance.add(variance));
    }

    /// Gives the present calls a `gap`, of which the thread was `running` for so long, if that is known.
    fn charge(&self, gap: u64, running: Option<u64>) {
        self.open[0].iter().for_each(|function| function.total.add(gap));
        for usage in self.innermost.iter().flat_map(|it| it.path.usages(it.function)) {
            match running {
                Some(running) => {
                    usage.running.add(running);
                    usage.waiting.add(gap - running);
                }
                None => usage.nanos.add(gap),
            }
        }
    }
}
