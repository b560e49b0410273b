//! Running cases in turn, so that all meet the same state of the machine.

use std::time::Instant;

const ROUNDS: usize = 201;

/// One thing to time.
pub struct Case<'a> {
    pub name: &'static str,
    /// The case to compare with, and the ratio that should not be passed.
    pub against: Option<(&'static str, Option<f64>)>,
    /// Makes one round of hits, and says how many each thread made and how many were made in all.
    pub round: Box<dyn FnMut() -> (u64, u64) + 'a>,
    /// The hits that were recorded, if the case records any.
    pub recorded: Option<Box<dyn Fn() -> u64 + 'a>>,
}

/// Runs the cases whose names contain `filter`, checks their counts, and prints their medians.
pub fn run(mut cases: Vec<Case<'_>>, filter: &str) {
    let chosen = cases.iter().filter(|case| case.name.contains(filter));
    let needed: Vec<&str> = chosen
        .flat_map(|case| [Some(case.name), case.against.map(|(name, _)| name)])
        .flatten()
        .collect();
    cases.retain(|case| needed.contains(&case.name));

    let mut nanos: Vec<Vec<f64>> = vec![Vec::new(); cases.len()];
    let mut made: Vec<u64> = vec![0; cases.len()];
    for _ in 0..ROUNDS {
        for (at, case) in cases.iter_mut().enumerate() {
            let start = Instant::now();
            let (each, all) = (case.round)();
            nanos[at].push(start.elapsed().as_nanos() as f64 / each as f64);
            made[at] += all;
        }
    }

    println!("{:<34}{:>8}{:>8}{:>9}  against", "case", "ns", "ratio", "at most");
    for (at, case) in cases.iter().enumerate() {
        if let Some(recorded) = &case.recorded {
            assert_eq!(recorded(), made[at], "{} lost hits", case.name);
        }
        print!("{:<34}{:>8.2}", case.name, median(nanos[at].clone()));
        if let Some((name, most)) = case.against {
            let other =
                cases.iter().position(|case| case.name == name).expect("a case of that name");
            let ratio = median(
                nanos[at].iter().zip(&nanos[other]).map(|(ours, theirs)| ours / theirs).collect(),
            );
            let verdict = if most.is_some_and(|most| ratio > most) { "  MISSED" } else { "" };
            print!(
                "{ratio:>8.2}{:>9}  {name}{verdict}",
                most.map_or(String::new(), |most| format!("{most:.2}"))
            );
        }
        println!();
    }
    println!("Medians of {ROUNDS} interleaved rounds. Every hit was counted.");
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
