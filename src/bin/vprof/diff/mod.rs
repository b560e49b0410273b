//! `vprof diff`: what changed between two profiles.

mod change;
mod gate;
mod report;
mod scaled;
mod weights;

use std::path::PathBuf;
use std::process::ExitCode;

use vprof::__cli::figure::{Figure, Reading, Whole, counted};
use vprof::{Entry, Profile};

use crate::compare::growth::Scale;
use crate::compare::listing::{Sentence, Verdict};
use crate::compare::{self, Destination, Input, pairing};
use crate::filter::Filter;
use crate::output::warn;
use crate::show;
use change::Change;
use gate::Gate;
use scaled::Scaled;
use weights::Weights;

pub const EXAMPLES: &str = "\
Examples:
  vprof diff before.json after.json
  vprof diff before.json after.json --top 5 -o comment.md
  vprof diff baseline.json profiles/ --filter 'app::parser::*' --fail-above 5
  vprof diff small.json large.json --scale 10

For a gate on rates, quantiles, new functions or the whole profile, see vprof check --help.";

/// What is shown of a probe that only one side has.
const AMOUNTS: [Figure; 4] = [Figure::Count, Figure::Allocs, Figure::Bytes, Figure::HeapBytes];

#[derive(clap::Args)]
pub struct Arguments {
    /// The profile, or folder of profiles, to compare with
    old: PathBuf,
    /// The profile, or folder of profiles, after the change
    new: PathBuf,
    #[command(flatten)]
    filter: Filter,
    /// Show the N changes of each list that matter most
    #[arg(long, value_name = "N", value_parser = show::top)]
    top: Option<usize>,
    /// Exit with 1 if a count or a sum that both profiles have rose by more than this, and with 2 if
    /// there was nothing to compare. Times never count
    #[arg(long, value_name = "PERCENT", value_parser = percent, allow_hyphen_values = true)]
    fail_above: Option<f64>,
    /// List what grew faster than the input. Give how many times as large the new input was, or a
    /// probe whose sum is the input's size
    #[arg(
        long,
        value_name = "FACTOR|PROBE",
        conflicts_with = "fail_above",
        allow_hyphen_values = true
    )]
    scale: Option<String>,
    #[command(flatten)]
    destination: Destination,
}

fn percent(typed: &str) -> Result<f64, &'static str> {
    let number = typed.trim().trim_end_matches('%').trim_end().parse::<f64>().ok();
    let sound = number.filter(|number| number.is_finite() && *number >= 0.0);
    sound.ok_or("expected a percentage from 0 up, such as 5 or 0.5")
}

pub fn diff(arguments: &Arguments) -> Result<ExitCode, String> {
    let Arguments { old, new, filter, top, destination, .. } = arguments;
    destination.check([old, new])?;
    let (old, new) = (Input::load(old)?, Input::load(new)?);
    let mut notes = compare::notes(&[&old, &new]);
    let unmatched = filter.unmatched(&[&old.profile, &new.profile]);
    notes.extend(unmatched.map(|advice| Sentence::default().quoted(advice)));
    // The probe that has the input's size need not pass the filter.
    let scale = arguments.scale.as_ref().map(|it| Scale::new(it, [&old.profile, &new.profile]));
    let [old, new] = [old, new].map(|input| filter.apply(input.profile));
    if let Some(scale) = scale {
        let scaled = Scaled::of(&old, &new, scale?);
        destination.write(&notes, || scaled.listing(*top), || scaled.csv(*top))?;
        return Ok(ExitCode::SUCCESS);
    }
    let diff = Diff::of(&old, &new, &mut notes);
    let gate = arguments.fail_above.map(|limit| Gate { limit });
    let listing = || report::listing(&diff, gate, *top);
    destination.write(&notes, listing, || report::csv(&diff, gate, *top))?;

    let Some((verdict, reason)) = gate.map(|gate| gate.verdict(&diff)) else {
        return Ok(ExitCode::SUCCESS);
    };
    if verdict != Verdict::Pass {
        warn(&reason.text());
    }
    Ok(verdict.status())
}

