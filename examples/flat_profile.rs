//! A flat profile of work whose times are known, with each function's allocations.
//!
//! `cargo run --release --example flat_profile`

use std::hint::black_box;
use std::time::{Duration, Instant};

#[global_allocator]
static ALLOC: vprof::Alloc = vprof::Alloc::system();

fn spin(micros: u64) {
    let start = Instant::now();
    while start.elapsed() < Duration::from_micros(micros) {}
}

/// 1 ms of its own, and 10 ms with its callees.
#[vprof::time]
fn frame() {
    spin(1000);
    physics();
    for _ in 0..3 {
        black_box(draw());
    }
}

/// 6 ms.
#[vprof::time]
fn physics() {
    spin(6000);
}

/// 1 ms, and one allocation of 4,096 bytes.
#[vprof::time]
fn draw() -> Vec<u8> {
    spin(1000);
    vec![0; 4096]
}

fn main() {
    let start = Instant::now();
    for _ in 0..20 {
        frame();
    }
    println!("20 frames took {:.1?} by std's clock", start.elapsed());
}
