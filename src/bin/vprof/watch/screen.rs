//! Drawing the screen: a heading, notices, the list of probes or one that is open, and the keys.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{self, Paragraph, Table, TableState, Wrap};
use vprof::__cli::{figure, text};

use super::details;
use super::state::{BY_NAME, State};
use super::view::{FIGURES, ProbeRow};

/// The rounds in a row's history.
const HISTORY: usize = 16;
/// The columns that names keep before any other column is dropped.
const LEAST_NAME: usize = 24;
const GAP: usize = 2;
/// The columns in the order in which a narrow screen drops them.
const DROPPED: [Content; 8] = {
    let [count, mean, p50, p90, p99, ..] = FIGURES;
    use Content::{Figure, History, Kind, Place};
    [Place, Figure(count), Kind, Figure(p90), Figure(p50), History, Figure(p99), Figure(mean)]
};

/// Draws `state`. `table` remembers how far the list is scrolled.
pub fn draw(frame: &mut Frame<'_>, state: &mut State, table: &mut TableState) {
    let notes = state.listing().into_iter().flat_map(|listing| &listing.packed.outline().notes);
    let notices = state.view.iter().flat_map(|view| &view.notices).chain(notes);
    let notices: Vec<Line<'_>> =
        notices.map(|notice| Line::from(text::safe(notice).into_owned()).yellow()).collect();
    let Rect { width, height, .. } = frame.area();
    // Wrapping between words can take a line more than this, which is the one left empty below.
    let wrapped = notices.iter().map(|line| line.width().div_ceil(usize::from(width.max(1))));
    let notice_lines = (wrapped.sum::<usize>() + 1).min(usize::from(height / 3)) as u16;
    let [top, below_top, body, bottom] = Layout::vertical([
        Constraint::Length(1),
        Constraint::Length(notice_lines),
        Constraint::Fill(1),
        Constraint::Length(1),
    ])
    .areas(frame.area());

    frame.render_widget(heading(state), top);
    frame.render_widget(Paragraph::new(notices).wrap(Wrap { trim: true }), below_top);
    frame.render_widget(keys(state), bottom);
    state.page = usize::from(body.height.saturating_sub(1));
    if state.listing().is_none() {
        let has_reports = state.view.as_ref().is_some_and(|view| !view.status.is_empty());
        let advice = "There is no report in this window yet. Press a to see all time.";
        frame.render_widget(if has_reports { advice } else { "" }, body);
    } else if state.opened.is_some() {
        details::draw(frame, body, state);
    } else {
        list(frame, body, state, table);
    }
}

fn heading(state: &State) -> Line<'static> {
    let length = state.listing().map(|listing| figure::duration(listing.seconds * 1e9));
    let span = match (length, state.shows_all_time) {
        (Some(length), true) => format!("all time, {length}"),
        (Some(length), false) => format!("last {length}"),
        (None, _) => "vprof watch".to_owned(),
    };
    let paused = state.is_paused.then(|| " PAUSED ".reversed());
    let status = state.view.as_ref().map(|view| Span::from(view.status.clone()));
    let filter = (!state.filter.is_empty() && !state.is_typing)
        .then(|| format!("filter: {}", text::safe(&state.filter)).cyan());
    let spans = [Some(span.bold()), paused, status, filter].into_iter().flatten();
    spans.flat_map(|span| [span, "   ".into()]).collect()
}

fn keys(state: &State) -> Line<'static> {
    if state.is_typing {
        let typed = format!("/{}█", text::safe(&state.filter));
        return Line::from_iter([typed.into(), "   Enter keep  Esc clear".dim()]);
    }
    let span = if state.shows_all_time { "window" } else { "all time" };
    let pause = if state.is_paused { "resume" } else { "pause" };
    let others = match state.opened {
        Some(_) => "Esc back  ↑↓ scroll",
        None => "↑↓ Enter open  s sort  r reverse  / filter",
    };
    Line::from(format!("q quit  {others}  a {span}  p {pause}")).dim()
}

/// What a column of the list holds.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Name,
    Kind,
    PerSecond,
    Figure(figure::Figure),
    History,
    Place,
}

/// One column of the list, with a cell for each row.
struct Column {
    content: Content,
    title: String,
    /// Its value of [`State::sort`], if the list can be sorted by it.
    sort: Option<usize>,
    style: Style,
    cells: Vec<String>,
}

impl Column {
    /// It has room for the mark of sorting.
    fn width(&self) -> usize {
        self.cells.iter().map(|cell| text::width(cell)).fold(self.title.len() + 1, usize::max)
    }

    fn line(&self, text: String) -> Line<'static> {
        let is_figure = self.sort.is_some_and(|sort| sort != BY_NAME);
        if is_figure { Line::from(text).right_aligned() } else { Line::from(text) }
    }
}

