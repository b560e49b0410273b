//! Aligned columns that give way, by shortening names and moving places, to fit the page.

use std::collections::HashMap;

use super::page::{Cell, GAP, Page, Style, WIDTH};
use super::{function_path, text};

/// Names are not shortened below this many columns.
pub const LEAST_NAME: usize = 20;
/// Names are shortened to this many columns even where there is more room, so that one long name
/// does not separate all the others from their figures.
const MOST_NAME: usize = 60;
/// A function's name can be whole in fewer columns than an expression.
const LEAST_FUNCTION: usize = 12;

/// What a column holds. A grid has at most one `Name` or `Function`, and only its last column is a `Place`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Left,
    Right,
    /// Figures lined up at their decimal points.
    Point,
    /// Names, which are shortened to fit and stay distinct. A [lead](Cell::led) is kept.
    Name,
    /// Like `Name`, for the paths of functions, which are shortened by whole parts. A place
    /// moves to a line of its own before a function's own name is cut.
    Function,
    /// `file:line`, which is never cut. One that does not fit goes on a line of its own.
    Place,
}

#[derive(Debug)]
enum Line {
    Row(Vec<Cell>),
    Flow(Vec<Cell>),
    Sentence(Style, String),
}

/// Rows of cells. A column with nothing in it is left out, with its title.
#[derive(Debug)]
pub struct Grid {
    columns: Vec<Column>,
    titles: Vec<Cell>,
    lines: Vec<Line>,
    indent: usize,
    /// The width of the names, where those that are wider run on over their places.
    name_width: Option<usize>,
}

impl Grid {
    /// A grid with these titles and columns. If every title is empty there is no line of titles.
    pub fn new(columns: &[(&str, Column)]) -> Grid {
        Grid {
            titles: columns.iter().map(|&(title, _)| Cell::new(title, Style::Heading)).collect(),
            columns: columns.iter().map(|&(_, column)| column).collect(),
            lines: Vec::new(),
            indent: 0,
            name_width: None,
        }
    }

    /// The same grid under a heading: moved right, and with faint titles.
    #[must_use]
    pub fn indented(mut self) -> Grid {
        self.titles.iter_mut().for_each(|title| *title = Cell::new(title.text(), Style::Faint));
        Grid { indent: GAP, ..self }
    }

