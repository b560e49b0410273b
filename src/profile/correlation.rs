//! The figures of a pair probe, as users read them.

use std::fmt;

use crate::stats::pairs::Pairs;
use crate::stats::series::Unit;

/// How the two values of a [`Kind::Pair`](crate::Kind::Pair) probe go together. See
/// [`Entry::correlation`](crate::Entry::correlation).
///
/// Where a method gives two figures, the first is that of x and the second that of y.
#[derive(Clone, Copy)]
pub struct Correlation(pub(crate) Pairs);

impl Correlation {
    /// Pearson's r, from -1 to 1. It is `None` if a side is constant.
    pub fn r(&self) -> Option<f64> {
        self.0.r()
    }

    /// The slope of the least-squares line that gives y from x. It is `None` if x is constant.
    pub fn slope(&self) -> Option<f64> {
        self.0.slope()
    }

    /// The mean of each side.
    pub fn means(&self) -> [f64; 2] {
        [self.0.x.mean(), self.0.y.mean()]
    }

    /// The standard deviation of each side's population.
    ///
    /// It is `None` for floats so far apart that the sum of their squares is beyond `f64`. Such a
    /// probe has no r and no slope either.
    pub fn sds(&self) -> [Option<f64>; 2] {
        [self.0.sd(&self.0.x), self.0.sd(&self.0.y)]
    }

    /// What each side is measured in.
    pub fn units(&self) -> [Unit; 2] {
        self.0.units()
    }
}

impl fmt::Debug for Correlation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Correlation")
            .field("r", &self.r())
            .field("slope", &self.slope())
            .field("means", &self.means())
            .field("sds", &self.sds())
            .finish_non_exhaustive()
    }
}
