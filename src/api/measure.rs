//! What `#[vprof::values]` records of an argument or a result, which depends on its type.
//!
//! The attribute sees only tokens, so the compiler's search for a method makes the choice.
//! [`measure`] gives an [`AsValue`], which dereferences to an [`AsContainer`], which dereferences to
//! [`PassedOver`]. Each has a method `vprof_record`, and the first whose bound the type meets is
//! called. The prefix keeps the traits in scope at the call from taking part.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;
use std::task::Poll;

use super::function::{Watched, Watcher};
use super::site::At;
use super::value::value;
use crate::stats::sample::Value;

/// Starts the search for the way to record `subject`.
#[inline(always)]
pub fn measure<T: ?Sized>(subject: &T) -> AsValue<'_, T> {
    AsValue(AsContainer(subject))
}

/// The first choice: the value itself.
pub struct AsValue<'a, T: ?Sized>(AsContainer<'a, T>);

/// The second choice: a length, or whether there is a `Some` or an `Ok`.
pub struct AsContainer<'a, T: ?Sized>(&'a T);

/// The last choice: nothing.
pub struct PassedOver;

impl<T: Value + ?Sized> AsValue<'_, T> {
    /// Records the value at the first site. The second is for a length.
    #[inline(always)]
    pub fn vprof_record<const INLINED: bool>(&self, at: At<INLINED>, _: At<INLINED>) {
        value(self.0.0, at);
    }
}

impl<T: Container + ?Sized> AsContainer<'_, T> {
    /// Records a rate at the first site, or a length at the second.
    #[inline(always)]
    pub fn vprof_record<const INLINED: bool>(&self, rate: At<INLINED>, length: At<INLINED>) {
        self.0.record(rate, length);
    }
}

impl PassedOver {
    /// Records nothing.
    #[inline(always)]
    pub fn vprof_record<const INLINED: bool>(&self, _: At<INLINED>, _: At<INLINED>) {}
}

impl<'a, T: ?Sized> Deref for AsValue<'a, T> {
    type Target = AsContainer<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: ?Sized> Deref for AsContainer<'_, T> {
    type Target = PassedOver;

    #[inline(always)]
    fn deref(&self) -> &PassedOver {
        &PassedOver
    }
}

/// A type of the standard library that can be measured without running any of the user's code.
pub trait Container {
    /// Records a rate at the first site, or a length at the second.
    fn record<const INLINED: bool>(&self, rate: At<INLINED>, length: At<INLINED>);
}

/// Implements `Container` for each type with one body.
macro_rules! containers {
    (|$this:ident, $rate:pat_param, $length:pat_param| $body:block for $([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> Container for $type {
            #[inline(always)]
            fn record<const INLINED: bool>(&self, $rate: At<INLINED>, $length: At<INLINED>) {
                let $this = self;
                $body
            }
        }
    )*};
}

containers!(|option, rate, _| { value(option.is_some(), rate); } for [T] Option<T>);
containers!(|result, rate, _| { value(result.is_ok(), rate); } for [T, E] Result<T, E>);
containers!(|items, _, length| { value(items.len(), length); } for
    [] str, [] String, [] Cow<'_, str>, [T] [T], [T] Vec<T>, [T: Clone] Cow<'_, [T]>,
    [T] VecDeque<T>, [T] LinkedList<T>, [T] BinaryHeap<T>,
    [T] BTreeSet<T>, [K, V] BTreeMap<K, V>, [T, S] HashSet<T, S>, [K, V, S] HashMap<K, V, S>);
containers!(|pointer, rate, length| { T::record(pointer, rate, length) } for
    [T: Container + ?Sized] &T, [T: Container + ?Sized] &mut T, [T: Container + ?Sized] Box<T>,
    [T: Container + ?Sized] Rc<T>, [T: Container + ?Sized] Arc<T>);

/// Gives a function's result to `record`, and returns it.
#[inline(always)]
pub fn returned<T, R: Fn(&T)>(record: R, result: T) -> T {
    record(&result);
    result
}

/// [`returned`] for a body that has been moved into a closure.
#[inline(always)]
pub fn returned_by<T, R: Fn(&T), B: FnOnce() -> T>(record: R, body: B) -> T {
    returned(record, body())
}

/// [`returned`] for a body that has been moved into a future.
#[inline(always)]
pub fn observed<T, R: Fn(&T), F: Future<Output = T>>(record: R, body: F) -> Watched<F, Output<R>> {
    Watched::new(body, Output(record))
}

/// Gives the output of a future to a function.
pub struct Output<R>(R);

impl<T, R: Fn(&T)> Watcher<T> for Output<R> {
    #[inline(always)]
    fn watch(&mut self, poll: impl FnOnce() -> Poll<T>) -> Poll<T> {
        poll().map(|output| returned(&self.0, output))
    }
}
