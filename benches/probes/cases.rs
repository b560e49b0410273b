//! Making a case out of one hit.

use std::hint::black_box;

use crate::race::Case;

/// The case that most others are compared with.
pub const RACY: &str = "racy baseline";

/// A case that does `hit` with each of `values`, `passes` times over.
pub fn case<'a, T: Copy>(
    name: &'static str,
    values: &'a [T],
    passes: u64,
    mut hit: impl FnMut(T) + 'a,
) -> Case<'a> {
    let round = move || {
        (0..passes).for_each(|_| each(values, &mut hit));
        (passes * values.len() as u64, passes * values.len() as u64)
    };
    Case { name, against: None, round: Box::new(round), recorded: None }
}

#[inline(never)]
fn each<T: Copy>(values: &[T], hit: &mut impl FnMut(T)) {
    for &value in black_box(values) {
        (*hit)(value);
    }
}

impl<'a> Case<'a> {
    pub fn at_most(self, most: impl Into<Option<f64>>, other: &'static str) -> Case<'a> {
        Case { against: Some((other, most.into())), ..self }
    }

    pub fn counted_by(self, recorded: impl Fn() -> u64 + 'a) -> Case<'a> {
        Case { recorded: Some(Box::new(recorded)), ..self }
    }

    pub fn counted_as(self, probe: &'static str) -> Case<'a> {
        self.counted_by(move || vprof::snapshot().get(probe).map_or(0, vprof::Entry::count))
    }
}

/// The same site from `threads` new threads at once.
pub fn threaded<'a>(
    name: &'static str,
    values: &'a [u64],
    threads: u64,
    hit: impl Fn(u64) + Copy + Sync + 'a,
) -> Case<'a> {
    const PASSES: u64 = 100;
    let round = move || {
        std::thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| (0..PASSES).for_each(|_| each(values, &mut { hit })));
            }
        });
        (PASSES * values.len() as u64, threads * PASSES * values.len() as u64)
    };
    Case { name, against: None, round: Box::new(round), recorded: None }
}
