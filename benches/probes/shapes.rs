//! Integers of the shapes that are hardest to record, and many sites at once.

use std::hint::black_box;

use fastrand::Rng;
use vprof::nvprof;

use crate::cases::{RACY, case};
use crate::race::Case;

/// Nanoseconds since 1970, in 2027.
const NOW: u64 = 1_800_000_000_000_000_000;
const SITES: usize = 500;

pub fn cases<'a>(uniform: &'a [u64], random: &mut Rng) -> Vec<Case<'a>> {
    let mut draw =
        |value: fn(&mut Rng) -> u64| &*Vec::from_iter(uniform.iter().map(|_| value(random))).leak();
    // Each power of two is as likely as any other.
    let heavy_tailed = draw(|random| random.u64(..1 << 40) >> random.u32(..40));
    let large = draw(|random| random.u64(..1 << 50));
    let hashes = draw(|random| random.u64(..));
    let (mut count, mut countdown, mut time) = (0_u64, 1_u64 << 40, NOW);
    let rising = move |_| {
        count += 1;
        nvprof!("rising", count);
    };
    let falling = move |_| {
        countdown -= 1;
        nvprof!("falling", countdown);
    };
    let timestamps = move |step: u64| {
        time += step;
        nvprof!("timestamps", time);
    };
    vec![
        case("heavy-tailed", heavy_tailed, 8, |value| _ = nvprof!("heavy-tailed", value))
            .at_most(0.9, RACY)
            .counted_as("heavy-tailed"),
        case("unsigned, below 2^50", large, 8, |value| _ = nvprof!("large", value))
            .at_most(0.9, RACY)
            .counted_as("large"),
        case("hashes of 64 bits", hashes, 8, |value| _ = nvprof!("hashes", value))
            .at_most(1.3, RACY)
            .counted_as("hashes"),
        case("timestamps in nanoseconds", uniform, 8, timestamps)
            .at_most(1.3, RACY)
            .counted_as("timestamps"),
        case("rising", uniform, 8, rising).at_most(1.2, RACY).counted_as("rising"),
        case("falling", uniform, 8, falling).at_most(1.2, RACY).counted_as("falling"),
        many_sites(uniform).at_most(1.5, RACY).counted_as("many sites"),
    ]
}

/// Each round starts at another value, so that no site sees the same few values again and again.
fn many_sites(uniform: &[u64]) -> Case<'_> {
    let mut start: usize = 0;
    let round = move || {
        let mut hits: u64 = 0;
        for _ in 0..4 {
            start = (start + 1) % SITES;
            let (chunks, _) = black_box(&uniform[start..]).as_chunks();
            chunks.iter().for_each(hit_each_site);
            hits += (chunks.len() * SITES) as u64;
        }
        (hits, hits)
    };
    Case { name: "500 sites in turn", against: None, round: Box::new(round), recorded: None }
}

#[inline(never)]
#[allow(clippy::erasing_op, clippy::identity_op, reason = "the macro spells out each index")]
fn hit_each_site(values: &[u64; SITES]) {
    macro_rules! sites {
        ($at:expr;) => { nvprof!("many sites", values[$at]) };
        ($at:expr; [$($digit:literal)*] $($more:tt)*) => {
            sites!(@each $at; [$($digit)*] [$($more)*])
        };
        (@each $at:expr; [$($digit:literal)*] $more:tt) => {
            $(sites!(@next 10 * $at + $digit; $more);)*
        };
        (@next $at:expr; [$($more:tt)*]) => { sites!($at; $($more)*) };
    }
    sites!(0; [0 1 2 3 4] [0 1 2 3 4 5 6 7 8 9] [0 1 2 3 4 5 6 7 8 9]);
}
