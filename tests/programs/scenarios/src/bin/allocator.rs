//! A host whose global allocator has probes of every kind. It prints its own count of allocations.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::{env, thread};

use vprof::{Probe, nhprof, nkprof, ntprof_begin, ntprof_end, nvprof, tprof};

/// A size that only `main` asks for.
const MARKED: usize = 12_345;

static ALLOCATIONS: AtomicU64 = AtomicU64::new(0);
static BYTES: AtomicU64 = AtomicU64::new(0);
/// Stands for an allocator's lock.
static LOCKED: AtomicBool = AtomicBool::new(false);

struct Probed;

#[global_allocator]
static ALLOCATOR: vprof::Alloc<Probed> = vprof::Alloc::new(Probed);

unsafe impl GlobalAlloc for Probed {
    #[vprof::time]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        while LOCKED.load(Relaxed) {
            thread::sleep(std::time::Duration::from_millis(1));
        }
        let size = layout.size();
        ALLOCATIONS.fetch_add(1, Relaxed);
        BYTES.fetch_add(size as u64, Relaxed);
        tprof!("scope");
        ntprof_begin!("timer");
        nvprof!("size", size);
        nvprof!("float", size as f64);
        nhprof!("bounded", size, [16, 256]);
        nkprof!("keyed", size);
        nvprof!("hooked", size, |p| p.i64var[0] = p.count() as i64);
        if size == MARKED {
            Probe::new("late").record(size);
            // This hook allocates, and so comes back here.
            nvprof!("marked", size, |p| p.with_state(|all: &mut Vec<usize>, size| all.push(size)));
        }
        ntprof_end!("timer");
        unsafe { System.alloc(layout) }
    }

    #[vprof::calls]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        nvprof!("freed", layout.size() == MARKED);
        unsafe { System.dealloc(block, layout) }
    }
}

fn main() {
    print!("counted ");
    let mode = env::args().nth(1).unwrap_or_default();
    let allocate = || (0..500).for_each(|_| drop(black_box(Vec::<u8>::with_capacity(MARKED))));
    let threads = [(); 8].map(|()| thread::spawn(allocate));
    if mode == "snapshots" {
        while !threads.iter().all(|thread| thread.is_finished()) {
            vprof::resume("*::alloc");
            black_box(vprof::snapshot().to_string());
        }
    }
    threads.into_iter().for_each(|thread| thread.join().unwrap());
    #[cfg(unix)]
    if mode == "terminate" {
        LOCKED.store(true, Relaxed);
        unsafe { libc::raise(libc::SIGTERM) };
        LOCKED.store(false, Relaxed);
    }
    print!("{} {}", ALLOCATIONS.load(Relaxed), BYTES.load(Relaxed));
}
