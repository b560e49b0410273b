//! Block counts, file by file, as tcov sums them up.

use std::cmp::Reverse;

use super::{Table, label};
use crate::figure::{self, counted};
use crate::profile::entry::EntryData;
use crate::render::file_path;
use crate::render::grid::Column::{Function, Place, Point, Right};
use crate::render::grid::Grid;
use crate::render::page::{Cell, GAP, Style};
use crate::stats::kind::Kind;
use crate::stats::sorting::SharedSort;

/// The blocks of a file that are listed: those that ran most, and those that never ran.
const BLOCKS: usize = 10;
/// So many blocks that never ran are each given with their file.
const PLACES: usize = 3;

impl Table<'_> {
    pub(super) fn blocks(&mut self) {
        let model = &self.profile.model;
        let source = |block: &EntryData| {
            let source = &model.sources[model.sites[block.places[0].site].source];
            (&source.path, &source.package)
        };
        let blocks: Vec<&EntryData> = self.of_kind(Kind::Block).collect();
        let mut files: Vec<&[&EntryData]> =
            blocks.chunk_by(|a, b| source(a) == source(b)).collect();
        let all_files = files.len();
        files.retain(|file| file.iter().any(|block| self.is_in_focus(block)));
        for namesakes in files.chunk_by(|a, b| source(a[0]).0 == source(b[0]).0) {
            for file in namesakes {
                let (path, package) = source(file[0]);
                let title = match file_path::shown(path) {
                    path if namesakes.len() > 1 => format!("BLOCKS {path} ({package})"),
                    path => format!("BLOCKS {path}"),
                };
                self.heading(&title, totals(file), None);
                self.blocks_of_file(file);
            }
        }
        if all_files > 1 && !files.is_empty() {
            self.heading(
                &format!("BLOCKS in {}", counted(all_files, "file")),
                totals(&blocks),
                None,
            );
        }
    }

    fn blocks_of_file(&mut self, file: &[&EntryData]) {
        let in_focus = file.iter().filter(|block| self.is_in_focus(block));
        let (mut top, mut rest): (Vec<&EntryData>, Vec<_>) =
            in_focus.partition(|block| block.summary.count >= self.options.limit.unwrap_or(1));
        top.shared_sort_by_key(|block| Reverse(block.summary.count));
        let mut left_out = self.options.arrange(&mut top, self.room(BLOCKS)).len();
        if self.options.limit.is_some() {
            left_out += rest.drain(..).len();
        }
        let mut grid = Grid::new(&[
            ("count", Right),
            ("share", Point),
            ("function", Function),
            ("where", Place),
        ])
        .indented();
        let whole = executions(file);
        for block in top {
            let count = block.summary.count;
            let cells =
                [figure::count(count), figure::rough_share(count, whole), label::name(block)];
            grid.row(cells.map(Cell::from).into_iter().chain([label::place(block)]));
        }
        grid.write(&mut self.page);
        self.say_left_out(left_out, "block");
        // Where nothing ran, the heading has said so.
        if !rest.is_empty() && whole > 0 {
            self.never_ran(rest);
        }
    }

    /// Names the first few by their places, and the next by their lines.
    fn never_ran(&mut self, mut blocks: Vec<&EntryData>) {
        let more = blocks.split_off(blocks.len().min(BLOCKS)).len();
        blocks.dedup_by_key(|block| block.places[0].line);
        let lines = blocks.split_off(if blocks.len() > PLACES { 1 } else { blocks.len() });
        let mut words: Vec<String> = Vec::new();
        if !lines.is_empty() {
            let lines = lines.iter().map(|block| block.places[0].line.to_string());
            words.push(format!("and lines {}", Vec::from_iter(lines).join(", ")));
        }
        if more > 0 {
            self.note_cut();
            words.push(format!("and {} more", figure::count(more as u64)));
        }
        let cells = [Cell::new(
            if self.window.is_some() { "not run:" } else { "never ran:" },
            Style::Warning,
        )]
        .into_iter();
        let cells = cells.chain(blocks.iter().map(|block| label::place(block)));
        self.page.flow(
            GAP,
            1,
            cells.chain(words.into_iter().map(|words| Cell::new(words, Style::Faint))),
        );
    }
}

fn executions(blocks: &[&EntryData]) -> u64 {
    blocks.iter().map(|block| block.summary.count).fold(0, u64::saturating_add)
}

fn totals(blocks: &[&EntryData]) -> Vec<String> {
    let ran = blocks.iter().filter(|block| block.summary.count > 0).count() as u64;
    let (all, executions) = (blocks.len() as u64, executions(blocks));
    vec![
        counted(all, "block"),
        format!("{} ran ({})", figure::count(ran), figure::share(ran, all)),
        counted(executions, "execution"),
        format!("avg {}", figure::float(executions as f64 / all as f64, figure::DIGITS)),
    ]
}
