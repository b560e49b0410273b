//! A library that gives an expansion nothing to lean on, and knows vprof as `profiler`.

#![no_std]
#![no_implicit_prelude]
#![forbid(unsafe_code, unreachable_code, unused_braces, unused_mut, unused_variables)]
#![deny(warnings, future_incompatible, missing_docs, rust_2018_idioms, rust_2024_compatibility)]
#![deny(let_underscore_drop, trivial_casts, unreachable_pub, unused_qualifications)]
#![allow(edition_2024_expr_fragment_specifier)]

extern crate alloc;

#[allow(unused_macros)]
#[macro_use]
mod shadowed_macros {
    macro_rules! shadow {
        ($($name:ident)*) => {$(
            macro_rules! $name { (@never) => {}; }
        )*};
    }
    shadow!(column compile_error concat file line module_path option_env stringify thread_local);
}

/// Names that an expansion might use.
#[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
mod shadowed {
    pub(crate) mod core {}
    pub(crate) mod std {}
    pub(crate) mod vprof {}
    pub(crate) struct Some;
    pub(crate) struct None;
    pub(crate) struct str;
    pub(crate) struct bool;
    pub(crate) struct usize;
    pub(crate) const v: () = ();
    pub(crate) const value: () = ();
    pub(crate) const site: () = ();
    pub(crate) const scope: () = ();
}
#[allow(unused_imports)]
use self::shadowed::*;

const NAME: &::core::primitive::str = "named by a constant";
const BOUNDS: [u32; 2] = [2, 4];

/// Hits 17 probes of every spelling. `$value` is evaluated 13 times, and the result is their sum.
macro_rules! every_probe {
    ($value:expr, $number:expr) => {{
        ::profiler::tprof!("scope");
        ::profiler::ntprof_begin!("timer");
        ::profiler::kprof!((1, "one"));
        ::profiler::nkprof!("key", ::core::panic::Location::caller());
        let results = [
            ::profiler::vprof!($value),
            ::profiler::vprof!($value, |p| p.ivar[0] += 1),
            ::profiler::nvprof!("value", $value),
            ::profiler::nvprof!(NAME, $value, |p| p.dvar[7] += 1.0, registers = 8),
            ::profiler::hprof!($value, [2, 4]),
            ::profiler::hprof!($value, 2, 2, 4),
            ::profiler::hprof!($value, BOUNDS),
            ::profiler::hprof!($value, [0.5], |p| p.i64var[0] += 1),
            ::profiler::nhprof!("histogram", $value, [2, 4],),
            ::profiler::nhprof!("histogram", $value, 2, 2, 4,),
            ::profiler::nhprof!("histogram", $value, &BOUNDS),
            ::profiler::kprof!('k', $value),
            ::profiler::nkprof!("key and value", true, $value),
        ];
        ::profiler::ntprof_end!("timer");
        let mut sum = 0;
        for result in &results {
            sum += $number(*result);
        }
        sum
    }};
}

fn generic<T: ::profiler::Value + ::core::marker::Copy>(item: T, number: fn(T) -> u32) -> u32 {
    every_probe!(item, number)
}

fn closure() -> u32 {
    let mut evaluations = 0;
    let mut next = || {
        evaluations += 1;
        evaluations
    };
    let mut probed = || every_probe!(next(), |n| n);
    probed()
}

/// Each variable here, and the enum's payload, is used by a probe alone.
fn only_for_probes(argument: u32) {
    #[derive(::core::fmt::Debug)]
    enum Token {
        Word,
    }
    fn hook(p: &mut ::profiler::Hook<u32>) {
        p.ivar[0] += 1;
    }
    const LIMIT: u32 = 8;
    let (bounded, hooked, token) = (1, 2, Token::Word);
    let owned = <alloc::string::String as ::core::convert::From<_>>::from("owned");
    let boxed = alloc::boxed::Box::new(3);
    ::profiler::nvprof!("everywhere", argument);
    ::profiler::hprof!(bounded, [LIMIT]);
    ::profiler::vprof!(hooked, hook);
    ::profiler::kprof!(::profiler::variant(&token));
    ::profiler::kprof!(owned);
    ::profiler::kprof!((&owned, boxed, 7));
    let bytes = ::core::option::Option::Some(owned.into_bytes());
    ::profiler::kprof!((&bytes, b"array", &b"slice"[..]));
    let _timer = ::profiler::timer!("by bytes", bytes);
    let mut steps = ::profiler::counter!("steps");
    steps += argument;
    let (x, y) = (4, 0.5);
    let (x, _) = ::profiler::xyprof!(x, y);
    ::profiler::nxyprof!("pair", x, true,);
    ::profiler::hprof!(::core::time::Duration::ZERO, [::core::time::Duration::from_millis(1)]);
}

/// Puts probes in one another, and in the places where only an expression may stand.
fn nested(n: u32) -> u32 {
    ::core::assert!(::profiler::vprof!(n > 0));
    match ::profiler::vprof!(::profiler::nvprof!("inner", n) + 1) {
        0 => ::profiler::kprof!(n),
        m if ::profiler::vprof!(m > 9) => ::profiler::ntprof_begin!("unreached"),
        _ => {}
    }
    ::profiler::hprof!(n, [1]).pow(2)
}

/// Nothing calls this, so the linker is free to drop its code.
pub fn uncalled<T>(n: u32) -> u32 {
    ::profiler::tprof!("uncalled scope");
    ::profiler::nkprof!("uncalled key", n);
    ::profiler::nhprof!("uncalled histogram", n, [1]);
    ::profiler::nvprof!("uncalled value", n)
}

/// A container of `alloc`'s types, which lack the trait in a build without `std`.
struct Words(alloc::vec::Vec<alloc::string::String>);

impl ::profiler::Census for Words {
    fn census<'a>(&'a self, field: &mut ::profiler::Field<'a>) {
        field.value(&self.0);
    }
}

/// Runs the rest.
pub fn run() -> [u32; 4] {
    only_for_probes(10);
    let words = Words(alloc::vec::Vec::new());
    ::profiler::census!(words);
    [generic(3_u8, |n| n as u32), generic(5.0_f64, |n| n as u32), closure(), nested(4)]
}

/// What holds a probe has the same auto traits, on and off.
pub fn auto_traits(probe: ::profiler::Probe) {
    use ::core::panic::{RefUnwindSafe, UnwindSafe};
    fn unwind_safe(_: &(impl UnwindSafe + RefUnwindSafe)) {}
    fn shareable(_: &(impl ::core::marker::Send + ::core::marker::Sync)) {}
    let future = async move {
        ::profiler::tprof!("held scope");
        let _held = (::profiler::timer!("held timer"), ::profiler::counter!("held counter"));
        let _keyed = ::profiler::timer!("held key", (::profiler::thread(), "text"));
        ::core::future::ready(probe).await
    };
    unwind_safe(&future);
    shareable(&future);
    ::profiler::vprof!(0, |hook| unwind_safe(hook));
}
