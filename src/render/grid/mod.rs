//! Aligned columns that give way, by shortening names and places, to fit the page.

mod fitting;

use super::file_path::ShortenablePlace;
use super::page::{Cell, GAP, Page, Style, WIDTH};
pub use fitting::{LEAST_NAME, WHOLE_NAME, WHOLE_PLACE};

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
    /// `file:line`, which may lose its first folders. One that still does not fit goes on a line of
    /// its own, whole.
    Place,
}

#[derive(Clone, Debug)]
enum Line {
    Row(Vec<Cell>),
    Flow(Vec<Cell>),
    Sentence(Style, String),
}

/// Rows of cells. A column with nothing in it is left out, with its title.
#[derive(Clone, Debug)]
pub struct Grid {
    columns: Vec<Column>,
    titles: Vec<Cell>,
    lines: Vec<Line>,
    indent: usize,
    /// The width of the names, where those that are wider run on over their places.
    name_width: Option<usize>,
    /// The width of the page that the grid is being fitted to.
    page_width: usize,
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
            page_width: WIDTH,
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

    /// The number of rows and other lines that have been added.
    pub fn lines(&self) -> usize {
        self.lines.len()
    }

    /// Each row's name, as it will be written to `page`.
    pub fn fitted_names(&mut self, page: &Page) -> Vec<Cell> {
        self.fit_names(page.width());
        self.names().into_iter().flat_map(|at| self.cells(at)).cloned().collect()
    }

    /// Whether the rows fit `page`, with every name whole up to [`WHOLE_NAME`] columns.
    pub fn fits(&self, page: &Page) -> bool {
        let mut grid = Grid { page_width: page.width(), ..self.clone() };
        grid.line_up_all_points();
        let name = grid.names().map_or(0, |at| grid.width(at).min(WHOLE_NAME));
        grid.room_beside(|at| Some(at) != grid.names()) >= name.max(1)
    }

    /// Writes the grid to `page`.
    pub fn write(mut self, page: &mut Page) {
        self.line_up_all_points();
        let places_below = self.fit_names(page.width());
        let widths: Vec<usize> = (0..self.columns.len()).map(|at| self.width(at)).collect();
        if !self.is_empty() && self.titles.iter().any(|title| !title.text().trim().is_empty()) {
            let shown =
                |at: usize| widths[at] > 0 && !(places_below && self.columns[at] == Column::Place);
            let title =
                |at| if shown(at) { Cell::clone(&self.titles[at]) } else { Cell::default() };
            let titles: Vec<Cell> = (0..widths.len()).map(title).collect();
            self.write_row(page, &titles, &widths, None);
        }
        let mut places = self.places().into_iter();
        for line in &self.lines {
            match line {
                Line::Row(cells) => self.write_row(page, cells, &widths, places.next()),
                Line::Flow(cells) => page.flow(self.indent + 2 * GAP, GAP, cells.iter().cloned()),
                Line::Sentence(style, text) => page.sentence(self.indent + 2 * GAP, *style, text),
            }
        }
    }

    fn write_row(
        &self,
        page: &mut Page,
        cells: &[Cell],
        widths: &[usize],
        place: Option<ShortenablePlace<'_>>,
    ) {
        let mut start = self.indent;
        for ((cell, column), &width) in cells.iter().zip(&self.columns).zip(widths) {
            match column {
                Column::Place => match place.filter(|_| cell.width() > 0) {
                    Some(place) => self.write_place(page, start, cell, place),
                    None => page.put(start, cell),
                },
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

    /// Writes a place at `start`, or further left if the row leaves room there, or else below.
    fn write_place(&self, page: &mut Page, start: usize, cell: &Cell, place: ShortenablePlace<'_>) {
        let earliest = page.column() + GAP;
        match page.width().checked_sub(place.least_width()).filter(|&latest| latest >= earliest) {
            Some(latest) => {
                let start = start.clamp(earliest, latest);
                page.put(start, &Cell::new(place.within(page.width() - start), cell.style()));
            }
            None => {
                page.end_line();
                page.put(self.indent + 2 * GAP, cell);
            }
        }
    }

    /// Each row's place, if the grid has a column of them.
    fn places(&self) -> Vec<ShortenablePlace<'_>> {
        let column = self.columns.iter().position(|&column| column == Column::Place);
        let cells = column.into_iter().flat_map(|at| self.cells(at));
        ShortenablePlace::apart(&Vec::from_iter(cells.map(Cell::text)))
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
        self.page_width.saturating_sub(self.indent + taken)
    }

    fn line_up_all_points(&mut self) {
        for at in 0..self.columns.len() {
            if self.columns[at] == Column::Point {
                self.line_up_points(at);
            }
        }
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
    use crate::render::text;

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
    fn a_place_loses_folders_before_a_functions_own_name_is_cut() {
        let (figure, place) = ("1".repeat(40), "/dir".repeat(8) + "/a.rs:1");
        let long = "Parser::handle_emphasis_and_hard_break";
        let names = ["app::a", "app::b", "app::c", "app::d", &format!("app::{long}")];
        let columns = [("", Right), ("", Column::Function), ("", Place)];
        let lines = functions(&columns, &names.map(|name| [&*figure, name, &place]));
        assert_eq!(lines[3], format!("{figure} app::d {place}"));
        assert!(lines[4].contains(long) && lines[4].ends_with("/a.rs:1"), "{lines:?}");

        let columns = [("", Column::Function), ("", Right), ("", Place)];
        let lines = functions(&columns, &names.map(|name| [name, &*figure, &place]));
        assert_eq!(lines[4..], [format!("{long} {figure} …/dir/dir/a.rs:1")]);
    }

    #[test]
    fn a_row_that_takes_two_lines_anyway_has_its_whole_name() {
        let (figure, far) = ("1".repeat(60), format!("/dir/{}.rs:1", "a".repeat(40)));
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
    fn names_and_places_give_way_to_keep_each_row_on_one_line() {
        let (name, path) = ("n".repeat(200), "dir/".repeat(20) + "a.rs:1");
        let lines = lines(&[[&name, "1", "2", "", "b.rs:2"], ["short", "1", "2", "", &path]]);
        assert!(lines.iter().all(|line| text::width(line) <= WIDTH));
        assert!(lines[1].contains('…') && lines[1].ends_with("b.rs:2"));
        assert!(lines.len() == 3 && lines[2].ends_with("/dir/a.rs:1"), "{lines:?}");
    }
}
