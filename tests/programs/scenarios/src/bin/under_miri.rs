//! Hits every kind of probe. It prints the bytes that this left allocated, and the number of probes
//! in a snapshot. With `--cfg miri` both must be 0.

use std::hint::black_box;
use std::task::{Context, Waker};

use vprof::{Probe, hprof, kprof, ntprof_begin, ntprof_end, nvprof, tprof, xyprof};

#[global_allocator]
static ALLOCATOR: vprof::Alloc = vprof::Alloc::system();

#[vprof::time]
#[vprof::blocks]
#[vprof::values]
fn every_kind(n: u32) -> u32 {
    tprof!("scope");
    ntprof_begin!("timer");
    let _timer = vprof::timer!("guard");
    nvprof!("float", f64::from(n));
    nvprof!("bool", n > 1);
    hprof!(n, [2, 4]);
    kprof!("key", n);
    kprof!(vprof::thread());
    xyprof!(n, n);
    nvprof!("with hook", n, |p| p.with_state(|all: &mut Vec<u32>, n| all.push(n)));
    Probe::new("late").record(n);
    ntprof_end!("timer");
    nvprof!("integer", n)
}

#[vprof::time]
async fn polled() {}

/// The bytes that are allocated, also those that vprof takes from `System`.
fn allocated() -> usize {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // The sizes of blocks in the heap, and of those with a mapping of their own.
    return unsafe { libc::mallinfo2().uordblks + libc::mallinfo2().hblkhd };
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    0
}

fn main() {
    // std allocates its own handle of the thread at the first use.
    black_box(std::thread::current());
    let before = allocated();
    vprof::restart("*");
    assert_eq!(every_kind(black_box(7)), 7);
    assert_eq!(vprof::capture(|| every_kind(8)).0, 8);
    let poll = std::pin::pin!(polled()).poll(&mut Context::from_waker(Waker::noop()));
    assert!(poll.is_ready());
    vprof::pause("float");
    let probes = vprof::snapshot().iter().count();
    let kept = allocated().saturating_sub(before);
    println!("{kept} bytes, {probes} probes");
}
