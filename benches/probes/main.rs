//! The cost of one hit of each kind of probe, against a baseline in the same run.
//!
//! `cargo bench --bench probes -- [FILTER]`

mod cases;
mod functions;
mod keys;
mod race;
mod racy;
mod shapes;
mod values;

/// Values in a round: too many for the branch predictor to learn.
const VALUES: usize = 1 << 16;

fn main() {
    let filter =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let mut random = fastrand::Rng::with_seed(1);
    let uniform: Vec<u64> = (0..VALUES).map(|_| random.u64(..12_000)).collect();
    let signed: Vec<i64> = uniform.iter().map(|&value| value as i64 - 6000).collect();
    let floats: Vec<f64> = (0..VALUES).map(|_| random.f64() * 12_000.0).collect();
    let mut word = |_| (0..random.usize(3..=12)).map(|_| random.lowercase()).collect::<String>();
    let vocabulary: Vec<String> = (0..64).map(&mut word).collect();
    let words: Vec<&str> =
        uniform.iter().map(|&value| vocabulary[value as usize % 64].as_str()).collect();

    let mut cases = values::cases(&uniform, &signed, &floats);
    cases.extend(keys::cases(&uniform, &words));
    cases.extend(functions::cases(&uniform));
    cases.extend(shapes::cases(&uniform, &mut random));
    {
        // A thread with a timed call counts its allocations in its own tree.
        vprof::tprof!("benchmark");
        race::run(cases, &filter);
    }
    vprof::stop("*");
}
