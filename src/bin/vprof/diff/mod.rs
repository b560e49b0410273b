//! `vprof diff`: what changed between two profiles.

mod change;
mod listing;
mod pairing;
mod totals;

use std::path::PathBuf;
use std::process::ExitCode;

use vprof::__cli::page::{GAP, Page, Style};
use vprof::__cli::{self, figure};
use vprof::Profile;

use crate::filter::Filter;
use crate::output::{Output, warn};
use crate::{BAD_INPUT, FAILED_GATE, input};
use change::{Change, Nature};
use pairing::Pairing;

pub const EXAMPLES: &str = "\
Examples:
  vprof diff before.json after.json
  vprof diff baseline.json profiles/ --filter 'app::parser::*' --fail-above 5";

/// The changes of time that are listed. Every time differs between two runs.
const TIMES: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// The profile, or folder of profiles, to compare with
    old: PathBuf,
    /// The profile, or folder of profiles, after the change
    new: PathBuf,
    #[command(flatten)]
    filter: Filter,
    /// Exit with 1 if a count or a sum rose by more than this, and with 2 if there was nothing to
    /// compare. Times never count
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
    arguments.filter.unmatched(&[&old, &new]).inspect(|advice| warn(advice));
    let [old, new] = [old, new].map(|profile| arguments.filter.apply(profile));
    let pairing = pairing::pair(&old, &new);
    let (changes, changed) = compare(&pairing);
    let fails = |change: &Change<'_>| {
        change.nature == Nature::Gated
            && arguments.fail_above.is_some_and(|limit| change.percent() > limit)
    };
    let failures: Vec<&Change<'_>> = changes.iter().filter(|change| fails(change)).collect();
    let verdict = arguments.fail_above.map(|limit| Verdict::of(&pairing, &failures, limit));

    let mut page = Page::new(Output::Stdout.has_colour());
    if let Some(Verdict { word, reason, .. }) = &verdict {
        page.sentence(0, Style::Heading, &format!("{word}: {reason}"));
    }
    let [gone, came] = &pairing.single;
    let tally = format!(
        "counts and sums: {} changed, {} unchanged, {} new, {} gone",
        figure::counted(changed, "probe"),
        figure::count((pairing.pairs.len() - changed) as u64),
        figure::count(came.len() as u64),
        figure::count(gone.len() as u64),
    );
    page.sentence(0, Style::Plain, &tally);
    listing::write_grid(&mut page, totals::grid(&old, &new));
    listing::write_changes(&mut page, "CHANGED", changes.iter().filter(|it| it.is_count()), fails);
    let of_nature = |nature| changes.iter().filter(move |change| change.nature == nature);
    listing::write_changes(&mut page, "VALUES", of_nature(Nature::Shape), fails);
    listing::write_probes(&mut page, "NEW", came);
    listing::write_probes(&mut page, "GONE", gone);
    write_times(&mut page, of_nature(Nature::Time).collect());
    Output::Stdout.write(page.finish().as_bytes())?;

    match verdict {
        Some(Verdict { status: status @ 1.., reason, .. }) => {
            warn(&reason);
            Ok(status.into())
        }
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// Every change by falling percentage, and the number of probes whose counts or sums changed.
fn compare<'a>(pairing: &Pairing<'a>) -> (Vec<Change<'a>>, usize) {
    let (mut changes, mut changed) = (Vec::new(), 0);
    for &[old, new] in &pairing.pairs {
        let found = change::changes(old, new);
        changed += usize::from(found.iter().any(Change::is_count));
        changes.extend(found);
        if change::unit(old).zip(change::unit(new)).is_some_and(|(old, new)| old != new) {
            warn(&format!("{} has another unit now, so its sum is not compared", new.name()));
        }
    }
    changes.sort_by(|a, b| {
        b.percent().abs().total_cmp(&a.percent().abs()).then(b.size().total_cmp(&a.size()))
    });
    (changes, changed)
}

/// The answer to `--fail-above`.
struct Verdict {
    word: &'static str,
    status: u8,
    reason: String,
}

impl Verdict {
    fn of(pairing: &Pairing<'_>, failures: &[&Change<'_>], limit: f64) -> Verdict {
        if pairing.pairs.iter().flatten().all(|entry| entry.count() == 0) && failures.is_empty() {
            let cause = match pairing.pairs.is_empty() {
                true => "the two profiles have no probe in common",
                false => "no probe that the two profiles share was hit",
            };
            let reason = format!("{cause}, so --fail-above compared nothing");
            return Verdict { word: "ERROR", status: BAD_INPUT, reason };
        }
        let Some(worst) = failures.first() else {
            let reason = format!("no count or sum rose by more than {limit}%");
            return Verdict { word: "PASS", status: 0, reason };
        };
        let reason = format!(
            "{} rose by more than {limit}%, led by {} ({} {})",
            figure::counted(failures.len(), "figure"),
            listing::label(worst),
            worst.figure,
            listing::percent_text([worst.old, worst.new]),
        );
        Verdict { word: "FAIL", status: FAILED_GATE, reason }
    }
}

fn write_times(page: &mut Page, mut times: Vec<&Change<'_>>) {
    times.sort_by(|a, b| b.size().total_cmp(&a.size()));
    let smaller = times.split_off(times.len().min(TIMES)).len();
    listing::write_changes(page, "TIMES", times.into_iter(), |_| false);
    if smaller > 0 {
        let smaller = figure::counted(smaller, "smaller change");
        page.sentence(
            GAP,
            Style::Faint,
            &format!("{smaller} left out; choose probes with --filter"),
        );
    }
}

fn load(path: &PathBuf) -> Result<Profile, String> {
    let profile = input::profile(std::slice::from_ref(path))?;
    for note in &__cli::model(&profile).notes {
        warn(&format!("{}: {note}", path.display()));
    }
    Ok(profile)
}
