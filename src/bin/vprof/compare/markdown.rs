//! A comparison as GitHub's markdown, for a comment on a pull request: the verdict, a short table,
//! and the rest folded.
//!
//! The user's text always stands in a code span. Only there is it safe from being read as markup, as
//! a link, or as a mention that notifies someone.

use vprof::__cli::grid::Column;
use vprof::__cli::page::Cell;
use vprof::__cli::{figure, text};

use super::listing::{List, ListRow, Listing, Piece, Prominence, Sentence};

/// The columns of the longest name.
const LONGEST_NAME: usize = 120;
/// The same for text within a sentence, which may be one of the profile's notes.
const LONGEST_QUOTE: usize = 500;
/// The notes that come before any row but a failure, where not all fit.
const FIRST_NOTES: usize = 5;

/// The markdown, with as many rows and notes as the listing has room for.
pub fn write(listing: &Listing, notes: &[Sentence]) -> String {
    let rows = listing.lists.iter().flat_map(|list| &list.rows).map(|row| row.prominence);
    let of_note = |at| if at < FIRST_NOTES { Prominence::Failure } else { Prominence::Plain };
    let mut order = Vec::from_iter(rows.chain((0..notes.len()).map(of_note)).zip(0..));
    order.sort();
    let with = |count: usize| {
        let mut kept = vec![false; order.len()];
        order[..count].iter().for_each(|&(_, at): &(_, usize)| kept[at] = true);
        write_part(listing, notes, &kept)
    };
    let whole = with(order.len());
    if whole.len() <= listing.markdown_room {
        return whole;
    }
    // No row or note is shorter than four bytes.
    let counts = Vec::from_iter(1..order.len().min(listing.markdown_room / 4));
    with(counts.partition_point(|&count| with(count).len() <= listing.markdown_room))
}

/// The markdown with those of all the rows, and then of the notes, that are `kept`.
fn write_part(listing: &Listing, notes: &[Sentence], kept: &[bool]) -> String {
    let mut blocks: Vec<String> = Vec::new();
    if let Some((verdict, reason)) = &listing.verdict {
        blocks.push(format!("**{}**: {}", verdict.word(), sentence(reason)));
    }
    blocks.extend(listing.summary.iter().map(sentence));
    let mut kept = kept.iter();
    let (mut folded, mut left_out): (Vec<String>, Vec<&ListRow>) = Default::default();
    for list in &listing.lists {
        let (rows, lost): (Vec<&ListRow>, Vec<_>) =
            list.rows.iter().partition(|_| kept.next() == Some(&true));
        left_out.extend(lost);
        let (rest, mut shown): (Vec<&ListRow>, Vec<_>) =
            rows.iter().partition(|row| row.prominence == Prominence::Folded);
        shown.sort_by_key(|row| row.prominence == Prominence::Plain);
        blocks.extend((!shown.is_empty()).then(|| table(list, &shown)));
        if rest.is_empty() {
            blocks.extend(list.footer.as_deref().filter(|_| !shown.is_empty()).map(words));
            continue;
        }
        let rows = figure::counted(rest.len(), if shown.is_empty() { "row" } else { "more row" });
        folded.push(format!("<details>\n<summary>{}: {rows}</summary>", list.caption));
        folded.push(table(list, &rest));
        folded.extend(list.footer.as_deref().map(words));
        folded.push("</details>".to_owned());
    }
    let (notes, lost): (Vec<_>, Vec<_>) = notes.iter().partition(|_| kept.next() == Some(&true));
    let failures = left_out.iter().filter(|row| row.prominence < Prominence::Plain).count();
    let lost =
        [(failures, "failing row"), (left_out.len() - failures, "row"), (lost.len(), "note")];
    let lost = lost.iter().filter(|it| it.0 > 0).map(|&(count, noun)| figure::counted(count, noun));
    let lost = Vec::from_iter(lost).join(", ");
    blocks.extend((!lost.is_empty()).then(|| {
        format!("Left out to fit a comment: {lost}. `--format table` has no such limit.")
    }));
    blocks.extend(notes.iter().map(|note| format!("Note: {}", sentence(note))));
    blocks.extend(folded);
    blocks.extend(listing.legend().as_deref().map(words));
    blocks.join("\n\n") + "\n"
}

fn table(list: &List, rows: &[&ListRow]) -> String {
    let has_remarks = rows.iter().any(|row| row.remark.is_some());
    let text = |row: &ListRow, at: usize| row.cells.get(at).map_or("", Cell::text).to_owned();
    let mut columns: Vec<Vec<String>> = Vec::new();
    for (at, &(title, column)) in list.columns.iter().enumerate() {
        let is_quoted =
            matches!(column, Column::Function | Column::Place) || list.rules == Some(at);
        let written = |text: String| match is_quoted {
            true => code(&text::shorten(&text, LONGEST_NAME)),
            false => words(&text),
        };
        if rows.iter().any(|row| !text(row, at).is_empty()) {
            let alignment = if column == Column::Right { "--:" } else { "---" };
            let head = [title.to_lowercase(), alignment.to_owned()].into_iter();
            columns.push(head.chain(rows.iter().map(|row| written(text(row, at)))).collect());
        }
    }
    if has_remarks {
        let remarks = rows.iter().map(|row| quote(row.remark.as_deref().unwrap_or_default()));
        columns.push(["note", "---"].map(str::to_owned).into_iter().chain(remarks).collect());
    }
    // A bar ends a cell even inside a code span, unless it is escaped.
    let line = |at: usize| {
        let cells = columns.iter().map(|column| column[at].replace('|', "\\|"));
        format!("| {} |", Vec::from_iter(cells).join(" | "))
    };
    Vec::from_iter((0..rows.len() + 2).map(line)).join("\n")
}

fn sentence(sentence: &Sentence) -> String {
    let piece = |piece: &Piece| match piece {
        Piece::Words(text) => words(text),
        Piece::Quoted(text) => quote(text),
    };
    sentence.0.iter().map(piece).collect()
}

fn quote(text: &str) -> String {
    code(&text::shorten(&text::safe(text), LONGEST_QUOTE))
}

/// Our own words and figures. Two of the tildes that mark estimates would strike out what is between.
fn words(text: &str) -> String {
    text.replace('~', "\\~")
}

/// `text` in a code span, whose fence is longer than any run of backticks in it.
fn code(text: &str) -> String {
    let text = text::safe(text);
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    // Markdown takes one space from each end.
    let pad = if longest_run > 0 || text.starts_with(' ') { " " } else { "" };
    if text.is_empty() { String::new() } else { format!("{fence}{pad}{text}{pad}{fence}") }
}
