//! Shards. A *shard* is what one thread has recorded for one site and one type of value.
//!
//! Only the thread that owns a shard writes it, and any thread may read it. Beside each shard lies its
//! *cache*, which only the owner sees, and which holds what a hit needs in order to be quick.
//!
//! A shard takes a hit in up to three steps, each of which is tried only if the one before declined:
//!
//! 1. `try_add` handles the common case, and is inlined into the probed code.
//! 2. `try_extend` handles the other cases that need no more memory, such as a new minimum.
//! 3. `add` handles every case.

mod blocks;
mod buckets;
mod census;
mod counts;
mod floats;
mod histogram;
mod integers;
mod keys;
mod pairs;
mod reconcile;
mod scalar;
mod shelf;
mod span;
mod sum;
mod tally;
#[cfg(test)]
mod tests;
mod totals;
mod values;

use std::time::Duration;

pub use blocks::{BlockShard, BlockValue};
pub use census::{CensusRows, CensusShard};
pub use counts::{AuxShard, CountShard};
pub use floats::FloatShard;
pub use histogram::HistogramShard;
pub use integers::IntShard;
pub use keys::{AnyKey, KeyShard, NoValues, Payload};
pub use pairs::PairShard;
pub use scalar::{Integer, ValueType};
pub use shelf::{ShardMemory, SharedShelf, Shelf};
pub use tally::TallyShard;
pub use values::Values;

use super::memory::Stored;
use crate::stats::recorded::Recorded;
use crate::stats::series::Unit;
use crate::stats::summary::Totals;

/// How long a reader waits for an owner that is in the middle of a change of several words. Each such
/// change takes well under a millisecond, but a caught signal can hold the owner there for a second.
const PATIENCE: Duration = Duration::from_secs(3);

/// What can be done with every type of shard.
pub trait Shard: Stored {
    /// For the owner: forgets all hits, and keeps the memory.
    fn clear(&self, cache: &Self::Cache);

    /// Adds the hits of `shards` to `recorded`. Their values, if they have any, are of this `unit`.
    fn read(shards: impl Iterator<Item = &'static Self>, unit: Unit, recorded: &mut Recorded);

    /// For a hook: the number of values. It allocates nothing.
    fn count(&self) -> u64 {
        0
    }

    /// For a hook: the totals of the values. It allocates nothing.
    fn totals(&self) -> Totals {
        Totals::None
    }

    /// The most keys that the shard has held at once. It allocates nothing.
    fn key_records(&self) -> usize {
        0
    }
}
