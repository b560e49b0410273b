//! The lists that `diff` prints, for people and as csv.

use vprof::__cli::figure::{self, Reading};
use vprof::__cli::grid::Column;
use vprof::__cli::page::{Cell, Style};
use vprof::__cli::text;
use vprof::Entry;

use super::change::{Change, Nature};
use super::gate::Gate;
use super::{AMOUNTS, Diff};
use crate::compare::listing::{self, List, ListRow, Listing, Prominence, Sentence, Verdict};
use crate::compare::{difference, growth};

/// The rows of a list, unless `--top` is given.
pub const ROWS: usize = 20;
/// The same for times, of which every one differs between two runs.
const TIMES: usize = 8;
/// The changed counts and sums, and the new probes, that markdown shows without folding.
const UNFOLDED: usize = 5;
/// This and the room of `check` leave some of a comment's 65,536 characters for a few more lines.
pub const MARKDOWN_ROOM: usize = 24_000;

/// One list of changes.
struct Changes<'a> {
    title: &'static str,
    caption: &'static str,
    changes: Vec<&'a Change<'a>>,
}

/// The changes of counts and sums, of values and of times. Those that fail the gate come first.
fn lists<'a>(diff: &'a Diff<'a>, gate: Option<Gate>) -> [Changes<'a>; 3] {
    let list = |title, caption, belongs: fn(&Change<'_>) -> bool| {
        let mut changes = Vec::from_iter(diff.changes.iter().filter(|change| belongs(change)));
        changes.sort_by_key(|change| !fails(gate, change));
        Changes { title, caption, changes }
    };
    [
        list("CHANGED", "Counts and sums", |change| change.is_count()),
        list("VALUES", "Means, rates and distributions", |change| change.nature == Nature::Shape),
        list("TIMES", "Times", |change| change.nature == Nature::Time),
    ]
}

fn fails(gate: Option<Gate>, change: &Change<'_>) -> bool {
    gate.is_some_and(|gate| gate.fails(change))
}

pub fn listing(diff: &Diff<'_>, gate: Option<Gate>, top: Option<usize>) -> Listing {
    let verdict = gate.map(|gate| gate.verdict(diff));
    let passed = gate.filter(|_| matches!(verdict, Some((Verdict::Pass, _))));
    let mut summary = passed.map(|gate| gate.blind_spots(diff)).unwrap_or_default();
    summary.push(Sentence::new(format!(
        "counts and sums: {} changed, {} unchanged, {} new, {} gone",
        figure::counted(diff.changed, "probe"),
        figure::count((diff.shared - diff.changed) as u64),
        figure::count(diff.came.len() as u64),
        figure::count(diff.gone.len() as u64),
    )));
    let [counts, values, times] = lists(diff, gate);
    let room = top.unwrap_or(ROWS);
    let unfolded = |mut list: List| {
        list.rows
            .iter_mut()
            .take(UNFOLDED)
            .for_each(|row| row.prominence = row.prominence.min(Prominence::Plain));
        list
    };
    let lists = vec![
        totals(diff),
        unfolded(changes(counts, room, gate)),
        changes(values, room, gate),
        unfolded(probes(("NEW", "New probes"), &diff.came, room)),
        probes(("GONE", "Probes that are gone"), &diff.gone, room),
        changes(times, top.unwrap_or(TIMES), gate),
    ];
    Listing { verdict, summary, lists, markdown_room: MARKDOWN_ROOM }
}

/// The old figure, the new one and the change. `-` marks a side that has none.
fn figures(old: Option<Reading>, new: Option<Reading>, limit: Option<f64>) -> [String; 3] {
    let beside = |one: Option<Reading>, other: Option<Reading>| {
        one.map_or("-".to_owned(), |one| {
            difference::text_beside(one, other.map(|other| other.value))
        })
    };
    let change = old.zip(new).map(|(old, new)| difference::percent_text(old, new, limit));
    [beside(old, new), beside(new, old), change.unwrap_or_default()]
}

fn totals(diff: &Diff<'_>) -> List {
    let rows = diff.totals.iter().map(|total| {
        ListRow::new([total.name.clone()].into_iter().chain(figures(total.old, total.new, None)))
    });
    let columns = vec![
        ("TOTALS", Column::Left),
        ("old", Column::Right),
        ("new", Column::Right),
        ("change", Column::Right),
    ];
    List { caption: "Totals", columns, rules: None, rows: rows.collect(), footer: None }
}

