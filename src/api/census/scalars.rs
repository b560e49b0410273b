//! [`Census`] for the types that hold no other: numbers, strings that own nothing, and plain data.

use core::any::TypeId;
use core::cell::UnsafeCell;
use core::cmp::Ordering;
use core::convert::Infallible;
use core::ffi::CStr;
use core::hash::BuildHasherDefault;
use core::marker::{PhantomData, PhantomPinned};
use core::mem::{ManuallyDrop, MaybeUninit};
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use core::num::NonZero;
use core::ptr::NonNull;
use core::time::Duration;

use super::{Census, Field};

leaves! {
    [] bool, [] char, [] f32, [] f64, [] Duration,
    [] u16, [] u32, [] u64, [] u128, [] usize, [] i8, [] i16, [] i32, [] i64, [] i128, [] isize,
    [] NonZero<u8>, [] NonZero<u16>, [] NonZero<u32>, [] NonZero<u64>, [] NonZero<u128>, [] NonZero<usize>,
    [] NonZero<i8>, [] NonZero<i16>, [] NonZero<i32>, [] NonZero<i64>, [] NonZero<i128>, [] NonZero<isize>
        => |number, field| field.counters().add_number(*number);

    [] str => |text, field| field.bytes(text.as_bytes());
    [] CStr => |text, field| field.bytes(text.to_bytes());

    // These own nothing.
    [T: ?Sized] &T, [T: ?Sized] &mut T, [T: ?Sized] PhantomData<T>, [H] BuildHasherDefault<H>,
    [] (), [] PhantomPinned, [] Infallible, [] Ordering, [] TypeId,
    [] IpAddr, [] Ipv4Addr, [] Ipv6Addr, [] SocketAddr, [] SocketAddrV4, [] SocketAddrV6
        => |_, _field| {};

    // Only the code around these knows whether they own anything, and whether it can be read.
    [T: ?Sized] *const T, [T: ?Sized] *mut T, [T: ?Sized] NonNull<T>,
    [T] MaybeUninit<T>, [T: ?Sized] ManuallyDrop<T>, [T: ?Sized] UnsafeCell<T>
        => |value, field| field.opaque(value);
}

#[cfg(feature = "std")]
leaves! {
    [] std::ffi::OsStr => |text, field| field.bytes(text.as_encoded_bytes());
    [] std::path::Path => |path, field| path.as_os_str().census(field);

    [T: ?Sized] std::rc::Weak<T>, [T: ?Sized] std::sync::Weak<T>, [] std::hash::RandomState,
    [] std::time::Instant, [] std::time::SystemTime, [] std::thread::ThreadId
        => |_, _field| {};
}

macro_rules! atomics {
    ($($width:literal: $($atomic:ident)*;)*) => {$(
        #[cfg(target_has_atomic = $width)]
        leaves! {
            $([] core::sync::atomic::$atomic),* => |number, field| {
                field.counters().add_number(number.load(core::sync::atomic::Ordering::Relaxed))
            };
        }
    )*};
}
atomics! {
    "8": AtomicBool AtomicU8 AtomicI8;
    "16": AtomicU16 AtomicI16;
    "32": AtomicU32 AtomicI32;
    "64": AtomicU64 AtomicI64;
    "ptr": AtomicUsize AtomicIsize;
}

#[diagnostic::do_not_recommend]
impl Census for u8 {
    #[inline]
    fn census<'a>(&'a self, field: &mut Field<'a>) {
        when_enabled!({ field.counters().add_number(*self) } else (field))
    }

    #[inline]
    fn __census_of_slice<'a>(bytes: &'a [u8], field: &mut Field<'a>) {
        when_enabled!({ field.counters().add_text(bytes) } else (bytes, field))
    }
}
