//! Timed calls of functions.

use std::cell::Cell;

use super::{hit_slowly, try_hit};
use crate::record::memory::{cold_path, out_of_line};
use crate::record::shard::{SamplerShard, Samples};
use crate::record::site::Site;
use crate::record::tree::{Entered, Left, Token, Tree, overhead_nanos};
use crate::record::{allocations, thread};

/// A function is timed adaptively only while its mean call lasts this many times what timing it costs.
const LEAST_LENGTH_IN_OVERHEADS: u64 = 4;

/// Enters a call of `site`, or a later poll of one if `calls` is 0. `None` if it is not timed.
#[inline(always)]
pub(super) fn enter(site: &'static Site, calls: u64) -> Option<Entered> {
    #[inline(never)]
    fn enter_running(site: &'static Site, calls: u64) -> Option<Entered> {
        if thread::is_muted() {
            cold_path();
            return None;
        }
        let entered = thread::with_existing_tree(
            #[inline(always)]
            |tree| {
                let clock = tree.cycle_counter()?;
                tree.try_enter(|| clock.now(), site, calls)
            },
        );
        entered.flatten().or_else(|| enter_slowly(site, calls))
    }
    #[cold]
    #[inline(never)]
    fn enter_slowly(site: &'static Site, calls: u64) -> Option<Entered> {
        thread::records(site).then(|| thread::with_tree(|tree| tree.enter(site, calls)))?
    }
    if site.is_running() { enter_running(site, calls) } else { None }
}

/// Leaves the frame `token`, on whichever thread it was entered.
#[inline(never)]
pub(super) fn leave(token: Token) -> Left {
    if try_leave(token).is_some() { Left::Credited } else { leave_slowly(token).0 }
}

#[inline(always)]
fn try_leave(token: Token) -> Option<(&'static Site, u64)> {
    if thread::has_ended() {
        return None;
    }
    thread::with_existing_tree(
        #[inline(always)]
        |tree| {
            let clock = tree.cycle_counter()?;
            tree.try_leave(|| clock.now(), token)
        },
    )?
}

#[cold]
#[inline(never)]
fn leave_slowly(token: Token) -> (Left, Option<(&'static Site, u64)>) {
    let left = thread::with_existing_tree(|tree| tree.leave(token));
    thread::give_back_idle_tree();
    left.unwrap_or((Left::Owed(None), None))
}

/// A timed call of a function, which ends when this is dropped.
pub struct Call(Option<Token>);

impl Call {
    /// Enters a call of `site`.
    #[inline(always)]
    pub fn enter(site: &'static Site) -> Call {
        Call::poll(site, true)
    }

    /// Enters a poll of `site`. Only the first poll of a future counts as a call.
    #[inline(always)]
    pub(super) fn poll(site: &'static Site, is_first: bool) -> Call {
        Call(enter(site, is_first.into()).map(|entered| entered.token))
    }
}

impl Drop for Call {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(token) = self.0 {
            leave(token);
        }
    }
}

/// A call that is always counted, and is timed unless the function has proved too short for that.
pub struct AdaptiveCall(Option<Token>);

impl AdaptiveCall {
    /// Enters a call of `site`.
    #[inline(always)]
    pub fn enter(site: &'static Site) -> AdaptiveCall {
        let is_done = try_hit(&site.slots.sampler, |sampler, samples| sampler.try_add(samples));
        AdaptiveCall(if is_done { None } else { enter_adaptively(site) })
    }
}

impl Drop for AdaptiveCall {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(token) = self.0 {
            leave_adaptively(token);
        }
    }
}

out_of_line! {
    fn enter_adaptively(site: &'static Site) -> Option<Token> {
        // The thread's own shard comes first, and decides for those of captures too.
        let decision: Cell<Option<bool>> = Cell::new(None);
        with_samplers(site, |sampler, samples| {
            decision.set(decision.get().or_else(|| Some(sampler.skips_next(samples))));
            if decision.get() == Some(true) {
                sampler.add();
            }
        });
        match decision.get()? {
            false => enter(site, 1).map(|entered| entered.token),
            true if allocations::are_counted() => {
                thread::with_tree(|tree| tree.enter_untimed(site)).map(|()| Token::UNTIMED)
            }
            true => None,
        }
    }
}

out_of_line! {
    fn leave_adaptively(token: Token) {
        if token == Token::UNTIMED {
            thread::with_existing_tree(Tree::leave_untimed);
            thread::give_back_idle_tree();
        } else if let Some((site, nanos)) = try_leave(token).or_else(|| leave_slowly(token).1) {
            let threshold = LEAST_LENGTH_IN_OVERHEADS * overhead_nanos().unwrap_or(0);
            with_samplers(site, |sampler, samples| {
                sampler.sample(samples, nanos, threshold, !allocations::are_counted());
            });
        }
    }
}

/// Gives `work` this thread's sampler for `site`, and then that of each open capture.
#[inline(always)]
fn with_samplers(site: &'static Site, work: impl Fn(&SamplerShard, &Samples)) {
    let try_work = |sampler: &SamplerShard, samples: &Samples| {
        work(sampler, samples);
        true
    };
    if !try_hit(&site.slots.sampler, try_work) {
        hit_slowly(site, &site.slots.sampler, |sampler, samples, _| work(sampler, samples));
    }
}
