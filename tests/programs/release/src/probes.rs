//! Value, histogram and key probes.

use std::borrow::Cow;
use std::num::NonZero;
use std::panic::Location;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use vprof::{Hook, Probe, Sample, Value, Variant, hprof, kprof, nhprof, nkprof, nvprof, vprof};

const NAME: &str = "constant name";
const ARRAY: [u32; 2] = [2, 4];
const SLICE: &[f64] = &[0.5, 2.5];

struct Metres(u16);

impl Value for Metres {
    fn sample(&self) -> Sample {
        self.0.sample()
    }
}

#[derive(Debug)]
enum Token {
    Plus,
    Digit(#[allow(dead_code)] u32),
}

pub fn run() -> u64 {
    let sum: u32 =
        (1..=6).map(|n| values(n) + hooks(n) + histograms(n) + keys(n) + run_time(n)).sum();
    value_types();
    key_types();
    u64::from(if sum == 0 { nvprof!("never hit", sum) } else { sum })
}

fn values(n: u32) -> u32 {
    vprof!(n % 2 == 0);
    vprof!(-1000 * i64::from(n),);
    nvprof!("float", f64::from(n) / 4.0);
    nvprof!("wait", Duration::from_micros(n.into()));
    nvprof!("two sites", n);
    nvprof!("two sites", 10 * n,);
    nvprof!("two units", n);
    nvprof!("two units", n > 4);
    nvprof!("=a, \"b\"\u{1b}", n);
    vprof!(n) + nvprof!(NAME, n)
}

fn value_types() {
    macro_rules! integers {
        ($($int:ty)*) => {$(
            nvprof!("integers", 3 as $int);
            nvprof!("integers", NonZero::<$int>::new(5).unwrap());
            nkprof!("integer keys", 3 as $int);
            nkprof!("integer keys", NonZero::<$int>::new(5).unwrap());
        )*};
    }
    integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
    let Metres(_) = vprof!(Metres(7));
    vprof!('a');
    vprof!(1.5_f32);
    vprof!(&8_u8);
    vprof!(&mut 9_u8);
    vprof!(u64::MAX);
    nvprof!("clamped", u128::MAX);
    nvprof!("only NaN", f64::NAN);
    for float in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -2.0, 0.0] {
        nvprof!("odd floats", float);
    }
}

fn hooks(n: u32) -> u32 {
    fn named(hook: &mut Hook<u32>) {
        hook.ivar[0] += hook.value() as i32;
    }
    fn wide(hook: &mut Hook<u32, 6>) {
        hook.i64var[5] += 1 << 56;
        assert!(format!("{hook:?}").contains("Hook"));
    }
    vprof!(n, named);
    vprof!(n + 1, wide, registers = 6);
    vprof!(n + 2, registers = 5, |hook| hook.dvar[4] += 0.5,);
    nvprof!("skipping", n, |_| _ = nvprof!("skipped", n, named));
    nvprof!("figures", n, |hook| {
        let count: u64 = hook.count();
        hook.ivar[0] = count as i32;
        hook.i64var[0] = hook.sum().as_i128().unwrap() as i64;
        hook.dvar[0] = hook.max().as_f64() - hook.min().as_f64();
        hook.ivar[1] += hook.with_state(|last: &mut u32, n| n - std::mem::replace(last, n)) as i32;
    })
}

fn histograms(n: u32) -> u32 {
    hprof!(n, [2, 4]);
    hprof!(n + 1, 2, 2, 4);
    hprof!(n + 2, ARRAY);
    hprof!(f64::from(n) / 2.0, SLICE,);
    hprof!(n + 3, [-1, 5,], |hook| hook.ivar[0] += 1);
    nhprof!("sizes", n, 2, 2, 4);
    nhprof!("sizes", n, &ARRAY);
    nhprof!("sizes", n, [3], |hook| hook.ivar[7] += 1, registers = 8);
    nhprof!("sizes", n, [2, 4])
}

fn keys(n: u32) -> u32 {
    let token = if n < 3 { Token::Plus } else { Token::Digit(n) };
    let variant: Variant = vprof::variant(&token);
    let () = kprof!(n % 3);
    nkprof!("token", variant,);
    nkprof!("time by key", n > 4, Duration::from_nanos(n.into()));
    nkprof!("rate by key", n > 4, n % 2 == 0,);
    kprof!(n % 2, n)
}

fn key_types() {
    let owned = String::from("owned");
    kprof!(owned);
    nkprof!("strings", owned);
    nkprof!("strings", *"bare");
    nkprof!("strings", "a, \"b\"");
    nkprof!("strings", Cow::Borrowed("cow"));
    nkprof!("strings", Box::<str>::from("box"));
    nkprof!("strings", Rc::<str>::from("rc"));
    nkprof!("strings", Arc::new(&mut String::from("arc")));
    nkprof!("long", "x".repeat(300));
    nkprof!("mixed", 1);
    nkprof!("mixed", "1");
    nkprof!("mixed", '1');
    nkprof!("mixed", -1_i128 << 100);
    nkprof!("place", Location::caller());
    nkprof!("tuples", (1,));
    nkprof!("tuples", (1, "two", ('3', true), 4, 5, 6, 7, 8, 9, 10, 11, 12));
}

fn run_time(n: u32) -> u32 {
    let probe: Probe = Probe::new("made");
    probe.record_i64(n.into());
    let entry: extern "C" fn(Probe, i64) = Probe::record_i64;
    entry(probe, 1);
    let _: *const std::ffi::c_void = probe.as_ptr();
    Probe::with_bounds("made with bounds", &[2, 5]).unwrap().record(n);
    probe.record(n)
}
