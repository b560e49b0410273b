//! Reading the bytes of a census, and the number of distinct keys or strings.

use super::item::{Absence, Found, Item};
use super::reading::{Measure, Reading};
use crate::stats::accuracy::Accuracy;
use crate::stats::census::{Amount, CensusRow, Shape};
use crate::stats::kind::Kind;

/// That of the bytes of a hash table or a B-tree, whose insides `std` does not promise.
const OF_TABLES: Accuracy = Accuracy::Estimate { error: 0.1 };

impl Item<'_> {
    fn census(&self) -> Result<&CensusRow, Absence> {
        let recorded = self.recorded.ok_or(Absence::Lacking)?;
        recorded.census.as_deref().filter(|row| row.censuses > 0).ok_or(Absence::NeverHit)
    }

    /// The heap bytes of a field, or a part of them.
    pub(super) fn owned(&self, amount: Amount) -> Found {
        let row = self.census()?;
        let is_exact = row.amounts.get(Amount::EstimatedBytes) == 0;
        let bytes = row.of_field(amount).ok_or(Absence::Lacking)?;
        Ok(Reading::new(bytes, Measure::Plain, if is_exact { Accuracy::Exact } else { OF_TABLES }))
    }

    pub(super) fn duplicate_bytes(&self) -> Found {
        let row = Some(self.census()?).filter(|row| row.shape == Shape::Text);
        let row = row.ok_or(Absence::Lacking)?;
        let [bytes, margin] = [Amount::DuplicateBytes, Amount::DuplicateMargin]
            .map(|it| row.mean(row.amounts.get(it)));
        Ok(Reading::plain(bytes).sampled(margin.as_f64()))
    }

    pub(super) fn unused_bytes(&self) -> Found {
        let row = Some(self.census()?).filter(|row| row.shape == Shape::Enum);
        row.map(|row| Reading::plain(row.mean(row.unused_bytes()))).ok_or(Absence::Lacking)
    }

    pub(super) fn distinct(&self) -> Found {
        let (count, accuracy) = match self.keys {
            Some(keys) => keys.distinct(),
            None if self.kind == Kind::Key && self.recorded.is_some() => (0, Accuracy::Exact),
            None => match self.census()? {
                CensusRow { distinct: Some(all), .. } => all.count_among(self.summary.count),
                CensusRow { shape: Shape::Text, .. } => {
                    return Err(Absence::Unknown("a window does not know which strings it had"));
                }
                _ => return Err(Absence::Lacking),
            },
        };
        let reading = Reading::new(count, Measure::Plain, accuracy);
        Ok(if matches!(accuracy, Accuracy::Estimate { .. }) {
            reading.with_digits(3)
        } else {
            reading
        })
    }

    pub(super) fn repeats(&self) -> Found {
        let (distinct, all) = (self.distinct()?, self.summary.count);
        let firsts = distinct.per(all).ok_or(Absence::NeverHit)?.value.as_f64().min(1.0);
        let mut reading = Reading::exact(1.0 - firsts, Measure::Rate);
        match distinct.accuracy {
            Accuracy::Exact => {
                let count = distinct.value.as_i128().unwrap_or(0);
                reading.quotient = Some(((i128::from(all) - count).max(0), all));
            }
            // The error is a part of the first hits, however few the repeats are.
            Accuracy::Estimate { error } => reading = reading.sampled(firsts * f64::from(error)),
            _ => reading.accuracy = Accuracy::AtMost,
        }
        Ok(reading)
    }
}
