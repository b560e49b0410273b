//! One thread makes probes, which allocates. The other makes a probe in its allocator's hook, for
//! which every allocation waits. It prints how often that hook made its probe.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use vprof::{Probe, nvprof};

/// A size that only the second thread asks for.
const MARKED: usize = 12_345;

struct Probed;

#[global_allocator]
static ALLOCATOR: Probed = Probed;

unsafe impl GlobalAlloc for Probed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        nvprof!("size", layout.size(), |p| {
            if p.value() == MARKED {
                Probe::new("marked").record(1);
            }
        });
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

fn main() {
    let is_done = AtomicBool::new(false);
    let allocate = || {
        let mut count = 0_u64;
        while count == 0 || !is_done.load(Relaxed) {
            black_box(Vec::<u8>::with_capacity(MARKED));
            count += 1;
        }
        count
    };
    thread::scope(|scope| {
        let allocating = scope.spawn(allocate);
        (0..20_000).for_each(|number| _ = Probe::new(&format!("probe {number}")));
        is_done.store(true, Relaxed);
        print!("{}", allocating.join().unwrap());
    });
}
