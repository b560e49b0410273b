//! The place in a census at which a value is found.
//!
//! The walk is recursive, which is quick, up to [`DEPTH_LIMIT`]. What lies deeper is put off until the
//! stack has unwound, so no chain is too long for it.

use core::fmt;
use core::marker::PhantomData;
#[cfg(feature = "enabled")]
use std::any::type_name;
#[cfg(feature = "enabled")]
use std::panic::{self, AssertUnwindSafe};

#[cfg(feature = "std")]
use super::Census;
#[cfg(feature = "enabled")]
use super::fallback::{ByTrait, Visitor};
#[cfg(feature = "enabled")]
use crate::record::census::{self, ROOT, Row, RowId, Step, Walk};
#[cfg(feature = "enabled")]
use crate::record::site::Site;
#[cfg(feature = "enabled")]
use crate::stats::census::{Amount, Shape};

/// The pointers and collections that can be open on the stack at once.
#[cfg(feature = "enabled")]
const DEPTH_LIMIT: u32 = 32;

#[cfg(feature = "enabled")]
type Work<'a> = Box<dyn FnOnce(&mut Field<'a>) + 'a>;

/// The field in which a census has found a value, for that value's [`Census`](crate::Census) to fill in.
///
/// All values of one field add to one row of the report. `'a` is how long the value stays borrowed:
/// the census may look at what it is handed after the call has returned.
pub struct Field<'a> {
    #[cfg(feature = "enabled")]
    pub(super) walk: &'a mut Walk,
    #[cfg(feature = "enabled")]
    pub(super) row: RowId,
    #[cfg(feature = "enabled")]
    depth: u32,
    /// The work that has been put off. The last is done first.
    #[cfg(feature = "enabled")]
    pub(super) later: Vec<Work<'a>>,
    /// The address and the size of the value that the census was given.
    #[cfg(feature = "enabled")]
    root: (usize, usize),
    /// Gives the type the same variance and traits in every build.
    marker: PhantomData<(*mut &'a (), &'a mut dyn FnMut())>,
}

// Without `std`, a `String` or a `Vec` lacks the trait. Probes are off then, so no bound is needed.
impl<'a> Field<'a> {
    /// Records the length of a collection.
    #[inline]
    pub fn length(&mut self, len: usize) {
        when_enabled!({ self.counters().add_length(len) } else (len))
    }

    /// Records a block of `size` bytes on the heap, of which the value has `used` so many. A size of 0
    /// is no block.
    #[inline]
    pub fn block(&mut self, size: usize, used: usize) {
        when_enabled!({ self.blocks(usize::from(size > 0), size, size.saturating_sub(used)) } else (size, used))
    }

    /// Records the length of a string or of bytes, and whether they repeat. It keeps only a hash of them.
    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.length(bytes.len());
        when_enabled!({ self.counters().add_text(bytes) } else ())
    }

    /// Goes on to a value that stands for this one, such as the target of a pointer.
    #[inline]
    pub fn value<
        #[cfg(feature = "std")] T: Census + ?Sized,
        #[cfg(not(feature = "std"))] T: ?Sized,
    >(
        &mut self,
        value: &'a T,
    ) {
        when_enabled!({ self.value_by(value, ByTrait) } else (value))
    }

    /// Goes on to the items of a collection, which have the row `field[]`.
    #[inline]
    pub fn items<#[cfg(feature = "std")] T: Census + 'a, #[cfg(not(feature = "std"))] T: 'a>(
        &mut self,
        items: impl IntoIterator<Item = &'a T> + 'a,
    ) {
        when_enabled!({ self.items_by(items, ByTrait) } else (items))
    }

    /// Goes on to the entries of a map, which have the rows `field[].key` and `field[].value`.
    #[inline]
    pub fn entries<
        #[cfg(feature = "std")] K: Census + 'a,
        #[cfg(feature = "std")] V: Census + 'a,
        #[cfg(not(feature = "std"))] K: 'a,
        #[cfg(not(feature = "std"))] V: 'a,
    >(
        &mut self,
        entries: impl IntoIterator<Item = (&'a K, &'a V)> + 'a,
    ) {
        when_enabled!({ self.entries_by(entries, ByTrait, ByTrait) } else (entries))
    }

    /// Records a pointer to a block that others may share, and says whether it is the first to that
    /// block in this census. Only then should the caller record the block, and go on to what is in it.
    #[inline]
    #[must_use]
    pub fn is_first_pointer_to<T: ?Sized>(&mut self, block: *const T) -> bool {
        when_enabled!({ self.walk.share(self.row, block.addr()) } else (block) { false })
    }
}

/// What the containers of `std` use, and those that `cargo vprof` knows.
#[cfg(feature = "enabled")]
#[doc(hidden)]
impl<'a> Field<'a> {
    #[inline]
    pub fn blocks(&mut self, count: usize, bytes: usize, spare: usize) {
        let amounts = &mut self.counters().amounts;
        amounts.add(Amount::Blocks, count as u64);
        amounts.add(Amount::HeapBytes, bytes as u64);
        amounts.add(Amount::SpareBytes, spare as u64);
    }

    /// [`blocks`](Field::blocks) whose size follows from what is known of the container's insides.
    pub fn estimated_blocks(&mut self, count: usize, bytes: usize, spare: usize) {
        self.blocks(count, bytes, spare);
        self.counters().amounts.add(Amount::EstimatedBytes, bytes as u64);
    }

    /// The block of a vector of `items`.
    #[inline]
    pub fn buffer<T>(&mut self, capacity: usize, items: &[T]) {
        self.block(capacity * size_of::<T>(), size_of_val(items));
    }