fn changes(list: Changes<'_>, room: usize, gate: Option<Gate>) -> List {
    let row = |change: &&Change<'_>| {
        let name = listing::name_cell(change.entry, change.part.as_deref());
        let figures = figures(Some(change.old), Some(change.new), gate.map(|gate| gate.limit));
        let verdict = Cell::new(if fails(gate, change) { "FAIL" } else { "" }, Style::Warning);
        let cells = [name, change.figure_name().into()].into_iter().chain(figures.map(Cell::from));
        ListRow {
            prominence: if fails(gate, change) { Prominence::Failure } else { Prominence::Folded },
            ..ListRow::new(cells.chain([verdict, listing::place_cell(change.entry)]))
                .showing(change.figure, [Some(change.old), Some(change.new)])
        }
    };
    let columns = vec![
        (list.title, Column::Function),
        ("figure", Column::Left),
        ("old", Column::Right),
        ("new", Column::Right),
        ("change", Column::Right),
        ("", Column::Left),
        ("where", Column::Place),
    ];
    let rows = list.changes.iter().take(room).map(row).collect();
    List {
        caption: list.caption,
        columns,
        rules: None,
        rows,
        footer: footer(list.changes.len(), room, "change"),
    }
}

fn probes((title, caption): (&'static str, &'static str), probes: &[&Entry], room: usize) -> List {
    let row = |entry: &&Entry| {
        let kind = listing::kind(entry).into();
        let amounts = AMOUNTS.map(|figure| figure.text(*entry).into());
        let cells = [listing::name_cell(entry, None), kind].into_iter().chain(amounts);
        ListRow {
            prominence: Prominence::Folded,
            ..ListRow::new(cells.chain([listing::place_cell(entry)]))
        }
    };
    let columns = vec![
        (title, Column::Function),
        ("kind", Column::Left),
        ("count", Column::Right),
        ("allocs", Column::Right),
        ("bytes", Column::Right),
        ("heap_bytes", Column::Right),
        ("where", Column::Place),
    ];
    let rows = probes.iter().take(room).map(row).collect();
    List { caption, columns, rules: None, rows, footer: footer(probes.len(), room, "probe") }
}

pub fn footer(all: usize, room: usize, noun: &str) -> Option<String> {
    let rest = figure::counted(all.saturating_sub(room), &format!("smaller {noun}"));
    (all > room).then(|| format!("{rest} left out; --top {all} lists them all"))
}

pub fn csv_titles() -> Vec<String> {
    let titles = ["list"].into_iter().chain(listing::CSV_TITLES).chain(["key", "figure"]);
    let titles = titles.chain(difference::CSV_TITLES).chain(["verdict", growth::CSV_TITLE]);
    titles.map(str::to_owned).collect()
}

pub fn csv_row(
    list: &str,
    entry: Option<&Entry>,
    [key, figure, verdict]: [&str; 3],
    [old, new]: [Option<Reading>; 2],
    exponent: Option<f64>,
) -> Vec<String> {
    let cells = [list.to_lowercase()].into_iter().chain(listing::csv_cells(entry));
    let cells = cells.chain([key_cell(key), figure.to_owned()]);
    let last = [verdict.to_owned(), growth::csv_cell(exponent)];
    cells.chain(difference::csv_cells(old, new)).chain(last).collect()
}

/// A header, and a row for each figure of each list. Only `--top` cuts a list short.
pub fn csv(diff: &Diff<'_>, gate: Option<Gate>, top: Option<usize>) -> Vec<Vec<String>> {
    let mut rows = vec![csv_titles()];
    let mut add = |list: &str, entry, words: [&str; 3], old, new| {
        rows.push(csv_row(list, entry, words, [old, new], None));
    };
    for total in &diff.totals {
        add("totals", None, ["", &total.name, ""], total.old, total.new);
    }
    let room = top.unwrap_or(usize::MAX);
    for Changes { title, changes, .. } in lists(diff, gate) {
        for change in changes.into_iter().take(room) {
            let verdict = match gate.filter(|_| change.nature == Nature::Gated) {
                Some(gate) if gate.fails(change) => Verdict::Fail.word(),
                Some(_) => Verdict::Pass.word(),
                None => "",
            };
            let words = [change.part.as_deref().unwrap_or(""), &change.figure_name(), verdict];
            add(title, Some(change.entry), words, Some(change.old), Some(change.new));
        }
    }
    for (list, probes, side) in [("new", &diff.came, 1), ("gone", &diff.gone, 0)] {
        for &entry in probes.iter().take(room) {
            for figure in AMOUNTS.into_iter().filter(|figure| figure.of(entry).is_some()) {
                let [old, new] = [0, 1].map(|at| figure.of(entry).filter(|_| at == side));
                add(list, Some(entry), ["", &figure.name(), ""], old, new);
            }
        }
    }
    rows
}

/// A negative integer is no formula, so it needs no guard.
fn key_cell(key: &str) -> String {
    key.parse::<i128>()
        .ok()
        .map(|int| int.to_string())
        .filter(|it| it == key)
        .unwrap_or_else(|| text::csv_cell(key))
}
