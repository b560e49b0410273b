//! Finding the figures that a rule is about, and judging each.

use std::cmp::Ordering::Equal;

use vprof::__cli::figure::{Absence, Figure, Measure, Reading, Whole};
use vprof::{Entry, Kind, Profile};

use super::comparison::{Evidence, holds};
use super::matching::{Probes, Sides};
use super::rule::{self, Bound, Operator, Rule, Subject};
use crate::compare::difference;
use crate::compare::growth::{Growth, Scale};
use crate::compare::listing::{self, Verdict};

/// The result of one rule.
pub struct Judgement<'a> {
    /// The rule as it was typed.
    pub text: String,
    /// The rule and what it found, worst first, or why it cannot be judged. It found at least one.
    pub outcome: Result<(Rule, Vec<Finding<'a>>), String>,
}

/// How one probe, or the whole profile, fared under a rule.
pub struct Finding<'a> {
    /// `None` stands for the whole profile.
    pub probe: Option<&'a Entry>,
    /// The rule's figure, or the one that grew fastest.
    pub figure: Figure,
    /// How fast it grew, if the rule is about that.
    pub exponent: Option<f64>,
    /// The old figure, if the rule is about a change. It is 0 for a probe that had none.
    pub old: Option<Reading>,
    /// The new figure, or the words for why the probe has lost it.
    pub new: Result<Reading, &'static str>,
    pub holds: bool,
}

impl Judgement<'_> {
    pub fn verdict(&self) -> Verdict {
        match &self.outcome {
            Ok((_, findings)) if findings.iter().all(|finding| finding.holds) => Verdict::Pass,
            Ok(_) => Verdict::Fail,
            Err(_) => Verdict::Error,
        }
    }
}

/// Judges rules by one profile, and by an older one if there is one.
pub struct Judge<'a> {
    probes: Probes<'a>,
    scale: Option<Scale>,
}

