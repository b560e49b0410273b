//! The cost of one hit of each kind of probe, against a baseline in the same run.
//!
//! `cargo bench --bench probes -- [FILTER]`

mod race;
mod racy;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::RefCell;
use std::collections::HashMap;
use std::hint::black_box;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use race::Case;
use vprof::{Alloc, Probe, nhprof, nkprof, nvprof};

/// Values in a round: too many for the branch predictor to learn.
const VALUES: usize = 1 << 16;
const RACY: &str = "racy baseline";

/// A case that does `hit` with each of `values`, `passes` times over.
fn case<'a, T: Copy>(
    name: &'static str,
    values: &'a [T],
    passes: u64,
    mut hit: impl FnMut(T) + 'a,
) -> Case<'a> {
    let round = move || {
        (0..passes).for_each(|_| each(values, &mut hit));
        (passes * values.len() as u64, passes * values.len() as u64)
    };
    Case { name, against: None, round: Box::new(round), recorded: None }
}

#[inline(never)]
fn each<T: Copy>(values: &[T], mut hit: impl FnMut(T)) {
    for &value in black_box(values) {
        hit(value);
    }
}

impl<'a> Case<'a> {
    fn at_most(self, most: impl Into<Option<f64>>, other: &'static str) -> Case<'a> {
        Case { against: Some((other, most.into())), ..self }
    }

    fn counted_by(self, recorded: impl Fn() -> u64 + 'a) -> Case<'a> {
        Case { recorded: Some(Box::new(recorded)), ..self }
    }

    fn counted_as(self, probe: &'static str) -> Case<'a> {
        self.counted_by(move || vprof::snapshot().get(probe).map_or(0, vprof::Entry::count))
    }
}

/// The same site from `threads` new threads at once.
fn threaded<'a>(
    name: &'static str,
    values: &'a [u64],
    threads: u64,
    hit: impl Fn(u64) + Sync + 'a,
) -> Case<'a> {
    const PASSES: u64 = 100;
    let round = move || {
        std::thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| (0..PASSES).for_each(|_| each(values, &hit)));
            }
        });
        (PASSES * values.len() as u64, threads * PASSES * values.len() as u64)
    };
    Case { name, against: None, round: Box::new(round), recorded: None }
}

#[vprof::calls]
#[inline(always)]
fn counted(value: u64) -> u64 {
    value
}

#[vprof::time]
#[inline(always)]
fn timed(value: u64) -> u64 {
    value
}

#[allow(unsafe_code)]
fn read_clock() -> impl Sized {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction.
    return unsafe { std::arch::x86_64::_rdtsc() };
    #[cfg(not(target_arch = "x86_64"))]
    return std::time::Instant::now();
}

#[allow(unsafe_code)]
fn allocate_and_release(allocator: &impl GlobalAlloc, value: u64) {
    let layout = Layout::from_size_align(16 + value as usize % 256, 8).expect("a small size");
    // SAFETY: the layout is not empty, and the block is released as it was allocated.
    unsafe { allocator.dealloc(black_box(allocator.alloc(layout)), layout) }
}

fn value_cases<'a>(uniform: &'a [u64], signed: &'a [i64], floats: &'a [f64]) -> Vec<Case<'a>> {
    static RECORDS: [racy::Record; 2] = [const { racy::Record::new() }; 2];
    let [plain, histogram] = black_box(&RECORDS);
    let bounds: &[i64] = black_box(&[1000, 5000, 5001, 10000]);
    let small = Vec::from_iter(uniform.iter().map(|value| value % 256)).leak();
    let wide = Vec::from_iter(uniform.iter().map(|value| value * 1000)).leak();
    let probe = black_box(Probe::new("run time"));
    let mut next: u64 = 0;
    let rising = move |_| {
        next += 1;
        nvprof!("rising", next);
    };
    let hooked = |value: u64| _ = nvprof!("hooked", value, |p| p.i64var[0] += p.value() as i64);
    vprof::pause("paused");
    vec![
        case(RACY, uniform, 8, |value| plain.value(value as i64)).counted_by(|| plain.count()),
        case("unsigned", uniform, 8, |value| _ = nvprof!("unsigned", value))
            .at_most(0.9, RACY)
            .counted_as("unsigned"),
        case("signed, around zero", signed, 8, |value| _ = nvprof!("signed", value))
            .at_most(1.05, RACY)
            .counted_as("signed"),
        case("unsigned, below 256", small, 8, |value| _ = nvprof!("small", value))
            .at_most(None, RACY)
            .counted_as("small"),
        case("unsigned, below 12,000,000", wide, 8, |value| _ = nvprof!("wide", value))
            .at_most(None, RACY)
            .counted_as("wide"),
        case("bool", uniform, 8, |value| _ = nvprof!("bool", value < 6000))
            .at_most(0.5, RACY)
            .counted_as("bool"),
        case("u8", uniform, 8, |value| _ = nvprof!("u8", value as u8))
            .at_most(None, RACY)
            .counted_as("u8"),
        case("float", floats, 8, |value| _ = nvprof!("float", value))
            .at_most(1.5, RACY)
            .counted_as("float"),
        case("rising", uniform, 8, rising).at_most(2.0, RACY).counted_as("rising"),
        case("hook that adds to a register", uniform, 4, hooked)
            .at_most(3.5, RACY)
            .counted_as("hooked"),
        case("paused", uniform, 8, |value| _ = nvprof!("paused", value)).at_most(0.4, RACY),
        case("Probe::record", uniform, 8, move |value| _ = probe.record(value))
            .at_most(1.5, RACY)
            .counted_as("run time"),
        case("racy histogram", uniform, 4, move |value| histogram.histogram(value as i64, bounds))
            .counted_by(|| histogram.count()),
        case("four bounds", uniform, 8, |value| {
            _ = nhprof!("bounded", value, [1000, 5000, 5001, 10000])
        })
        .at_most(0.33, "racy histogram")
        .counted_as("bounded"),
        threaded("one thread", uniform, 1, |value| _ = nvprof!("one thread", value))
            .counted_as("one thread"),
        threaded("two threads on one site", uniform, 2, |value| _ = nvprof!("two threads", value))
            .at_most(1.2, "one thread")
            .counted_as("two threads"),
    ]
}

