//! Recording one hit.
//!
//! Each function that is inlined into the probed code handles the common case alone, and makes one call
//! for all the others. The type of the value is a constant there, so every `match` on it folds away.

mod call;
mod counts;
mod heap;
mod hook;
mod keys;
mod pairs;
mod scope;
mod timer;
mod values;

pub use call::{Call, SampledCall};
pub use counts::{auxiliary, count};
pub use heap::{allocated, freed};
pub use hook::HookGuard;
pub use keys::{key, key_and_value};
pub use pairs::pair;
pub use scope::{Polls, Scope, Timing};
pub use timer::{begin, end};
pub use values::{any_value, bounded, try_signed, value};

use super::memory::{Entry, Lookup, Slot};
use super::shard::{Shard, ShardMemory};
use super::site::Site;
use super::thread::{self, ThisThread};

/// Gives `try_add` this thread's shard for `slot`, if the gate lets the slot through. Says whether the
/// hit needs nothing more, because it was added or because the site is not running.
#[inline(always)]
fn try_hit<S: Shard>(slot: &Slot<S>, try_add: impl FnOnce(&S, &S::Cache) -> bool) -> bool {
    thread::with_this(
        #[inline(always)]
        |thread| try_hit_on(thread, slot, try_add),
    )
}

/// As [`try_hit`], for a caller that has found its thread's state.
#[inline(always)]
fn try_hit_on<S: Shard>(
    thread: &ThisThread,
    slot: &Slot<S>,
    try_add: impl FnOnce(&S, &S::Cache) -> bool,
) -> bool {
    thread.look_up(
        slot,
        #[inline(always)]
        |lookup| match lookup {
            Lookup::Found(Entry { shared, cache }) => try_add(shared, cache),
            Lookup::Disabled => true,
            Lookup::Closed => false,
        },
    )
}

/// Gives `add` every shard for `slot` that a hit of `site` on this thread goes to.
#[inline(never)]
fn hit_slowly<S: Shard>(
    site: &'static Site,
    slot: &Slot<S>,
    add: impl Fn(&S, &S::Cache, &mut ShardMemory),
) {
    if thread::records(site) {
        thread::write_shard(slot, |entry, memory| add(&entry.shared, &entry.cache, memory));
    }
}
