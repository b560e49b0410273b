//! A comparison as GitHub's markdown, for a comment on a pull request: the verdict, a short table,
//! and the rest folded.
//!
//! The user's text always stands in a code span. Only there is it safe from being read as markup, as
//! a link, or as a mention that notifies someone.

use vprof::__cli::grid::Column;
use vprof::__cli::page::Cell;
use vprof::__cli::{figure, text};

use super::listing::{List, Listing, Piece, Row, Sentence};

/// The columns of the longest name, so that a comment stays within GitHub's limit on its size.
const LONGEST_NAME: usize = 120;
/// The same for text within a sentence, which may be one of the profile's notes.
const LONGEST_QUOTE: usize = 500;

pub fn write(listing: &Listing, notes: &[Sentence]) -> String {
    let mut blocks: Vec<String> = Vec::new();
    if let Some((verdict, reason)) = &listing.verdict {
        blocks.push(format!("**{}**: {}", verdict.word(), sentence(reason)));
    }
    blocks.extend(listing.summary.iter().map(sentence));
    let mut folded: Vec<String> = Vec::new();
    for list in &listing.lists {
        let (rest, shown): (Vec<&Row>, Vec<&Row>) = list.rows.iter().partition(|row| row.is_folded);
        blocks.extend((!shown.is_empty()).then(|| table(list, &shown)));
        if rest.is_empty() {
            blocks.extend(list.footer.as_deref().map(words));
            continue;
        }
        let rows = figure::counted(rest.len(), if shown.is_empty() { "row" } else { "more row" });
        folded.push(format!("<details>\n<summary>{}: {rows}</summary>", list.caption));
        folded.push(table(list, &rest));
        folded.extend(list.footer.as_deref().map(words));
        folded.push("</details>".to_owned());
    }
    blocks.extend(notes.iter().map(|note| format!("Note: {}", sentence(note))));
    blocks.extend(folded);
    blocks.extend(listing.legend().as_deref().map(words));
    blocks.join("\n\n") + "\n"
}

fn table(list: &List, rows: &[&Row]) -> String {
    let has_remarks = rows.iter().any(|row| row.remark.is_some());
    let text = |row: &Row, at: usize| row.cells.get(at).map_or("", Cell::text).to_owned();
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
        let remarks = rows.iter().map(|row| code(row.remark.as_deref().unwrap_or_default()));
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
        Piece::Quoted(text) => code(&text::shorten(&text::safe(text), LONGEST_QUOTE)),
    };
    sentence.0.iter().map(piece).collect()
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
