//! Pairs of values, as the moments from which their correlation follows.
//!
//! Sums of raw squares would cancel for large values that lie close together. So each side keeps one
//! of its values exactly, as its origin, and all else is measured from there. Sets of pairs merge by
//! the formulas of Chan, Golub and LeVeque.

use super::number::Number;
use super::series::Unit;
use super::signed_sum::SignedSum;

/// The first or the second values of some pairs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PairSide {
    pub unit: Unit,
    /// One of the values, or the mean itself if `squares` is beyond the floats.
    pub origin: Number,
    /// The mean less `origin`.
    pub offset: f64,
    /// The sum of the squared distances from the mean, or `f64::MAX` if that is beyond the floats.
    pub squares: f64,
}

impl PairSide {
    /// The mean.
    pub fn mean(&self) -> f64 {
        finite(self.origin.as_f64() + self.offset)
    }

    /// The mean of `other` less the mean of this side.
    pub fn distance_to(&self, other: &PairSide) -> f64 {
        let origins = match (self.origin, other.origin) {
            (Number::Int(ours), Number::Int(theirs)) => theirs.saturating_sub(ours) as f64,
            (ours, theirs) => theirs.as_f64() - ours.as_f64(),
        };
        finite(origins + (other.offset - self.offset))
    }

    fn known_squares(&self) -> Option<f64> {
        Some(self.squares).filter(|&squares| squares < f64::MAX)
    }
}

/// Pairs whose sides each have one unit. `count` is not zero, and every float is finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pairs {
    pub count: u64,
    pub x: PairSide,
    pub y: PairSide,
    /// The sum of the products of each pair's two distances from the means.
    pub products: f64,
    /// The plain sums of the [`TERMS`], unless only the moments were saved.
    pub sums: Option<[SignedSum; 5]>,
}

/// What [`Pairs::sums`] adds up.
pub const TERMS: [&str; 5] = ["x", "y", "xx", "yy", "xy"];

impl Pairs {
    /// The pairs whose distances from the two origins are `offsets`, of which there is at least one.
    ///
    /// Each origin must be one of the values. Then the cancellation in the sums of squares costs no more
    /// digits than the number of pairs has.
    #[inline]
    pub fn from_offsets(
        origins: [(Unit, Number); 2],
        offsets: impl IntoIterator<Item = [f64; 2]>,
    ) -> Pairs {
        let (mut count, mut sums, mut squares, mut products) = (0, [0.0; 2], [0.0; 2], 0.0);
        for [x, y] in offsets {
            (count, sums) = (count + 1, [sums[0] + x, sums[1] + y]);
            (squares, products) = ([squares[0] + x * x, squares[1] + y * y], products + x * y);
        }
        let means = sums.map(|sum| sum / count as f64);
        let [x, y] = [0, 1].map(|side| PairSide {
            unit: origins[side].0,
            origin: origins[side].1,
            offset: finite(means[side]),
            squares: finite(squares[side] - sums[side] * means[side]).max(0.0),
        });
        Pairs { count, x, y, products: finite(products - sums[0] * means[1]), sums: None }
    }

    /// The sums of the [`TERMS`] of `pairs`, in the order given.
    #[inline]
    pub fn sums_of(pairs: impl IntoIterator<Item = [f64; 2]>) -> [SignedSum; 5] {
        let (mut signed, mut squares) = ([SignedSum::default(); 3], [0.0; 2]);
        for [x, y] in pairs {
            for (sum, term) in signed.iter_mut().zip([x, y, x * y]) {
                *sum = sum.plus(SignedSum::of(term));
            }
            squares = [squares[0] + x * x, squares[1] + y * y];
        }
        let ([x, y, xy], [xx, yy]) = (signed, squares.map(SignedSum::of));
        [x, y, xx, yy, xy].map(SignedSum::finite)
    }

    /// The sums of the [`TERMS`]. Where they were not kept, their balances follow from the moments.
    pub fn plain_sums(&self) -> [SignedSum; 5] {
        self.sums.unwrap_or_else(|| {
            let (count, x, y) = (self.count as f64, self.x.mean(), self.y.mean());
            let [xx, yy] =
                [(self.x, x), (self.y, y)].map(|(side, it)| side.squares + count * it * it);
            let sums = [count * x, count * y, xx, yy, self.products + count * x * y];
            sums.map(|sum| SignedSum::of(finite(sum)))
        })
    }