    /// Adds a row. Cells missing from its end are empty.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Into<Cell>>) {
        let mut cells: Vec<Cell> = cells.into_iter().map(Into::into).collect();
        cells.resize_with(self.columns.len(), Cell::default);
        self.lines.push(Line::Row(cells));
    }

    /// Adds an indented line of cells that take no part in the columns. With none it is empty.
    pub fn flow(&mut self, cells: Vec<Cell>) {
        self.lines.push(Line::Flow(cells));
    }

    /// Adds an indented sentence.
    pub fn sentence(&mut self, style: Style, sentence: String) {
        self.lines.push(Line::Sentence(style, sentence));
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.cells(0).next().is_none()
    }

    /// Each row's name, as it will be written.
    pub fn fitted_names(&mut self) -> Vec<Cell> {
        self.fit_names();
        self.names().into_iter().flat_map(|at| self.cells(at)).cloned().collect()
    }

    /// Writes the grid to `page`.
    pub fn write(mut self, page: &mut Page) {
        for at in 0..self.columns.len() {
            if self.columns[at] == Column::Point {
                self.line_up_points(at);
            }
        }
        let places_below = self.fit_names();
        let widths: Vec<usize> = (0..self.columns.len()).map(|at| self.width(at)).collect();
        if !self.is_empty() && self.titles.iter().any(|title| !title.text().trim().is_empty()) {
            let shown =
                |at: usize| widths[at] > 0 && !(places_below && self.columns[at] == Column::Place);
            let title =
                |at| if shown(at) { Cell::clone(&self.titles[at]) } else { Cell::default() };
            let titles: Vec<Cell> = (0..widths.len()).map(title).collect();
            self.write_row(page, &titles, &widths, false);
        }
        for line in &self.lines {
            match line {
                Line::Row(cells) => self.write_row(page, cells, &widths, places_below),
                Line::Flow(cells) => page.flow(self.indent + 2 * GAP, GAP, cells.iter().cloned()),
                Line::Sentence(style, text) => page.sentence(self.indent + 2 * GAP, *style, text),
            }
        }
    }

    fn write_row(&self, page: &mut Page, cells: &[Cell], widths: &[usize], places_below: bool) {
        let (mut start, mut ran_on) = (self.indent, false);
        for ((cell, column), &width) in cells.iter().zip(&self.columns).zip(widths) {
            let below =
                cell.width() > 0 && (places_below || ran_on || start + cell.width() > WIDTH);
            match column {
                Column::Place if below && cell.style() != Style::Heading => {
                    page.end_line();
                    page.put(self.indent + 2 * GAP, cell);
                }
                Column::Right => page.put(start + width - cell.width(), cell),
                Column::Point => {
                    let figure = Cell::new(cell.text().trim_end(), cell.style());
                    page.put(start + width - cell.width(), &figure);
                }
                _ => page.put(start, cell),
            }
            ran_on = cell.width() > width;
            start += if width > 0 { width + GAP } else { 0 };
        }
        page.end_line();
    }

    fn cells(&self, at: usize) -> impl Iterator<Item = &Cell> {
        self.lines.iter().filter_map(move |line| match line {
            Line::Row(cells) => cells.get(at),
            _ => None,
        })
    }

    fn cells_mut(&mut self, at: usize) -> impl Iterator<Item = &mut Cell> {
        self.lines.iter_mut().filter_map(move |line| match line {
            Line::Row(cells) => cells.get_mut(at),
            _ => None,
        })
    }

    fn width(&self, at: usize) -> usize {
        let fixed = self.name_width.filter(|_| self.names() == Some(at));
        match fixed.or_else(|| self.cells(at).map(Cell::width).max()) {
            None | Some(0) => 0,
            Some(widest) => widest.max(self.titles[at].width()),
        }
    }

    /// The room that the `chosen` columns leave on a line.
    fn room_beside(&self, chosen: impl Fn(usize) -> bool) -> usize {
        let widths = (0..self.columns.len()).filter(|&at| chosen(at)).map(|at| self.width(at));
        let taken: usize = widths.filter(|&width| width > 0).map(|width| width + GAP).sum();
        WIDTH.saturating_sub(self.indent + taken)
    }

    fn line_up_points(&mut self, at: usize) {
        let fraction = |cell: &Cell| cell.text().rfind('.').map(|at| cell.text().len() - at);
        let longest = self.cells(at).filter_map(fraction).max().unwrap_or(0);
        // The title ends where a figure with one decimal and a sign does.
        let title = &self.titles[at];
        let padding = " ".repeat(longest.saturating_sub(".0%".len()));
        self.titles[at] = Cell::new(title.text().to_owned() + &padding, title.style());
        for cell in self.cells_mut(at).filter(|cell| cell.width() > 0) {
            let padding = " ".repeat(longest - fraction(cell).unwrap_or(0));
            *cell = Cell::new(cell.text().to_owned() + &padding, cell.style());
        }
    }

    fn names(&self) -> Option<usize> {
        self.columns.iter().position(|column| matches!(column, Column::Name | Column::Function))
    }

    /// Shortens the names, and tells whether the places must all go on lines of their own.
    fn fit_names(&mut self) -> bool {
        let Some(names) = self.names() else { return false };
        let places = self.columns.iter().position(|&column| column == Column::Place);
        let free = self.room_beside(|at| at != names && Some(at) != places);
        let places = places.into_iter().flat_map(|at| self.cells(at)).map(Cell::width);
        let places: Vec<usize> = places.filter(|&width| width > 0).collect();
        let room_beside = |place: &usize| free.saturating_sub(place + GAP);

        let functions = self.columns[names] == Column::Function;
        let last = self.columns[names + 1..].iter().all(|&column| column == Column::Place);
        let (least, room) = if functions {
            // A name with figures after it cannot run on, so the column must hold the longest.
            let longest = self.cells(names).map(|cell| needs(cell)[1]).max().filter(|_| !last);
            let least = longest.unwrap_or(0).clamp(LEAST_FUNCTION, MOST_NAME);
            let rooms = places.iter().map(room_beside).filter(|&room| room >= least);
            (LEAST_FUNCTION, self.best_room(names, rooms.collect(), places.len(), free))
        } else {
            let least = self.width(names).min(LEAST_NAME);
            (LEAST_NAME, places.iter().map(room_beside).filter(|&room| room >= least).min())
        };
        let beside = |room| places.iter().filter(|place| room_beside(place) >= room).count();
        let room = room.filter(|&room| beside(room) * 2 >= places.len());
        let mut short = self.shortened(names, room.unwrap_or(free).clamp(least, MOST_NAME));
        if functions && last {
            self.let_names_run_on(names, &mut short, free);
        }
        self.cells_mut(names).zip(short).for_each(|(cell, short)| *cell = short);
        room.is_none() && !places.is_empty()
    }

    /// Of the `rooms` that each place would leave for the functions, the one that spoils the fewest
    /// rows. A place on a line of its own is as bad as a name cut short, and worse than a lost type.
    fn best_room(
        &self,
        at: usize,
        mut rooms: Vec<usize>,
        places: usize,
        free: usize,
    ) -> Option<usize> {
        let needs: Vec<[usize; 2]> = self.cells(at).map(needs).collect();
        let loss = |room: usize, below: usize| {
            let of_name = |&[typed, bare]: &[usize; 2]| {
                usize::from(typed > room) + 3 * usize::from(bare > room)
            };
            4 * below + needs.iter().map(of_name).sum::<usize>()
        };
        rooms.sort_unstable();
        let mut below = places - rooms.len();
        let choices = rooms.chunk_by(|a, b| a == b).map(|alike| {
            below += alike.len();
            (loss(alike[0], below - alike.len()), alike[0])
        });
        choices.min().filter(|&(least, _)| least <= loss(free, places)).map(|(_, room)| room)
    }

    /// The names in `room` columns. All get the same, so that each reads alike wherever it stands.
    fn shortened(&self, at: usize, room: usize) -> Vec<Cell> {
        let long = self.cells(at).filter(|cell| cell.width() > room);
        match long.map(|cell| text::width(cell.parts().0)).max() {
            Some(lead) => self.shortened_after_leads(at, room.saturating_sub(lead)),
            None => self.cells(at).cloned().collect(),
        }
    }

    fn shortened_after_leads(&self, at: usize, room: usize) -> Vec<Cell> {
        let room = room.max(LEAST_FUNCTION);
        let is_path = |cell: &Cell| self.columns[at] == Column::Function && !cell.is_phrase();
        let names = |paths| -> Vec<&str> {
            let cells = self.cells(at).filter(|cell| is_path(cell) == paths);
            cells.map(|cell| cell.parts().1).collect()
        };
        let mut paths = function_path::shorten_apart(&names(true), room).into_iter();
        let mut phrases = text::shorten_apart(&names(false), room).into_iter();
        let short = |cell: &Cell| {
            let name = if is_path(cell) { paths.next() } else { phrases.next() };
            Cell::led(cell.parts().0, &name.unwrap_or_default(), cell.style())
        };
        self.cells(at).map(short).collect()
    }

    /// Gives the rest of the line, `free` columns, to each function whose own name is cut in
    /// `short`, or whose place goes on the next line anyway.
    fn let_names_run_on(&mut self, at: usize, short: &mut [Cell], free: usize) {
        let is_whole = |(cell, short): (&Cell, &Cell)| {
            short.text().ends_with(function_path::own_name(cell.parts().1))
        };
        let whole: Vec<bool> = self.cells(at).zip(&*short).map(is_whole).collect();
        let kept = short.iter().zip(&whole).filter(|(_, whole)| **whole);
        let width = kept.map(|(cell, _)| cell.width()).fold(self.titles[at].width(), usize::max);
        let mut places = self.cells(at + 1);
        let mut by_room: HashMap<usize, Vec<Cell>> = HashMap::new();
        for (row, cell) in self.cells(at).enumerate() {
            let wraps = places.next().is_some_and(|place| width + GAP + place.width() > free);
            if wraps || !whole[row] {
                let room = free.saturating_sub(text::width(cell.parts().0));
                let roomy = by_room.entry(room);
                short[row] =
                    roomy.or_insert_with(|| self.shortened_after_leads(at, room))[row].clone();
            }
        }
        drop(places);
        self.name_width = (!short.is_empty()).then_some(width);
    }
}

