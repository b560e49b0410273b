//! Sampled calls, as their own thread sees them, and how they mix with calls that read the clock.
//!
//! A call that reads the clock stays off the stack and only marks the word as clocked, so that the sampler
//! leaves its time alone. The first sampled call inside it then takes the slow path, which *hands it over*:
//! it goes on the stack, and from then on its self time is sampled. Its total still comes from the clock.

use super::paths::{Function, Path};
use super::samples::Samples;
use super::{Tree, stack};
use crate::record::memory::Critical;
use crate::record::site::Site;
use crate::record::site::call_word::{self, Word};
use crate::sys::crash::SignalStack;

impl Tree {
    /// Enters a call of `site` without counting it, and gives the word to go back to. Later calls may take
    /// the inlined path if `may_be_quick`. This tree must be given back before the thread ends.
    pub fn enter_sampled(&mut self, site: &'static Site, may_be_quick: bool) -> Word {
        let Some(key) = call_word::key_of(site, true) else { return stack::top() };
        let samples = self.watched.unwrap_or_else(|| self.start_watching());
        if let Some(clock) = self.clock.filter(|_| stack::top() == stack::top().clocked()) {
            self.end_interval(clock);
            self.hand_over();
        }
        let caller = stack::top().unclocked();
        samples.stack.push(caller, key, &mut self.arena);
        if may_be_quick {
            samples.stack.open();
        }
        caller
    }

    /// Whether the sampler can see this thread.
    pub fn is_watched(&self) -> bool {
        self.watched.is_some()
    }

    #[cold]
    fn start_watching(&mut self) -> &'static Samples {
        let _in_allocator = Critical::enter();
        let samples = self.shared.samples.get_or_init(|| Samples::new(&mut self.arena));
        samples.stack.take_over(&mut self.arena);
        samples.watch_this_thread();
        self.signal_stack.get_or_insert_with(SignalStack::new).install();
        self.watched.insert(samples)
    }

    pub(super) fn stop_watching(&mut self) {
        if let Some(samples) = self.watched.take() {
            stack::close();
            samples.stop_watching();
            self.signal_stack.iter().for_each(SignalStack::remove);
        }
    }

    /// Puts the innermost frames on the stack. Their interval must just have ended.
    pub(super) fn hand_over(&mut self) {
        let (Some(samples), top, root) = (self.watched, stack::top(), self.frames[0]) else {
            return;
        };
        let clocked = self.frames[1..].iter().rev();
        let clocked = clocked.take_while(|it| !it.is_sampled && it.below.clocked() == top).count();
        let (mut word, first) = (top.unclocked(), self.frames.len() - clocked);
        for frame in &mut self.frames[first..] {
            frame.leave_to_sampler(word, root);
            if let Some(key) = call_word::key_of(frame.function.site, false) {
                word = samples.stack.push(word, key, &mut self.arena);
            }
        }
        stack::set_top(word);
        self.publish_top();
    }

    /// The path of the innermost open call of either sort and its function, if they are at hand.
    #[inline(always)]
    pub fn try_innermost(&self) -> Option<(&'static Path, &'static Function)> {
        if !self.has_applied_control() {
            return None;
        }
        match stack::top() {
            word if word.is_sampled() => {
                self.resolver.recent(word).map(|it| (it.path, it.function))
            }
            _ => self.frames.last().map(|frame| (frame.path, frame.charged)),
        }
    }

    /// The same, in any case.
    pub fn innermost(&mut self) -> (&'static Path, &'static Function) {
        self.apply_control();
        let (word, top) = (stack::top(), self.top());
        let Some(stack) = stack::of_this_thread().filter(|_| word.is_sampled()) else {
            return (top.path, top.charged);
        };
        if self.is_watched() {
            stack.note_top(word);
        }
        let known = self.resolver.recent(word);
        // Only a switch between the stacks of coroutines leaves words that do not fit together.
        let found = known
            .or_else(|| self.resolver.read(word, stack, &mut self.index, self.shared))
            .unwrap_or_else(|| self.resolver.innermost());
        (found.path, found.function)
    }
}
