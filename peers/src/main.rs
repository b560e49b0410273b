//! Races vprof against what people would use instead, and checks that each recorded its hits.
//!
//! `cargo run --release --manifest-path peers/Cargo.toml`

mod calls;
mod race;
#[path = "../../benches/probes/racy.rs"]
#[expect(dead_code, reason = "the histogram form has no peers")]
mod racy;
mod recorders;
mod values;

use race::Work;

/// Values in a round: too many for the branch predictor to learn, and a multiple of 1,000.
const VALUES: u64 = 64_000;

fn main() {
    recorders::install();
    let mut random = fastrand::Rng::with_seed(1);
    let uniform: Vec<u64> = (0..VALUES).map(|_| random.u64(..12_000)).collect();
    // Pareto with an index of 1: half are 1, and the greatest is near the number of values.
    let heavy: Vec<u64> = (0..VALUES).map(|_| (1.0 / (1.0 - random.f64())) as u64).collect();
    let work = |name, entry, threads, values: &[u64], step| Work {
        name,
        entry,
        threads,
        values: values.to_vec(),
        step,
    };
    let values = race::run(
        values::peers(),
        vec![
            work("uniform", 0, 1, &uniform, 0),
            work("constant", 1, 1, &vec![42; VALUES as usize], 0),
            work("heavy-tailed", 2, 1, &heavy, 0),
            work("rising", 3, 1, &(0..VALUES).collect::<Vec<u64>>(), VALUES),
            work("1,000 sites", 5, 1, &uniform, 0),
            work("two threads", 4, 2, &uniform, 0),
        ],
    );
    let on_threads =
        || vec![work("one thread", 0, 1, &uniform, 0), work("two threads", 0, 2, &uniform, 0)];
    let counted = race::run(calls::counting(), on_threads());
    let timed = race::run(calls::timing(), on_threads());

    println!("Median ns for a hit, and in brackets the median ratio to vprof in the same round.");
    values.print("VALUES");
    counted.print("COUNTED CALLS");
    timed.print("TIMED CALLS");
    vprof::stop("*");
}
