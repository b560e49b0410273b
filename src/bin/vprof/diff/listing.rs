//! The lists that `diff` prints.

use vprof::__cli::grid::{Column, Grid};
use vprof::__cli::page::{Cell, Page, Style};
use vprof::__cli::{self, Naming, Unit, figure, text};
use vprof::{Entry, Kind, Number};

use super::change::{self, Change, Nature};

pub fn write_changes<'a>(
    page: &mut Page,
    title: &str,
    changes: impl Iterator<Item = &'a Change<'a>>,
    fails: impl Fn(&Change<'_>) -> bool,
) {
    let mut grid = Grid::new(&[
        (title, Column::Function),
        ("figure", Column::Left),
        ("old", Column::Right),
        ("new", Column::Right),
        ("change", Column::Right),
        ("", Column::Left),
        ("where", Column::Place),
    ]);
    for change in changes {
        let [old, new] = figures([change.old, change.new], change.nature == Nature::Time);
        let verdict = Cell::new(if fails(change) { "FAIL" } else { "" }, Style::Warning);
        let kind = change.entry.kind();
        let figure = match change.figure {
            "count" if matches!(kind, Kind::Calls | Kind::Time) => "calls",
            "count" if kind == Kind::Block => "block",
            figure => figure,
        };
        let percent = percent_text([change.old, change.new]);
        let [figure, old, new, percent] = [figure.to_owned(), old, new, percent].map(Cell::from);
        let name = name(change.entry, label(change));
        grid.row([name, figure, old, new, percent, verdict, place(change.entry)]);
    }
    write_grid(page, grid);
}

pub fn write_probes(page: &mut Page, title: &str, probes: &[&Entry]) {
    let mut grid = Grid::new(&[
        (title, Column::Function),
        ("kind", Column::Left),
        ("count", Column::Right),
        ("where", Column::Place),
    ]);
    let mut probes = probes.to_vec();
    probes.sort_by_key(|entry| std::cmp::Reverse(entry.count()));
    for entry in probes {
        let (name, kind) =
            (name(entry, text::joined(entry.name())), __cli::kind_word(entry.kind()));
        grid.row([name, kind.into(), figure::count(entry.count()).into(), place(entry)]);
    }
    write_grid(page, grid);
}

pub fn write_grid(page: &mut Page, grid: Grid) {
    if !grid.is_empty() {
        page.section();
        grid.write(page);
    }
}

pub fn label(change: &Change<'_>) -> String {
    let name = text::joined(change.entry.name());
    change.key.map_or(name.clone(), |key| format!("{name} [{key}]"))
}

fn name(entry: &Entry, label: String) -> Cell {
    let is_function = matches!(entry.kind(), Kind::Calls | Kind::Time | Kind::Block)
        && __cli::data(entry).naming == Naming::Code;
    if is_function { label.into() } else { Cell::from(label).phrase() }
}

fn place(entry: &Entry) -> Cell {
    Cell::new(format!("{}:{}", __cli::file_path::shown(entry.file()), entry.line()), Style::Faint)
}

/// The old and the new figure. Floats get the digits that it takes to tell them apart.
pub fn figures(numbers: [Number; 2], is_time: bool) -> [String; 2] {
    let with = |digits| {
        numbers.map(|number| match number {
            _ if is_time => figure::Scale::of(Unit::Nanos).value(number),
            Number::Float(float) => figure::float(float, digits),
            _ => figure::number(number),
        })
    };
    (figure::DIGITS..17).map(with).find(|[old, new]| old != new).unwrap_or_else(|| with(17))
}

pub fn percent_text([old, new]: [Number; 2]) -> String {
    if old == new {
        return "same".to_owned();
    }
    if old == 0 {
        return "from 0".to_owned();
    }
    let percent = change::percent(old, new);
    let sign = if percent < 0.0 { "-" } else { "+" };
    format!("{sign}{}%", figure::float(percent.abs(), 3))
}
