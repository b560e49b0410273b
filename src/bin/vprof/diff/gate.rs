//! The answer to `--fail-above`, and what that answer does not cover.

use vprof::__cli::figure::{Measure, counted};
use vprof::Entry;

use super::Diff;
use super::change::{Change, Nature};
use crate::compare::difference;
use crate::compare::listing::{self, Sentence, Verdict};

/// A limit on the rise of each [gated](Nature::Gated) figure.
#[derive(Clone, Copy)]
pub struct Gate {
    /// In percent.
    pub limit: f64,
}

impl Gate {
    pub fn fails(self, change: &Change<'_>) -> bool {
        change.nature == Nature::Gated && change.percent() > self.limit
    }

    pub fn verdict(self, diff: &Diff<'_>) -> (Verdict, Sentence) {
        let failures = Vec::from_iter(diff.changes.iter().filter(|change| self.fails(change)));
        let limit = self.limit;
        if let Some(worst) = failures.first() {
            let figures = counted(failures.len(), "figure");
            let reason = Sentence::new(format!("{figures} rose by more than {limit}%, led by "));
            return (Verdict::Fail, self.naming(reason, worst));
        }
        let cause = match (diff.shared, diff.any_hit) {
            (0, _) => "the two profiles have no probe in common",
            (_, false) => "no probe that the two profiles share was hit",
            _ => {
                let reason = format!("no gated figure rose by more than {limit}%");
                return (Verdict::Pass, Sentence::new(reason));
            }
        };
        (Verdict::Error, Sentence::new(format!("{cause}, so --fail-above compared nothing")))
    }

    /// A sentence for each sort of figure that went past the limit without being gated, and then one
    /// on how to gate them. Without these, a pass would claim more than is true.
    pub fn blind_spots(self, diff: &Diff<'_>) -> Vec<Sentence> {
        let lead = |what: String| Sentence::new(format!("not gated: {what}"));
        let mut sentences: Vec<Sentence> = Vec::new();
        let risen = diff.totals.iter().filter_map(|total| {
            let (old, new) = (total.old?, total.new?);
            let change = difference::percent_text(old, new, Some(self.limit));
            let rose = difference::percent(old.value, new.value) > self.limit;
            (rose && difference::differs(old, new)).then(|| format!("{} {change}", total.name))
        });
        let risen = Vec::from_iter(risen).join(", ");
        sentences.extend((!risen.is_empty()).then(|| lead(format!("the totals rose ({risen})"))));

        let was_hit = |entry: &&&Entry| entry.count() > 0 || entry.allocs() > Some(0);
        let came = Vec::from_iter(diff.came.iter().filter(was_hit));
        if let Some(first) = came.first() {
            let allocs =
                first.allocs().map(|allocs| format!(", {}", counted(allocs, "allocation")));
            let size =
                format!(" ({}{})", counted(first.count(), "hit"), allocs.unwrap_or_default());
            let probes = lead(format!("{} rose from 0, led by ", counted(came.len(), "new probe")));
            sentences.push(probes.quoted(listing::label(first, None)).words(size));
        }

        let mut tell = |noun: &str, verb: &str, chosen: &dyn Fn(&Change<'_>) -> bool| {
            let changes = Vec::from_iter(diff.changes.iter().filter(|change| chosen(change)));
            if let Some(first) = changes.first() {
                let what = format!("{} {verb}, led by ", counted(changes.len(), noun));
                sentences.push(self.naming(lead(what), first));
            }
        };
        let rose = |nature| move |it: &Change<'_>| it.nature == nature && it.percent() > self.limit;
        tell("figure", "of new or inexact keys rose", &rose(Nature::LooseKey));
        tell("figure", "of VALUES rose", &rose(Nature::Shape));
        tell("rate", "fell", &|it| it.new.measure == Measure::Rate && it.percent() < -self.limit);
        tell("time", "rose", &rose(Nature::Time));
        sentences.push(Sentence::new(match sentences.is_empty() {
            true => "only the counts and sums that both profiles have are gated; for more, use vprof check",
            false => "to gate these, use vprof check",
        }));
        sentences
    }

    /// `sentence` followed by the probe, the figure and the size of `change`.
    fn naming(self, sentence: Sentence, change: &Change<'_>) -> Sentence {
        let size = difference::percent_text(change.old, change.new, Some(self.limit));
        let label = listing::label(change.entry, change.part.as_deref());
        sentence.quoted(label).words(format!(" ({} {size})", change.figure_name()))
    }
}
