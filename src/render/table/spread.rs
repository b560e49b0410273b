//! The columns that show how values are spread: their deviation, quantiles and shape.

use super::shape;
use crate::render::figure::Scale;
use crate::render::grid::Column::{self, Left, Right};
use crate::render::page::{Cell, Style};
use crate::render::remarks;
use crate::stats::series::{Series, Unit};

/// The columns, in order.
pub const COLUMNS: [(&str, Column); 5] =
    [("sd", Right), ("p50", Right), ("p90", Right), ("p99", Right), ("shape", Left)];

/// A cell for each of [`COLUMNS`].
pub type Cells = [Cell; COLUMNS.len()];

/// The cells of `series`. Bools have none, since their rate says it all.
pub fn cells(series: &Series) -> Option<Cells> {
    if series.unit == Unit::Bool {
        return None;
    }
    let scale = Scale::fitting(series.unit, &series.summary);
    let [p50, p90, p99] = [0.5, 0.9, 0.99].map(|fraction| match series.quantile(fraction) {
        Some(found) if found.exact => scale.value(found.value).into(),
        Some(found) => scale.estimate(found.value, &series.summary).into(),
        None => Cell::default(),
    });
    let sd = series.deviation().map(|deviation| scale.deviation(deviation));
    let shape = Cell::new(shape::of(series).unwrap_or_default(), Style::Chart);
    Some([sd.unwrap_or_default().into(), p50, p90, p99, shape])
}

/// Each figure after its title, for a row that is too wide for the columns.
pub fn labelled(cells: Cells) -> impl Iterator<Item = Cell> {
    let label = |((title, _), cell): ((&str, Column), Cell)| match cell.style() {
        Style::Chart => cell,
        _ => format!("{title} {}", cell.text()).into(),
    };
    COLUMNS.into_iter().zip(cells).filter(|(_, cell)| cell.width() > 0).map(label)
}

/// The marks that some rows have used, which the table then explains.
#[derive(Default)]
pub struct Marks {
    estimated_quantile: bool,
    estimated_sd: bool,
    bounded_sd: bool,
}

impl Marks {
    pub fn note(&mut self, [sd, quantiles @ .., _]: &Cells) {
        self.estimated_quantile |= quantiles.iter().any(|cell| cell.text().starts_with('~'));
        self.estimated_sd |= sd.text().starts_with('~');
        self.bounded_sd |= sd.text().starts_with('≤');
    }

    /// The sentence that explains them, if there are any.
    pub fn legend(&self) -> Option<String> {
        let estimate = match (self.estimated_quantile, self.estimated_sd) {
            (_, true) => Some(format!("{} (an sd within 10%)", remarks::ESTIMATE)),
            (true, false) => Some(remarks::ESTIMATE.to_owned()),
            (false, false) => None,
        };
        let bound = self.bounded_sd.then(|| remarks::UPPER_BOUND.to_owned());
        estimate.into_iter().chain(bound).reduce(|first, second| format!("{first}; {second}"))
    }
}
