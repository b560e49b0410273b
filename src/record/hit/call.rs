//! Timed calls of functions.

use super::counts::count;
use crate::record::memory::{cold_path, out_of_line};
use crate::record::site::Site;
use crate::record::site::call_word::Word;
use crate::record::tree::{Entered, Left, Token, stack};
use crate::record::{sampler, thread};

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
        if thread::records(site) {
            thread::with_tree(|tree| tree.enter(site, calls))
        } else if site.is_running() || site.is_stopped() || site.id() == 0 || thread::is_muted() {
            None
        } else {
            // The call may still be open when its site is resumed.
            thread::with_tree(|tree| Entered { token: tree.enter_dormant(site), at: None })
        }
    }
    match site.is_running() {
        true => enter_running(site, calls),
        false if site.is_stopped() => None,
        false => enter_slowly(site, calls),
    }
}

/// Leaves the frame `token`, on whichever thread it was entered.
#[inline(never)]
pub(super) fn leave(token: Token) -> Left {
    #[cold]
    #[inline(never)]
    fn leave_slowly(token: Token) -> Left {
        let left = thread::with_existing_tree(|tree| tree.leave(token));
        thread::give_back_idle_tree();
        left.unwrap_or(Left::Owed(None))
    }
    let has_left = !thread::has_ended()
        && Some(true)
            == thread::with_existing_tree(
                #[inline(always)]
                |tree| tree.cycle_counter().is_some_and(|it| tree.try_leave(|| it.now(), token)),
            );
    if has_left { Left::Credited } else { leave_slowly(token) }
}

/// A call of a function that reads the clock, and ends when this is dropped.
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

/// A call that is counted, and is on the stack for the sampler until this is dropped.
pub struct SampledCall {
    caller: Word,
}

impl SampledCall {
    /// Enters a call of `site`.
    #[inline(always)]
    pub fn enter(site: &'static Site) -> SampledCall {
        out_of_line! {
            fn enter_slowly(site: &'static Site) -> Word {
                sample_slowly(site, true)
            }
        }
        let caller = stack::top();
        let is_entered = stack::try_enter(caller, site.call_key.get(), 1);
        SampledCall { caller: if is_entered { caller } else { enter_slowly(site) } }
    }

    /// Enters a poll of `site`. Only the first poll of a future counts as a call.
    pub(super) fn poll(site: &'static Site, is_first: bool) -> SampledCall {
        let caller = stack::top();
        let is_entered = stack::try_enter(caller, site.call_key.get(), is_first.into());
        SampledCall { caller: if is_entered { caller } else { sample_slowly(site, is_first) } }
    }
}

impl Drop for SampledCall {
    #[inline(always)]
    fn drop(&mut self) {
        stack::set_top(self.caller);
    }
}

/// Enters a sampled call, and gives the word to go back to. A site that is not running goes on the stack
/// too, since it may run again before the call ends.
fn sample_slowly(site: &'static Site, is_counted: bool) -> Word {
    if is_counted {
        count(site);
    }
    let (caller, key) = (stack::top(), site.call_key.get());
    if key.is_given() && stack::try_push(caller.enter(key)) {
        return caller;
    }
    thread::enter_sampled(site).inspect(|_| sampler::start()).unwrap_or_else(stack::top)
}
