//! `vprof hist`: one probe's distribution, between any bounds.

mod bounds;
mod rebucket;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use vprof::__cli::figure::{self, Scale};
use vprof::__cli::grid::{self, Column, Grid};
use vprof::__cli::page::{Cell, Page, Style};
use vprof::__cli::{self, Series, Unit, remarks, text};
use vprof::{Entry, Kind, Number, Profile};

use crate::input;
use crate::output::Output;
use bounds::Typed;
use rebucket::Cut;

pub const EXAMPLES: &str = "\
Examples:
  vprof hist 'match length' profile.json
  vprof hist len profiles/ --bounds 8,16,32
  vprof hist latency profile.json --bounds 500us,1ms,10ms";

const BAR: usize = 40;
/// Names that are offered when none matches.
const SUGGESTIONS: usize = 8;

#[derive(clap::Args)]
pub struct Arguments {
    /// The event's name, the probed expression, or its FILE:LINE. The end of the path is enough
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
    let mut page = Page::new(Output::Stdout.has_colour());
    for entry in find(&profile, &arguments.name)? {
        page.section();
        draw(&mut page, entry, arguments.bounds.as_ref())?;
    }
    Output::Stdout.write(page.finish().as_bytes())
}

/// The probes called `name` that have a distribution.
fn find<'a>(profile: &'a Profile, name: &str) -> Result<Vec<&'a Entry>, String> {
    let drawable = |entry: &&Entry| matches!(entry.kind(), Kind::Value | Kind::Histogram);
    let bare = |name: &str| name.split_whitespace().collect::<String>();
    let mut named = profile.get_all(name);
    if named.is_empty() {
        // An expression is saved with the spacing that the compiler gave it.
        named.extend(profile.iter().filter(|entry| bare(entry.name()) == bare(name)));
    }
    if named.is_empty() {
        named = at_place(profile, name)?;
    }
    let found: Vec<&Entry> = named.iter().copied().filter(drawable).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    if let Some(entry) = named.first() {
        let kind = __cli::kind_word(entry.kind());
        return Err(format!(
            "{name:?} is a {kind} probe, which has no distribution; try vprof show"
        ));
    }
    let names: BTreeSet<&str> = profile.iter().filter(drawable).map(Entry::name).collect();
    let mut names: Vec<&str> = names.into_iter().collect();
    let wanted = bare(name).to_lowercase();
    names.sort_by_key(|known| !bare(known).to_lowercase().contains(&wanted));
    let mut offered: Vec<String> =
        names.iter().take(SUGGESTIONS).map(|known| format!("{known:?}")).collect();
    offered.extend((names.len() > SUGGESTIONS).then(|| "…".to_owned()));
    Err(match offered.is_empty() {
        true => format!("no probe is called {name:?}, and none has a distribution"),
        false => format!("no probe is called {name:?}; try {}", offered.join(", ")),
    })
}

/// The probes with a site at `typed`, a `FILE:LINE` whose first folders may be left out.
fn at_place<'a>(profile: &'a Profile, typed: &str) -> Result<Vec<&'a Entry>, String> {
    let uniform = |place: &str| place.replace('\\', "/").trim_start_matches("./").to_owned();
    let wanted = uniform(typed.trim());
    let ending = format!("/{wanted}");
    let mut found: BTreeMap<String, Vec<&Entry>> = BTreeMap::new();
    for entry in profile {
        let sites = __cli::data(entry).places.iter();
        let places = sites.map(|site| uniform(&format!("{}:{}", site.file, site.line)));
        let places = places.filter(|place| *place == wanted || place.ends_with(&ending));
        for place in BTreeSet::from_iter(places) {
            found.entry(place).or_default().push(entry);
        }
    }
    if found.len() > 1 && !found.contains_key(&wanted) {
        let places = Vec::from_iter(found.into_keys()).join(", ");
        return Err(format!("{typed:?} is in several files; give more of the path: {places}"));
    }
    Ok(found.remove(&wanted).or(found.into_values().next()).unwrap_or_default())
}

fn place(entry: &Entry) -> String {
    format!("{}:{}", entry.file(), entry.line())
}

fn draw(page: &mut Page, entry: &Entry, typed: Option<&Typed>) -> Result<(), String> {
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
