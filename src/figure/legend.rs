//! The sentence that explains the marks on readings.

use super::definition::Figure;
use super::numbers;
use super::reading::Reading;
use crate::stats::accuracy::Accuracy;

/// What the marks on the readings of a report mean.
#[derive(Default)]
pub struct Legend {
    /// Each error that an estimate had, with the first figure that had it, by rising error.
    errors: Vec<(f32, Figure)>,
    has_bound: bool,
    has_sampled: bool,
}

impl Legend {
    /// Takes note that `reading`, which is of `figure`, is shown.
    pub fn note(&mut self, figure: Figure, reading: Reading) {
        self.has_bound |= reading.supported().accuracy == Accuracy::AtMost;
        self.has_sampled |= matches!(reading.supported().accuracy, Accuracy::Sampled { .. });
        if let Accuracy::Estimate { error } = reading.accuracy
            && let Err(at) = self.errors.binary_search_by(|known| known.0.total_cmp(&error))
        {
            self.errors.insert(at, (error, figure));
        }
    }

    /// The sentence that explains the marks, if any were shown.
    pub fn sentence(&self) -> Option<String> {
        let within = |error: f32| format!("within {}%", numbers::float((error * 100.0).into(), 2));
        let estimates = self.errors.split_first().map(|(&(least, _), others)| {
            let other = |&(error, of): &(f32, Figure)| format!("{} {}", of.name(), within(error));
            let others = others.iter().map(other).reduce(|a, b| format!("{a}, {b}"));
            let others = others.map(|others| format!(" ({others})")).unwrap_or_default();
            format!("~ marks an estimate, {}{others}", within(least))
        });
        let bounds = self.has_bound.then(|| "≤ marks an upper bound".to_owned());
        let sampled = self.has_sampled.then(|| match estimates {
            Some(_) => "or one from samples, whose last digit is uncertain".to_owned(),
            None => "~ marks an estimate from samples, whose last digit is uncertain".to_owned(),
        });
        let estimates = estimates.into_iter().chain(sampled).reduce(|a, b| format!("{a}, {b}"));
        estimates.into_iter().chain(bounds).reduce(|first, second| format!("{first}; {second}"))
    }
}
