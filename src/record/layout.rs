//! Which shard a site keeps for each type of value, and what can be done to any shard.

use super::shard::figures::Form;
use super::shard::float::FloatShard;
use super::shard::int::IntShard;
use super::shard::keyed::KeyedShard;
use super::shard::{Words, histogram};
use super::site::Site;
use super::table::Table;
use super::word::{self, Word};
use crate::stats::kind::Kind;
use crate::stats::recorded::AuxCounter;
use crate::stats::sample::Primitive;
use crate::stats::series::Unit;

/// A site has a shard for each lane that it has used. In generic code that can be several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Hits without a value.
    Count,
    Bool,
    Byte,
    Unsigned,
    Signed,
    Nanos,
    Float,
    /// A counter for each [`AuxCounter`], then those of [`hooked_hits`].
    Auxiliary,
}

/// The counter of a hooked site's values of `unit`, which spares its hook adding up the buckets.
#[inline(always)]
pub fn hooked_hits(unit: Unit) -> usize {
    AuxCounter::ALL.len() + unit as usize
}

impl Lane {
    /// Every lane.
    pub const ALL: [Lane; 8] = [
        Lane::Count,
        Lane::Bool,
        Lane::Byte,
        Lane::Unsigned,
        Lane::Signed,
        Lane::Nanos,
        Lane::Float,
        Lane::Auxiliary,
    ];

    /// The lane of `primitive`, and its 64 bits.
    #[inline(always)]
    pub fn of(primitive: Primitive) -> (Lane, u64) {
        match primitive {
            Primitive::Bool(value) => (Lane::Bool, value.into()),
            Primitive::Byte(value) => (Lane::Byte, value.into()),
            Primitive::Unsigned(value) => (Lane::Unsigned, value),
            Primitive::Signed(value) => (Lane::Signed, value as u64),
            Primitive::Nanos(value) => (Lane::Nanos, value),
            Primitive::Float(value) => (Lane::Float, value.to_bits()),
        }
    }

    /// How the lane's bits are read.
    #[inline(always)]
    pub fn form(self) -> Form {
        match self {
            Lane::Signed => Form::Signed,
            Lane::Float => Form::Float,
            _ => Form::Unsigned,
        }
    }

    /// The unit of the lane's values, if it has values.
    #[inline(always)]
    pub fn unit(self) -> Option<Unit> {
        match self {
            Lane::Count | Lane::Auxiliary => None,
            Lane::Bool => Some(Unit::Bool),
            Lane::Nanos => Some(Unit::Nanos),
            _ => Some(Unit::Plain),
        }
    }
}

/// The type of a shard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// This many plain counters.
    Counters(usize),
    Int,
    Float,
    /// With this many bounds.
    Histogram(usize),
    Keyed,
}

impl Layout {
    /// The layout of `lane` at a site of `kind` with this many bounds.
    #[inline(always)]
    pub fn new(kind: Kind, bounds: usize, lane: Lane) -> Layout {
        match (kind, lane) {
            (_, Lane::Auxiliary) => Layout::Counters(hooked_hits(Unit::Nanos) + 1),
            (Kind::Key, _) => Layout::Keyed,
            (Kind::Histogram, _) => Layout::Histogram(bounds),
            (_, Lane::Count) => Layout::Counters(1),
            (_, Lane::Bool) => Layout::Counters(2),
            (_, Lane::Byte) => Layout::Counters(256),
            (_, Lane::Float) => Layout::Float,
            (_, Lane::Unsigned | Lane::Signed | Lane::Nanos) => Layout::Int,
        }
    }

    /// The layout of `lane` at `site`.
    pub fn of(site: &Site, lane: Lane) -> Layout {
        Layout::new(site.declared.kind, site.declared.bounds.len(), lane)
    }

    /// The number of words.
    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Layout::Counters(len) => len,
            Layout::Int => IntShard::LEN,
            Layout::Float => FloatShard::LEN,
            Layout::Histogram(bounds) => histogram::len(bounds),
            Layout::Keyed => KeyedShard::LEN,
        }
    }

    /// For the owner of `table`: forgets all that its shard `words` holds.
    pub fn clear(self, words: &[Word], table: &Table) {
        match self {
            Layout::Counters(_) | Layout::Histogram(_) => word::clear(words),
            Layout::Int => IntShard::of(words).clear(),
            Layout::Float => FloatShard::of(words).clear(),
            Layout::Keyed => KeyedShard::of(words).clear(table),
        }
    }
}

/// The shard of `site` and `lane` in `block`, if it has been made.
pub fn shard_in<'a>(block: &'a [Word], site: &Site, lane: Lane) -> Option<(Layout, &'a [Word])> {
    let (offset, layout) = (site.offset(lane)?, Layout::of(site, lane));
    Some((layout, block.get(offset..offset + layout.len())?))
}
