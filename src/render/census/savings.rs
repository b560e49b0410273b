//! The bytes of a census that hold nothing, or nothing new.
//!
//! Each is stated as a fact about this run. Two can be about the same bytes, such as the spare room of
//! a vector and the padding of its items.

use super::{Census, Row};
use crate::figure::{self, Figure, Reading};
use crate::stats::census::{Amount, Shape};
use crate::stats::sorting::SharedSort;

/// The most savings that are shown.
const SAVINGS: usize = 5;
/// The least part of the heap bytes that one must be.
const LEAST_PART: f64 = 0.01;

/// Some bytes that another layout might not need.
pub struct Saving<'a> {
    pub row: Row<'a>,
    /// In the mean census.
    pub bytes: Reading,
    /// A sentence that starts with the row's name.
    pub fact: String,
}

impl<'a> Census<'a> {
    /// The largest savings, the greatest first.
    pub fn savings(&self) -> Vec<Saving<'a>> {
        let least = self.total(Figure::HeapBytes).value.as_f64() * LEAST_PART;
        let mut savings = Vec::new();
        for (label, row) in self.labelled_rows() {
            for find in [spare, duplicates, wide_numbers, absent_values, small_variants, padding] {
                let Some((bytes, fact)) = find(row) else { continue };
                if bytes.value.as_f64() > least.max(bytes.accuracy.margin()) {
                    savings.push(Saving { row, bytes, fact: format!("{label}: {fact}") });
                }
            }
        }
        savings.shared_sort_by_key(|it| std::cmp::Reverse(it.bytes.value.as_f64() as u64));
        savings.truncate(SAVINGS);
        savings
    }
}

type Found = Option<(Reading, String)>;

fn spare(row: Row<'_>) -> Found {
    let (bytes, all) = (Figure::SpareBytes.of(row.entry)?, row.entry.summary.count);
    let lengths = [Figure::Quantile(0.9), Figure::Max].map(|figure| figure.of(row.entry));
    let lead = match lengths {
        _ if !row.found.shape.has_length() => String::new(),
        [_, Some(max)] if all == 1 => format!("it holds {max}, and "),
        [_, Some(max)] if max.value == 0 => "all are empty, and ".to_owned(),
        [Some(usual), Some(max)] if usual.value == max.value => {
            format!("all hold at most {max}, and ")
        }
        [Some(usual), _] => {
            // The values in the quantile's own bucket may lie on either side of it.
            let share = figure::share(row.at_most(usual.value).max(all - all / 10), all);
            match usual.value == 0 {
                true => format!("{share} are empty, and "),
                false => format!("{share} hold at most {usual}, and "),
            }
        }
        [None, _] => String::new(),
    };
    Some((bytes, format!("{lead}{} is spare", bytes.size())))
}

fn duplicates(row: Row<'_>) -> Found {
    let bytes = Figure::DuplicateBytes.of(row.entry)?;
    let all = figure::count(row.entry.summary.count);
    let lead =
        Figure::Distinct.of(row.entry).map(|count| format!("{count} distinct among {all}, and "));
    // Sharing could not save the bytes of an array.
    (row.found.amounts.get(Amount::HeapBytes) > 0)
        .then(|| (bytes, format!("{}{} is in duplicates", lead.unwrap_or_default(), bytes.size())))
}

fn wide_numbers(row: Row<'_>) -> Found {
    let (name, beyond) = row.narrowest().filter(|_| row.found.shape == Shape::Number)?;
    let bytes = row.mean(beyond);
    Some((bytes, format!("every value fits in {name}, and {} is beyond that", bytes.size())))
}

/// An `Option` that is mostly `None`, and larger than a pointer and a length.
fn absent_values(row: Row<'_>) -> Found {
    let (none, all, size) = (row.at_most(0.into()), row.entry.summary.count, row.found.size);
    let bytes = row.mean(none.saturating_mul(size));
    (row.found.shape == Shape::Option && none > all / 2 && size > 16).then(|| {
        let share = figure::share(none, all);
        (bytes, format!("{share} are None, at {size} B each, and those take {}", bytes.size()))
    })
}

fn small_variants(row: Row<'_>) -> Found {
    let bytes = Figure::UnusedBytes.of(row.entry)?;
    let largest = row.found.largest_variant()?;
    let share = match largest.count {
        0 => "none is".to_owned(),
        count => format!("{} are", figure::share(count, row.entry.summary.count)),
    };
    let (name, size) = (&largest.name, figure::count(largest.size));
    Some((
        bytes,
        format!(
            "{share} {name}, which needs {size} B, and the smaller variants leave {} unused",
            bytes.size()
        ),
    ))
}

fn padding(row: Row<'_>) -> Found {
    let (padding, size) = (row.found.padding, figure::count(row.found.size));
    let bytes = row.mean(padding.saturating_mul(row.entry.summary.count));
    (row.found.shape == Shape::Struct).then(|| {
        (bytes, format!("{padding} of its {size} B are padding, or {} in all", bytes.size()))
    })
}
