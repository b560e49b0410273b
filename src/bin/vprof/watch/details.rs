//! Drawing one open probe: its history, and what the table and `vprof hist` say about it.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::widgets::{Block, Paragraph, Sparkline};
use vprof::__cli::figure::{Figure, Reading};
use vprof::__cli::page::Page;
use vprof::__cli::{self, Options};
use vprof::{Entry, Format, Kind, Profile};

use super::state::State;
use crate::hist;

/// The lines of a chart, with its title and the empty line below.
const CHART: u16 = 6;
/// The keys that can be scrolled through.
const KEYS: usize = 1000;

pub fn draw(frame: &mut Frame<'_>, area: Rect, state: &mut State) {
    let found = state.listing().and_then(|listing| Some((listing, state.position(&listing.rows)?)));
    let (Some((listing, at)), Some(view)) = (found, &state.view) else {
        return frame.render_widget("No process in this window has the probe.", area);
    };
    let (row, entry) = (&listing.rows[at], &listing.profile().iter().as_slice()[at]);
    let chart_lines = if area.height >= 3 * CHART { CHART } else { 0 };
    let [charts, body] =
        Layout::vertical([Constraint::Length(chart_lines), Constraint::Fill(1)]).areas(area);
    let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).spacing(3).areas(charts);

    let points = view.histories.last(&row.id, right.width.min(left.width).into());
    let rates: Vec<Option<f64>> = points.iter().map(|point| Some(point.per_second)).collect();
    let means: Vec<Option<f64>> = points.iter().map(|point| point.mean).collect();
    chart(frame, left, "hits/s", &rates, |rate| Reading::plain(rate).with_digits(3));
    if let Some(mean) = Figure::Mean.of(entry) {
        chart(frame, right, "mean", &means, |value| Reading::exact(value, mean.measure));
    }

    let text = described(listing.profile(), entry, area.width.into());
    let most = text.lines().count().saturating_sub(body.height.into());
    let scrolled = state.opened.unwrap_or(0).min(most);
    (state.opened, state.page) = (Some(scrolled), body.height.into());
    frame.render_widget(Paragraph::new(text).scroll((scrolled as u16, 0)), body);
}

/// A bar for each of `values`, which rises from zero, or from the least if that is negative.
fn chart(
    frame: &mut Frame<'_>,
    area: Rect,
    title: &str,
    values: &[Option<f64>],
    reading: impl Fn(f64) -> Reading,
) {
    const STEPS: u64 = 8 * (CHART as u64 - 2);
    let known = || values.iter().flatten().copied();
    let Some(peak) = known().reduce(f64::max) else { return };
    let floor = known().fold(0.0, f64::min);
    let steps = |value: f64| ((value - floor) / (peak - floor) * STEPS as f64).ceil() as u64;
    let title = format!("{title} in each interval, peak {}", reading(peak));
    let bars = Sparkline::default()
        .block(Block::new().title(title.reset().bold()))
        .data(values.iter().map(|value| value.map(steps)))
        .max(STEPS)
        .style(Style::new().cyan());
    frame.render_widget(bars, Rect { height: area.height.saturating_sub(1), ..area });
}

/// The table of `entry` alone, or with its callers and callees, and then its distribution.
fn described(profile: &Profile, entry: &Entry, width: usize) -> String {
    let whole = __cli::model(profile);
    let mut options = Options { width: Some(width), top: Some(KEYS), ..Options::default() };
    let mut model = if entry.kind() == Kind::Time {
        // A comma and a leading minus have a meaning in a pattern.
        options.focus = Some(entry.name().replace([',', '-'], "*"));
        whole.retaining(|site| site.kind == Kind::Time)
    } else {
        let places = &__cli::data(entry).places;
        whole.retaining(|site| {
            places.iter().any(|place| std::ptr::eq(site, &whole.sites[place.site]))
        })
    };
    // The screen has the notes already, and says what the first paragraph would.
    model.notes.clear();
    let mut text = __cli::render(&__cli::profile(model), Format::Table, &options);
    if whole.window_length().is_some() || whole.processes() > 1 {
        text.drain(..text.find("\n\n").map_or(0, |end| end + 2));
    }
    let mut page = Page::new(false).widened(Some(width));
    if entry.kind() == Kind::Value
        && entry.count() > 0
        && hist::draw_whole(&mut page, entry).is_ok()
    {
        text.extend(["\n", &page.finish()]);
    }
    text
}
