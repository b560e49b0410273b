//! A comparison as people read it, before it is laid out as a table or as markdown.

use std::process::ExitCode;

use vprof::__cli::figure::{Figure, Legend, Reading};
use vprof::__cli::grid::{Column, Grid};
use vprof::__cli::page::{Cell, GAP, Page, Style, WIDTH};
use vprof::__cli::{self, Naming, file_path, remarks, text};
use vprof::{Entry, Kind, Unit};

use crate::{BAD_INPUT, FAILED_GATE};

/// The answer of a gate, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    Fail,
    /// Nothing could be judged, which is never a pass.
    Error,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Verdict::Pass => "PASS",
            Verdict::Fail => "FAIL",
            Verdict::Error => "ERROR",
        }
    }

    pub fn status(self) -> ExitCode {
        match self {
            Verdict::Pass => ExitCode::SUCCESS,
            Verdict::Fail => FAILED_GATE.into(),
            Verdict::Error => BAD_INPUT.into(),
        }
    }
}

/// Our own words, with the user's text kept apart from them so that markdown can quote it.
#[derive(Clone, Default)]
pub struct Sentence(pub Vec<Piece>);

#[derive(Clone)]
pub enum Piece {
    Words(String),
    Quoted(String),
}

impl Sentence {
    pub fn new(words: impl Into<String>) -> Sentence {
        Sentence::default().words(words)
    }

    pub fn words(mut self, words: impl Into<String>) -> Sentence {
        self.0.push(Piece::Words(words.into()));
        self
    }

    /// Adds text that comes from a profile or a rule.
    pub fn quoted(mut self, text: impl Into<String>) -> Sentence {
        self.0.push(Piece::Quoted(text.into()));
        self
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|(Piece::Words(text) | Piece::Quoted(text))| text.as_str()).collect()
    }
}

/// All that `diff` or `check` has to say.
pub struct Listing {
    pub verdict: Option<(Verdict, Sentence)>,
    /// What follows the verdict, before the lists.
    pub summary: Vec<Sentence>,
    pub lists: Vec<List>,
    /// The bytes that the markdown may have.
    pub markdown_room: usize,
}

/// Rows under titles. A column with nothing in it is left out, and so is a list with no rows.
pub struct List {
    /// What markdown calls the list when it is folded.
    pub caption: &'static str,
    /// The columns of a [`Column::Function`] or a [`Column::Place`] hold the user's text.
    pub columns: Vec<(&'static str, Column)>,
    /// The column that holds rules, which are the user's text too.
    pub rules: Option<usize>,
    pub rows: Vec<ListRow>,
    /// What follows the rows, such as how many were left out.
    pub footer: Option<String>,
}

/// The columns that a page of the usual width has for rules.
const USUAL_RULE: usize = 24;

pub struct ListRow {
    pub cells: Vec<Cell>,
    /// The readings among the cells, whose marks the legend explains.
    pub readings: Vec<(Figure, Reading)>,
    /// A sentence under the row, which may hold the user's text.
    pub remark: Option<String>,
    pub prominence: Prominence,
}

/// How markdown treats a row. Where room runs out, the later ones go first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prominence {
    /// It stands at the top of its list.
    Failure,
    /// It adds to the failure above it.
    FurtherFailure,
    Plain,
    /// It is hidden until the reader asks.
    Folded,
}

impl ListRow {
    pub fn new(cells: impl IntoIterator<Item = impl Into<Cell>>) -> ListRow {
        ListRow {
            cells: cells.into_iter().map(Into::into).collect(),
            readings: Vec::new(),
            remark: None,
            prominence: Prominence::Plain,
        }
    }

    /// The same row, known to show these readings of `figure`.
    pub fn showing(self, figure: Figure, readings: [Option<Reading>; 2]) -> ListRow {
        ListRow {
            readings: readings.into_iter().flatten().map(|it| (figure, it)).collect(),
            ..self
        }
    }
}

impl Listing {
    /// What the marks on the figures mean, if any has one.
    pub fn legend(&self) -> Option<String> {
        let mut legend = Legend::default();
        for row in self.lists.iter().flat_map(|list| &list.rows) {
            row.readings.iter().for_each(|&(figure, reading)| legend.note(figure, reading));
        }
        legend.sentence()
    }

