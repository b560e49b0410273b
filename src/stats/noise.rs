//! How far chance may have moved a time that comes from samples.

/// A margin is this many standard deviations.
const DEVIATIONS: f64 = 3.0;

/// The error of a sampled time. A time that was measured with the clock has the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Noise {
    /// In square microseconds.
    pub variance: u64,
    /// The typical nanoseconds between two samples, which any of them can have missed.
    pub gap: u64,
}

impl Noise {
    /// What it adds to the variance that a call is seen in only one of two samples with this `gap`.
    #[cfg(feature = "enabled")]
    pub fn variance_of_change(gap: u64) -> u64 {
        (gap / 1000).saturating_pow(2) / 2
    }

    /// Whether the time comes from samples.
    pub fn is_sampled(self) -> bool {
        self.gap > 0
    }

    /// The nanoseconds within which the true time very likely lies.
    pub fn margin(self) -> f64 {
        DEVIATIONS * (self.variance as f64 * 1e6 + (self.gap as f64).powi(2)).sqrt()
    }

    /// Makes it the error of a sum with another time.
    pub fn merge(&mut self, other: Noise) {
        self.variance = self.variance.saturating_add(other.variance);
        self.gap = self.gap.max(other.gap);
    }

    /// The error of what was added after `earlier`.
    pub fn since(self, earlier: Noise) -> Noise {
        Noise { variance: self.variance.saturating_sub(earlier.variance), ..self }
    }
}
