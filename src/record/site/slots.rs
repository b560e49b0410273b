//! A site's slots. A *slot* holds the offset at which every shelf keeps one shard of the site.
//!
//! A site has a slot for each type of shard, and uses only those that its hits need. That is mostly one,
//! but a site in generic code can see values of several types.

use crate::record::memory::{Block, Counter, Slot};
use crate::record::shard::{
    AuxShard, BlockShard, CensusShard, CountShard, FloatShard, HistogramShard, IntShard, KeyShard,
    NoValues, PairShard, Shard, SharedShelf, TallyShard,
};
use crate::stats::recorded::Recorded;
use crate::stats::series::Unit;
use crate::stats::summary::Totals;

/// Under Miri probes record nothing, since its leak check would report their memory.
const IS_ENABLED: bool = !cfg!(miri);

/// A slot for each type of value, with shards for `u64`, `i64` and `f64`.
pub struct SlotsByType<U, S, F> {
    pub bools: Slot<U>,
    pub unsigned: Slot<U>,
    pub nanos: Slot<U>,
    pub signed: Slot<S>,
    pub floats: Slot<F>,
}

impl<U: Shard, S: Shard, F: Shard> SlotsByType<U, S, F> {
    const fn new() -> Self {
        SlotsByType {
            bools: Slot::new(IS_ENABLED),
            unsigned: Slot::new(IS_ENABLED),
            nanos: Slot::new(IS_ENABLED),
            signed: Slot::new(IS_ENABLED),
            floats: Slot::new(IS_ENABLED),
        }
    }

    fn all(&self) -> [(&dyn AnySlot, Unit); 5] {
        [
            (&self.bools, Unit::Bool),
            (&self.unsigned, Unit::Plain),
            (&self.nanos, Unit::Nanos),
            (&self.signed, Unit::Plain),
            (&self.floats, Unit::Plain),
        ]
    }
}

/// Evaluates `$body` with the one of `$slots` that suits `$primitive`, and with the value for it.
macro_rules! with_slot {
    ($slots:expr, $primitive:expr, |$slot:ident, $value:ident| $body:expr) => {{
        use $crate::stats::sample::Primitive;
        let slots: &$crate::record::site::SlotsByType<_, _, _> = &$slots;
        match $primitive {
            Primitive::Bool(value) => with_slot!(@ $slot $value, &slots.bools, u64::from(value), $body),
            Primitive::Byte(value) => with_slot!(@ $slot $value, &slots.unsigned, u64::from(value), $body),
            Primitive::Unsigned(value) => with_slot!(@ $slot $value, &slots.unsigned, value, $body),
            Primitive::Nanos(value) => with_slot!(@ $slot $value, &slots.nanos, value, $body),
            Primitive::Signed(value) => with_slot!(@ $slot $value, &slots.signed, value, $body),
            Primitive::Float(value) => with_slot!(@ $slot $value, &slots.floats, value, $body),
        }
    }};
    (@ $slot:ident $value:ident, $found:expr, $converted:expr, $body:expr) => {{
        let ($slot, $value) = ($found, $converted);
        $body
    }};
}
pub(in crate::record) use with_slot;

/// All slots of a site. They are disabled while it is paused or stopped.
pub struct Slots {
    pub count: Slot<CountShard>,
    pub bools: Slot<[Counter; 2]>,
    pub bytes: Slot<[Counter; 256]>,
    pub unsigned: Slot<TallyShard<u64>>,
    pub nanos: Slot<TallyShard<u64>>,
    pub signed: Slot<TallyShard<i64>>,
    pub floats: Slot<FloatShard>,
    pub auxiliary: Slot<AuxShard>,
    pub pairs: Slot<PairShard>,
    pub blocks: Slot<BlockShard>,
    pub census: Slot<CensusShard>,
    pub keys: Slot<KeyShard<NoValues>>,
    pub keyed: SlotsByType<KeyShard<IntShard<u64>>, KeyShard<IntShard<i64>>, KeyShard<FloatShard>>,
    pub bounded: SlotsByType<HistogramShard<u64>, HistogramShard<i64>, HistogramShard<f64>>,
}