impl<'a> Judge<'a> {
    pub fn new(old: Option<&'a Profile>, new: &'a Profile, scale: Option<Scale>) -> Judge<'a> {
        Judge { probes: Probes::new(old, new), scale }
    }

    /// Parses and judges one rule.
    pub fn judge(&self, line: &str) -> Judgement<'a> {
        match rule::parse(line) {
            Ok(rule) => Judgement {
                text: rule.text.clone(),
                outcome: self.findings(&rule).map(|findings| (rule, findings)),
            },
            Err(fault) => Judgement { text: line.to_owned(), outcome: Err(fault) },
        }
    }

    fn findings(&self, rule: &Rule) -> Result<Vec<Finding<'a>>, String> {
        if matches!(rule.bound, Bound::Change(_)) && self.probes.old.is_none() {
            return Err("a change needs a profile to compare with; give --against OLD".to_owned());
        }
        let mut findings = match (rule.subject, &rule.pattern) {
            (Subject::Figure(figure), None) => vec![self.of_whole_profile(rule, figure)?],
            (Subject::Figure(figure), Some(pattern)) => self.of_probes(rule, figure, pattern)?,
            (Subject::Growth, _) => self.of_growth(rule)?,
        };
        findings.sort_by(|a, b| {
            let nearness = nearness(rule, b).partial_cmp(&nearness(rule, a));
            a.holds.cmp(&b.holds).then(nearness.unwrap_or(Equal))
        });
        Ok(findings)
    }

    fn of_probes(
        &self,
        rule: &Rule,
        figure: Figure,
        pattern: &str,
    ) -> Result<Vec<Finding<'a>>, String> {
        let matched = self.probes.matching(pattern)?;
        let (mut findings, mut unjudged): (Vec<Finding<'a>>, _) = (Vec::new(), None);
        for &sides in &matched {
            match of_probe(rule, figure, sides) {
                Ok(finding) => findings.extend(finding),
                Err(cause) => unjudged = unjudged.or(Some(cause)),
            }
        }
        match unjudged {
            // One probe that fails settles the rule, whatever the others might have done.
            Some(cause) if findings.iter().all(|finding| finding.holds) => Err(cause),
            _ if findings.is_empty() => Err(why_none(figure, &matched)),
            _ => Ok(findings),
        }
    }

    fn of_whole_profile(&self, rule: &Rule, figure: Figure) -> Result<Finding<'a>, String> {
        let name = figure.name();
        let read = |whole: Whole<'_>| match whole.read(figure) {
            Ok(reading) => Ok(Evidence { reading, omission: whole.omission(figure) }),
            Err(Absence::Unknown(cause)) => Err(cause.to_owned()),
            Err(_) => Err(format!(
                "{name} is a figure of one probe, not of the whole profile; name a probe, or write \
                 {name}(*) for each"
            )),
        };
        let old = self.probes.old.filter(|_| matches!(rule.bound, Bound::Change(_)));
        let [was, is] = Whole::comparable([old.unwrap_or(self.probes.new), self.probes.new]);
        let new = read(is)?;
        let old = old.map(|_| read(was)).transpose().map_err(|cause| format!("in OLD, {cause}"))?;
        let holds = holds(rule, old.as_ref(), &new)?;
        let (old, new) = (old.map(|old| old.reading), Ok(new.reading));
        Ok(Finding { probe: None, figure, exponent: None, old, new, holds })
    }

    fn of_growth(&self, rule: &Rule) -> Result<Vec<Finding<'a>>, String> {
        let (old, scale) = self.probes.old.zip(self.scale).ok_or(
            "growth needs the profile of a smaller input; give --against SMALL and --scale FACTOR",
        )?;
        let of_sides = |sides: Sides<'a>| Some((sides.new, scale.of_probe(sides.old?, sides.new?)));
        let matched = rule.pattern.as_ref().map(|it| self.probes.matching(it)).transpose()?;
        let grown: Vec<(Option<&Entry>, Vec<Growth>)> = match &matched {
            Some(matched) => matched.iter().copied().filter_map(of_sides).collect(),
            None => vec![(None, scale.of_whole([old, self.probes.new]))],
        };
        let mut findings = Vec::new();
        for (probe, figures) in grown {
            let fastest = figures.into_iter().max_by(|a, b| a.exponent.total_cmp(&b.exponent));
            let Some(Growth { figure, old, new, exponent, .. }) = fastest else { continue };
            let holds = holds(rule, None, &Reading::plain(exponent).into())?;
            let (exponent, old, new) = (Some(exponent), Some(old), Ok(new));
            findings.push(Finding { probe, figure, exponent, old, new, holds });
        }
        let only_large = matched.iter().flatten().find_map(|it| scale.only_large([it.old, it.new]));
        if let Some(probe) = only_large.filter(|_| findings.iter().all(|finding| finding.holds)) {
            let name = listing::label(probe, None);
            return Err(format!(
                "only the larger input reached {name}; choose a smaller one that does too"
            ));
        }
        let too_small = "all its counts are too small to show their growth; use larger inputs";
        if findings.is_empty() { Err(too_small.to_owned()) } else { Ok(findings) }
    }
}

fn read(figure: Figure, entry: &Entry) -> Result<Evidence, Absence> {
    match (figure.read(entry), figure.omission(entry)) {
        (Err(_), Some(_)) => Err(Absence::Unknown("every value was NaN or infinite")),
        (reading, omission) => Ok(Evidence { reading: reading?, omission }),
    }
}

