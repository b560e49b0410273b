//! Counted and timed calls, timers, and the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use vprof::{Alloc, Heap};

use crate::cases::{RACY, case, threaded};
use crate::race::Case;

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

pub fn cases(uniform: &[u64]) -> Vec<Case<'_>> {
    static WORD: AtomicU64 = AtomicU64::new(0);
    static LOCK: AtomicU64 = AtomicU64::new(0);
    vec![
        case("counted call or block", uniform, 8, |value| _ = counted(value))
            .at_most(0.45, RACY)
            .counted_as("probes::functions::counted"),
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
            .counted_as("probes::functions::timed"),
        case("timer!", uniform, 1, |_| drop(vprof::timer!("timer")))
            .at_most(1.3, "two reads of the clock")
            .counted_as("timer"),
        case("system allocator", uniform, 2, |value| allocate_and_release(&System, value)),
        case("Alloc", uniform, 2, |value| allocate_and_release(&Alloc::system(), value))
            .at_most(1.15, "system allocator"),
        case("Heap", uniform, 2, |value| allocate_and_release(&Heap::system(), value))
            .at_most(1.6, "system allocator"),
        threaded("system allocator on two threads", uniform, 2, |value| {
            allocate_and_release(&System, value)
        }),
        threaded("Heap on two threads", uniform, 2, |value| {
            allocate_and_release(&Heap::system(), value)
        })
        .at_most(1.6, "system allocator on two threads"),
    ]
}