    /// Whether the spread of a side is not known.
    pub fn lacks_squares(&self) -> bool {
        self.x.known_squares().and(self.y.known_squares()).is_none()
    }

    /// The units of the two sides.
    pub fn units(&self) -> [Unit; 2] {
        [self.x.unit, self.y.unit]
    }

    /// Adds `other`, which has the same units.
    pub fn merge(&mut self, other: &Pairs) {
        if self.sums.or(other.sums).is_some() {
            let (ours, theirs) = (self.plain_sums(), other.plain_sums());
            self.sums = Some(std::array::from_fn(|at| ours[at].plus(theirs[at]).finite()));
        }
        let (ours, theirs) = (self.count as f64, other.count as f64);
        let their_share = theirs / (ours + theirs);
        let weight = ours * their_share;
        let merge_side = |side: &mut PairSide, other: &PairSide| {
            let distance = side.distance_to(other);
            let mean = side.mean() * (1.0 - their_share) + other.mean() * their_share;
            side.offset = finite(side.offset + distance * their_share);
            side.squares = finite(side.squares + other.squares + distance * distance * weight);
            if side.known_squares().is_none() {
                // The distances may have overflowed too, but a weighted mean of floats cannot.
                (side.origin, side.offset) = (Number::Float(finite(mean)), 0.0);
            }
            distance
        };
        let between = merge_side(&mut self.x, &other.x) * merge_side(&mut self.y, &other.y);
        self.products = finite(self.products + other.products + between * weight);
        self.count = self.count.saturating_add(other.count);
    }

    /// The standard deviation (of the population) of `side`, unless its square is beyond the floats.
    pub fn sd(&self, side: &PairSide) -> Option<f64> {
        Some((side.known_squares()? / self.count as f64).sqrt())
    }

    /// Pearson's r, unless a side is constant.
    pub fn r(&self) -> Option<f64> {
        let spread = self.x.known_squares()?.sqrt() * self.y.known_squares()?.sqrt();
        (spread > 0.0).then(|| (self.products / spread).clamp(-1.0, 1.0))
    }

    /// The slope of the least-squares line that gives y from x, unless x is constant.
    pub fn slope(&self) -> Option<f64> {
        self.y.known_squares()?;
        Some(self.products / self.x.known_squares()?).filter(|slope| slope.is_finite())
    }
}

/// The nearest finite float. A NaN, which only an overflow can have made, counts as too large.
fn finite(value: f64) -> f64 {
    if value.is_nan() { f64::MAX } else { value.clamp(f64::MIN, f64::MAX) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one(x: impl Into<Number>, y: impl Into<Number>) -> Pairs {
        Pairs::from_offsets([(Unit::Plain, x.into()), (Unit::Plain, y.into())], [[0.0; 2]])
    }

    fn merged(parts: impl IntoIterator<Item = Pairs>) -> Pairs {
        let merge = |mut all: Pairs, part: Pairs| {
            all.merge(&part);
            all
        };
        parts.into_iter().reduce(merge).unwrap()
    }

    #[test]
    fn values_that_floats_cannot_tell_apart_keep_their_correlation() {
        let far = 1_u64 << 62;
        let pairs = merged([(1, 2), (2, 1), (3, 6)].map(|(x, y)| one(far + x, far + y)));
        assert_eq!((pairs.x.squares, pairs.y.squares, pairs.products), (2.0, 14.0, 4.0));
        assert_eq!(pairs.slope(), Some(2.0));
        assert!((pairs.r().unwrap() - 4.0 / 28_f64.sqrt()).abs() < 1e-15);
    }

    #[test]
    fn a_constant_side_has_no_correlation() {
        let pairs = merged((0..10).map(|x| one(x, 0.1)));
        assert_eq!((pairs.r(), pairs.slope(), pairs.sd(&pairs.y)), (None, Some(0.0), Some(0.0)));
        assert_eq!(merged((0..10).map(|y| one(0.1, y))).slope(), None);
    }

    #[test]
    fn squares_beyond_the_floats_give_no_figure_instead_of_a_wrong_one() {
        let pairs = merged([one(-1e200, 1), one(1e200, 2), one(0.0, 3)]);
        assert_eq!((pairs.r(), pairs.slope(), pairs.sd(&pairs.x)), (None, None, None));
        assert_eq!((pairs.x.mean(), pairs.y.mean()), (0.0, 2.0));
    }
}
