//! The programs that are measured. Each makes as many of something as its argument says.

use std::hint::black_box;
use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use vprof::__private::{At, Call, Kind, Name, Origin, Site};
use vprof::{Probe, nkprof, nvprof, tprof};

/// The probes of [`service`].
pub const SERVICE_PROBES: u64 = 200;

/// Values spread over 32 bits, none of which comes twice in 2^32 steps.
fn scattered(step: u64) -> u32 {
    black_box(step as u32).wrapping_mul(0x9E37_79B9)
}

pub fn hits(count: u64) {
    (0..count).for_each(|step| _ = nvprof!("value", scattered(step)));
}

/// Four are alive at a time, and each takes a table and a call tree.
pub fn finished_threads(count: u64) {
    for step in 0..count / 4 {
        let live = move || {
            tprof!("life");
            nvprof!("step", step % 100);
        };
        let four = [(); 4].map(|()| thread::spawn(live));
        four.into_iter().for_each(|thread| thread.join().unwrap());
    }
}

pub fn keys(count: u64) {
    (0..count).for_each(|step| nkprof!("key", scattered(step)));
}

pub fn timed_calls(count: u64) {
    for _ in 0..count / 2 {
        tprof!("outer");
        tprof!("inner");
    }
}

pub fn sites(count: u64) {
    (0..count).for_each(|step| _ = Probe::new(&format!("site {step}")).record(scattered(step)));
}

/// So many functions would take minutes to compile, so this makes what their attributes would.
pub fn timed_functions(count: u64) {
    static ORIGIN: Origin = Origin::in_file(file!());
    for step in 0..count {
        let name = Name::Event(format!("function {step}").leak());
        let site = Site::new(Kind::Time, name, &ORIGIN, [1, 1, 0], &[]);
        drop(Call::enter(At::<true>(Box::leak(Box::new(site)))));
    }
}

pub fn paused_names(count: u64) {
    for step in 0..count {
        let name = format!("name {step}");
        Probe::new(&name).record(step);
        vprof::pause(&name);
    }
}

pub fn hooked_names(count: u64) {
    for step in 0..count {
        Probe::new(&format!("name {step}")).record_with(step, |p| p.i64var[0] = p.count() as i64);
    }
}

pub fn bounds_of_one_name(count: u64) {
    (0..count).for_each(|step| _ = Probe::with_bounds("bounded", &[step]).unwrap().record(step));
}

pub fn captures_in_destructors(count: u64) {
    struct Capturing;
    impl Drop for Capturing {
        fn drop(&mut self) {
            black_box(vprof::capture(|| ()));
        }
    }
    thread_local!(static CAPTURING: Capturing = const { Capturing });
    for _ in 0..count {
        let live = || {
            // Destructors run in the reverse of this order, so vprof's comes first.
            CAPTURING.with(|_| ());
            nvprof!("thread", 1);
        };
        thread::spawn(live).join().unwrap();
    }
}

/// Threads that are all alive at once, each of which hits each probe this many times. Of the probes, 100
/// are sizes, 50 are latencies, 40 are floats and 10 have one of 500 strings as their key.
pub fn service(threads: u64, hits: u64) {
    let probes = Vec::from_iter((0..190).map(|number| Probe::new(&format!("probe {number}"))));
    let all_are_alive = Barrier::new(threads as usize);
    let work = |seed: u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..hits {
            for (number, probe) in probes.iter().enumerate() {
                let unit = random.f64();
                match number {
                    ..100 => _ = probe.record((unit * 1e4) as u64),
                    100..150 => {
                        _ = probe.record(Duration::from_secs_f64(1e-7 * 1e7_f64.powf(unit)))
                    }
                    _ => _ = probe.record(1e-6 * 1e12_f64.powf(unit)),
                }
            }
            macro_rules! routes {
                ($($name:literal)*) => {
                    $(nkprof!($name, format!("/api/v1/route/{}", random.u32(..500)));)*
                };
            }
            routes!("a" "b" "c" "d" "e" "f" "g" "h" "i" "j");
        }
        all_are_alive.wait();
    };
    thread::scope(|scope| {
        for seed in 0..threads {
            let builder = thread::Builder::new().stack_size(64 << 10);
            builder.spawn_scoped(scope, move || work(seed)).unwrap();
        }
    });
}