/// All that differs between two profiles. Each list starts with what matters most.
pub struct Diff<'a> {
    totals: Vec<Total>,
    changes: Vec<Change<'a>>,
    came: Vec<&'a Entry>,
    gone: Vec<&'a Entry>,
    /// The probes that both profiles have.
    shared: usize,
    /// Those of them with a count or a sum that changed.
    changed: usize,
    /// Whether any of them was hit on either side.
    any_hit: bool,
}

/// One total of the two profiles. A side that does not measure it has `None`.
struct Total {
    name: String,
    old: Option<Reading>,
    new: Option<Reading>,
}

impl<'a> Diff<'a> {
    /// Compares two profiles, and adds to `notes` what could not be compared.
    fn of(old: &'a Profile, new: &'a Profile, notes: &mut Vec<Sentence>) -> Diff<'a> {
        let pairing::Pairing { pairs, single: [mut gone, mut came] } = pairing::pair(old, new);
        let weights = Weights::new([old, new]);
        let (mut changes, mut changed) = (Vec::new(), 0);
        for &[old, new] in &pairs {
            let found = change::changes(old, new, &weights);
            changed += usize::from(found.iter().any(Change::is_count));
            changes.extend(found);
        }
        notes.extend(incomparable(&pairs));
        changes.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let weigh =
            |entry| AMOUNTS.map(|it| weights.share(it, entry)).into_iter().fold(0.0, f64::max);
        for probes in [&mut came, &mut gone] {
            probes.sort_by(|a, b| weigh(b).total_cmp(&weigh(a)));
        }
        let any_hit = pairs.iter().flatten().any(|entry| entry.count() > 0);
        Diff {
            totals: totals([old, new]),
            changes,
            came,
            gone,
            shared: pairs.len(),
            changed,
            any_hit,
        }
    }
}

/// A note for each reason why some figures of these `pairs` are not compared.
fn incomparable(pairs: &[[&Entry; 2]]) -> impl Iterator<Item = Sentence> {
    let (other_units, same_units): (Vec<&[&Entry; 2]>, Vec<_>) =
        pairs.iter().partition(|[old, new]| {
            change::units(old).zip(change::units(new)).is_some_and(|(old, new)| old != new)
        });
    let other_bounds = same_units.into_iter().filter(|[old, new]| {
        old.buckets().and(new.buckets()).is_some() && old.bounds() != new.bounds()
    });
    let note = |pairs: Vec<&[&Entry; 2]>, what: &str, lost: &str| {
        let name = Sentence::default().quoted(pairs.first()?[1].name());
        Some(name.words(match pairs.len() - 1 {
            0 => format!(" has {what} now, so its {lost} are not compared"),
            more => format!(
                " and {} have {what} now, so their {lost} are not compared",
                counted(more, "more probe")
            ),
        }))
    };
    let bounds = note(other_bounds.collect(), "other bounds", "buckets");
    note(other_units, "another unit", "values").into_iter().chain(bounds)
}

/// Each total that either profile has.
fn totals(profiles: [&Profile; 2]) -> Vec<Total> {
    let total = |name, [old, new]: [Option<Reading>; 2]| Total { name, old, new };
    let whole = |figure| Whole::comparable(profiles).map(|whole| whole.read(figure).ok());
    let outside = |figure: Figure| {
        let readings = profiles.map(|profile| figure.of(Whole::of(profile).outside()?));
        total(format!("{} outside", figure.name()), readings)
    };
    let counts = [Figure::Calls, Figure::Blocks, Figure::Hits, Figure::Allocs, Figure::Bytes];
    let mut totals = Vec::from(counts.map(|figure| total(figure.name(), whole(figure))));
    totals.extend([Figure::Allocs, Figure::Bytes].map(outside));
    totals.extend(
        [Figure::Peak, Figure::Live, Figure::HeapBytes, Figure::SpareBytes]
            .map(|it| total(it.name(), whole(it))),
    );
    totals.push(total("time".to_owned(), whole(Figure::SelfTime)));
    totals.retain(|total| total.old.or(total.new).is_some());
    totals
}
