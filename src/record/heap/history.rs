//! The live bytes over a run, in fixed memory.

use std::ops::RangeInclusive;

const POINTS: usize = 256;

/// The most bytes that were live in each step of bytes allocated. The step doubles as the run grows.
#[derive(Clone, Copy)]
pub struct History {
    points: [u64; POINTS],
    /// The step is two to this power.
    shift: u32,
}

impl History {
    pub const fn new() -> History {
        History { points: [0; POINTS], shift: super::batch::LIMIT.ilog2() }
    }

    /// Takes note that `live` bytes were live while the bytes allocated were in this range.
    pub fn note(&mut self, allocated: RangeInclusive<u64>, live: u64) {
        while allocated.end() >> self.shift >= POINTS as u64 {
            let pair =
                |at: usize| self.points.iter().skip(2 * at).take(2).copied().max().unwrap_or(0);
            (self.points, self.shift) = (std::array::from_fn(pair), self.shift + 1);
        }
        for at in allocated.start() >> self.shift..=allocated.end() >> self.shift {
            self.points[at as usize] = self.points[at as usize].max(live);
        }
    }

    /// The points up to so many bytes `allocated`, and the step.
    pub fn up_to(&self, allocated: u64) -> (Vec<u64>, u64) {
        let len = (allocated >> self.shift) as usize + 1;
        (self.points.iter().copied().take(len).collect(), 1 << self.shift)
    }
}
