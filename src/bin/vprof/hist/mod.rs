//! `vprof hist`: one probe's distribution, between any bounds.

mod bounds;
mod find;
mod rebucket;

use std::path::PathBuf;

use vprof::__cli::figure::{self, Scale};
use vprof::__cli::grid::{self, Column, Grid};
use vprof::__cli::page::{Cell, Page, Style};
use vprof::__cli::{self, Series, Unit, remarks, text};
use vprof::{Entry, Kind, Number};

use crate::input;
use crate::output::Output;
use bounds::Typed;
use rebucket::Cut;

pub const EXAMPLES: &str = "\
Examples:
  vprof hist 'match length' profile.json
  vprof hist 'match*' profile.json
  vprof hist len profiles/ --bounds 8,16,32
  vprof hist latency profile.json --bounds 500us,1ms,10ms";

const BAR: usize = 40;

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
}

pub fn hist(arguments: &Arguments) -> Result<(), String> {
    let profile = input::profile(&arguments.paths)?;
    input::warn_of_notes(&profile);
    let mut page = Output::Stdout.page();
    for entry in find::find(&profile, &arguments.name)? {
        page.section();
        draw(&mut page, entry, arguments.bounds.as_ref())?;
    }
    Output::Stdout.write(page.finish().as_bytes())
}

fn place(entry: &Entry) -> String {
    format!("{}:{}", __cli::file_path::shown(entry.file()), entry.line())
}

/// Writes the distribution of `entry`, between the `typed` bounds or else ones that suit it.
pub fn draw(page: &mut Page, entry: &Entry, typed: Option<&Typed>) -> Result<(), String> {
    let data = __cli::data(entry);
    let name = Cell::new(text::joined(entry.name()), Style::Heading);
    let place = Cell::new(place(entry), Style::Faint);
    if let Some(series) = data.series() {
        if typed.is_some_and(|typed| typed.timed) && series.unit != Unit::Nanos {
            return Err(format!("{:?} is not a duration; give bounds with no unit", entry.name()));
        }
        let (scale, summary) = (Scale::fitting(series.unit, &series.summary), &series.summary);
        let hits = figure::counted(summary.count, "hit");
        let figures = match series.unit {
            Unit::Bool => format!("{hits}, {} true", scale.mean(summary)),
            _ => format!("{hits}, avg {} {}", scale.mean(summary), scale.range(summary)),
        };
        page.flow(0, 3, [name, figures.into(), place]);
        let bounds = match typed {
            Some(typed) => typed.bounds.clone(),
            None if entry.kind() == Kind::Histogram => data.bounds.clone(),
            None => bounds::choose(series),
        };
        let cuts = match entry.buckets().filter(|_| bounds == data.bounds) {
            Some(counts) => saved_cuts(&counts[..bounds.len()]),
            None => rebucket::cuts(series, &data.bounds, &bounds),
        };
        let chosen = typed.is_none() && entry.kind() == Kind::Value;
        rows(series, &bounds, &edges(series, &bounds, chosen), &cuts).write(page);
        explain_estimates(page, series, &bounds, &cuts);
    } else {
        page.flow(0, 3, [name, "no values".into(), place]);
    }
    for remark in remarks::of(data) {
        page.sentence(2, Style::Warning, &remark);
    }
    Ok(())
}

fn saved_cuts(counts: &[u64]) -> Vec<Cut> {
    let cut = |below: &mut u64, &count: &u64| {
        *below = below.saturating_add(count);
        Some(Cut { below: *below, inside: None })
    };
    counts.iter().scan(0, cut).collect()
}

/// `bounds` as text. Those `chosen` for a duration are powers of two in nanoseconds, whose last
/// digits nobody wants, so they are rounded where that keeps them apart.
fn edges(series: &Series, bounds: &[Number], chosen: bool) -> Vec<String> {
    let scale = Scale::of(series.unit);
    let rounded: Vec<String> = bounds.iter().map(|&bound| scale.value(bound)).collect();
    if chosen && series.unit == Unit::Nanos && rounded.windows(2).all(|pair| pair[0] != pair[1]) {
        return rounded;
    }
    bounds.iter().map(|&bound| scale.bound(bound)).collect()
}

fn rows(series: &Series, bounds: &[Number], edges: &[String], cuts: &[Cut]) -> Grid {
    let total = series.summary.count;
    let ends = [0, total].map(|below| Cut { below, inside: None });
    let cuts = [&ends[..1], cuts, &ends[1..]].concat();
    let count = |pair: &[Cut]| pair[1].below.saturating_sub(pair[0].below);
    let most = cuts.windows(2).map(count).max().unwrap_or(0);
    let mut grid = Grid::new(&[
        ("values", Column::Right),
        ("count", Column::Right),
        ("share", Column::Point),
        ("so far", Column::Point),
        ("", Column::Left),
    ])
    .indented();
    let edge = |at: usize| Some((*bounds.get(at)?, &*edges[at]));
    for (at, pair) in cuts.windows(2).enumerate() {
        let mark = if pair.iter().any(|cut| cut.inside.is_some()) { "~" } else { "" };
        let cells = [
            label(series, at.checked_sub(1).and_then(edge), edge(at)),
            format!("{mark}{}", figure::count(count(pair))),
            figure::share(count(pair), total),
            figure::share(pair[1].below, total),
        ];
        grid.row(cells.map(Cell::from).into_iter().chain([grid::bar(count(pair), most, BAR)]));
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

fn explain_estimates(page: &mut Page, series: &Series, bounds: &[Number], cuts: &[Cut]) {
    let scale = Scale::of(series.unit);
    for (&bound, span) in bounds.iter().zip(cuts).filter_map(|(at, cut)| Some((at, cut.inside?))) {
        let [least, greatest] = [span.least, span.greatest].map(|edge| match edge {
            Number::Float(float) => figure::float(float, figure::DIGITS + 2),
            _ => scale.bound(edge),
        });
        let note = format!(
            "~ {} falls inside the saved bucket [{least} : {greatest}] of {}, so the counts beside \
             it are estimates",
            scale.bound(bound),
            figure::counted(span.count, "hit"),
        );
        page.sentence(2, Style::Warning, &note);
    }
}
