//! `vprof diff`: what changed between two profiles.

mod change;
mod pairing;

use std::path::PathBuf;
use std::process::ExitCode;

use vprof::__cli::grid::{Column, Grid};
use vprof::__cli::page::{Cell, Page, Style};
use vprof::__cli::{self, Unit, figure, text};
use vprof::{Entry, Kind, Number, Profile};

use crate::output::{Output, warn};
use crate::{FAILED_GATE, input};
use change::{Change, Nature};

pub const EXAMPLES: &str = "\
Examples:
  vprof diff before.json after.json
  vprof diff baseline.json profiles/ --fail-above 5";

/// The title of the list of counts and sums.
const COUNTS: &str = "CHANGED";

#[derive(clap::Args)]
pub struct Arguments {
    /// The profile, or folder of profiles, to compare with
    old: PathBuf,
    /// The profile, or folder of profiles, after the change
    new: PathBuf,
    /// Exit with 1 if a count or a sum rose by more than this. Times never count
    #[arg(long, value_name = "PERCENT", value_parser = percent, allow_hyphen_values = true)]
    fail_above: Option<f64>,
}

fn percent(typed: &str) -> Result<f64, &'static str> {
    let number = typed.trim().trim_end_matches('%').trim_end().parse::<f64>().ok();
    let sound = number.filter(|number| number.is_finite() && *number >= 0.0);
    sound.ok_or("expected a percentage from 0 up, such as 5 or 0.5")
}

pub fn diff(arguments: &Arguments) -> Result<ExitCode, String> {
    let (old, new) = (load(&arguments.old)?, load(&arguments.new)?);
    let pairing = pairing::pair(&old, &new);
    let (mut changes, mut unchanged) = (Vec::new(), 0);
    for &[old, new] in &pairing.pairs {
        let found = change::changes(old, new);
        unchanged += usize::from(found.iter().all(|change| section(change) != COUNTS));
        changes.extend(found);
        if change::unit(old).zip(change::unit(new)).is_some_and(|(old, new)| old != new) {
            warn(&format!("{} has another unit now, so its sum is not compared", new.name()));
        }
    }
    changes.sort_by(|a, b| {
        let size = |change: &Change<'_>| change.difference().as_f64().abs();
        b.percent().abs().total_cmp(&a.percent().abs()).then(size(b).total_cmp(&size(a)))
    });
    let fails = |change: &Change<'_>| {
        change.nature == Nature::Gated
            && arguments.fail_above.is_some_and(|limit| change.percent() > limit)
    };

    let mut page = Page::new(Output::Stdout.has_colour());
    for title in [COUNTS, "VALUES", "TIMES"] {
        let listed = changes.iter().filter(|change| section(change) == title);
        write_changes(&mut page, title, listed, fails);
    }
    let [gone, came] = &pairing.single;
    write_probes(&mut page, "NEW", came);
    write_probes(&mut page, "GONE", gone);
    page.section();
    let tally = format!(
        "counts and sums: {} changed, {} unchanged, {} new, {} gone",
        figure::counted(pairing.pairs.len() - unchanged, "probe"),
        figure::count(unchanged as u64),
        figure::count(came.len() as u64),
        figure::count(gone.len() as u64),
    );
    page.sentence(0, Style::Plain, &tally);
    Output::Stdout.write(page.finish().as_bytes())?;

    if arguments.fail_above.is_some() && pairing.pairs.is_empty() {
        warn("the two profiles have no probe in common, so --fail-above checked nothing");
    }
    let mut failures = changes.iter().filter(|change| fails(change));
    let Some((worst, limit)) = failures.next().zip(arguments.fail_above) else {
        return Ok(ExitCode::SUCCESS);
    };
    warn(&format!(
        "{} rose by more than {limit}%, led by {} ({} {})",
        figure::counted(1 + failures.count(), "figure"),
        label(worst),
        worst.figure,
        percent_text(worst),
    ));
    Ok(FAILED_GATE.into())
}

fn section(change: &Change<'_>) -> &'static str {
    match change.nature {
        Nature::Gated | Nature::LooseKey => COUNTS,
        Nature::Shape => "VALUES",
        Nature::Time => "TIMES",
    }
}

fn load(path: &PathBuf) -> Result<Profile, String> {
    let profile = input::profile(std::slice::from_ref(path))?;
    for note in &__cli::model(&profile).notes {
        warn(&format!("{}: {note}", path.display()));
    }
    Ok(profile)
}

fn write_changes<'a>(
    page: &mut Page,
    title: &str,
    changes: impl Iterator<Item = &'a Change<'a>>,
    fails: impl Fn(&Change<'_>) -> bool,
) {
    let mut grid = Grid::new(&[
        (title, Column::Name),
        ("figure", Column::Left),
        ("old", Column::Right),
        ("new", Column::Right),
        ("change", Column::Right),
        ("", Column::Left),
        ("where", Column::Place),
    ]);
    for change in changes {
        let [old, new] = figures(change);
        let verdict = Cell::new(if fails(change) { "FAIL" } else { "" }, Style::Warning);
        let kind = change.entry.kind();
        let figure = match change.figure {
            "count" if matches!(kind, Kind::Calls | Kind::Time) => "calls",
            "count" if kind == Kind::Block => "block",
            figure => figure,
        };
        let cells = [label(change), figure.to_owned(), old, new, percent_text(change)];
        grid.row(cells.map(Cell::from).into_iter().chain([verdict, place(change.entry)]));
    }
    write_grid(page, grid);
}

fn write_probes(page: &mut Page, title: &str, probes: &[&Entry]) {
    let mut grid = Grid::new(&[
        (title, Column::Name),
        ("kind", Column::Left),
        ("count", Column::Right),
        ("where", Column::Place),
    ]);
    let mut probes = probes.to_vec();
    probes.sort_by_key(|entry| std::cmp::Reverse(entry.count()));
    for entry in probes {
        let kind = __cli::kind_word(entry.kind()).to_owned();
        let cells = [text::joined(entry.name()), kind, figure::count(entry.count())];
        grid.row(cells.map(Cell::from).into_iter().chain([place(entry)]));
    }
    write_grid(page, grid);
}

fn write_grid(page: &mut Page, grid: Grid) {
    if !grid.is_empty() {
        page.section();
        grid.write(page);
    }
}

fn label(change: &Change<'_>) -> String {
    let name = text::joined(change.entry.name());
    change.key.map_or(name.clone(), |key| format!("{name} [{key}]"))
}

fn place(entry: &Entry) -> Cell {
    Cell::new(format!("{}:{}", entry.file(), entry.line()), Style::Faint)
}

/// The old and the new figure. Floats get the digits that it takes to tell them apart.
fn figures(change: &Change<'_>) -> [String; 2] {
    let with = |digits| {
        [change.old, change.new].map(|number| match number {
            _ if change.nature == Nature::Time => figure::Scale::of(Unit::Nanos).value(number),
            Number::Float(float) => figure::float(float, digits),
            _ => figure::number(number),
        })
    };
    (figure::DIGITS..17).map(with).find(|[old, new]| old != new).unwrap_or_else(|| with(17))
}

fn percent_text(change: &Change<'_>) -> String {
    let percent = change.percent();
    let sign = if percent < 0.0 { "-" } else { "+" };
    if change.old == 0 {
        return "from 0".to_owned();
    }
    format!("{sign}{}%", figure::float(percent.abs(), 3))
}
