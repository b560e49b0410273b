//! `vprof hist`: one probe's distribution, between any bounds.

mod bounds;
mod find;
mod rebucket;

use std::path::PathBuf;

use vprof::__cli::figure::{self, Item, Reading};
use vprof::__cli::grid::{self, Column, Grid};
use vprof::__cli::page::{Cell, Page, Style};
use vprof::__cli::{self, Series, remarks, text};
use vprof::{Entry, Kind, Number, Unit};

use crate::input;
use crate::output::Output;
use bounds::Typed;
use find::Subject;
use rebucket::Bar;

pub const EXAMPLES: &str = "\
Examples:
  vprof hist 'match length' profile.json
  vprof hist 'match*' profile.json
  vprof hist index profile.json --key 3
  vprof hist len profiles/ --bounds 8,16,32
  vprof hist latency profile.json --bounds 500us,1ms,10ms";

const BAR: usize = 32;

#[derive(clap::Args)]
pub struct Arguments {
    /// The event's name, the probed expression, its FILE:LINE, or a pattern such as 'match*'
    name: String,
    /// Saved profiles, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Count between these rising bounds. A value equal to one goes in the bucket above it
    #[arg(long, value_name = "8,16,32", value_parser = bounds::parse, allow_hyphen_values = true)]
    bounds: Option<Typed>,
    /// Of a key probe with values, draw only this key, as the table prints it
    #[arg(long, allow_hyphen_values = true)]
    key: Option<String>,
}

pub fn hist(arguments: &Arguments) -> Result<(), String> {
    let profile = input::profile(&arguments.paths)?;
    input::warn_of_notes(&profile);
    let mut page = Output::Stdout.page();
    for subject in find::find(&profile, &arguments.name, arguments.key.as_deref())? {
        page.section();
        draw(&mut page, &subject, arguments.bounds.as_ref())?;
    }
    Output::Stdout.write(page.finish().as_bytes())
}

fn place(entry: &Entry) -> String {
    format!("{}:{}", __cli::file_path::shown(entry.file()), entry.line())
}

/// Writes the distribution of all the values of `entry`, between bounds that suit it.
pub fn draw_whole(page: &mut Page, entry: &Entry) -> Result<(), String> {
    draw(page, &Subject::whole(entry), None)
}

fn draw(page: &mut Page, subject: &Subject<'_>, typed: Option<&Typed>) -> Result<(), String> {
    let Subject { entry, key, series } = subject;
    let of_keys = match key {
        Some(key) => format!(", key {}", key.text()),
        None if entry.kind() == Kind::Key => ", all keys".to_owned(),
        None => String::new(),
    };
    let name = Cell::new(text::joined(entry.name()) + &of_keys, Style::Heading);
    let place = Cell::new(place(entry), Style::Faint);
    if let Some(series) = series {
        if typed.is_some_and(|typed| typed.timed) && series.unit != Unit::Nanos {
            return Err(format!("{:?} is not a duration; give bounds with no unit", entry.name()));
        }
        let (item, summary) = (key.map_or(Item::from(*entry), Item::from), &series.summary);
        let figures = format!("{}, {}", figure::counted(summary.count, "hit"), item.typical());
        page.flow(0, 3, [name, figures.into(), place]);
        let bounds = match typed {
            Some(typed) => typed.bounds.clone(),
            None if entry.kind() == Kind::Histogram => entry.bounds().to_vec(),
            None => bounds::choose(series),
        };
        let rows = rebucket::rows(&series.buckets(entry.bounds()), &bounds);
        let chosen = typed.is_none() && entry.kind() != Kind::Histogram;
        // With negative values, shares of the total would not lie between 0 and 100%.
        let has_shares =
            series.unit != Unit::Bool && summary.range().is_some_and(|(min, _)| min >= 0);
        let mean = summary.mean().filter(|&mean| has_shares && mean > 0.0);
        let shares = mean.map(|mean| rebucket::shares_of_total(&rows, mean)).unwrap_or_default();
        grid(series, &bounds, &edges(series, &bounds, chosen), &rows, &shares).write(page);
        explain_estimates(page, series, &bounds, &rows);
        if shares.iter().any(|&(_, is_estimate)| is_estimate) {
            page.sentence(
                2,
                Style::Faint,
                "~ before a share of the total marks an estimate from the buckets",
            );
        }
    } else {
        page.flow(0, 3, [name, "no values".into(), place]);
    }
    for remark in remarks::of(__cli::data(entry)) {
        page.sentence(2, Style::Warning, &remark);
    }
    Ok(())
}

