//! [`Census`] for the types that hold a fixed number of others: options, tuples, pointers, cells and locks.

use core::cell::{Cell, OnceCell, RefCell};
use core::cmp::Reverse;
use core::num::{Saturating, Wrapping};
use core::ops::{Range, RangeInclusive};
#[cfg(feature = "std")]
use std::{
    borrow::Cow,
    pin::Pin,
    rc::Rc,
    sync::{Arc, Mutex, OnceLock, RwLock},
};

use super::{Census, Field};
#[cfg(feature = "enabled")]
use super::{
    block_sizes,
    fallback::{ByTrait, Visitor},
    guards::unless_held,
};
#[cfg(feature = "enabled")]
use crate::{record::census::Step, stats::census::Shape};

containers! {
    [T] [T], of T => |items, field, item| item.visit_slice(items, field);
    [T, const N: usize] [T; N], of T => |items, field, item| item.visit_slice(items, field);

    [T] Option<T>, of T => |option, field, it| field.optional(Shape::Option, option.as_ref(), it);
    [T] OnceCell<T>, of T => |cell, field, it| field.optional(Shape::Option, cell.get(), it);
    [T, E] Result<T, E>, of T, E => |result, field, ok, err| {
        field.counters().add_flag(Shape::Result, result.is_ok());
        match result {
            Ok(value) => field.inside(Step::Ok, value, ok),
            Err(error) => field.inside(Step::Err, error, err),
        }
    };

    [A, B] (A, B), of A, B => |pair, field, first, second| {
        field.inside(Step::Member(0), &pair.0, first);
        field.inside(Step::Member(1), &pair.1, second);
    };
    [T] Range<T>, of T => |range, field, bound| {
        field.inside(Step::Start, &range.start, bound);
        field.inside(Step::End, &range.end, bound);
    };
    [T] RangeInclusive<T>, of T => |range, field, bound| {
        field.inside(Step::Start, range.start(), bound);
        field.inside(Step::End, range.end(), bound);
    };

    [T] Reverse<T>, of T => |wrapper, field, it| it.visit(&wrapper.0, field);
    [T] Wrapping<T>, of T => |wrapper, field, it| it.visit(&wrapper.0, field);
    [T] Saturating<T>, of T => |wrapper, field, it| it.visit(&wrapper.0, field);
    [T: Copy] Cell<T>, of T => |cell, field, it| field.temporary(cell.get(), it);
    [T: ?Sized] RefCell<T>, of T => |cell, field, it| field.guarded(cell.try_borrow().ok(), it);
}

#[cfg(feature = "std")]
containers! {
    [T: ?Sized] Box<T>, of T => |pointer, field, it| field.boxed(&**pointer, it);
    [T: ?Sized] Rc<T>, of T => |pointer, field, it| field.counted(&**pointer, it);
    [T: ?Sized] Arc<T>, of T => |pointer, field, it| field.counted(&**pointer, it);
    [T: ?Sized] Pin<Box<T>>, of T => |pointer, field, it| field.boxed(&**pointer, it);
    [T: ?Sized] Pin<Rc<T>>, of T => |pointer, field, it| field.counted(&**pointer, it);
    [T: ?Sized] Pin<Arc<T>>, of T => |pointer, field, it| field.counted(&**pointer, it);

    [T: ?Sized] Mutex<T>, of T => |lock, field, it| field.guarded(unless_held(lock.try_lock()), it);
    [T: ?Sized] RwLock<T>, of T => |lock, field, it| field.guarded(unless_held(lock.try_read()), it);
    [T] OnceLock<T>, of T => |cell, field, it| field.optional(Shape::Option, cell.get(), it);
    [B: ToOwned + ?Sized] Cow<'_, B>, of B::Owned => |cow, field, it| {
        field.optional(Shape::Cow, if let Cow::Owned(owned) = cow { Some(owned) } else { None }, it);
    };
}

#[cfg(feature = "enabled")]
impl<'a> Field<'a> {
    #[inline]
    fn boxed<T: ?Sized>(&mut self, target: &'a T, visitor: impl Visitor<T> + 'a) {
        self.block(size_of_val(target), size_of_val(target));
        self.value_by(target, visitor);
    }

    /// Goes on to the target of an `Rc` or an `Arc`.
    fn counted<T: ?Sized>(&mut self, target: &'a T, visitor: impl Visitor<T> + 'a) {
        if self.is_first_pointer_to(target) {
            self.blocks(1, block_sizes::counted_bytes(target), 0);
            if !self.is_root(target) {
                self.value_by(target, visitor);
            }
        }
    }
}

macro_rules! tuples {
    ($(($($member:ident $index:tt)+))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($member: Census),+> Census for ($($member,)+) {
            #[inline]
            fn census<'a>(&'a self, field: &mut Field<'a>) {
                when_enabled!({ $(field.inside(Step::Member($index), &self.$index, ByTrait);)+ } else (field))
            }
        }
    )*};
}
tuples! {
    (A 0)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11)
}
