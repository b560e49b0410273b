//! What there is to say of one row of a census, beside its figures.

use super::Row;
use crate::figure::{self, Accuracy, Figure, counted};
use crate::stats::census::{Amount, Shape, VariantCount};
use crate::stats::number::Number;
use crate::stats::recorded::AuxCounter;
use crate::stats::series::{Spread, Unit};
use crate::stats::summary::Totals;

/// Short phrases on `row`.
pub fn facts(row: Row<'_>) -> Vec<String> {
    let (found, all) = (row.found, row.entry.summary.count);
    let rate = |word: &str| format!("{} {word}", figure::share(all - row.at_most(0.into()), all));
    let mut facts = Vec::new();
    match found.shape {
        Shape::Struct | Shape::Enum => {
            facts.push(format!("{} B each", Figure::Mean.text(row.entry)));
            let what = if found.shape == Shape::Enum { "tag and padding" } else { "padding" };
            facts.extend((found.padding > 0).then(|| format!("{} B of {what}", found.padding)));
        }
        _ if row.entry.series().is_none() => {}
        Shape::Bool => facts.push(rate("true")),
        Shape::Option => facts.push(rate("Some")),
        Shape::Result => facts.push(rate("Ok")),
        Shape::Cow => facts.push(rate("owned")),
        Shape::Number => {
            let negative = Figure::Min.of(row.entry).filter(|min| min.value < 0);
            facts.extend(negative.map(|min| format!("min {min}")));
            facts.extend(row.narrowest().map(|(name, _)| format!("fits in {name}")));
        }
        Shape::Collection | Shape::Text => {
            let empty = row.at_most(0.into());
            facts.extend((empty > 0).then(|| format!("{} empty", figure::share(empty, all))));
        }
        Shape::Other => {}
    }
    facts.extend(
        Figure::Distinct.of(row.entry).filter(|_| all > 1).map(|count| format!("{count} distinct")),
    );
    let bytes = |figure: Figure| figure.of(row.entry).filter(|bytes| bytes.value != 0);
    facts.extend(bytes(Figure::DuplicateBytes).map(|it| format!("{} in duplicates", it.size())));
    facts.extend(bytes(Figure::UnusedBytes).map(|it| format!("{} unused", it.size())));
    let [pointers, blocks] = [Amount::Pointers, Amount::Pointees].map(|it| found.amounts.get(it));
    if pointers > 0 {
        facts.push(format!("{} to {}", counted(pointers, "pointer"), counted(blocks, "block")));
    }
    facts
}

/// Short phrases on one `variant` of the enum in `row`.
pub fn variant_facts(row: Row<'_>, variant: &VariantCount) -> Vec<String> {
    let share = figure::share(variant.count, row.entry.summary.count);
    vec![share, format!("needs {} B", figure::count(variant.size))]
}

impl Row<'_> {
    /// How many of the values are surely at most `limit`.
    pub(super) fn at_most(&self, limit: Number) -> u64 {
        let Some(Spread::Auto(distribution)) = self.entry.series().map(|it| &it.spread) else {
            return 0;
        };
        let within = distribution.ranges().take_while(|&(_, high, _)| high <= limit);
        within.map(|(.., count)| count).fold(0, u64::saturating_add)
    }

    /// The narrowest type that held every number, if that is narrower than theirs, and the bytes that
    /// all the numbers have beyond it.
    pub(super) fn narrowest(&self) -> Option<(String, u64)> {
        let (series, amounts) = (self.entry.series()?, &self.found.amounts);
        let auxiliary = &self.entry.recorded.auxiliary;
        let is_bounded = !series.summary.accuracy().contains(&Accuracy::Unknown);
        if series.unit != Unit::Plain || auxiliary.get(AuxCounter::Clamped) > 0 || !is_bounded {
            return None;
        }
        let (letter, bits) = match series.summary.totals {
            Totals::Float { .. } if amounts.get(Amount::WideFloats) == 0 => ('f', 32),
            Totals::Int { min: 0.., max, .. } => ('u', i128::BITS - max.leading_zeros()),
            Totals::Int { min, max, .. } => ('i', i128::BITS + 1 - max.max(!min).leading_zeros()),
            _ => return None,
        };
        let bits = bits.next_power_of_two().max(8);
        let not_finite = AuxCounter::NOT_FINITE.map(|counter| auxiliary.get(counter));
        let numbers = not_finite.into_iter().fold(series.summary.count, u64::saturating_add);
        let needed = numbers.saturating_mul((bits / 8).into());
        let beyond = amounts.get(Amount::NumberBytes).saturating_sub(needed);
        (beyond > 0).then(|| (format!("{letter}{bits}"), beyond))
    }
}