/// `bounds` as text. Those `chosen` for a duration are powers of two in nanoseconds, whose last
/// digits nobody wants, so they are rounded where that keeps them apart.
fn edges(series: &Series, bounds: &[Number], chosen: bool) -> Vec<String> {
    let rounded: Vec<String> =
        bounds.iter().map(|&bound| Reading::nanos(bound).to_string()).collect();
    if chosen && series.unit == Unit::Nanos && rounded.windows(2).all(|pair| pair[0] != pair[1]) {
        return rounded;
    }
    bounds.iter().map(|&bound| figure::bound(series.unit, bound)).collect()
}

fn grid(
    series: &Series,
    bounds: &[Number],
    edges: &[String],
    rows: &[Bar],
    shares: &[(f64, bool)],
) -> Grid {
    let most = rows.iter().map(|row| row.count).max().unwrap_or(0);
    let mut grid = Grid::new(&[
        ("values", Column::Right),
        ("count", Column::Right),
        ("share", Column::Point),
        ("running", Column::Point),
        ("of total", Column::Point),
        ("", Column::Left),
    ])
    .indented();
    let edge = |at: usize| Some((*bounds.get(at)?, &*edges[at]));
    let marked = |text: String, is_estimate| if is_estimate { format!("~{text}") } else { text };
    let (total, mut so_far) = (series.summary.count, 0_u64);
    for (at, row) in rows.iter().enumerate() {
        so_far = so_far.saturating_add(row.count);
        let of_total = |&(share, is_estimate)| marked(figure::rough_fraction(share), is_estimate);
        let cells = [
            label(series, at.checked_sub(1).and_then(edge), edge(at)),
            marked(figure::count(row.count), row.is_estimate),
            figure::share(row.count, total),
            figure::share(so_far, total),
            shares.get(at).map(of_total).unwrap_or_default(),
        ];
        grid.row(cells.map(Cell::from).into_iter().chain([grid::bar(row.count, most, BAR)]));
    }
    grid
}

/// The name of the row that has the values from `from` and below `to`.
fn label(series: &Series, from: Option<(Number, &str)>, to: Option<(Number, &str)>) -> String {
    let whole = series.summary.min().and_then(Number::as_i128).is_some();
    match (from, to) {
        (None, Some((Number::Int(1), _))) if series.unit == Unit::Bool => "false".to_owned(),
        (Some((Number::Int(1), _)), None) if series.unit == Unit::Bool => "true".to_owned(),
        (Some((Number::Int(from), only)), Some((Number::Int(to), _)))
            if whole && from == to - 1 =>
        {
            only.to_owned()
        }
        (Some((_, from)), Some((_, to))) => format!("{from} .. {to}"),
        (None, Some((_, to))) => format!("< {to}"),
        (Some((_, from)), None) => format!(">= {from}"),
        (None, None) => "all".to_owned(),
    }
}

fn explain_estimates(page: &mut Page, series: &Series, bounds: &[Number], rows: &[Bar]) {
    for (&bound, bucket) in bounds.iter().zip(rows).filter_map(|(at, row)| Some((at, row.split?))) {
        let [least, greatest] = [bucket.low(), bucket.high()].map(|edge| match edge {
            Number::Float(float) => figure::float(float, figure::DIGITS + 2),
            _ => figure::bound(series.unit, edge),
        });
        let note = format!(
            "~ {} falls inside the saved bucket [{least} : {greatest}] of {}, so the counts beside \
             it are estimates",
            figure::bound(series.unit, bound),
            figure::counted(bucket.count(), "hit"),
        );
        page.sentence(2, Style::Warning, &note);
    }
}
