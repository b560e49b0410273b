//! Merging a folder of profiles, against parsing its files into `serde_json::Value`.
//!
//! Run it with `cargo bench --features load --bench merge [-- LOAD..]`. Each measurement is a process
//! of its own, so that its peak memory can be read.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use fastrand::Rng;
use vprof::{Format, Probe, Profile};

const PROBES: usize = 1000;
const ROUNDS: usize = 3;

/// What the profiles of a folder are like.
struct Load {
    name: &'static str,
    about: &'static str,
    /// Hits on each probe.
    hits: usize,
    /// Distinct profiles, which the folder repeats.
    distinct: u64,
    value: fn(&mut Rng) -> u32,
}

const LOADS: [Load; 2] = [
    Load {
        name: "steady",
        about: "runs that fill the same buckets",
        hits: 20,
        distinct: 50,
        value: |random| random.u32(..12_000) >> random.u32(..8),
    },
    Load {
        name: "scattered",
        about: "each run brings new buckets, so the sum grows",
        hits: 2,
        distinct: 1000,
        value: |random| random.u32(..) >> random.u32(..24),
    },
];

fn main() {
    let arguments: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    match &arguments[..] {
        [job, folder, hits] => work(job, Path::new(folder), hits.parse().unwrap()),
        names => {
            let chosen = |load: &&Load| names.is_empty() || names.contains(&load.name.to_owned());
            LOADS.iter().filter(chosen).for_each(compare);
            // The hits that made the profiles are not wanted in a report at exit.
            vprof::stop("*");
        }
    }
}

fn compare(load: &Load) {
    let profiles: Vec<String> = (0..load.distinct).map(|seed| profile(load, seed)).collect();
    let folders = [100, 1000].map(|files| {
        let folder = tempfile::tempdir().unwrap();
        for (at, json) in profiles.iter().cycle().take(files).enumerate() {
            fs::write(folder.path().join(format!("{at}.json")), json).unwrap();
        }
        folder
    });
    println!("\n{}: {}", load.name, load.about);
    println!("{PROBES} probes and {} KiB in a profile; best of {ROUNDS}", profiles[0].len() >> 10);
    let jobs = [("merge", 0), ("merge", 1), ("parse", 1)];
    let mut best = [(f64::INFINITY, 0.0); 3];
    for _ in 0..ROUNDS {
        for ((job, folder), best) in jobs.iter().zip(&mut best) {
            let (seconds, peak) = measure(job, folders[*folder].path(), load.hits);
            *best = (seconds.min(best.0), peak);
        }
    }
    let titles = ["merge 100", "merge 1,000", "parse 1,000 into Value"];
    for (title, (seconds, peak)) in titles.iter().zip(best) {
        println!("{title:<24}{seconds:>7.3} s {:>7.1} MiB at peak", peak / 1024.0);
    }
    let [few, many, parsing] = best;
    println!(
        "1,000 against 100: {:.2}x the time, {:.2}x the memory",
        many.0 / few.0,
        many.1 / few.1
    );
    println!("merging against parsing: {:.2}x the time", many.0 / parsing.0);
}

/// A saved profile in which four probes of five are values, and the fifth is a histogram.
fn profile(load: &Load, seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let ((), profile) = vprof::capture(|| {
        for at in 0..PROBES {
            let name = format!("stage {at}");
            let probe = match at % 5 {
                0 => Probe::with_bounds(&name, &[10, 100, 1000, 10_000]).unwrap(),
                _ => Probe::new(&name),
            };
            for _ in 0..load.hits {
                let value = (load.value)(&mut random);
                if at % 5 == 1 {
                    probe.record(f64::from(value) / 7.0);
                } else {
                    probe.record(value);
                }
            }
        }
    });
    profile.render(Format::Json)
}

/// The seconds and the peak KiB that `job` takes.
fn measure(job: &str, folder: &Path, hits: usize) -> (f64, f64) {
    let mut command = Command::new(env::current_exe().unwrap());
    let output = command.arg(job).arg(folder).arg(hits.to_string()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let figures = String::from_utf8(output.stdout).unwrap();
    let (seconds, peak) = figures.trim().split_once(' ').unwrap();
    (seconds.parse().unwrap(), peak.parse().unwrap())
}

fn work(job: &str, folder: &Path, hits: usize) {
    let files = || fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let start = Instant::now();
    if job == "merge" {
        let sum = Profile::load(folder).unwrap();
        let all: u64 = sum.iter().map(vprof::Entry::count).sum();
        assert_eq!(all as usize, files().count() * PROBES * hits);
    } else {
        for file in files() {
            let bytes = fs::read(file).unwrap();
            black_box(serde_json::from_slice::<serde_json::Value>(&bytes).unwrap());
        }
    }
    println!("{} {}", start.elapsed().as_secs_f64(), peak_kib().unwrap_or(f64::NAN));
}

/// The peak of resident memory, which only Linux tells.
fn peak_kib() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    line.split_whitespace().next()?.parse().ok()
}
