//! Seeing as far into a value as its type allows, whether or not that has [`Census`].
//!
//! An expansion calls a method on [`Known`]. If the type lacks the trait, the compiler's search for the
//! method goes on through `Deref`: to [`Open`] for a [`Container`], and else to [`Unknown`]. The call
//! also passes closures that do the same again, which a container applies to what it holds.

use std::ops::Deref;

use super::{Census, Field};
use crate::api::site::At;

/// A type whose own length and blocks are known, whatever it holds.
pub trait Container {
    /// What it holds, or the keys of a map.
    type First: ?Sized;
    /// The values of a map, or else `()`.
    type Second: ?Sized;

    /// Does what [`Census::census`] does, and shows what it holds to the visitors.
    fn open<'a>(
        &'a self,
        field: &mut Field<'a>,
        first: impl Visitor<Self::First> + 'a,
        second: impl Visitor<Self::Second> + 'a,
    );
}

/// A way to see into a `T`.
pub trait Visitor<T: ?Sized>: Copy {
    /// Does what [`Census::census`] does.
    fn visit<'a>(self, value: &'a T, field: &mut Field<'a>);

    /// Records the length of a slice, and goes on to its items.
    #[inline]
    fn visit_slice<'a>(self, items: &'a [T], field: &mut Field<'a>)
    where
        Self: 'a,
        T: Sized,
    {
        field.length(items.len());
        field.items_by(items, self);
    }
}

/// The visitor for a type that has [`Census`].
#[derive(Clone, Copy)]
pub struct ByTrait;

impl<T: Census + ?Sized> Visitor<T> for ByTrait {
    #[inline]
    fn visit<'a>(self, value: &'a T, field: &mut Field<'a>) {
        value.census(field);
    }

    #[inline]
    fn visit_slice<'a>(self, items: &'a [T], field: &mut Field<'a>)
    where
        Self: 'a,
        T: Sized,
    {
        field.length(items.len());
        T::__census_of_slice(items, field);
    }
}

/// The visitor that an expansion writes as a closure.
pub type Visit<T> = for<'a> fn(&'a T, &mut Field<'a>);

impl<T: ?Sized> Visitor<T> for Visit<T> {
    fn visit<'a>(self, value: &'a T, field: &mut Field<'a>) {
        self(value, field);
    }
}

/// A value whose type may have [`Census`].
pub struct Known<'a, T: ?Sized>(Open<'a, T>);
/// A value whose type lacks it, and may be a [`Container`].
pub struct Open<'a, T: ?Sized>(Unknown<'a, T>);
/// A value whose type is neither.
pub struct Unknown<'a, T: ?Sized>(&'a T);

/// Starts the search for the way to see into `value`.
#[inline]
pub fn known<T: ?Sized>(value: &T) -> Known<'_, T> {
    Known(Open(Unknown(value)))
}

impl<'a, T: Census + ?Sized> Known<'a, T> {
    #[inline]
    pub fn visit(&self, field: &mut Field<'a>) {
        self.0.0.0.census(field);
    }

    #[inline]
    pub fn visit_with(&self, field: &mut Field<'a>, _: Visit<()>, _: Visit<()>) {
        self.visit(field);
    }
}

impl<'a, T: Container + ?Sized> Open<'a, T> {
    pub fn visit(&self, field: &mut Field<'a>) {
        self.visit_with(field, |first, field| field.opaque(first), |it, field| field.opaque(it));
    }

    pub fn visit_with(
        &self,
        field: &mut Field<'a>,
        first: Visit<T::First>,
        second: Visit<T::Second>,
    ) {
        self.0.0.open(field, first, second);
    }
}

impl<'a, T: ?Sized> Unknown<'a, T> {
    pub fn visit(&self, field: &mut Field<'a>) {
        field.opaque(self.0);
    }

    pub fn visit_with(&self, field: &mut Field<'a>, _: Visit<()>, _: Visit<()>) {
        self.visit(field);
    }
}

impl<'a, T: ?Sized> Deref for Known<'a, T> {
    type Target = Open<'a, T>;

    fn deref(&self) -> &Open<'a, T> {
        &self.0
    }
}

impl<'a, T: ?Sized> Deref for Open<'a, T> {
    type Target = Unknown<'a, T>;

    fn deref(&self) -> &Unknown<'a, T> {
        &self.0
    }
}

/// The argument of `census!`. Each call of `referent` takes one reference off its type, if it has one.
pub struct Root<'a, T: ?Sized>(Bare<'a, T>);
/// The argument of `census!`, which is no reference.
pub struct Bare<'a, T: ?Sized>(&'a T);

/// Starts taking the references off `value`.
pub fn root<T: ?Sized>(value: &T) -> Root<'_, T> {
    Root(Bare(value))
}

impl<'a, T: ?Sized> Root<'a, &T> {
    pub fn referent(&self) -> Root<'a, T> {
        root(*self.0.0)
    }
}

impl<'a, T: ?Sized> Root<'a, &mut T> {
    pub fn referent(&self) -> Root<'a, T> {
        root(&**self.0.0)
    }
}

impl<'a, T: ?Sized> Bare<'a, T> {
    pub fn referent(&self) -> Root<'a, T> {
        root(self.0)
    }

    /// Takes the census.
    pub fn take<const INLINED: bool>(&self, at: At<INLINED>, visit: Visit<T>) {
        Field::take_census(at.0, self.0, visit);
    }
}

impl<'a, T: ?Sized> Deref for Root<'a, T> {
    type Target = Bare<'a, T>;

    fn deref(&self) -> &Bare<'a, T> {
        &self.0
    }
}