/// The columns that a name in a column of functions would like, and those that it needs.
fn needs(cell: &Cell) -> [usize; 2] {
    let (lead, name) = cell.parts();
    if cell.is_phrase() {
        return [cell.width(), cell.width().min(LEAST_NAME)];
    }
    function_path::needs(name).map(|need| need + text::width(lead))
}

/// A bar for `part`, where `most` takes `room` columns. Only zero has no bar.
pub fn bar(part: u64, most: u64, room: usize) -> Cell {
    const ENDS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = u128::from(part.min(most)) * 8 * room as u128 / u128::from(most.max(1));
    let eighths = (eighths as usize).max(usize::from(part > 0));
    Cell::new("█".repeat(eighths / 8) + ENDS[eighths % 8], Style::Chart)
}

#[cfg(test)]
mod tests {
    use super::Column::{Name, Place, Point, Right};
    use super::*;

    fn lines(rows: &[[&str; 5]]) -> Vec<String> {
        let mut grid =
            Grid::new(&[("N", Name), ("a", Right), ("b", Right), ("%", Point), ("where", Place)]);
        rows.iter().for_each(|row| grid.row(*row));
        let mut page = Page::new(false);
        grid.write(&mut page);
        page.finish().lines().map(str::to_owned).collect()
    }

    #[test]
    fn columns_line_up_by_display_width_and_empty_ones_go() {
        let lines = lines(&[["長さ", "1", "", "50.0%", "a.rs:1"], ["n\n", "100", "", "0.25%", ""]]);
        assert_eq!(
            lines,
            ["N       a      %   where", "長さ    1  50.0%   a.rs:1", r"n\n   100   0.25%"]
        );
    }

