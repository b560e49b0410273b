//! `short_of_memory LOAD SPARE` records the load of that name, and exits with status 3 when little
//! memory is left. `SPARE` is `none`, or `asked` for just as much as the report first asks for.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::Range;
use std::sync::Barrier;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{env, process, thread};

use vprof::{Probe, nkprof, nvprof, tprof};

const UNLIMITED: isize = isize::MAX;
const AS_ASKED: isize = isize::MAX - 1;

/// The bytes that can still be allocated.
static SPARE: AtomicIsize = AtomicIsize::new(UNLIMITED);

struct Limited;

#[global_allocator]
static ALLOCATOR: Limited = Limited;

unsafe impl GlobalAlloc for Limited {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let take = |spare| match spare {
            UNLIMITED => Some(UNLIMITED),
            AS_ASKED => Some(0),
            spare => Some(spare - layout.size() as isize).filter(|&left| left >= 0),
        };
        match SPARE.fetch_update(Relaxed, Relaxed, take) {
            Ok(_) => unsafe { System.alloc(layout) },
            Err(_) => std::ptr::null_mut(),
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let give = |spare| (spare < AS_ASKED).then(|| spare + layout.size() as isize);
        let _ = SPARE.fetch_update(Relaxed, Relaxed, give);
        unsafe { System.dealloc(block, layout) }
    }
}

/// Values of every size, so that most buckets are hit.
fn spread(count: u64) -> impl Iterator<Item = u64> + Clone {
    (1..=count).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (n % 64))
}

fn probes(numbers: Range<u32>, values: impl Iterator<Item = u64> + Clone) {
    for number in numbers {
        let probe = Probe::new(&format!("probe {number}"));
        values.clone().for_each(|value| _ = probe.record(value));
    }
}

fn long_keys(first: u32) {
    (first..first + 4000).for_each(|key| _ = nkprof!("keys", format!("{key:0100}").as_str(), key));
}

/// Nests eight timed scopes, in another order for each of `seeds`.
fn paths(seeds: Range<u64>) {
    /// `left` has a bit for each scope that is not open, and the digits of `bits` choose among them.
    fn descend(left: u8, bits: u64) {
        macro_rules! choose {
            ($($name:literal)*) => {
                let steps: &[fn(u8, u64)] = &[$(|left, bits| {
                    tprof!($name);
                    descend(left, bits);
                }),*];
                let mut unused = (0..steps.len()).filter(|step| left >> step & 1 == 1);
                let count = u64::from(left.count_ones().max(1));
                if let Some(step) = unused.nth((bits % count) as usize) {
                    steps[step](left & !(1 << step), bits / count);
                }
            };
        }
        choose!("a" "b" "c" "d" "e" "f" "g" "h");
    }
    seeds.for_each(|seed| descend(u8::MAX, seed));
}

/// Runs `load` with each of `count` threads' numbers. No thread can take over another's memory.
fn on_threads(count: u32, load: fn(u32)) {
    let barrier = &Barrier::new(count as usize);
    let run = move |number| {
        load(number);
        barrier.wait();
    };
    thread::scope(|scope| (0..count).for_each(|number| _ = scope.spawn(move || run(number))));
}

fn main() {
    let [load, spare] = [1, 2].map(|at| env::args().nth(at).unwrap());
    nvprof!("last", 1);
    match &*load {
        "one-probe" => {}
        "many-probes" => probes(0..2000, spread(3)),
        "wide-values" => probes(0..10, spread(20_000)),
        "short-logs" => probes(0..300, spread(120)),
        "small-values" => probes(0..50, 0..2000),
        "shared-probes" => on_threads(16, |_| probes(0..2, spread(20_000))),
        "long-keys" => long_keys(0),
        "short-keys" => (0..4000).for_each(|key| nkprof!("keys", key)),
        "valued-keys" => (0..4000).for_each(|key| _ = nkprof!("keys", key, key)),
        "key-distributions" => spread(50_000).for_each(|n| _ = nkprof!("keys", n % 61, n)),
        "keys-of-threads" => on_threads(4, |at| long_keys(at * 4000)),
        "paths" => paths(0..5000),
        "paths-of-threads" => on_threads(8, |_| paths(0..2000)),
        _ => panic!("an unknown load"),
    }
    SPARE.store(if spare == "none" { 0 } else { AS_ASKED }, Relaxed);
    process::exit(3);
}
