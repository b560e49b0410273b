//! The columns that show how values are spread: their deviation, quantiles and shape.

use super::shape;
use crate::figure::{Figure, Item, Legend};
use crate::render::grid::Column::{self, Left, Right};
use crate::render::grid::Grid;
use crate::render::page::{Cell, Style};
use crate::stats::series::Series;

/// The columns, of which the last is the shape.
pub const COLUMNS: usize = Figure::QUANTILES.len() + 2;

/// A cell for each column.
pub type Cells = [Cell; COLUMNS];

/// The figure in the column at `at`, unless that is the shape.
fn figure(at: usize) -> Option<Figure> {
    [Figure::Sd].into_iter().chain(Figure::QUANTILES).nth(at)
}

pub fn titles() -> [String; COLUMNS] {
    std::array::from_fn(|at| figure(at).map_or("shape".to_owned(), Figure::name))
}

/// A grid with these columns between others.
pub fn grid(before: &[(&str, Column)], after: &[(&str, Column)]) -> Grid {
    let titles = titles();
    let own = (0..COLUMNS).map(|at| (&*titles[at], figure(at).map_or(Left, |_| Right)));
    Grid::new(&[before, &Vec::from_iter(own), after].concat())
}

/// The cells of `item`, whose values are `series`, but for the figure `left_out`. Bools have none.
pub fn cells(
    item: Item<'_>,
    series: Option<&Series>,
    left_out: Option<Figure>,
    legend: &mut Legend,
) -> Cells {
    let Some(series) = series.filter(|_| !item.is_rate()) else { return Cells::default() };
    std::array::from_fn(|at| match figure(at) {
        None => Cell::new(shape::of(series).unwrap_or_default(), Style::Chart),
        Some(figure) if Some(figure) == left_out => Cell::default(),
        Some(figure) => Cell::from_reading(figure.of(item).inspect(|&it| legend.note(figure, it))),
    })
}

/// Each figure after its title, for a row that is too wide for the columns.
pub fn labelled(cells: Cells) -> impl Iterator<Item = Cell> {
    let label = |(at, cell): (usize, Cell)| match figure(at) {
        Some(figure) => format!("{} {}", figure.name(), cell.text()).into(),
        None => cell,
    };
    cells.into_iter().enumerate().filter(|(_, cell)| cell.width() > 0).map(label)
}
