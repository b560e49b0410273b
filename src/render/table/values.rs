//! The value probes: a row for each, and a second table for the spread where it does not fit.

use std::collections::HashMap;

use super::spread;
use super::{Table, function_values, label};
use crate::figure::{Figure, Item, Legend};
use crate::profile::entry::EntryData;
use crate::render::file_path::ShortenablePlace;
use crate::render::grid::Column::{Left, Name, Place, Right};
use crate::render::grid::{Grid, LEAST_NAME, WHOLE_NAME, WHOLE_PLACE};
use crate::render::page::{Cell, GAP, Style};
use crate::stats::kind::Kind;
use crate::stats::sorting::SharedSort;

const TOTALS: [&str; 3] = ["avg", "[min : max]", "total"];
/// The rows that are laid out together, under one line of titles. The cells of a row take more
/// memory than all else that is known of its probe, so only this many exist at a time.
const ROWS: usize = 500;

#[derive(Clone, Default)]
struct ValueCells {
    name: Cell,
    count: Cell,
    per_second: Cell,
    totals: [Cell; TOTALS.len()],
    spread: spread::Cells,
    place: Cell,
    merged: bool,
    /// Whether the values differ, so that their spread is worth a row of its own.
    varies: bool,
}

impl ValueCells {
    fn new(entry: &EntryData, legend: &mut Legend) -> ValueCells {
        let item = Item::from(entry);
        let totals =
            |_| [Figure::Mean.text(item), item.range(), Figure::Sum.text(item)].map(Cell::from);
        ValueCells {
            name: label::name(entry).into(),
            count: Figure::Count.text(item).into(),
            per_second: Cell::default(),
            totals: entry.series().map(totals).unwrap_or_default(),
            spread: spread::cells(item, entry.series(), None, legend),
            place: label::place(entry),
            merged: entry.places.len() > 1,
            varies: item.varies() && !item.is_rate(),
        }
    }
}

/// The rows whose cells can share some columns within a given room, the narrowest rows first.
struct Fit<const N: usize> {
    fits: Vec<bool>,
    widths: [usize; N],
}

impl<const N: usize> Fit<N> {
    fn new(
        rows: &[ValueCells],
        cells: fn(&ValueCells) -> &[Cell; N],
        titles: [&str; N],
        room: usize,
    ) -> Fit<N> {
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.shared_sort_by_key(|&at| cells(&rows[at]).iter().map(Cell::width).sum::<usize>());
        let mut fit = Fit { fits: vec![false; rows.len()], widths: [0; N] };
        for at in order {
            let widths = std::array::from_fn(|column| match cells(&rows[at])[column].width() {
                0 => fit.widths[column],
                width => width.max(titles[column].len()).max(fit.widths[column]),
            });
            if span(&widths) <= room {
                (fit.fits[at], fit.widths) = (true, widths);
            }
        }
        fit
    }

    fn count(&self) -> usize {
        self.fits.iter().filter(|&&fits| fits).count()
    }
}

fn fit_spread(rows: &[ValueCells], room: usize) -> Fit<{ spread::COLUMNS }> {
    Fit::new(rows, |row| &row.spread, spread::titles().each_ref().map(String::as_str), room)
}

/// The room that columns of these widths take.
fn span(widths: &[usize]) -> usize {
    widths.iter().filter(|&&width| width > 0).map(|width| width + GAP).sum()
}

/// The width that three quarters of the rows' cells stay within.
fn usual_width(rows: &[ValueCells], width: fn(&ValueCells) -> usize) -> usize {
    let mut widths: Vec<usize> = rows.iter().map(width).collect();
    widths.shared_sort_by(Ord::cmp);
    widths[rows.len() * 3 / 4]
}

fn least_width(place: &Cell) -> usize {
    ShortenablePlace::alone(place.text()).least_width()
}

/// Which parts of the rows stand in columns. The rest go below, so that a few huge numbers or long
/// paths do not stretch every row.
struct Arrangement {
    totals: Fit<{ TOTALS.len() }>,
    spread: Fit<{ spread::COLUMNS }>,
    /// The widest place that stands beside its figures.
    place: usize,
}

impl Arrangement {
    fn new(rows: &[ValueCells], page_width: usize) -> Arrangement {
        let widest =
            |cell: fn(&ValueCells) -> &Cell| rows.iter().map(|row| cell(row).width()).max();
        let name = widest(|row| &row.name).unwrap_or(0).clamp("VALUES".len(), LEAST_NAME);
        let count = widest(|row| &row.count).unwrap_or(0).max("count".len());
        let per_second = widest(|row| &row.per_second).filter(|&width| width > 0);
        let per_second = per_second.map_or(0, |width| width.max("hits/s".len()));
        let room = page_width.saturating_sub(name + GAP + count + span(&[per_second]));
        let least_place = usual_width(rows, |row| least_width(&row.place)) + GAP;
        let usual_place = usual_width(rows, |row| row.place.width().min(WHOLE_PLACE)) + GAP;

        let totals = |room| Fit::new(rows, |row| &row.totals, TOTALS, room);
        let (beside, alone) = (totals(room.saturating_sub(least_place)), totals(room));
        let places = least_place <= room && beside.count() * 4 >= alone.count() * 3;
        let totals = if places { beside } else { alone };
        let mut room = room.saturating_sub(span(&totals.widths));

        let rest_of_name =
            usual_width(rows, |row| row.name.width()).min(WHOLE_NAME).saturating_sub(name);
        let kept = rest_of_name + if places { usual_place.max(least_place) } else { 0 };
        let mut spread = fit_spread(rows, room.saturating_sub(kept));
        let wanted = || (0..rows.len()).filter(|&at| rows[at].varies && totals.fits[at]);
        let fitting = wanted().filter(|&at| spread.fits[at]).count();
        if fitting * 4 < wanted().count() * 3 {
            spread.fits.fill(false);
        } else {
            room -= span(&spread.widths);
        }
        Arrangement { totals, spread, place: if places { room - GAP } else { 0 } }
    }