    /// The block of a hash table that has `room` for so many more of `T`.
    pub fn hash_table<T>(&mut self, bytes: usize, room: usize) {
        self.blocks(usize::from(bytes > 0), bytes, room * size_of::<T>());
    }

    #[inline]
    pub fn value_by<T: ?Sized>(&mut self, value: &'a T, visitor: impl Visitor<T> + 'a) {
        self.descend(move |field| visitor.visit(value, field));
    }

    #[inline]
    pub fn items_by<T: 'a>(
        &mut self,
        items: impl IntoIterator<Item = &'a T> + 'a,
        visitor: impl Visitor<T> + 'a,
    ) {
        // They hold nothing, and a vector can have 2^64 of them.
        if size_of::<T>() == 0 {
            return;
        }
        self.descend(move |field| {
            let (outer, mut row) = (field.row, None);
            for item in items {
                let row = *row.get_or_insert_with(|| field.inner_row(outer, Step::Item, item));
                visitor.visit(item, field.at(row));
            }
            field.row = outer;
        });
    }

    #[inline]
    pub fn entries_by<K: 'a, V: 'a>(
        &mut self,
        entries: impl IntoIterator<Item = (&'a K, &'a V)> + 'a,
        of_keys: impl Visitor<K> + 'a,
        of_values: impl Visitor<V> + 'a,
    ) {
        self.descend(move |field| {
            for (key, value) in entries {
                field.inside(Step::Key, key, of_keys);
                field.inside(Step::Value, value, of_values);
            }
        });
    }

    /// Counts a value that the census cannot see into.
    pub fn opaque<T: ?Sized>(&mut self, value: &T) {
        if size_of_val(value) > 0 {
            self.counters().amounts.add(Amount::Opaque, 1);
            self.counters().opaque_type = type_name::<T>();
        }
    }
}

#[cfg(feature = "enabled")]
impl<'a> Field<'a> {
    /// Takes a census of `value` at `site`.
    pub(super) fn take_census<T: ?Sized>(site: &'static Site, value: &T, visitor: impl Visitor<T>) {
        census::take(site, (type_name::<T>(), size_of_val(value)), &mut |walk| {
            Field::new(walk, ROOT, extent(value)).finish(&mut |field| visitor.visit(value, field));
        });
    }

    fn new(walk: &'a mut Walk, row: RowId, root: (usize, usize)) -> Field<'a> {
        Field { walk, row, depth: 0, later: Vec::new(), root, marker: PhantomData }
    }

    /// Does `first`, and then all that has been put off.
    fn finish(mut self, first: &mut dyn FnMut(&mut Field<'a>)) {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            first(&mut self);
            while let Some(work) = self.later.pop() {
                work(&mut self);
            }
        }));
        // An implementation of the trait has panicked. Had the guards been dropped while the stack
        // unwound, they would have poisoned their locks.
        if let Err(panic) = outcome {
            drop(self);
            panic::resume_unwind(panic);
        }
    }

    #[inline]
    pub(super) fn counters(&mut self) -> &mut Row {
        &mut self.walk.rows[self.row]
    }

    /// Moves to `row`, and counts a value there.
    #[inline]
    pub(super) fn at(&mut self, row: RowId) -> &mut Field<'a> {
        self.row = row;
        self.counters().count += 1;
        self
    }

    #[inline]
    fn inner_row<T: ?Sized>(&mut self, outer: RowId, step: Step, value: &T) -> RowId {
        self.walk.inner_row(outer, step, (type_name::<T>(), size_of_val(value)))
    }

    /// Goes on to a part of this value that has a row of its own.
    #[inline]
    pub(super) fn inside<T: ?Sized>(&mut self, step: Step, value: &'a T, visitor: impl Visitor<T>) {
        let outer = self.row;
        let row = self.inner_row(outer, step, value);
        visitor.visit(value, self.at(row));
        self.row = outer;
    }

    /// Records whether there is a `value`, and goes on to it.
    #[inline]
    pub(super) fn optional<T>(
        &mut self,
        shape: Shape,
        value: Option<&'a T>,
        visitor: impl Visitor<T>,
    ) {
        self.counters().add_flag(shape, value.is_some());
        if let Some(value) = value {
            self.inside(Step::Present, value, visitor);
        }
    }

    /// Goes on to a copy, which does not live for as long as the census.
    pub(super) fn temporary<T>(&mut self, value: T, visitor: impl Visitor<T>) {
        let value = &value;
        Field::new(self.walk, self.row, self.root).finish(&mut |field| visitor.visit(value, field));
    }

    /// Whether `value` is the one that the census was given. A cycle can lead back to it.
    pub(super) fn is_root<T: ?Sized>(&self, value: &T) -> bool {
        extent(value) == self.root
    }

    /// Does `work` in this row, now or later.
    #[inline]
    fn descend(&mut self, work: impl FnOnce(&mut Field<'a>) + 'a) {
        if self.depth < DEPTH_LIMIT {
            self.depth += 1;
            work(self);
            self.depth -= 1;
        } else {
            let row = self.row;
            self.later.push(Box::new(move |field| {
                field.row = row;
                work(field);
            }));
        }
    }
}

#[cfg(feature = "enabled")]
fn extent<T: ?Sized>(value: &T) -> (usize, usize) {
    (core::ptr::from_ref(value).addr(), size_of_val(value))
}

impl Drop for Field<'_> {
    /// Work that was put off may borrow from a guard, which is earlier in the list.
    fn drop(&mut self) {
        when_enabled!({ while self.later.pop().is_some() {} } else ())
    }
}

impl fmt::Debug for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Field").finish_non_exhaustive()
    }
}
