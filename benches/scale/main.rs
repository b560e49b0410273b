//! How memory and time grow with the size of a run.
//!
//! `cargo bench --bench scale -- [FILTER]`. Each measurement is a process of its own, which records,
//! takes the report as the exit would, and reads its peak memory. That needs Linux's `/proc`.

mod loads;

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use vprof::Format;

/// Reports are timed this often in each process, and the quickest counts.
const ROUNDS: usize = 5;
const SERVICE: &str = "live threads";
/// The threads of each run of [`loads::service`], and the hits of each probe on each thread.
const SERVICE_SIZES: [[u64; 2]; 4] = [[64, 10], [64, 1000], [256, 300], [1000, 3]];

/// What a case is about.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Memory,
    /// The time for recording and for one table.
    Time,
    /// The time and the memory that reports take.
    Reports,
}

struct Case {
    name: &'static str,
    /// The smaller size. The larger is ten times as much.
    size: u64,
    record: fn(u64),
    subject: Subject,
}

const fn case(name: &'static str, size: u64, record: fn(u64), subject: Subject) -> Case {
    Case { name, size, record, subject }
}

const CASES: [Case; 10] = [
    case("hits", 100_000_000, loads::hits, Subject::Memory),
    case("finished threads", 10_000, loads::finished_threads, Subject::Memory),
    case("distinct keys", 1_000_000, loads::keys, Subject::Memory),
    case("timed calls", 10_000_000, loads::timed_calls, Subject::Memory),
    case("sites", 5000, loads::sites, Subject::Reports),
    case("timed functions", 3000, loads::timed_functions, Subject::Time),
    case("paused names", 5000, loads::paused_names, Subject::Time),
    case("hooked names", 5000, loads::hooked_names, Subject::Time),
    case("bounds of one name", 5000, loads::bounds_of_one_name, Subject::Time),
    case("captures in destructors", 1000, loads::captures_in_destructors, Subject::Time),
];

fn main() {
    let arguments: Vec<String> = env::args().skip(1).filter(|text| text != "--bench").collect();
    let size = |text: &String| text.parse::<u64>().expect("a size");
    match &arguments[..] {
        [_, threads, hits] => measure_service(size(threads), size(hits)),
        [name, count] => measure(CASES.iter().find(|case| case.name == name).unwrap(), size(count)),
        filter => {
            // The parent's own probes are never hit.
            vprof::stop("*");
            let filter = filter.first().map_or("", String::as_str);
            CASES.iter().filter(|case| case.name.contains(filter)).for_each(compare);
            if SERVICE.contains(filter) {
                compare_services();
            }
        }
    }
}

/// What a child prints with these arguments: on each line a figure, and then what it is.
fn figures(name: &str, sizes: &[u64]) -> Vec<(f64, String)> {
    let mut child = Command::new(env::current_exe().unwrap());
    child.arg(name).args(sizes.iter().map(u64::to_string)).env("VPROF_FORMAT", "none");
    let output = child.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let lines = text.lines().map(|line| line.split_once(' ').unwrap());
    lines.map(|(figure, what)| (figure.parse().unwrap(), what.to_owned())).collect()
}

fn compare(case: &Case) {
    let sizes = [case.size, 10 * case.size];
    let [small, large] = sizes.map(|size| figures(case.name, &[size]));
    println!("{}: {} against {}", case.name, sizes[1], sizes[0]);
    for ((small, what), (large, _)) in small.into_iter().zip(large) {
        println!("  {:>6.2}x  {large:>9.1} against {small:.1} {what}", large / small);
    }
}

fn compare_services() {
    println!("{SERVICE}, each with {} probes", loads::SERVICE_PROBES);
    for [threads, hits] in SERVICE_SIZES {
        let [(peak, what)] = &figures(SERVICE, &[threads, hits])[..] else { panic!("one figure") };
        println!(
            "  {threads:>5} threads, {hits:>4} hits of each probe on each: {peak:>6.1} {what}"
        );
    }
}

fn measure(case: &Case, size: u64) {
    let start = Instant::now();
    (case.record)(size);
    let peak_before_report = peak_mib();
    report(size);
    match case.subject {
        Subject::Memory => println!("{} MiB at the peak", peak_mib()),
        Subject::Time => println!("{} ms", start.elapsed().as_secs_f64() * 1e3),
        Subject::Reports => {
            let bytes = (peak_mib() - peak_before_report) * f64::from(1 << 20) / size as f64;
            println!("{} MiB at the peak\n{bytes} bytes for each probe in the report", peak_mib());
            [Format::Table, Format::Csv, Format::Json].into_iter().for_each(time_report);
        }
    }
}

fn measure_service(threads: u64, hits: u64) {
    loads::service(threads, hits);
    report(threads * hits * loads::SERVICE_PROBES);
    println!("{} MiB at the peak", peak_mib());
}

/// Makes the table, and checks that it has this many hits. Finished threads each have one more.
fn report(hits: u64) {
    let profile = vprof::snapshot();
    let steps = profile.get("step").map_or(0, vprof::Entry::count);
    assert_eq!(profile.iter().map(vprof::Entry::count).sum::<u64>(), hits + steps);
    black_box(profile.to_string());
}

fn time_report(format: Format) {
    let time = |_| {
        let start = Instant::now();
        black_box(vprof::snapshot().render(format));
        start.elapsed()
    };
    let quickest = (0..ROUNDS).map(time).min().unwrap();
    println!("{} ms for {format:?}", quickest.as_secs_f64() * 1e3);
}

fn peak_mib() -> f64 {
    let status = fs::read_to_string("/proc/self/status").expect("Linux's /proc");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
}