    fn has_spread(&self, at: usize) -> bool {
        self.totals.fits[at] && self.spread.fits[at]
    }

    fn add(&self, at: usize, row: ValueCells, grid: &mut Grid) {
        let ValueCells { name, count, per_second, mut totals, spread, mut place, merged, .. } = row;
        let mut below = Vec::new();
        if !self.totals.fits[at] {
            let [mean, range, sum] = std::mem::take(&mut totals);
            let (mean, sum) = (format!("avg {}", mean.text()), format!("total {}", sum.text()));
            below = vec![mean.into(), range, sum.into()];
        }
        if least_width(&place) > self.place {
            // A merged event's sites are about to get a line anyway.
            below.extend(Some(std::mem::take(&mut place)).filter(|_| !merged));
        }
        let spread = if self.has_spread(at) { spread } else { Default::default() };
        grid.row([name, count, per_second].into_iter().chain(totals).chain(spread).chain([place]));
        if !below.is_empty() {
            grid.flow(below);
        }
    }
}

/// The deviations, quantiles and shapes for which `arrangement` has no room.
fn quantile_grid(rows: &[ValueCells], arrangement: &Arrangement, page_width: usize) -> Grid {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    rows.iter().for_each(|row| *uses.entry(row.name.text()).or_default() += 1);
    let wanted =
        rows.iter().enumerate().filter(|&(at, row)| row.varies && !arrangement.has_spread(at));
    let wanted: Vec<ValueCells> = wanted.map(|(_, row)| row.clone()).collect();
    let fit = fit_spread(&wanted, page_width - WHOLE_NAME);
    let mut grid = spread::grid(&[("QUANTILES", Name)], &[("where", Place)]);
    for (ValueCells { name, spread, place, .. }, fits) in wanted.into_iter().zip(fit.fits) {
        let place = if uses[name.text()] > 1 { place } else { Cell::default() };
        if fits {
            grid.row([name].into_iter().chain(spread).chain([place]));
        } else {
            grid.row([name]);
            grid.flow(spread::labelled(spread).chain([place]).collect());
        }
    }
    grid
}

impl Table<'_> {
    pub(super) fn values(&mut self) {
        let mut probes = self.listed(Kind::Value);
        probes.retain(|entry| self.site_in_function(entry).is_none());
        let mut legend = Legend::default();
        probes.chunks(ROWS).for_each(|entries| self.value_grids(entries, false, &mut legend));
        self.explain(&legend);
    }

    /// Says what the marks in the section above mean, if it has any.
    pub(super) fn explain(&mut self, legend: &Legend) {
        if let Some(sentence) = legend.sentence() {
            self.page.sentence(GAP, Style::Faint, &sentence);
        }
    }

    fn value_row(&self, entry: &EntryData, legend: &mut Legend) -> ValueCells {
        let per_second = self.per_second(entry.summary.count).into();
        let mut row = ValueCells { per_second, ..ValueCells::new(entry, legend) };
        if let Some(site) = self.site_in_function(entry) {
            row.name = function_values::name_in_function(site);
            if let Some(always) = function_values::constant(entry) {
                (row.totals[1], row.spread) = (always, Default::default());
            }
        }
        row
    }

    /// Writes the rows of `entries`, of which there is at least one, as sections or else
    /// `under_heading`.
    pub(super) fn value_grids(
        &mut self,
        entries: &[&EntryData],
        under_heading: bool,
        legend: &mut Legend,
    ) {
        let mut rows: Vec<ValueCells> =
            entries.iter().map(|entry| self.value_row(entry, legend)).collect();
        let only_rates = rows.iter().all(|row| row.spread[1].width() == 0);
        let width = self.page.width() - if under_heading { GAP } else { 0 };
        let arrangement = Arrangement::new(&rows, width);
        let placed = |grid: Grid| if under_heading { grid.indented() } else { grid };

        let totals = [
            (if under_heading { "" } else { "VALUES" }, Name),
            ("count", Right),
            ("hits/s", Right),
            (TOTALS[0], Right),
            (if only_rates { "" } else { TOTALS[1] }, Left),
            (TOTALS[2], Right),
        ];
        let mut grid = placed(spread::grid(&totals, &[("where", Place)]));
        for (at, (row, entry)) in rows.iter().zip(entries).enumerate() {
            arrangement.add(at, row.clone(), &mut grid);
            self.details(entry, &mut grid);
        }
        rows.iter_mut().zip(grid.fitted_names(&self.page)).for_each(|(row, name)| row.name = name);
        let quantiles = placed(quantile_grid(&rows, &arrangement, width));
        for grid in [grid, quantiles].into_iter().filter(|grid| !grid.is_empty()) {
            if !under_heading {
                self.page.section();
            }
            grid.write(&mut self.page);
        }
    }
}
