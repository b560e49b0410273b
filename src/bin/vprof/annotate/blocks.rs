//! The hottest blocks, and how many blocks ran.

use std::cmp::Reverse;

use vprof::__cli::grid::{Column, Grid};
use vprof::__cli::page::{Cell, Page, Style};
use vprof::__cli::{figure, file_path, text};
use vprof::Kind;

use super::margin::Probe;

const TOP: usize = 10;

/// Writes the top ten of the blocks among `probes`, if any ran.
pub fn write_top(page: &mut Page, probes: &[Probe<'_>]) {
    let ran = |probe: &&Probe<'_>| probe.site.kind == Kind::Block && probe.entry.count() > 0;
    let mut blocks: Vec<&Probe<'_>> = probes.iter().filter(ran).collect();
    blocks.sort_by_key(|block| Reverse(block.entry.count()));
    let mut grid = Grid::new(&[
        ("TOP BLOCKS", Column::Function),
        ("count", Column::Right),
        ("where", Column::Place),
    ]);
    for Probe { site, entry } in blocks.into_iter().take(TOP) {
        let place =
            Cell::new(format!("{}:{}", file_path::shown(entry.file()), site.line), Style::Faint);
        grid.row([text::joined(&site.name).into(), figure::count(entry.count()).into(), place]);
    }
    if !grid.is_empty() {
        page.section();
        grid.write(page);
    }
}

/// Writes, after `title`, the totals of the blocks among `probes` and of the other sites.
pub fn write_totals<'a>(
    page: &mut Page,
    title: String,
    probes: impl IntoIterator<Item = &'a Probe<'a>>,
) {
    let (blocks, others): (Vec<&Probe<'_>>, Vec<_>) =
        probes.into_iter().partition(|probe| probe.site.kind == Kind::Block);
    let hit = |probes: &[&Probe<'_>]| {
        probes.iter().filter(|probe| probe.entry.count() > 0).count() as u64
    };
    page.section();
    page.flow(0, 0, [Cell::new(title, Style::Heading)]);
    if !blocks.is_empty() {
        let executions: i128 = blocks.iter().map(|block| i128::from(block.entry.count())).sum();
        let totals = format!(
            "{} of {} ran ({}), {} executions, {} for each block",
            figure::count(hit(&blocks)),
            figure::counted(blocks.len(), "block"),
            figure::rate(hit(&blocks), blocks.len() as u64),
            figure::count(executions),
            figure::float(executions as f64 / blocks.len() as f64, figure::DIGITS),
        );
        page.sentence(2, Style::Plain, &totals);
    }
    if !others.is_empty() {
        let sites =
            figure::counted(others.len(), if blocks.is_empty() { "site" } else { "other site" });
        page.sentence(2, Style::Plain, &format!("{} of {sites} hit", figure::count(hit(&others))));
    }
}
