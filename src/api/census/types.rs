//! What the derive calls, to count a struct or an enum and to move among its fields.

use std::any::type_name;

use super::Field;
use super::fallback::Visit;
use crate::record::census::{Members, RowId, Step, TypeKey};

/// A struct or an enum that the census is inside of.
#[derive(Clone, Copy)]
pub struct Inside {
    own: RowId,
    /// The row of the field in which it was found.
    outer: RowId,
}

impl Inside {
    /// Counts `value`. `declaration` is a static that no other type's code has, and `describe` lists
    /// the members of the type.
    #[inline]
    pub fn enter<T: ?Sized>(
        field: &mut Field<'_>,
        value: &T,
        declaration: &'static u8,
        describe: &dyn Fn(&mut Members<'_>),
    ) -> Inside {
        let (key, size) = (TypeKey { name: type_name::<T>(), declaration }, size_of_val(value));
        let own = field.walk.type_row(field.row, key, size, describe);
        field.walk.rows[own].add_instance(size);
        Inside { own, outer: field.row }
    }

    /// Counts the variant with this index.
    #[inline]
    pub fn variant(self, field: &mut Field<'_>, index: usize) {
        field.walk.rows[self.own].variants[index].count += 1;
    }

    /// Moves to the field with this index among all those of the type.
    #[inline]
    pub fn member(self, field: &mut Field<'_>, index: usize) {
        field.at(self.own + 1 + index);
    }

    /// Moves back to the field in which the value was found.
    #[inline]
    pub fn leave(self, field: &mut Field<'_>) {
        field.row = self.outer;
    }
}

/// Goes on to the member of a tuple at this `position`.
#[inline]
pub fn tuple_member<'a, T: ?Sized>(
    field: &mut Field<'a>,
    position: u8,
    value: &'a T,
    visit: Visit<T>,
) {
    field.inside(Step::Member(position), value, visit);
}
