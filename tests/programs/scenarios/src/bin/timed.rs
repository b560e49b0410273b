//! Timed functions on the manual clock, with `vprof::Alloc`, in the scenario that the argument names.

use std::hint::black_box;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, process, thread};

use vprof::__private::manual_clock;
use vprof::tprof;

#[global_allocator]
static ALLOC: vprof::Alloc = vprof::Alloc::system();

fn work(milliseconds: u64) {
    manual_clock::advance(Duration::from_millis(milliseconds));
}

#[vprof::time]
fn outer(then: impl FnOnce()) {
    work(1);
    inner(then);
}

#[vprof::time]
fn inner(then: impl FnOnce()) {
    work(10);
    then();
}

/// One allocation of each sort: plain, grown and zeroed.
#[vprof::time]
fn buffers() {
    let mut buffer = black_box(Vec::<u8>::with_capacity(100));
    buffer.reserve_exact(1_000);
    black_box((buffer, vec![0u8; 10_000]));
}

fn allocate() {
    outer(|| {
        buffers();
        black_box(Box::new(0u64));
    });
    black_box(String::from("outside any timed function"));
    let threads: Vec<_> = (0..3).map(|_| thread::spawn(buffers)).collect();
    threads.into_iter().for_each(|thread| thread.join().unwrap());
}

/// Makes the profiler find memory in every way that it can.
fn probe() {
    {
        tprof!("values");
        (0..5_000u64).for_each(|n| _ = (vprof::vprof!(n * n), vprof::hprof!(n as f64, [1.0, 2.0])));
    }
    {
        tprof!("keys");
        for n in 0..5_000 {
            vprof::kprof!((n, "text"));
            vprof::kprof!(vprof::variant(&Some(n)));
        }
    }
    {
        tprof!("hooks");
        vprof::vprof!(1, |hook| hook.with_state(|sum: &mut i32, value| *sum += value));
    }
    {
        tprof!("run time");
        vprof::Probe::new("made").record(1);
        vprof::Probe::with_bounds("made with bounds", &[1, 2]).unwrap().record(1);
    }
    {
        tprof!("timers");
        (0..100).for_each(|_| vprof::ntprof_begin!("timer"));
        (0..100).for_each(|_| vprof::ntprof_end!("timer"));
    }
    {
        tprof!("controls");
        vprof::pause("made*, timer");
        vprof::restart("made*");
    }
    tprof!("reading");
    black_box([vprof::snapshot(), vprof::capture(|| vprof::nvprof!("captured", 1)).1]);
}

fn allocate_between_controls() {
    black_box(vec![0u8; 1]);
    vprof::restart("*");
    black_box(vec![0u8; 10]);
    vprof::pause("*::inner");
    black_box(vec![0u8; 100]);
    vprof::pause("*");
    black_box(vec![0u8; 1_000]);
}

/// Allocates outside all timed functions, in sizes whose sum tells which were counted.
fn allocate_outside() {
    const OUTSIDE: &str = "(outside timed functions)";
    let allocate = |bytes| drop(black_box(vec![0u8; bytes]));
    allocate(1);
    vprof::restart("*");
    allocate(10);
    outer(|| allocate(100));
    vprof::pause(OUTSIDE);
    allocate(1_000);
    vprof::resume(OUTSIDE);
    allocate(10_000);
    vprof::restart("*::outer");
}

/// Prints the profile of a capture, around which more is allocated.
fn capture_outside() {
    let allocate = |bytes| drop(black_box(vec![0u8; bytes]));
    allocate(1);
    let ((), profile) = vprof::capture(|| {
        allocate(10);
        outer(|| allocate(100));
    });
    allocate(1_000);
    print!("{}", profile.render(vprof::Format::Json));
    vprof::stop("*");
}

fn outlive() {
    let (entered, has_entered) = mpsc::channel();
    thread::spawn(move || {
        outer(|| {
            entered.send(()).unwrap();
            loop {
                thread::park();
            }
        })
    });
    has_entered.recv().unwrap();
    work(100);
}

fn main() {
    manual_clock::install();
    match env::args().nth(1).unwrap().as_str() {
        "allocate" => allocate(),
        "probe" => outer(probe),
        "controls" => outer(allocate_between_controls),
        "outside" => allocate_outside(),
        "outside a capture" => capture_outside(),
        "outside on a thread" => {
            let thread = thread::spawn(|| drop(black_box(vec![0u8; 1 << 20])));
            thread.join().unwrap();
        }
        "exit" => outer(|| process::exit(3)),
        "outlive" => outlive(),
        "panic" => outer(|| panic!("the scenario's panic")),
        other => panic!("no scenario is named {other}"),
    }
}
