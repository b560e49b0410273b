//! What one census counts while it walks a value.
//!
//! A walk has its counters to itself, and adds them to the thread's shard when it ends. They are on the
//! global allocator: the thread is muted meanwhile, so a probed allocator records nothing of them.

mod numbers;
mod row;
mod texts;

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};
use std::ptr;

pub use row::{Row, Step};

use super::shard::CensusRows;
use super::site::Site;
use super::{heap, thread};
use crate::stats::census::{Amount, Shape, VariantCount};
use crate::stats::distinct::folded_product;
use crate::stats::key::MIX;

/// An index into [`Walk::rows`].
pub type RowId = usize;

/// The row of the value that the census was given.
pub const ROOT: RowId = 0;

/// What tells a type from all others: its name, and a static that belongs to its declaration.
#[derive(Clone, Copy)]
pub struct TypeKey {
    pub name: &'static str,
    pub declaration: &'static u8,
}

/// The counters of one census.
pub struct Walk {
    /// The row of a type is followed by those of its fields.
    pub rows: Vec<Row>,
    types: HashMap<(&'static str, *const u8), RowId>,
    /// The address of each shared block, and the first row that pointed to it.
    shared: HashMap<usize, RowId, Mixing>,
    /// The other rows that pointed to each.
    also_pointing: HashSet<(usize, RowId), Mixing>,
}

/// Gives `walk` new counters, and records what it has counted at `site`. `root` is the name and the
/// size of the value's type.
pub fn take(site: &'static Site, root: (&'static str, usize), walk: &mut dyn FnMut(&mut Walk)) {
    struct Unmute;
    impl Drop for Unmute {
        fn drop(&mut self) {
            thread::set_muted(false);
        }
    }
    if !thread::records(site) {
        return;
    }
    thread::set_muted(true);
    let _unmute = Unmute;
    let mut counters = Walk {
        rows: vec![Row::new(row::Origin::Root, root)],
        types: HashMap::new(),
        shared: HashMap::default(),
        also_pointing: HashSet::default(),
    };
    counters.rows[ROOT].count = 1;
    let live_bytes = heap::live_bytes(thread::batches()).unwrap_or(0);
    counters.rows[ROOT].amounts.add(Amount::LiveBytes, live_bytes);
    walk(&mut counters);
    let rows: CensusRows = row::finish(counters.rows, site.name());
    thread::write_shard(&site.slots.census, |entry, memory| {
        entry.shared.add(&rows, &mut memory.arena);
    });
}

impl Walk {
    /// The row of a type that is found in the row `field`. `describe` lists its variants and fields.
    #[inline]
    pub fn type_row(
        &mut self,
        field: RowId,
        key: TypeKey,
        size: usize,
        describe: &dyn Fn(&mut Members<'_>),
    ) -> RowId {
        match self.rows[field].last_type {
            Some((last, row))
                if ptr::eq(last.name, key.name) && ptr::eq(last.declaration, key.declaration) =>
            {
                row
            }
            _ => self.find_type_row(field, key, size, describe),
        }
    }

    #[cold]
    fn find_type_row(
        &mut self,
        field: RowId,
        key: TypeKey,
        size: usize,
        describe: &dyn Fn(&mut Members<'_>),
    ) -> RowId {
        let rows = &mut self.rows;
        let row = *self.types.entry((key.name, key.declaration)).or_insert_with(|| {
            let owner = rows.len();
            rows.push(Row::new(row::Origin::Type, (key.name, size)));
            rows[owner].shape = Shape::Struct;
            describe(&mut Members { rows, owner, variant: None });
            owner
        });
        self.rows[field].last_type = Some((key, row));
        row
    }

    /// The row for what `step` leads to from `parent`. `of` gives the name and the size of its type.
    #[inline]
    pub fn inner_row(&mut self, parent: RowId, step: Step, of: (&'static str, usize)) -> RowId {
        match self.rows[parent].inner.iter().find(|(known, _)| *known == step) {
            Some(&(_, row)) => row,
            None => self.new_inner_row(parent, step, of),
        }
    }

    #[cold]
    fn new_inner_row(&mut self, parent: RowId, step: Step, of: (&'static str, usize)) -> RowId {
        // A container that holds itself, and implements the trait by hand, would get a row for each level.
        let mut outer = std::iter::successors(Some(parent), |&row| self.rows[row].parent());
        let is_same = |row: &Row| row.step() == Some(step) && row.type_name == of.0;
        let row = outer.find(|&row| is_same(&self.rows[row])).unwrap_or_else(|| {
            self.rows.push(Row::new(row::Origin::Inside(parent, step), of));
            self.rows.len() - 1
        });
        self.rows[parent].inner.push((step, row));
        row
    }

    /// Counts a pointer in `row` to the shared block at `address`, and says whether it is the first.
    pub fn share(&mut self, row: RowId, address: usize) -> bool {
        let known = self.shared.len();
        let first_row = *self.shared.entry(address).or_insert(row);
        let is_first = self.shared.len() > known;
        let is_new_here =
            is_first || (first_row != row && self.also_pointing.insert((address, row)));
        self.rows[row].amounts.add(Amount::Pointers, 1);
        self.rows[row].amounts.add(Amount::Pointees, is_new_here.into());
        is_first
    }
}

/// Takes the variants and the fields of a type, in the order of their declaration.
pub struct Members<'w> {
    rows: &'w mut Vec<Row>,
    owner: RowId,
    variant: Option<&'static str>,
}

impl Members<'_> {
    /// Adds a variant, to which the next fields belong.
    pub fn variant(&mut self, name: &'static str) {
        self.variant = Some(name);
        let owner = &mut self.rows[self.owner];
        owner.shape = Shape::Enum;
        owner.field_bytes = 0;
        owner.variants.push(VariantCount { name: name.to_owned(), ..VariantCount::default() });
    }

    /// Adds a field of a variant.
    pub fn field<T>(&mut self, name: &'static str) {
        self.add(name, (std::any::type_name::<T>(), size_of::<T>()));
    }

    /// Adds a field of a struct, whose last one may have no size but that of its value.
    pub fn field_of<T: ?Sized>(&mut self, name: &'static str, value: &T) {
        self.add(name, (std::any::type_name::<T>(), size_of_val(value)));
    }

    fn add(&mut self, name: &'static str, of: (&'static str, usize)) {
        let origin = row::Origin::Field { owner: self.owner, variant: self.variant, name };
        self.rows.push(Row::new(origin, of));
        let owner = &mut self.rows[self.owner];
        owner.field_bytes += of.1 as u64;
        if let Some(variant) = owner.variants.last_mut() {
            variant.size = owner.field_bytes;
        }
    }
}

/// PERF: the keys are addresses and hashes, on which SipHash would spend most of a census.
type Mixing = BuildHasherDefault<Mixer>;

#[derive(Default)]
struct Mixer(u64);

impl Hasher for Mixer {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = folded_product(self.0 ^ word, MIX);
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }
}
