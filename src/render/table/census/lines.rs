//! The lines of one census in the table. Facts get the room that the names and the figures leave.

use crate::figure::{self, Figure, Legend, Reading};
use crate::render::census::{self, Row, Type};
use crate::render::grid::Column::{Left, Name, Right};
use crate::render::grid::Grid;
use crate::render::page::{Cell, GAP, Style};
use crate::render::{remarks, text};
use crate::stats::census::VariantCount;

/// The fewest columns that facts get, and the most that names take from them.
const FACTS_ROOM: usize = 24;
const NAME_ROOM: usize = 32;
/// The figures of a row's lengths or numbers.
const SPREAD: [Figure; 2] = [Figure::Quantile(0.5), Figure::Max];

#[derive(Default)]
pub struct Lines {
    pub legend: Legend,
    /// The cells of each row, and its facts.
    rows: Vec<(Vec<Cell>, Vec<String>)>,
    /// Each with the number of rows before it.
    sentences: Vec<(usize, Style, String)>,
}

impl Lines {
    pub fn type_heading(&mut self, it: &Type<'_>) {
        let mut cells = vec![
            Cell::new(&it.brief, Style::Heading),
            it.own.map(|own| Figure::Count.text(own.entry)).unwrap_or_default().into(),
            size(it.own.map(|own| own.inline_bytes())),
        ];
        cells.extend([Figure::HeapBytes, Figure::SpareBytes].map(|sum| size(Some(it.total(sum)))));
        self.rows.push((cells, it.own.map(census::facts).unwrap_or_default()));
    }

    pub fn variant(&mut self, own: Row<'_>, variant: &VariantCount) {
        let cells = vec![indented(1, &variant.name), figure::count(variant.count).into()];
        self.rows.push((cells, census::variant_facts(own, variant)));
    }

    pub fn field(&mut self, row: Row<'_>, depth: usize, name: &str) {
        let mut read =
            |figure: Figure| figure.shown(row.entry).inspect(|&it| self.legend.note(figure, it));
        let mut cells = vec![
            indented(depth, &text::joined(name)),
            Figure::Count.text(row.entry).into(),
            size(Some(row.inline_bytes())),
            size(read(Figure::HeapBytes)),
            size(read(Figure::SpareBytes)),
        ];
        cells.extend(SPREAD.map(|figure| Cell::from_reading(read(figure))));
        let _among_the_facts = [Figure::Distinct, Figure::DuplicateBytes].map(read);
        let held = row.held_type().map(|name| text::shorten(&name, FACTS_ROOM));
        self.rows.push((cells, held.into_iter().chain(census::facts(row)).collect()));

        // Those are said once, for the whole census.
        let unseen = Vec::from_iter(remarks::unseen_by_census(row.found).map(|it| it.text));
        for remark in remarks::of(row.entry).into_iter().filter(|remark| !unseen.contains(remark)) {
            self.say(Style::Warning, remark);
        }
    }

    pub fn say(&mut self, style: Style, sentence: String) {
        self.sentences.push((self.rows.len(), style, sentence));
    }

    pub fn grid(&self, page_width: usize) -> Grid {
        let spread = SPREAD.map(Figure::name);
        let titles = ["count", "inline", "heap", "spare"]
            .into_iter()
            .chain(spread.iter().map(String::as_str));
        let columns =
            Vec::from_iter([("", Name)].into_iter().chain(titles.map(|title| (title, Right))));
        let width = |(at, (title, column)): (usize, &(&str, _))| {
            let widest =
                self.rows.iter().filter_map(|(cells, _)| cells.get(at)).map(Cell::width).max();
            match widest.unwrap_or(0) {
                0 => 0,
                widest if *column == Name => GAP + widest.min(NAME_ROOM),
                widest => GAP + widest.max(title.len()),
            }
        };
        let taken: usize = columns.iter().enumerate().map(width).sum();
        let room = page_width.saturating_sub(GAP + taken).max(FACTS_ROOM);

        let mut grid = Grid::new(&[&columns[..], &[("", Left)]].concat()).indented();
        let mut sentences = self.sentences.iter().peekable();
        for (at, (cells, facts)) in self.rows.iter().enumerate() {
            let mut cells = cells.clone();
            for text in wrapped(facts, room) {
                cells.resize_with(columns.len(), Cell::default);
                grid.row(
                    std::mem::take(&mut cells).into_iter().chain([Cell::new(text, Style::Faint)]),
                );
            }
            while let Some((_, style, text)) = sentences.next_if(|(rows, ..)| *rows <= at + 1) {
                grid.sentence(*style, text.clone());
            }
        }
        grid
    }
}

/// `facts` on at least one line, with as many on each as fit in `room`. Only one that is wider than
/// that is broken between its words.
fn wrapped(facts: &[String], room: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for fact in facts {
        let is_wide = text::width(fact) > room;
        for (at, piece) in fact.split(|letter| is_wide && letter == ' ').enumerate() {
            let gap = if at == 0 { ", " } else { " " };
            match lines.last_mut() {
                Some(last) if text::width(last) + gap.len() + text::width(piece) <= room => {
                    last.extend([gap, piece]);
                }
                _ => lines.push(piece.to_owned()),
            }
        }
    }
    lines.resize(lines.len().max(1), String::new());
    lines
}

fn indented(depth: usize, name: &str) -> Cell {
    Cell::led(&" ".repeat(depth * GAP), name, Style::Plain)
}

fn size(bytes: Option<Reading>) -> Cell {
    bytes.filter(|bytes| bytes.value != 0).map(Reading::size).unwrap_or_default().into()
}