    fn functions(columns: &[(&str, Column)], rows: &[[&str; 3]]) -> Vec<String> {
        let mut grid = Grid::new(columns);
        rows.iter().for_each(|row| grid.row(*row));
        let mut page = Page::new(false);
        grid.write(&mut page);
        let lines = page.finish();
        assert!(lines.lines().all(|line| text::width(line) <= WIDTH), "{lines}");
        lines.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect()
    }

    #[test]
    fn a_place_moves_before_a_functions_own_name_is_cut() {
        let (figure, place) = ("1".repeat(40), "/dir".repeat(8) + "/a.rs:1");
        let long = "app::Parser::handle_emphasis_and_hard_break";
        let names = ["app::a", "app::b", "app::c", long];
        let columns = [("", Right), ("", Column::Function), ("", Place)];
        let lines = functions(&columns, &names.map(|name| [&*figure, name, &place]));
        assert_eq!(
            lines[2..],
            [format!("{figure} app::c {place}"), format!("{figure} {long}"), place.clone()]
        );

        let columns = [("", Column::Function), ("", Right), ("", Place)];
        let lines = functions(&columns, &names.map(|name| [name, &*figure, &place]));
        assert_eq!(lines[6..], [format!("{long} {figure}"), place]);
    }

    #[test]
    fn a_row_that_takes_two_lines_anyway_has_its_whole_name() {
        let (figure, far) = ("1".repeat(60), "/dir".repeat(12) + "/a.rs:1");
        let near = "src/parser/inline.rs:1";
        let rows = [("a", near), ("b", near), ("c", &far)].map(|(name, place)| {
            [figure.clone(), format!("app::inline::Parser::{name}"), place.to_owned()]
        });
        let rows = rows.each_ref().map(|row| row.each_ref().map(String::as_str));
        let lines = functions(&[("", Right), ("", Column::Function), ("", Place)], &rows);
        assert_eq!(lines[1], format!("{figure} Parser::b {near}"));
        assert_eq!(lines[2..], [format!("{figure} app::inline::Parser::c"), far]);
    }

    #[test]
    fn names_give_way_and_places_stay_whole() {
        let (name, path) = ("n".repeat(200), "dir/".repeat(20) + "a.rs:1");
        let lines = lines(&[[&name, "1", "2", "", "b.rs:2"], ["short", "1", "2", "", &path]]);
        assert!(lines.iter().all(|line| text::width(line) <= WIDTH));
        assert!(lines[1].contains('…') && lines[1].ends_with("b.rs:2"));
        assert_eq!(lines[3].trim(), path);
    }
}
