//! `short_of_memory LOAD SPARE` records the load of that name, and exits with status 3 when little
//! memory is left. `SPARE` is `none`, or `asked` for just as much as the report first asks for.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{env, process, thread};

use vprof::{Probe, nkprof, nvprof};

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
fn spread(count: u64) -> impl Iterator<Item = u64> {
    (1..=count).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (n % 64))
}

fn probes(count: u32, hits: u64) {
    for number in 0..count {
        let probe = Probe::new(&format!("probe {number}"));
        spread(hits).for_each(|value| _ = probe.record(value));
    }
}

fn keys(first: u32) {
    (first..first + 4000).for_each(|key| _ = nkprof!("keys", format!("{key:0100}").as_str(), key));
}

fn main() {
    let [load, spare] = [1, 2].map(|at| env::args().nth(at).unwrap());
    nvprof!("last", 1);
    match &*load {
        "one-probe" => {}
        "many-probes" => probes(2000, 3),
        "wide-values" => probes(10, 20_000),
        "long-keys" => keys(0),
        "keys-of-threads" => {
            thread::scope(|scope| (0..4).for_each(|at| _ = scope.spawn(move || keys(at * 4000))))
        }
        _ => panic!("an unknown load"),
    }
    SPARE.store(if spare == "none" { 0 } else { AS_ASKED }, Relaxed);
    process::exit(3);
}
