//! The pairs of a window, by the formulas of [`Pairs::merge`] in reverse.
//!
//! A difference of two sums of squares keeps their rounding errors. If the values before the window
//! were far more spread out than those in it, little else is left. The squares are then marked as
//! unknown, so that the window has no deviation, r or slope instead of a wrong one.

use crate::stats::number::Number;
use crate::stats::pairs::{PairSide, Pairs};

/// The relative error that is allowed for in the moments of a whole run: a few hundred roundings.
const ROUNDING: f64 = 1e-13;
/// The greatest relative error of squares that are shown.
const TOLERANCE: f64 = 1e-3;
/// What [`PairSide::squares`] holds if it is not known.
const UNKNOWN: f64 = f64::MAX;

impl Pairs {
    /// The pairs that came after `earlier`, which has the same units, if there are any.
    pub(super) fn since(&self, earlier: &Pairs) -> Option<Pairs> {
        let count = self.count.checked_sub(earlier.count).filter(|&count| count > 0)?;
        let ratio = earlier.count as f64 / count as f64;
        // The earlier pairs and the window's have means that lie apart, which adds to the moments of
        // the whole. It adds this times the product of two of the distances below.
        let weight = ratio * self.count as f64;
        let side = |now: &PairSide, then: &PairSide| {
            let distance = then.distance_to(now);
            let squares = now.squares - then.squares - weight * distance * distance;
            let slip = f64::EPSILON * (now.offset.abs() + then.offset.abs());
            let error = ROUNDING * now.squares + weight * slip * (2.0 * distance.abs() + slip);
            let squares = match now.origin {
                _ if count == 1 || now.squares == 0.0 => 0.0,
                // The squares of integers that are not all the same add up to 1/2 or more.
                Number::Int(_) if squares.abs() <= error && error < 0.25 => 0.0,
                _ if now.squares < UNKNOWN && error <= TOLERANCE * squares => squares,
                _ => UNKNOWN,
            };
            let offset = (now.offset + distance * ratio).clamp(f64::MIN, f64::MAX);
            (PairSide { offset, squares, ..*now }, distance)
        };
        let [(x, of_x), (y, of_y)] = [side(&self.x, &earlier.x), side(&self.y, &earlier.y)];
        let products = self.products - earlier.products - weight * of_x * of_y;
        let varies = |side: &PairSide| 0.0 < side.squares && side.squares < UNKNOWN;
        let products =
            if varies(&x) && varies(&y) && products.is_finite() { products } else { 0.0 };
        let sums = self.sums.zip(earlier.sums);
        let sums = sums.map(|(now, then)| std::array::from_fn(|at| now[at].since(then[at])));
        Some(Pairs { count, x, y, products, sums })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::series::Unit;

    fn of(values: &[[i64; 2]]) -> Pairs {
        let offsets = values.iter().map(|pair| [0, 1].map(|at| (pair[at] - values[0][at]) as f64));
        let origins = values[0].map(|value| (Unit::Plain, value.into()));
        Pairs::from_offsets(origins, offsets)
    }

    fn window(before: &[[i64; 2]], values: &[[i64; 2]]) -> Pairs {
        // The whole has another origin than the earlier pairs, as when another thread has joined.
        of(&[values, before].concat()).since(&of(before)).unwrap()
    }

    #[test]
    fn a_window_has_the_moments_of_its_own_pairs() {
        let mut random = fastrand::Rng::with_seed(14);
        for _ in 0..200 {
            let mut some = |most| {
                let (base, slope) = (10_i64.pow(12) + random.i64(..) % 1000, random.i64(-3..4));
                let xs = Vec::from_iter((0..random.usize(5..most)).map(|_| random.i64(0..1000)));
                Vec::from_iter(xs.iter().map(|x| [base + x, slope * x + random.i64(0..500)]))
            };
            let (before, values) = (some(3000), some(50));
            let (found, expected) = (window(&before, &values), of(&values));
            assert_eq!(found.count, expected.count);
            let figures = |of: Pairs| {
                let [sd_x, sd_y] = [of.x, of.y].map(|side| of.sd(&side).unwrap());
                [expected.x.distance_to(&of.x), of.y.mean(), sd_x, sd_y, of.r().unwrap()]
            };
            for (found, expected) in figures(found).into_iter().zip(figures(expected)) {
                assert!((found - expected).abs() < 1e-6, "{found} {expected}");
            }
        }
    }

    #[test]
    fn a_side_that_is_constant_in_the_window_has_no_correlation() {
        let before = [[1, 2], [700, 3], [33, 91]];
        let constant = window(&before, &[[1, 7], [2, 7], [4, 7]]);
        assert_eq!((constant.sd(&constant.y), constant.r()), (Some(0.0), None));
        assert_eq!(constant.slope(), Some(0.0));
        let single = window(&before, &[[5, 7]]);
        assert_eq!((single.sd(&single.x), single.slope()), (Some(0.0), None));
        assert_eq!(of(&before).since(&of(&before)), None);
    }

    #[test]
    fn a_spread_that_rounding_hides_is_left_out() {
        let hidden = window(&[[0, 0], [1 << 40, 5]], &[[1, 1], [2, 2], [3, 3]]);
        assert!(hidden.lacks_squares());
        assert_eq!((hidden.sd(&hidden.x), hidden.r(), hidden.slope()), (None, None, None));
        assert!((hidden.sd(&hidden.y).unwrap() - (2.0_f64 / 3.0).sqrt()).abs() < 1e-12);
    }
}
