//! `counter!`.

use std::panic::{catch_unwind, resume_unwind};

use vprof::{Number, capture, counter};

/// Counts to `steps`, and leaves in one of four ways.
fn walk(steps: usize, way: u8) -> Option<()> {
    let mut count = counter!("steps of a walk");
    for step in 0.. {
        match way {
            _ if step < steps => count += 1,
            0 => break,
            1 => return Some(()),
            2 => None?,
            _ => resume_unwind(Box::new(())),
        }
    }
    Some(())
}

#[test]
fn each_scope_gives_one_value_however_it_is_left_on_many_threads() {
    let run = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let walks = (0..200).map(|_| (random.usize(..200), random.u8(..4)));
        let taken = walks.inspect(|&(steps, way)| drop(catch_unwind(|| walk(steps, way))));
        taken.map(|(steps, _)| steps as i128).collect::<Vec<_>>()
    };
    let threads = [1, 2, 3, 4].map(|seed| std::thread::spawn(move || run(seed)));
    let mut model: Vec<i128> = threads.into_iter().flat_map(|it| it.join().unwrap()).collect();
    model.sort_unstable();

    let profile = vprof::snapshot();
    let probe = profile.get("steps of a walk").unwrap();
    assert_eq!((probe.count(), probe.sum()), (800, Number::Int(model.iter().sum())));
    let found = [probe.min(), probe.quantile(0.5), probe.max()];
    assert_eq!(found, [0, 399, 799].map(|at| Some(Number::Int(model[at]))));
}

#[test]
fn any_integer_can_be_added_and_nothing_is_recorded_before_the_drop() {
    let (mut bytes, early) = capture(|| {
        let mut bytes = counter!("bytes read");
        bytes += "four".len();
        bytes += 1_u64 << 40;
        bytes += -1;
        bytes
    });
    assert!(early.get("bytes read").is_none_or(|probe| probe.count() == 0));
    bytes += 2_u8;
    let ((), profile) = capture(|| drop(bytes));
    assert_eq!(profile.get("bytes read").unwrap().sum(), Number::Int((1 << 40) + 5));
}