/// What `rule` finds of one probe. It is `None` where the rule passes over the probe.
fn of_probe<'a>(
    rule: &Rule,
    figure: Figure,
    sides: Sides<'a>,
) -> Result<Option<Finding<'a>>, String> {
    let name = || listing::label(sides.latest(), None);
    let read_in = |entry: Option<&Entry>, side: &str| match entry.map(|it| read(figure, it)) {
        Some(Err(Absence::Unknown(cause))) => Err(format!("for {} in {side}, {cause}", name())),
        evidence => Ok(evidence),
    };
    let (old, new) = match (rule.bound, read_in(sides.new, "NEW")?) {
        (Bound::Change(_), new) => match (read_in(sides.old, "OLD")?, new) {
            (Some(Ok(old)), Some(Ok(new))) => (Some(old), Ok(new)),
            (_, Some(Ok(new))) => (Some(Reading::exact(0, new.reading.measure).into()), Ok(new)),
            (Some(Ok(old)), Some(Err(Absence::NeverHit))) => (Some(old), Err("never hit")),
            // Only its first hit shows whether a key probe has values to sum.
            (Some(Ok(_)), Some(_)) if sides.old.is_some_and(|old| old.count() == 0) => {
                return Ok(None);
            }
            (Some(Ok(old)), _) => (Some(old), Err("gone")),
            _ => return Ok(None),
        },
        // The sum of no values is zero in any unit.
        (Bound::Time(_), Some(Ok(new))) if sides.latest().count() == 0 => (None, Ok(new)),
        (Bound::Time(_), Some(Ok(new))) if new.reading.measure != Measure::Nanos => {
            return Ok(None);
        }
        (_, Some(Ok(new))) => (None, Ok(new)),
        _ => return Ok(None),
    };
    let holds = new.as_ref().map_or(Ok(false), |new| holds(rule, old.as_ref(), new));
    let holds = holds.map_err(|cause| format!("for {}, {cause}", name()))?;
    let (old, new) = (old.map(|old| old.reading), new.map(|new| new.reading));
    Ok(Some(Finding { probe: Some(sides.latest()), figure, exponent: None, old, new, holds }))
}

/// A number that is greater the nearer `finding` is to failing, or the further past it.
fn nearness(rule: &Rule, finding: &Finding<'_>) -> f64 {
    let Ok(new) = finding.new else { return f64::INFINITY };
    let excess = match rule.bound {
        Bound::Change(limit) => {
            finding.old.map_or(0.0, |old| difference::percent(old.value, new.value) - limit)
        }
        Bound::Limit(limit) | Bound::Time(limit) => {
            difference::between(limit, finding.exponent.map_or(new.value, Into::into)).as_f64()
        }
    };
    match rule.operator {
        Operator::Less | Operator::AtMost => excess,
        Operator::Greater | Operator::AtLeast => -excess,
        Operator::Equal => excess.abs(),
        Operator::NotEqual => -excess.abs(),
    }
}

/// Why a rule on the figure `wanted` passed over all the probes that it `matched`.
fn why_none(wanted: Figure, matched: &[Sides<'_>]) -> String {
    let figure = wanted.name();
    let latest = |sides: &Sides<'_>| read(wanted, sides.latest());
    // A probe of a kind that has the figure is the likeliest to have been meant.
    let meant = matched.iter().find(|sides| latest(sides).err() != Some(Absence::Lacking));
    let sides = meant.unwrap_or(&matched[0]);
    let (entry, name) = (sides.latest(), listing::label(sides.latest(), None));
    match latest(sides) {
        Ok(_) if sides.new.is_none() => format!("{name} is in OLD only, and a limit is on NEW"),
        Ok(_) => format!("{name} is not a Duration, so its limit takes no unit of time"),
        Err(Absence::NeverHit) => format!(
            "{name} was never hit, so it has no {figure}; to allow no hits, write count({name}) <= 0"
        ),
        Err(_) if wanted == Figure::Rate => {
            format!("no probe that it matches has a rate: {name} records no bool")
        }
        Err(_) => {
            let kind = listing::kind(entry);
            let advice = match (entry.kind(), wanted) {
                (Kind::Time, Figure::Quantile(_) | Figure::Sd | Figure::Min | Figure::Max) => {
                    "; #[vprof::time(quantiles)] would record it"
                }
                _ => "",
            };
            format!(
                "no probe that it matches has the figure {figure}: {name} is a {kind} probe{advice}"
            )
        }
    }
}