    /// The listing as aligned text.
    pub fn table(self, page: Page) -> String {
        // A rule is never shortened, and a long one must not squeeze the names beside it.
        let rules = self.lists.iter().filter_map(|list| {
            let at = list.rules?;
            list.rows.iter().map(|row| row.cells[at].width()).max()
        });
        let width = page.width().max(WIDTH + rules.max().unwrap_or(0).saturating_sub(USUAL_RULE));
        let (mut page, legend) = (page.widened(Some(width)), self.legend());
        if let Some((verdict, reason)) = &self.verdict {
            page.sentence(0, Style::Heading, &format!("{}: {}", verdict.word(), reason.text()));
        }
        self.summary.iter().for_each(|sentence| page.sentence(0, Style::Plain, &sentence.text()));
        for list in self.lists.into_iter().filter(|list| !list.rows.is_empty()) {
            let mut grid = Grid::new(&list.columns);
            for ListRow { cells, remark, .. } in list.rows {
                grid.row(cells);
                remark.into_iter().for_each(|remark| grid.sentence(Style::Warning, remark));
            }
            page.section();
            grid.write(&mut page);
            list.footer.inspect(|footer| page.sentence(GAP, Style::Faint, footer));
        }
        if let Some(legend) = legend {
            page.section();
            page.sentence(0, Style::Faint, &legend);
        }
        page.finish()
    }
}

/// The name of `entry` on one line, followed by one of its keys or buckets if `part` is given.
pub fn label(entry: &Entry, part: Option<&str>) -> String {
    let name = text::joined(entry.name());
    part.map_or(name.clone(), |part| format!("{name} [{part}]"))
}

/// The [`label`] for a column of functions, where other names are shortened in another way.
pub fn name_cell(entry: &Entry, part: Option<&str>) -> Cell {
    let is_function = matches!(entry.kind(), Kind::Calls | Kind::Time | Kind::Block | Kind::Heap)
        && __cli::data(entry).naming == Naming::Code;
    let (label, site) = (label(entry, part), __cli::data(entry).first_site());
    // A row of `#[vprof::values]` would else be cut in its function's name, and keep its crate's.
    let in_module = label.strip_prefix(&format!("{}::", site.module));
    let cell = Cell::from(in_module.filter(|_| !site.function.is_empty()).unwrap_or(&label));
    if is_function { cell } else { cell.phrase() }
}

/// What a comparison calls the `figure` of `entry`.
pub fn figure_name(figure: Figure, entry: &Entry) -> String {
    match (figure, entry.kind(), entry.unit()) {
        (Figure::Count, Kind::Calls | Kind::Time, _) => Figure::Calls.name(),
        (Figure::Count, Kind::Block, _) => "block".to_owned(),
        (_, Kind::Heap, _) => format!("{} of line", figure.name()),
        (Figure::Sum, Kind::Time, _) => "total".to_owned(),
        (Figure::Sum, _, Some(Unit::Bool)) => "true".to_owned(),
        (Figure::Mean, _, Some(Unit::Bool)) => Figure::Rate.name(),
        _ => figure.name(),
    }
}

/// The word for the kind of `entry`.
pub fn kind(entry: &Entry) -> &'static str {
    __cli::kind_word(entry.kind())
}

/// What the figures of `entry` leave out, on one line.
pub fn remarks(entry: &Entry) -> String {
    remarks::of(__cli::data(entry)).join("; ")
}

pub fn place_cell(entry: &Entry) -> Cell {
    Cell::new(format!("{}:{}", file_path::shown(entry.file()), entry.line()), Style::Faint)
}

/// The csv columns that [`csv_cells`] fills.
pub const CSV_TITLES: [&str; 4] = ["kind", "name", "file", "line"];

/// What tells which probe a row of csv is about. The cells are empty for the whole profile.
pub fn csv_cells(entry: Option<&Entry>) -> [String; 4] {
    entry.map_or_else(Default::default, |entry| {
        let [name, file] = [entry.name(), entry.file()].map(text::csv_cell);
        [kind(entry).to_owned(), name, file, entry.line().to_string()]
    })
}
