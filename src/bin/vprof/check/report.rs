//! The verdicts of `check`, for people and as csv.

use vprof::__cli::grid::Column;
use vprof::__cli::page::{Cell, Style};
use vprof::__cli::{figure, text};

use super::judge::{Finding, Judgement};
use super::rule::{Bound, Rule};
use crate::compare::listing::{self, List, ListRow, Listing, Prominence, Sentence, Verdict};
use crate::compare::{difference, growth};

/// The failing probes of one rule that get a row. The csv has them all.
const FAILURES: usize = 10;
/// With more rules than this, markdown folds those that hold.
const UNFOLDED: usize = 10;
/// This and the room of `diff` leave some of a comment's 65,536 characters for a few more lines.
const MARKDOWN_ROOM: usize = 40_000;
const WHOLE_PROFILE: &str = "(whole profile)";

pub fn listing(judgements: &[Judgement<'_>]) -> Listing {
    let with = |verdict| judgements.iter().filter(|it| it.verdict() == verdict).count();
    let (failed, unjudged) = (with(Verdict::Fail), with(Verdict::Error));
    let of_all = |some: usize| {
        format!("{} of {}", figure::count(some as u64), figure::counted(judgements.len(), "rule"))
    };
    let (verdict, reason) = match (failed, unjudged) {
        (0, 0) => (Verdict::Pass, format!("{} held", of_all(judgements.len()))),
        (_, 0) => (Verdict::Fail, format!("{} failed", of_all(failed))),
        (0, _) => (Verdict::Error, format!("{} could not be judged", of_all(unjudged))),
        _ => (
            Verdict::Error,
            format!("{} could not be judged, and {failed} failed", of_all(unjudged)),
        ),
    };
    let mut all_rows: Vec<ListRow> = Vec::new();
    for judgement in judgements {
        all_rows.extend(rows(judgement).into_iter().enumerate().map(|(at, row)| {
            let prominence = match judgement.verdict() {
                Verdict::Pass if judgements.len() > UNFOLDED => Prominence::Folded,
                Verdict::Pass => Prominence::Plain,
                _ if at == 0 => Prominence::Failure,
                _ => Prominence::FurtherFailure,
            };
            ListRow { prominence, ..row }
        }));
    }
    let columns = vec![
        ("", Column::Left),
        ("rule", Column::Left),
        ("old", Column::Right),
        ("new", Column::Right),
        ("change", Column::Right),
        ("held for", Column::Right),
        ("probe", Column::Function),
        ("where", Column::Place),
    ];
    let list =
        List { caption: "Rules that held", columns, rules: Some(1), rows: all_rows, footer: None };
    Listing {
        verdict: Some((verdict, Sentence::new(reason))),
        summary: Vec::new(),
        lists: vec![list],
        markdown_room: MARKDOWN_ROOM,
    }
}

/// A row with the rule and its worst probe, and then one for each other probe that fails.
fn rows(judgement: &Judgement<'_>) -> Vec<ListRow> {
    let verdict = judgement.verdict();
    let style = if verdict == Verdict::Pass { Style::Plain } else { Style::Warning };
    let lead = [Cell::new(verdict.word(), style), judgement.text.as_str().into()];
    let (rule, findings) = match &judgement.outcome {
        Ok(outcome) => outcome,
        Err(cause) => return vec![ListRow { remark: Some(cause.clone()), ..ListRow::new(lead) }],
    };
    let failures = findings.iter().filter(|finding| !finding.holds).count();
    let [held, all] =
        [findings.len() - failures, findings.len()].map(|it| figure::count(it as u64));
    let tally = if findings.len() > 1 { format!("{held} of {all}") } else { String::new() };
    let mut first = Some((lead, Cell::from(tally)));
    let row = |finding: &Finding<'_>| {
        let (lead, tally) = first.take().unwrap_or_default();
        let probe = match finding.probe {
            Some(entry) if finding.holds => [listing::name_cell(entry, None), Cell::default()],
            Some(entry) => [listing::name_cell(entry, None), listing::place_cell(entry)],
            None => [Cell::from(WHOLE_PROFILE).phrase(), Cell::default()],
        };
        let figures = figures(rule, finding).map(Cell::from);
        let row = ListRow::new(lead.into_iter().chain(figures).chain([tally]).chain(probe));
        ListRow {
            remark: remarks_on(finding),
            ..row.showing(finding.figure, [finding.old, finding.new.ok()])
        }
    };
    let mut rows: Vec<ListRow> =
        findings.iter().take(failures.clamp(1, FAILURES)).map(row).collect();
    if let Some(last) = rows.last_mut().filter(|_| failures > FAILURES) {
        let more = figure::counted(failures - FAILURES, "more probe");
        last.remark = Some(format!("{more} failed; --format csv lists them all"));
    }
    rows
}

