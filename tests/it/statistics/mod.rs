//! Deviations, the distributions and weights of keys, and pairs, each against a plain model. The
//! hits are recorded on many threads, and also in parts that are saved and merged.

mod deviation;
mod keys;
mod pairs;

use fastrand::Rng;
use vprof::{Format, Profile};

const HERE: &str = "*/statistics/*";

/// Two profiles of `hits`: one of several threads that record them at once, and the sum of saved
/// parts that are merged in a random order and grouping. The caller is alone in its process.
fn recorded_both_ways<T: Sync>(hits: &[T], random: &mut Rng, record: fn(&T)) -> [Profile; 2] {
    let mut cuts = Vec::from_iter((0..random.usize(1..8)).map(|_| random.usize(..=hits.len())));
    cuts.extend([0, hits.len()]);
    cuts.sort_unstable();
    let parts = Vec::from_iter(cuts.windows(2).map(|cut| &hits[cut[0]..cut[1]]));

    // The test binary has the sites of all the other tests too.
    vprof::stop(&format!("*, -{HERE}"));
    vprof::restart(HERE);
    let all_running = std::sync::Barrier::new(parts.len());
    std::thread::scope(|scope| {
        for part in &parts {
            scope.spawn(|| {
                part.iter().for_each(record);
                all_running.wait();
            });
        }
    });
    let of_threads = vprof::snapshot();

    let reloaded = |profile: Profile| Profile::from_json(&profile.render(Format::Json)).unwrap();
    let captured = |part: &&[T]| vprof::capture(|| part.iter().for_each(record)).1;
    let mut sums = Vec::from_iter(parts.iter().map(captured).map(reloaded));
    loop {
        random.shuffle(&mut sums);
        let mut sum = sums.pop().unwrap();
        let Some(other) = sums.pop() else { return [of_threads, sum] };
        sum.merge(&other);
        sums.push(reloaded(sum));
    }
}

/// The mean of `values`, and their standard deviation as a population.
fn mean_and_sd(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt())
}

/// Whether `found` is within the part `tolerance` of `truth`.
fn is_near(found: f64, truth: f64, tolerance: f64) -> bool {
    (found - truth).abs() <= truth.abs() * tolerance
}