fn list(frame: &mut Frame<'_>, area: Rect, state: &State, table: &mut TableState) {
    let rows = state.rows();
    if rows.is_empty() {
        let why =
            if state.filter.is_empty() { "" } else { "No probe matches. Esc clears the filter." };
        return frame.render_widget(why, area);
    }
    let columns = fitted(columns(state, &rows), usize::from(area.width), state.sort);
    let title = |column: &Column| {
        let falls = (state.sort == BY_NAME) == state.is_reversed;
        let mark = if falls { "▼" } else { "▲" };
        column.line(format!(
            "{}{}",
            column.title,
            if column.sort == Some(state.sort) { mark } else { "" }
        ))
    };
    let selected = state.position(rows.iter().copied()).unwrap_or(0);
    let line = |at: usize| {
        let of_row = if at == selected { Style::new().reversed() } else { Style::new() };
        let cell = |column: &Column| {
            let style = match column.content {
                // Reversed bars would read upside down.
                Content::History => column.style.not_reversed(),
                _ if at == selected => Style::new(),
                _ => column.style,
            };
            widgets::Cell::new(column.line(column.cells[at].clone())).style(style)
        };
        widgets::Row::new(columns.iter().map(cell)).style(of_row)
    };
    let widths = columns.iter().map(|column| u16::try_from(column.width()).unwrap_or(u16::MAX));
    let widget = Table::new((0..rows.len()).map(line), widths)
        .header(widgets::Row::new(columns.iter().map(title)).bold())
        .column_spacing(GAP as u16);
    table.select(Some(selected));
    *table.offset_mut() = table.offset().min(rows.len().saturating_sub(state.page));
    frame.render_stateful_widget(widget, area, table);
}

fn columns(state: &State, rows: &[&ProbeRow]) -> Vec<Column> {
    let column = |content, title: &str, sort, style, cell: &dyn Fn(&ProbeRow) -> String| Column {
        content,
        title: title.to_owned(),
        sort,
        style,
        cells: rows.iter().map(|row| cell(row)).collect(),
    };
    let history = |row: &ProbeRow| {
        let points = state.view.iter().flat_map(|view| view.histories.last(&row.id, HISTORY));
        format!("{:>HISTORY$}", bars(&Vec::from_iter(points.map(|point| point.per_second))))
    };
    let plain = Style::new();
    let mut columns = vec![
        column(Content::Name, "probe", Some(BY_NAME), plain, &|row| row.name.clone()),
        column(Content::Kind, "kind", None, plain.dim(), &|row| row.kind.to_owned()),
        column(Content::PerSecond, "hits/s", Some(0), plain, &|row| row.cell(0)),
    ];
    for (at, figure) in (1..).zip(FIGURES) {
        columns.push(column(Content::Figure(figure), &figure.name(), Some(at), plain, &|row| {
            row.cell(at)
        }));
    }
    columns.push(column(Content::History, "history", None, plain.cyan(), &history));
    columns.push(column(Content::Place, "where", None, plain.dim(), &|row| row.place.clone()));
    columns
}

/// The columns that have text and fit in `width`, with shortened names. That of `sort` always stays.
fn fitted(mut columns: Vec<Column>, width: usize, sort: usize) -> Vec<Column> {
    let room_for_names = |columns: &[Column]| {
        width.saturating_sub(columns[1..].iter().map(|column| GAP + column.width()).sum())
    };
    columns.retain(|column| {
        let is_needed = [Some(sort), Some(BY_NAME)].contains(&column.sort);
        is_needed || column.cells.iter().any(|cell| !cell.is_empty())
    });
    for content in DROPPED {
        // Whole names are worth more than places.
        let wanted =
            columns[0].width().min(if content == Content::Place { width / 2 } else { LEAST_NAME });
        if room_for_names(&columns) < wanted {
            columns.retain(|column| column.content != content || column.sort == Some(sort));
        }
    }
    let names: Vec<&str> = columns[0].cells.iter().map(String::as_str).collect();
    columns[0].cells = text::shorten_apart(&names, room_for_names(&columns).max(LEAST_NAME / 2));
    columns
}

/// A bar for each value, from zero to the greatest. Zero itself is a dot. No bar fills its
/// line, which keeps neighbouring rows apart.
fn bars(values: &[f64]) -> String {
    let greatest = values.iter().copied().fold(0.0, f64::max);
    let bar = |&value: &f64| match value > 0.0 {
        true => ['▁', '▂', '▃', '▄', '▅', '▆', '▇'][(value / greatest * 6.0).round() as usize],
        false => '·',
    };
    values.iter().map(bar).collect()
}
