//! The bounds of a histogram, in a form that any value can be compared with exactly.

use core::cmp::Ordering;

use super::number::Number;

/// One bound. A value equal to it belongs to the bucket above.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub(crate) number: Number,
    /// The least integer at or above the bound.
    int: i128,
    /// The least float at or above the bound.
    float: f64,
}

impl Bound {
    /// The bound at `number`.
    pub const fn new(number: Number) -> Bound {
        let (mut int, mut float) = match number {
            Number::Int(int) => (int, int as f64),
            Number::Float(float) => (float as i128, float),
        };
        if below(Number::Int(int), number) {
            int = int.saturating_add(1);
        }
        if below(Number::Float(float), number) {
            float = float.next_up();
        }
        Bound { number, int, float }
    }

    /// The least integer, or else float, that reaches this bound.
    #[cfg(feature = "std")]
    pub(crate) fn least_reaching(self, of_floats: bool) -> Number {
        if of_floats { Number::Float(self.float) } else { Number::Int(self.int) }
    }

    /// The greatest integer, or else float, that does not reach this bound.
    #[cfg(feature = "std")]
    pub(crate) fn greatest_below(self, of_floats: bool) -> Number {
        match of_floats {
            true => Number::Float(self.float.next_down()),
            false => Number::Int(self.int.saturating_sub(1)),
        }
    }

    /// Whether this bound is finite and lies above the one before it, if there is one.
    pub const fn follows(self, previous: Option<Bound>) -> bool {
        self.float.is_finite()
            && match previous {
                Some(previous) => below(previous.number, self.number),
                None => true,
            }
    }
}

const fn below(left: Number, right: Number) -> bool {
    matches!(left.compare(right), Some(Ordering::Less))
}

/// The bucket of `value`: the number of bounds that it reaches.
#[inline(always)]
pub fn bucket_of(bounds: &[Bound], value: Number) -> usize {
    let reaches = |bound: &Bound| match value {
        Number::Int(int) => int >= bound.int,
        Number::Float(float) => float >= bound.float,
    };
    // PERF: a short list of constants unrolls into comparisons that are added without a branch.
    if bounds.len() <= 16 {
        bounds.iter().map(|bound| usize::from(reaches(bound))).sum()
    } else {
        bounds.partition_point(reaches)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Number::{Float, Int};

    #[test]
    fn integers_and_floats_meet_either_kind_of_bound_exactly() {
        let odd = (1_i128 << 60) + 1;
        let bounds = [Float(-1.5), Float(2.5), Int(odd)].map(Bound::new);
        let values = [Int(-2), Int(-1), Int(2), Float(2.5), Int(3), Float(odd as f64), Int(odd)];
        assert_eq!(values.map(|value| bucket_of(&bounds, value)), [0, 1, 1, 2, 2, 2, 3]);
    }
}
