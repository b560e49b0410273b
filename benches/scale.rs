//! How memory and the time of a report grow with the size of a run.
//!
//! `cargo bench --bench scale -- [FILTER]`. Each measurement is a process of its own, which takes
//! the report as the exit would and then reads its peak memory. That needs Linux's `/proc`.

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;
use std::{env, fs, thread};

use vprof::{Format, Probe, nkprof, nvprof, tprof};

/// Reports are timed this often in each process, and the quickest counts.
const ROUNDS: usize = 5;

struct Case {
    name: &'static str,
    /// The smaller size. The larger is ten times as much.
    size: u64,
    /// Makes as many hits as its argument says.
    record: fn(u64),
    times_report: bool,
}

const CASES: [Case; 5] = [
    Case { name: "hits", size: 100_000_000, record: hits, times_report: false },
    Case { name: "finished threads", size: 10_000, record: threads, times_report: false },
    Case { name: "distinct keys", size: 1_000_000, record: keys, times_report: false },
    Case { name: "timed calls", size: 10_000_000, record: timed_calls, times_report: false },
    Case { name: "sites", size: 1000, record: sites, times_report: true },
];

/// Values spread over 32 bits, none of which comes twice in 2^32 steps.
fn scattered(step: u64) -> u32 {
    black_box(step as u32).wrapping_mul(0x9E37_79B9)
}

fn hits(count: u64) {
    (0..count).for_each(|step| _ = nvprof!("value", scattered(step)));
}

/// Four are alive at a time, and each takes a table and a call tree.
fn threads(count: u64) {
    for step in 0..count / 4 {
        let live = move || {
            tprof!("life");
            nvprof!("step", step % 100);
        };
        let four = [(); 4].map(|()| thread::spawn(live));
        four.into_iter().for_each(|thread| thread.join().unwrap());
    }
}

fn keys(count: u64) {
    (0..count).for_each(|step| nkprof!("key", scattered(step)));
}

fn timed_calls(count: u64) {
    for _ in 0..count / 2 {
        tprof!("outer");
        tprof!("inner");
    }
}

fn sites(count: u64) {
    (0..count).for_each(|step| _ = Probe::new(&format!("site {step}")).record(scattered(step)));
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).filter(|text| text != "--bench").collect();
    if let [name, size] = &arguments[..] {
        let case = CASES.iter().find(|case| case.name == name).expect("the name of a case");
        return measure(case, size.parse().expect("a size"));
    }
    // The parent's own probes are never hit.
    vprof::stop("*");
    let filter = arguments.first().map_or("", String::as_str);
    CASES.iter().filter(|case| case.name.contains(filter)).for_each(compare);
}

fn compare(case: &Case) {
    let sizes = [case.size, 10 * case.size];
    let [small, large] = sizes.map(|size| {
        let mut child = Command::new(env::current_exe().unwrap());
        child.args([case.name, &size.to_string()]).env("VPROF_FORMAT", "none");
        let output = child.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let text = String::from_utf8(output.stdout).unwrap();
        Vec::from_iter(text.lines().map(|figure| figure.parse::<f64>().unwrap()))
    });
    println!("{}: {} against {}", case.name, sizes[1], sizes[0]);
    let figures = [("peak memory", "KiB"), ("table", "ms"), ("csv", "ms"), ("json", "ms")];
    for ((what, unit), (small, large)) in figures.iter().zip(small.iter().zip(large)) {
        println!("  {what:<12}{:>6.2}x  {large:>9.1} against {small:.1} {unit}", large / small);
    }
}

/// Prints the peak memory, and then the time of a report in each format if the case has that.
fn measure(case: &Case, size: u64) {
    (case.record)(size);
    let profile = vprof::snapshot();
    let recorded: u64 = profile.iter().map(vprof::Entry::count).sum();
    assert_eq!(recorded, size + profile.get("step").map_or(0, vprof::Entry::count));
    black_box(profile.to_string());

    let status = fs::read_to_string("/proc/self/status").expect("Linux's /proc");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    println!("{}", peak.trim_end_matches("kB").trim());

    let formats = [Format::Table, Format::Csv, Format::Json];
    for format in formats.into_iter().filter(|_| case.times_report) {
        let time = |_| {
            let start = Instant::now();
            black_box(vprof::snapshot().render(format));
            start.elapsed()
        };
        println!("{}", (0..ROUNDS).map(time).min().unwrap().as_secs_f64() * 1e3);
    }
}
