//! A file's lines, with what was recorded on each in the margin.

use std::collections::BTreeMap;

use vprof::__cli::figure::{self, Figure, Item};
use vprof::__cli::page::{Cell, GAP, Page, Style};
use vprof::__cli::{self, AuxCounter, Site, remarks, text};
use vprof::{Entry, KeyEntry, Kind};

/// The count of what never ran, as tcov and gcov mark it.
const NEVER: &str = "#####";
const TAB: &str = "    ";
/// Columns of a key in the margin.
const KEY_ROOM: usize = 16;
/// Columns of a site's figures, past which one line's margin would crowd out the whole file.
const FIGURES_ROOM: usize = 48;

/// One site, and its figures.
#[derive(Clone, Copy)]
pub struct Probe<'a> {
    pub site: &'a Site,
    pub entry: &'a Entry,
}

/// What the margin says of one site.
struct Remark<'a> {
    probe: Probe<'a>,
    count: Cell,
    summary: Cell,
}

/// Writes the lines of `source`. Without it, the lines that have probes are listed by name.
pub fn write(page: &mut Page, probes: &[Probe<'_>], source: Option<&str>) {
    let mut lines: BTreeMap<usize, Vec<Remark<'_>>> = BTreeMap::new();
    // A census has all its rows at one place, and its root stands for them.
    let is_shown =
        |it: &&Probe<'_>| it.site.recorded.census.as_ref().is_none_or(|row| row.is_root());
    for &probe in probes.iter().filter(is_shown) {
        let remarks = lines.entry(probe.site.line as usize).or_default();
        let remark = Remark::new(probe);
        match remarks.last_mut() {
            // A function's calls and its entry, or a probe and its block, need the count only once.
            Some(last) if last.repeats(&remark) => *last = remark,
            Some(last) if remark.repeats(last) => {}
            _ => remarks.push(remark),
        }
    }
    let code: Vec<&str> =
        source.unwrap_or_default().trim_start_matches('\u{feff}').lines().collect();
    let widest = |width: fn(&Remark<'_>) -> usize| lines.values().flatten().map(width).max();
    let count_end = widest(|remark| remark.count.width()).unwrap_or(0);
    let summaries = widest(|remark| remark.summary.width()).filter(|&width| width > 0);
    let last_line = lines.keys().next_back().map_or(0, |&line| line).max(code.len());
    let digits = last_line.to_string().len();
    let rule = count_end + summaries.map_or(0, |width| GAP + width) + GAP;

    let mut row = |remark: Option<&Remark<'_>>, line: Option<usize>, text: Cell| {
        if let Some(Remark { count, summary, .. }) = remark {
            page.put(count_end - count.width(), count);
            page.put(count_end + GAP, summary);
        }
        let line = line.map(|line| line.to_string()).unwrap_or_default();
        page.put(rule, &Cell::new(format!("{line:>digits$} |"), Style::Faint));
        page.put(rule + digits + 3, &text);
        page.end_line();
    };
    for (line, code) in (1..).zip(code) {
        let remarks = lines.remove(&line).unwrap_or_default();
        row(remarks.first(), Some(line), code.trim_end().replace('\t', TAB).into());
        for remark in remarks.iter().skip(1) {
            row(Some(remark), None, pointer(code, remark.probe.site));
        }
    }
    for (line, remarks) in lines {
        for remark in &remarks {
            row(Some(remark), Some(line), Cell::new(name(remark.probe.site), Style::Faint));
        }
    }
}

/// A caret under the column of `site` in `code`.
fn pointer(code: &str, site: &Site) -> Cell {
    /// A generated file can have thousands of sites on one long line.
    const FURTHEST: usize = 200;
    let before = (site.column.saturating_sub(1) as usize).min(FURTHEST);
    let before = code.chars().take(before).collect::<String>().replace('\t', TAB);
    let indent = " ".repeat(text::width(&text::safe(&before)));
    let what = match site.kind {
        Kind::Block => "block".to_owned(),
        Kind::Heap => "allocations".to_owned(),
        _ => name(site),
    };
    Cell::new(format!("{indent}^ {what}"), Style::Faint)
}

fn name(site: &Site) -> String {
    text::joined(&site.name)
}

impl<'a> Remark<'a> {
    fn new(probe: Probe<'a>) -> Remark<'a> {
        let touched =
            AuxCounter::ALL.iter().any(|&counter| probe.site.recorded.auxiliary.get(counter) > 0);
        let count = match probe.entry.count() {
            0 if !touched && probe.site.kind != Kind::Heap => Cell::new(NEVER, Style::Warning),
            count => figure::count(count).into(),
        };
        Remark { probe, count, summary: Cell::new(summary(probe.entry), Style::Chart) }
    }

    /// Whether this says nothing that `other` does not. Two blocks are always told apart.
    fn repeats(&self, other: &Remark<'_>) -> bool {
        self.summary.width() == 0
            && self.count.text() == other.count.text()
            && self.probe.site.kind != other.probe.site.kind
    }
}

fn summary(entry: &Entry) -> String {
    let data = __cli::data(entry);
    let item = Item::from(entry);
    let labelled = |figure: Figure| Some(format!("{} {}", figure.name(), figure.shown(item)?));
    if entry.kind() == Kind::Heap {
        return as_many_as_fit(remarks::blocks(item).into_iter(), ", ");
    }
    if data.series().is_some() {
        let mean =
            format!("{}{}", if item.is_rate() { "" } else { "avg " }, Figure::Mean.text(item));
        let sd = labelled(Figure::Sd).filter(|_| item.varies());
        return as_many_as_fit([mean, item.range()].into_iter().chain(sd), " ");
    }
    if let Some(top) = entry.keys().first() {
        let name = |key: &KeyEntry| text::shorten(&text::safe(key.text()), KEY_ROOM);
        let frequent = format!("{} {}", figure::share(top.count(), entry.count()), name(top));
        let weight = |key: &&KeyEntry| key.sum().as_f64();
        let listed = entry.keys().iter().filter(|key| __cli::key_row(key).key.is_some());
        let heaviest = listed.rev().max_by(|a, b| weight(a).total_cmp(&weight(b)));
        let heavy = heaviest.zip(data.total_of_keys()).map(|(key, total)| {
            format!("{} of total: {}", figure::rough_fraction(weight(&key) / total), name(key))
        });
        return as_many_as_fit([frequent].into_iter().chain(heavy), ", ");
    }
    match entry.kind() {
        Kind::Pair if entry.count() > 0 => {
            let r = labelled(Figure::R).unwrap_or("no r".to_owned());
            as_many_as_fit([r].into_iter().chain(labelled(Figure::Slope)), " ")
        }
        Kind::Time if entry.count() > 0 => Figure::Sum.text(item),
        _ => String::new(),
    }
}

/// The first of `figures`, and each other one for which there is room.
fn as_many_as_fit(figures: impl Iterator<Item = String>, separator: &str) -> String {
    let join = |so_far: String, figure: String| {
        let longer = format!("{so_far}{separator}{figure}");
        if figure.is_empty() || text::width(&longer) > FIGURES_ROOM { so_far } else { longer }
    };
    figures.reduce(join).unwrap_or_default()
}