/// What the figures of the probe leave out, such as values that were NaN.
fn remarks_on(finding: &Finding<'_>) -> Option<String> {
    Some(listing::remarks(finding.probe?)).filter(|it| !it.is_empty())
}

/// The old figure, the new one and the change, with the digits that explain the verdict.
fn figures(rule: &Rule, finding: &Finding<'_>) -> [String; 3] {
    match (finding.old, finding.new, rule.bound) {
        (Some(old), Ok(new), Bound::Limit(limit)) => {
            let exponent = finding.exponent.map(|it| growth::text(it, Some(limit.as_f64())));
            let figure = finding.probe.map(|probe| listing::figure_name(finding.figure, probe));
            let figure = figure.unwrap_or_else(|| finding.figure.name());
            [old.to_string(), new.to_string(), format!("{figure} {}", exponent.unwrap_or_default())]
        }
        (old, Err(loss), _) => {
            [old.map(|old| old.to_string()).unwrap_or_default(), loss.into(), String::new()]
        }
        (Some(old), Ok(new), Bound::Change(limit)) => [
            difference::text_beside(old, Some(new.value)),
            difference::text_beside(new, Some(old.value)),
            difference::percent_text(old, new, Some(limit)),
        ],
        (_, Ok(new), Bound::Limit(limit) | Bound::Time(limit)) => {
            [String::new(), difference::text_beside(new, Some(limit)), String::new()]
        }
        (None, Ok(new), Bound::Change(_)) => [String::new(), new.to_string(), String::new()],
    }
}

/// One line on why `judgement` is no pass, if it is not.
pub fn fault(judgement: &Judgement<'_>) -> Option<String> {
    let (rule, findings) = match &judgement.outcome {
        Ok(outcome) => outcome,
        Err(cause) => return Some(cause.clone()),
    };
    let worst = findings.first().filter(|finding| !finding.holds)?;
    let name = worst.probe.map_or("the whole profile".to_owned(), |it| listing::label(it, None));
    Some(match figures(rule, worst) {
        [old, new, _] if old.is_empty() => format!("failed for {name}, at {new}"),
        [old, new, growth] if worst.exponent.is_some() => {
            format!("failed for {name}, from {old} to {new} ({growth})")
        }
        [old, new, _] => format!("failed for {name}, from {old} to {new}"),
    })
}

/// A header, and a row for each probe that each rule judged. A rule that judged none has one row.
pub fn csv(judgements: &[Judgement<'_>]) -> Vec<Vec<String>> {
    let titles = ["verdict", "rule", "figure"].into_iter().chain(listing::CSV_TITLES);
    let titles = titles.chain(difference::CSV_TITLES).chain(["note", growth::CSV_TITLE]);
    let mut rows = vec![Vec::from_iter(titles.map(str::to_owned))];
    for judgement in judgements {
        let mut add =
            |verdict: Verdict, figure: String, finding: Option<&Finding<'_>>, note: String| {
                let lead = [verdict.word().to_owned(), text::csv_cell(&judgement.text), figure];
                let probe = listing::csv_cells(finding.and_then(|it| it.probe));
                let (old, new) =
                    (finding.and_then(|it| it.old), finding.and_then(|it| it.new.ok()));
                let cells = lead.into_iter().chain(probe).chain(difference::csv_cells(old, new));
                let exponent = growth::csv_cell(finding.and_then(|it| it.exponent));
                rows.push(cells.chain([text::csv_cell(&note), exponent]).collect());
            };
        match &judgement.outcome {
            Err(cause) => add(Verdict::Error, String::new(), None, cause.clone()),
            Ok((_, findings)) => findings.iter().for_each(|finding| {
                let verdict = if finding.holds { Verdict::Pass } else { Verdict::Fail };
                let note = finding.new.err().map(str::to_owned).or_else(|| remarks_on(finding));
                add(verdict, finding.figure.name(), Some(finding), note.unwrap_or_default());
            }),
        }
    }
    rows
}
