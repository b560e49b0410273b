//! What concerns the whole profile: its runs, their panics and its notes.

use std::collections::BTreeSet;

use super::{Table, label};
use crate::figure::{self, Accuracy, counted};
use crate::profile::model::Run;
use crate::render::grid::Column::{Function, Left, Place};
use crate::render::grid::Grid;
use crate::render::page::{Cell, GAP, Style};
use crate::render::{Requester, builds, remarks};
use crate::stats::kind::Kind;
use crate::stats::summary::Summary;

/// The programs of a merged profile that are named, and the runs whose panics are shown.
const RUNS: usize = 5;

impl Table<'_> {
    pub(super) fn runs(&mut self) {
        let model = &self.profile.model;
        let taken = || remarks::taken(model).filter(|_| self.options.dated);
        if let Some(sentence) = remarks::window(model).or_else(taken) {
            self.page.sentence(0, Style::Heading, &sentence);
        }
        if let Some(sentence) = builds::unoptimised(model) {
            self.page.sentence(0, Style::Warning, &sentence);
        }
        let runs = &self.profile.model.runs;
        let processes = self.profile.model.processes();
        if processes < 2 {
            return;
        }
        let programs: BTreeSet<&str> = runs.iter().map(|run| run.program.as_str()).collect();
        let mut named = Vec::from_iter(programs.iter().copied().take(RUNS)).join(", ");
        if programs.len() > RUNS {
            named += &format!(" and {} more", figure::count((programs.len() - RUNS) as u64));
        }
        self.page.sentence(0, Style::Plain, &format!("{} of {named}", counted(processes, "run")));
    }

    pub(super) fn panics(&mut self) {
        // A filter has left out all that the frames could refer to.
        if self.of_kind(Kind::Time).next().is_none() {
            return;
        }
        let runs = &self.profile.model.runs;
        let mut panicked: Vec<&Run> =
            runs.iter().filter(|run| !run.panic_frames.is_empty()).collect();
        let all = panicked.iter().map(|run| run.processes()).fold(0, u64::saturating_add);
        panicked.drain(..panicked.len().saturating_sub(self.room(RUNS)));
        let earlier = all - panicked.len() as u64;
        for run in panicked {
            let process = (runs.len() > 1).then(|| format!("{}, process {}", run.program, run.pid));
            let facts = process.into_iter().chain(["timed frames, innermost first".to_owned()]);
            self.heading("LAST PANIC", facts.collect(), None);
            let mut grid = Grid::new(&[("", Function), ("", Left), ("", Place)]).indented();
            for alike in run.panic_frames.chunk_by(|a, b| a == b) {
                let mut named = self.of_kind(Kind::Time).filter(|entry| entry.name == alike[0]);
                let place = named.next().filter(|_| named.next().is_none()).map(label::place);
                let repeats = (alike.len() > 1).then(|| counted(alike.len(), "frame"));
                let [name, repeats] =
                    [alike[0].clone(), repeats.unwrap_or_default()].map(Cell::from);
                grid.row([name, repeats, place.unwrap_or_default()]);
            }
            grid.write(&mut self.page);
        }
        if earlier > 0 {
            let sentence = format!("{} panicked too", counted(earlier, "other run"));
            self.page.sentence(GAP, Style::Faint, &sentence);
        }
    }

    pub(super) fn notes(&mut self) {
        let mut summaries = self.profile.iter().flat_map(|entry| {
            entry.keys().iter().map(|key| &key.0.summary).chain([&entry.0.summary])
        });
        let is_marked = |summary: &Summary| {
            summary.min().or(summary.max()).is_some() && summary.accuracy() != [Accuracy::Exact; 2]
        };
        if summaries.any(is_marked) {
            self.page.section();
            self.page.sentence(0, Style::Faint, remarks::EXTREMES);
        }
        let options = [
            self.cut.get().then_some("--top N, --focus PATTERN or --limit 0"),
            self.counted_uncalled.then_some("--uncalled"),
        ];
        let options = Vec::from_iter(options.into_iter().flatten()).join(", or ");
        if !options.is_empty() {
            let advice = match self.options.requester {
                Requester::Command => format!("To see more, add {options}."),
                Requester::Library => format!("To see more, use vprof show with {options}."),
                Requester::Program => format!(
                    "To see more, use vprof show with {options} on a profile saved with \
                     VPROF_OUT=run.json."
                ),
            };
            self.page.section();
            self.page.sentence(0, Style::Faint, &advice);
        }
        let notes = &self.profile.model.notes;
        if !notes.is_empty() {
            self.page.section();
        }
        for note in notes {
            self.page.sentence(0, Style::Warning, &format!("note: {note}"));
        }
    }
}
