//! For each value, prints its name, the line of its census, the bytes that the allocator holds for it,
//! and the nanoseconds of the quickest census and of the quickest clone. The script adds the censuses.

mod values;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::time::{Duration, Instant};

thread_local!(static LIVE: Cell<isize> = const { Cell::new(0) });

struct Counting;

// SAFETY: `System` does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE.set(LIVE.get() + layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE.set(LIVE.get() - layout.size() as isize);
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// `census` gives its own line.
fn measure<T: Clone>(name: &str, value: T, census: impl Fn(&T) -> u32) {
    let (mut line, mut times) = (0, [Duration::MAX; 2]);
    for _ in 0..15 {
        let start = Instant::now();
        line = census(black_box(&value));
        times[0] = times[0].min(start.elapsed());
        let start = Instant::now();
        let _copy = black_box(value.clone());
        times[1] = times[1].min(start.elapsed());
    }
    let before = LIVE.get();
    drop(value);
    let [census, clone] = times.map(|time| time.as_nanos());
    println!("{name} {line} {} {census} {clone}", before - LIVE.get());
}

#[expect(unused_variables, reason = "only the censuses use the values")]
fn main() {
    measure("regex-syntax", values::pattern(20), |value| {
        line!() // The census goes here.
    });
    measure("regex-syntax", values::pattern(200), |value| {
        line!() // The census goes here.
    });
    measure("regex-syntax", values::pattern(2_000), |value| {
        line!() // The census goes here.
    });
    measure("regex-syntax", values::pattern(20_000), |value| {
        line!() // The census goes here.
    });
    measure("toml_edit", values::manifest(20), |value| {
        line!() // The census goes here.
    });
    measure("toml_edit", values::manifest(200), |value| {
        line!() // The census goes here.
    });
    measure("toml_edit", values::manifest(2_000), |value| {
        line!() // The census goes here.
    });
    measure("toml_edit", values::manifest(20_000), |value| {
        line!() // The census goes here.
    });
    measure("serde_json", values::records(20), |value| {
        line!() // The census goes here.
    });
    measure("serde_json", values::records(200), |value| {
        line!() // The census goes here.
    });
    measure("serde_json", values::records(2_000), |value| {
        line!() // The census goes here.
    });
    measure("serde_json", values::records(20_000), |value| {
        line!() // The census goes here.
    });
    measure("hashbrown", values::hash_tables(), |value| {
        line!() // The census goes here.
    });
    measure("indexmap", values::ordered_maps(), |value| {
        line!() // The census goes here.
    });
    measure("smallvec,arrayvec", values::inline_vectors(), |value| {
        line!() // The census goes here.
    });
    measure("bytes", values::buffers(), |value| {
        line!() // The census goes here.
    });
}
