//! `vprof check`: judging a profile by rules, alone or against an older one.

mod comparison;
mod judge;
mod matching;
mod report;
mod rule;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::compare::growth::Scale;
use crate::compare::listing::Verdict;
use crate::compare::{self, Destination, Input};
use crate::output::warn;
use judge::{Judge, Judgement};

pub const EXAMPLES: &str = "\
Rules:
  rate(cache hit) >= -2%        a sign and a percent: a change from OLD
  allocs <= +5%                 no pattern: the whole profile, new functions included
  max(depth) <= 64              any other number: a limit on NEW alone
  rate(slow path) < 0.1%
  p99(request) < 20ms
  growth(app::*) <= 1.2         with --scale: no count grows faster than n^1.2

The usual figures are count, sum, mean, rate, min, max, sd, any quantile such as p99.9, r, slope,
calls, self, allocs, bytes, allocs/call and bytes/call. A rule must hold for each probe that its
pattern matches.

Examples:
  vprof check new.json 'max(depth) <= 64' 'count(slow path) <= 0'
  vprof check new.json --against old.json 'allocs/call(app::parser::*) <= +5%'
  vprof check new.json --against old.json --rules vprof.rules -o comment.md
  vprof check large.json --against small.json --scale 10 'growth(app::*) <= 1.2'

Exit status: 0 if every rule holds, 1 if one fails, and 2 if one cannot be judged.";

/// The bytes of the largest rules file.
const LARGEST_FILE: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// The profile, or folder of profiles, to judge
    new: PathBuf,
    /// A rule, in quotes for the shell, such as 'p99(probe length) <= +10%'
    #[arg(value_name = "RULE", required_unless_present = "files")]
    rules: Vec<String>,
    /// The profile, or folder of profiles, that changes are measured from
    #[arg(long, value_name = "OLD")]
    against: Option<PathBuf>,
    /// For rules on growth: how many times as large NEW's input was as OLD's, or a probe whose sum is
    /// the input's size
    #[arg(long, value_name = "FACTOR|PROBE", requires = "against", allow_hyphen_values = true)]
    scale: Option<String>,
    /// A file with one rule on each line, where # starts a comment
    #[arg(long = "rules", value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    destination: Destination,
}

/// A rule that has not been parsed yet.
struct Typed {
    text: String,
    /// `FILE:LINE: `, or nothing for a rule on the command line.
    origin: String,
}

pub fn check(arguments: &Arguments) -> Result<ExitCode, String> {
    let Arguments { new, against, files, destination, .. } = arguments;
    destination.check([new].into_iter().chain(against).chain(files))?;
    let rules = typed_rules(arguments)?;
    let (new, old) = (Input::load(new)?, against.as_deref().map(Input::load).transpose()?);
    let notes = compare::notes(&Vec::from_iter(old.iter().chain([&new])));
    let (old, new) = (old.as_ref().map(|old| &old.profile), &new.profile);
    let scale = arguments.scale.as_ref().zip(old).map(|(typed, old)| Scale::new(typed, [old, new]));
    let judge = Judge::new(old, new, scale.transpose()?);
    let judgements: Vec<Judgement<'_>> = rules.iter().map(|rule| judge.judge(&rule.text)).collect();
    destination.write(&notes, || report::listing(&judgements), || report::csv(&judgements))?;

    // The output may be a file or a comment, and the log of a job must still say what went wrong.
    for (rule, judgement) in rules.iter().zip(&judgements) {
        if let Some(fault) = report::fault(judgement) {
            warn(&format!("{}{}: {fault}", rule.origin, judgement.text));
        }
    }
    Ok(judgements.iter().map(Judgement::verdict).max().unwrap_or(Verdict::Error).status())
}

/// The rules of the files and then those of the command line. Each source must have one.
fn typed_rules(arguments: &Arguments) -> Result<Vec<Typed>, String> {
    let mut rules: Vec<Typed> = Vec::new();
    for path in &arguments.files {
        let file =
            read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        if rule::lines(&file).next().is_none() {
            return Err(format!("{} has no rule, so it checks nothing", path.display()));
        }
        rules.extend(rule::lines(&file).map(|(number, text)| Typed {
            text: text.to_owned(),
            origin: format!("{}:{number}: ", path.display()),
        }));
    }
    for argument in &arguments.rules {
        if rule::lines(argument).next().is_none() {
            return Err(format!(
                "{argument:?} is not a rule; write one such as 'max(depth) <= 64'"
            ));
        }
        let typed = |(_, text): (_, &str)| Typed { text: text.to_owned(), origin: String::new() };
        rules.extend(rule::lines(argument).map(typed));
    }
    Ok(rules)
}

fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE {
        return Err(io::Error::other("a rules file can have at most 1 MiB"));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("a rules file must be saved as UTF-8"))
}