fn key_cases<'a>(uniform: &'a [u64], words: &'a [&'a str]) -> Vec<Case<'a>> {
    thread_local!(static MAP: RefCell<HashMap<String, u64>> = RefCell::default());
    let count_in_map = |word: &str| {
        MAP.with_borrow_mut(|map| match map.get_mut(word) {
            Some(count) => *count += 1,
            None => _ = map.insert(word.to_owned(), 1),
        });
    };
    vec![
        case("key, one of 64 integers", uniform, 8, |value| nkprof!("integer", value % 64))
            .at_most(2.0, RACY)
            .counted_as("integer"),
        case("key with a value", uniform, 4, |value| _ = nkprof!("valued", value % 64, value))
            .at_most(None, RACY)
            .counted_as("valued"),
        case("thread-local HashMap", words, 1, count_in_map)
            .counted_by(|| MAP.with_borrow(|map| map.values().sum())),
        case("key, a short string", words, 1, |word| nkprof!("string", word))
            .at_most(1.0, "thread-local HashMap")
            .counted_as("string"),
    ]
}

fn function_cases(uniform: &[u64]) -> Vec<Case<'_>> {
    static WORD: AtomicU64 = AtomicU64::new(0);
    static LOCK: AtomicU64 = AtomicU64::new(0);
    vec![
        case("counted call or block", uniform, 8, |value| _ = counted(value))
            .at_most(0.45, RACY)
            .counted_as("probes::counted"),
        case("one increment in memory", uniform, 8, |_| {
            WORD.store(WORD.load(Relaxed) + 1, Relaxed)
        })
        .at_most(None, RACY),
        case("a lock, taken and released", uniform, 2, |_| {
            if LOCK.compare_exchange(0, 1, Acquire, Relaxed).is_ok() {
                LOCK.store(0, Release);
            }
        })
        .at_most(None, RACY),
        case("two reads of the clock", uniform, 1, |_| _ = black_box((read_clock(), read_clock()))),
        case("timed call", uniform, 1, |value| _ = timed(value))
            .at_most(1.25, "two reads of the clock")
            .counted_as("probes::timed"),
        case("system allocator", uniform, 2, |value| allocate_and_release(&System, value)),
        case("Alloc", uniform, 2, |value| allocate_and_release(&Alloc::system(), value))
            .at_most(1.15, "system allocator"),
    ]
}

fn main() {
    let filter =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let mut random = fastrand::Rng::with_seed(1);
    let uniform: Vec<u64> = (0..VALUES).map(|_| random.u64(..12_000)).collect();
    let signed: Vec<i64> = uniform.iter().map(|&value| value as i64 - 6000).collect();
    let floats: Vec<f64> = (0..VALUES).map(|_| random.f64() * 12_000.0).collect();
    let mut word = |_| (0..random.usize(3..=12)).map(|_| random.lowercase()).collect::<String>();
    let vocabulary: Vec<String> = (0..64).map(&mut word).collect();
    let words: Vec<&str> =
        uniform.iter().map(|&value| vocabulary[value as usize % 64].as_str()).collect();

    let mut cases = value_cases(&uniform, &signed, &floats);
    cases.extend(key_cases(&uniform, &words));
    cases.extend(function_cases(&uniform));
    {
        // Allocations are counted only inside something timed.
        vprof::tprof!("benchmark");
        race::run(cases, &filter);
    }
    vprof::stop("*");
}
