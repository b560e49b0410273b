//! Aligned columns that give way, by shortening names and moving places, to fit the page.

use super::page::{Cell, GAP, Page, Style, WIDTH};
use super::{function_path, text};

/// Names are not shortened below this many columns.
pub const LEAST_NAME: usize = 20;
/// Names are shortened to this many columns even where there is more room, so that one long name
/// does not part all the others from their figures.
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
    /// Like `Name`, for the paths of functions, which are shortened by whole parts.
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
}

impl Grid {
    /// A grid with these titles and columns. If every title is empty there is no line of titles.
    pub fn new(columns: &[(&str, Column)]) -> Grid {
        Grid {
            titles: columns.iter().map(|&(title, _)| Cell::new(title, Style::Heading)).collect(),
            columns: columns.iter().map(|&(_, column)| column).collect(),
            lines: Vec::new(),
            indent: 0,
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
        let mut start = self.indent;
        for ((cell, column), &width) in cells.iter().zip(&self.columns).zip(widths) {
            let below = cell.width() > 0 && (places_below || start + cell.width() > WIDTH);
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
        match self.cells(at).map(Cell::width).max() {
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

        let (least, room) = if self.columns[names] == Column::Function {
            let rooms = places.iter().map(room_beside).filter(|&room| room >= LEAST_FUNCTION);
            (LEAST_FUNCTION, self.best_room(names, rooms.collect(), places.len(), free))
        } else {
            let least = self.width(names).min(LEAST_NAME);
            (LEAST_NAME, places.iter().map(room_beside).filter(|&room| room >= least).min())
        };
        let beside = |room| places.iter().filter(|place| room_beside(place) >= room).count();
        let room = room.filter(|&room| beside(room) * 2 >= places.len());
        self.shorten_names(names, room.unwrap_or(free).clamp(least, MOST_NAME));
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
        let needs = |cell: &Cell| {
            let (lead, path) = cell.parts();
            function_path::needs(path).map(|need| need + text::width(lead))
        };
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

    /// All names get the same room, so that each reads the same wherever it stands.
    fn shorten_names(&mut self, at: usize, room: usize) {
        let long = self.cells(at).filter(|cell| cell.width() > room);
        let Some(lead) = long.map(|cell| text::width(cell.parts().0)).max() else { return };
        let names: Vec<&str> = self.cells(at).map(|cell| cell.parts().1).collect();
        let room = room.saturating_sub(lead).max(LEAST_FUNCTION);
        let short = match self.columns[at] {
            Column::Function => function_path::shorten_apart(&names, room),
            _ => text::shorten_apart(&names, room),
        };
        for (cell, short) in self.cells_mut(at).zip(short) {
            *cell = Cell::led(cell.parts().0, &short, cell.style());
        }
    }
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

    #[test]
    fn names_give_way_and_places_stay_whole() {
        let (name, path) = ("n".repeat(200), "dir/".repeat(20) + "a.rs:1");
        let lines = lines(&[[&name, "1", "2", "", "b.rs:2"], ["short", "1", "2", "", &path]]);
        assert!(lines.iter().all(|line| text::width(line) <= WIDTH));
        assert!(lines[1].contains('…') && lines[1].ends_with("b.rs:2"));
        assert_eq!(lines[3].trim(), path);
    }
}
