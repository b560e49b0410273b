//! What `VPROF_EVERY=1s` costs a service that has 200 probes on 16 threads.
//!
//! `cargo bench --bench periodic -- [FILTER]`. Each measurement is a process of its own, in which
//! every thread goes on hitting every probe. The figure is the processor time of the thread that
//! writes the reports, as a share of the time that passes. That needs Linux's `/proc`.
//!
//! A report reads every bucket of every thread, so the cases differ in the range of their values.

use std::path::PathBuf;
use std::process::{self, Command};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use fastrand::Rng;
use vprof::{nhprof, nkprof, nvprof, tprof};

const THREADS: u64 = 16;
const PROBES: usize = 200;
/// Long enough for the threads to have filled their buckets. Reports come on the whole seconds.
const WARM_UP: Duration = Duration::from_millis(1500);
const MEASURED: Duration = Duration::from_secs(5);

/// A name, and a function that hits each of its probes once.
type Case = (&'static str, fn(&mut Rng));

const CASES: [Case; 4] =
    [("small", small), ("sizes", sizes), ("mixed", mixed), ("latencies", latencies)];
const FORMATS: [&str; 3] = ["json", "prom", "txt"];

/// Ten probes for each of the letters, which are part of their names.
macro_rules! tens {
    ([$($letter:ident)*] $probe:ident $arguments:tt) => {
        $(tens!(@digits $letter [0 1 2 3 4 5 6 7 8 9] $probe $arguments);)*
    };
    (@digits $letter:ident [$($digit:tt)*] $probe:ident $arguments:tt) => {
        $(tens!(@one (concat!(stringify!($letter), $digit)) $probe $arguments);)*
    };
    (@one ($name:expr) $probe:ident ($($argument:tt)*)) => {{
        $probe!($name, $($argument)*);
    }};
}

/// A number below 2^`bits`, each power of two as likely as any other.
fn size(random: &mut Rng, bits: u32) -> u64 {
    random.u64(..1 << bits) >> random.u32(..bits)
}

/// From 16 µs to 1 s.
fn latency(random: &mut Rng) -> Duration {
    Duration::from_nanos(16_000 + size(random, 30))
}

fn small(random: &mut Rng) {
    tens!([a b c d e f g h i j k l m n o p q r s t] nvprof(size(random, 8)));
}

fn sizes(random: &mut Rng) {
    tens!([a b c d e f g h i j k l m n o p q r s t] nvprof(size(random, 12)));
}

fn mixed(random: &mut Rng) {
    tens!([a b c d] nvprof(random.bool()));
    tens!([e f g h] nvprof(size(random, 8)));
    tens!([i j k] nvprof(size(random, 20)));
    tens!([l m n] nvprof(latency(random)));
    tens!([o] nvprof(random.f64()));
    tens!([p] nhprof(size(random, 20), [10, 100, 1000, 10_000]));
    tens!([q] nkprof(random.u8(..50)));
    tens!([r] nkprof(random.u8(..8), latency(random)));
    tens!([s t] tprof());
}

fn latencies(random: &mut Rng) {
    tens!([a b c d e f g h i j k l m n o p q r s t] nvprof(latency(random)));
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).filter(|text| text != "--bench").collect();
    if let [name, _] = &arguments[..] {
        return measure(CASES.iter().find(|case| case.0 == name).expect("the name of a case").1);
    }
    // The parent's own probes are never hit.
    vprof::stop("*");
    let (filter, folder) =
        (arguments.first().map_or("", String::as_str), tempfile::tempdir().unwrap());
    println!("{PROBES} probes on {THREADS} threads, with a report every second");
    for (name, _) in CASES {
        for format in FORMATS.iter().filter(|format| format!("{name}.{format}").contains(filter)) {
            let file = folder.path().join(format!("{name}.{format}"));
            let mut child = Command::new(env::current_exe().unwrap());
            child.args([name, "child"]).env("VPROF_EVERY", "1s").env("VPROF_OUT", &file);
            let output = child.output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            let share: f64 = String::from_utf8(output.stdout).unwrap().trim().parse().unwrap();
            let kib = fs::metadata(&file).unwrap().len() / 1024;
            println!("  {name:<10}{format:<5}{:>6.2}% of one core  {kib:>6} KiB", 100.0 * share);
        }
    }
}

/// Prints the share of one core that the reports take.
fn measure(hit_all: fn(&mut Rng)) {
    let tasks = fs::read_dir("/proc/self/task").expect("Linux's /proc");
    let mut tasks = tasks.map(|task| task.unwrap().path());
    let reporter: PathBuf = tasks.find(|task| !task.ends_with(process::id().to_string())).unwrap();
    let busy_nanos = || -> f64 {
        let figures = fs::read_to_string(reporter.join("schedstat")).unwrap();
        figures.split(' ').next().unwrap().parse().unwrap()
    };
    for seed in 0..THREADS {
        thread::spawn(move || {
            let mut random = Rng::with_seed(seed);
            loop {
                (0..100).for_each(|_| hit_all(&mut random));
                // Like a service that keeps up, it leaves the reporter a core to run on.
                thread::sleep(Duration::from_millis(5));
            }
        });
    }
    thread::sleep(WARM_UP);
    let (start, before) = (Instant::now(), busy_nanos());
    thread::sleep(MEASURED);
    println!("{}", (busy_nanos() - before) / start.elapsed().as_nanos() as f64);
    assert_eq!(vprof::snapshot().iter().filter(|entry| entry.count() > 0).count(), PROBES);
}