impl Slots {
    /// The slots of a site that has had no hit.
    #[expect(clippy::declare_interior_mutable_const, reason = "each use is to be a new site's")]
    pub const NEW: Slots = Slots {
        count: Slot::new(IS_ENABLED),
        bools: Slot::new(IS_ENABLED),
        bytes: Slot::new(IS_ENABLED),
        unsigned: Slot::new(IS_ENABLED),
        nanos: Slot::new(IS_ENABLED),
        signed: Slot::new(IS_ENABLED),
        floats: Slot::new(IS_ENABLED),
        auxiliary: Slot::new(IS_ENABLED),
        pairs: Slot::new(IS_ENABLED),
        blocks: Slot::new(IS_ENABLED),
        census: Slot::new(IS_ENABLED),
        keys: Slot::new(IS_ENABLED),
        keyed: SlotsByType::new(),
        bounded: SlotsByType::new(),
    };

    /// Each slot, with the unit of its values.
    fn all(&self) -> impl Iterator<Item = (&dyn AnySlot, Unit)> {
        let single: [(&dyn AnySlot, Unit); 12] = [
            (&self.count, Unit::Plain),
            (&self.bools, Unit::Bool),
            (&self.bytes, Unit::Plain),
            (&self.unsigned, Unit::Plain),
            (&self.nanos, Unit::Nanos),
            (&self.signed, Unit::Plain),
            (&self.floats, Unit::Plain),
            (&self.auxiliary, Unit::Plain),
            (&self.pairs, Unit::Plain),
            (&self.blocks, Unit::Plain),
            (&self.census, Unit::Plain),
            (&self.keys, Unit::Plain),
        ];
        single.into_iter().chain(self.keyed.all()).chain(self.bounded.all())
    }

    /// Each slot that has had a hit, with the unit of its values.
    pub fn used(&self) -> impl Iterator<Item = (&dyn AnySlot, Unit)> {
        self.all().filter(|(slot, _)| slot.is_used())
    }

    /// Lets hits through, or keeps them out.
    pub fn set_enabled(&self, is_enabled: bool) {
        self.all().for_each(|(slot, _)| slot.set_enabled(is_enabled && IS_ENABLED));
    }
}

/// A slot of any type of shard. [`Slot`] and [`Shard`] describe these functions.
pub trait AnySlot {
    fn is_used(&self) -> bool;
    fn set_enabled(&self, is_enabled: bool);
    fn clear(&self, block: &Block);
    fn read(&self, shelves: &[&SharedShelf], unit: Unit, recorded: &mut Recorded);
    fn count(&self, shelf: &SharedShelf) -> u64;
    fn totals(&self, shelf: &SharedShelf) -> Totals;
    fn key_records(&self, shelf: &SharedShelf) -> usize;
}

impl<S: Shard> AnySlot for Slot<S> {
    fn is_used(&self) -> bool {
        Slot::is_used(self)
    }

    fn set_enabled(&self, is_enabled: bool) {
        Slot::set_enabled(self, is_enabled);
    }

    fn clear(&self, block: &Block) {
        block.get(self).inspect(|entry| entry.shared.clear(&entry.cache));
    }

    fn read(&self, shelves: &[&SharedShelf], unit: Unit, recorded: &mut Recorded) {
        S::read(shelves.iter().filter_map(|shelf| shelf.get(self)), unit, recorded);
    }

    fn count(&self, shelf: &SharedShelf) -> u64 {
        shelf.get(self).map_or(0, S::count)
    }

    fn totals(&self, shelf: &SharedShelf) -> Totals {
        shelf.get(self).map(S::totals).unwrap_or_default()
    }

    fn key_records(&self, shelf: &SharedShelf) -> usize {
        shelf.get(self).map_or(0, S::key_records)
    }
}
