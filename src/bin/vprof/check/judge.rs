//! Deciding whether a rule holds.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use vprof::__cli::figure::{Absence, Accuracy, Figure, Measure, Reading, Whole};
use vprof::{__cli, Entry, Kind, Number, Profile};

use super::matching::{Probes, Sides};
use super::rule::{self, Bound, Operator, Rule};
use crate::compare::difference::{self, ROUNDING};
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
}

impl<'a> Judge<'a> {
    pub fn new(old: Option<&'a Profile>, new: &'a Profile) -> Judge<'a> {
        Judge { probes: Probes::new(old, new) }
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
        let Some(pattern) = &rule.pattern else { return Ok(vec![self.of_whole_profile(rule)?]) };
        let matched = self.probes.matching(pattern)?;
        let (mut findings, mut unjudged) = (Vec::new(), None);
        for &sides in &matched {
            match of_probe(rule, sides) {
                Ok(finding) => findings.extend(finding),
                Err(cause) => unjudged = unjudged.or(Some(cause)),
            }
        }
        // One probe that fails settles the rule, whatever the others might have done.
        if let Some(cause) = unjudged.filter(|_| findings.iter().all(|it: &Finding<'_>| it.holds)) {
            return Err(cause);
        }
        if findings.is_empty() {
            return Err(why_none(rule, &matched));
        }
        findings.sort_by(|a, b| {
            let nearness = nearness(rule, b).partial_cmp(&nearness(rule, a));
            a.holds.cmp(&b.holds).then(nearness.unwrap_or(Equal))
        });
        Ok(findings)
    }

    fn of_whole_profile(&self, rule: &Rule) -> Result<Finding<'a>, String> {
        let name = rule.figure.name();
        let read = |whole: Whole<'_>| {
            whole.read(rule.figure).map_err(|absence| match absence {
            Absence::Unknown(cause) => cause.to_owned(),
            _ => format!(
                "{name} is a figure of one probe, not of the whole profile; name a probe, or write \
                 {name}(*) for each"
            ),
        })
        };
        let old = self.probes.old.filter(|_| matches!(rule.bound, Bound::Change(_)));
        let [was, is] = Whole::comparable([old.unwrap_or(self.probes.new), self.probes.new]);
        let new = read(is)?;
        let old = old.map(|_| read(was)).transpose().map_err(|cause| format!("in OLD, {cause}"))?;
        Ok(Finding { probe: None, old, new: Ok(new), holds: holds(rule, old, new)? })
    }
}

/// The `figure` of `entry`, unless it cannot decide a rule.
fn read(figure: Figure, entry: &Entry) -> Result<Reading, Absence> {
    figure.leaves_out(entry).map_or_else(|| figure.read(entry), |why| Err(Absence::Unknown(why)))
}

/// What `rule` finds of one probe. It is `None` where the rule passes over the probe.
fn of_probe<'a>(rule: &Rule, sides: Sides<'a>) -> Result<Option<Finding<'a>>, String> {
    let name = || listing::label(sides.latest(), None);
    let read_in = |entry: Option<&Entry>, side: &str| match entry.map(|it| read(rule.figure, it)) {
        Some(Err(Absence::Unknown(cause))) => Err(format!("for {} in {side}, {cause}", name())),
        reading => Ok(reading),
    };
    let new = read_in(sides.new, "NEW")?;
    let (old, new) = match (rule.bound, new) {
        (Bound::Change(_), new) => match (read_in(sides.old, "OLD")?, new) {
            (Some(Ok(old)), Some(Ok(new))) => (Some(old), Ok(new)),
            (_, Some(Ok(new))) => (Some(Reading::exact(0, new.measure)), Ok(new)),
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
        (Bound::Time(_), Some(Ok(new))) if new.measure != Measure::Nanos => return Ok(None),
        (_, Some(Ok(new))) => (None, Ok(new)),
        _ => return Ok(None),
    };
    let holds = new.map_or(Ok(false), |new| holds(rule, old, new));
    let holds = holds.map_err(|cause| format!("for {}, {cause}", name()))?;
    Ok(Some(Finding { probe: Some(sides.latest()), old, new, holds }))
}

fn holds(rule: &Rule, old: Option<Reading>, new: Reading) -> Result<bool, String> {
    if old.iter().chain([&new]).any(|reading| !reading.value.as_f64().is_finite()) {
        return Err("the figure is beyond the range of f64".to_owned());
    }
    let ordering = match (rule.bound, old) {
        (Bound::Change(percent), Some(old)) => {
            if old.measure != new.measure && old.value != 0 && new.value != 0 {
                return Err("the values have another unit now".to_owned());
            }
            compare_change(old.value, new.value, percent)
        }
        (Bound::Limit(limit) | Bound::Time(limit), _) => compare_with_limit(new.value, limit),
        (Bound::Change(_), None) => None,
    };
    let ordering = ordering.ok_or("the figures cannot be compared")?;
    // How far the figure is from the bound, and how far chance may have moved it.
    let (gap, margin) = match (rule.bound, old) {
        (Bound::Change(percent), Some(old)) => {
            let allowed = old.value.as_f64() + old.value.as_f64().abs() * percent / 100.0;
            (new.value.as_f64() - allowed, difference::margin(old, new, percent))
        }
        (Bound::Limit(limit) | Bound::Time(limit), _) => {
            (new.value.as_f64() - limit.as_f64(), new.accuracy.margin())
        }
        (Bound::Change(_), None) => (0.0, 0.0),
    };
    if margin > 0.0 && gap.abs() <= margin {
        let margin = Reading::exact(margin, new.measure).with_digits(1);
        return Err(format!(
            "the samples cannot decide: the {} is {new}, within their error of {margin} from the \
             limit; profile a longer run, or leave more room",
            rule.figure.name()
        ));
    }
    // A bound decides a limit only if every figure beyond it would fare alike.
    let possible: &[Ordering] = match (old.map(|old| old.accuracy), new.accuracy, ordering) {
        (old, new, _) if old.is_none_or(Accuracy::is_close) && new.is_close() => &[ordering],
        (None, Accuracy::AtMost, Less) => &[Less],
        (None, Accuracy::AtMost, Equal) => &[Less, Equal],
        (None, Accuracy::Over, Equal | Greater) => &[Greater],
        _ => &[Less, Equal, Greater],
    };
    let holds = rule.operator.accepts(possible[0]);
    if possible.iter().all(|&ordering| rule.operator.accepts(ordering) == holds) {
        return Ok(holds);
    }
    let bound = old.filter(|old| !old.accuracy.is_close()).unwrap_or(new);
    Err(format!("the {} is only known to be {bound}", rule.figure.name()))
}

/// The last bits of a float, as a part of it, which rounding in a few operations can change.
const LAST_BITS: f64 = 4.0 * f64::EPSILON;

/// How the change from `old` to `new` compares with `limit`, in percent. A rate that goes from 90%
/// to 88.2% must equal -2%, which in floats it just misses.
fn compare_change(old: Number, new: Number, limit: f64) -> Option<Ordering> {
    let percent = difference::percent(old, new);
    let of_integers = difference::between(old, new).as_i128().is_some();
    let rounding = LAST_BITS * limit.abs() + if of_integers { 0.0 } else { 100.0 * ROUNDING };
    if (percent - limit).abs() <= rounding { Some(Equal) } else { percent.partial_cmp(&limit) }
}

/// Integers compare exactly, and a float to its last bits, so that 0.1 + 0.2 is at most 0.3.
fn compare_with_limit(value: Number, limit: Number) -> Option<Ordering> {
    let gap = (value.as_f64() - limit.as_f64()).abs();
    let is_rounding = value.as_i128().is_none() && gap <= LAST_BITS * limit.as_f64().abs();
    if is_rounding { Some(Equal) } else { value.partial_cmp(&limit) }
}

/// A number that is greater the nearer `finding` is to failing, or the further past it.
fn nearness(rule: &Rule, finding: &Finding<'_>) -> f64 {
    let Ok(new) = finding.new else { return f64::INFINITY };
    let excess = match rule.bound {
        Bound::Change(limit) => {
            finding.old.map_or(0.0, |old| difference::percent(old.value, new.value) - limit)
        }
        Bound::Limit(limit) | Bound::Time(limit) => difference::between(limit, new.value).as_f64(),
    };
    match rule.operator {
        Operator::Less | Operator::AtMost => excess,
        Operator::Greater | Operator::AtLeast => -excess,
        Operator::Equal => excess.abs(),
        Operator::NotEqual => -excess.abs(),
    }
}

/// Why `rule` passed over all the probes that it `matched`.
fn why_none(rule: &Rule, matched: &[Sides<'_>]) -> String {
    let figure = rule.figure.name();
    let latest = |sides: &Sides<'_>| read(rule.figure, sides.latest());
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
        Err(_) if rule.figure == Figure::Rate => {
            format!("no probe that it matches has a rate: {name} records no bool")
        }
        Err(_) => {
            let kind = __cli::kind_word(entry.kind());
            let advice = match (entry.kind(), rule.figure) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_that_the_samples_cannot_decide_is_no_pass() {
        let sampled = |nanos: u64| Reading::nanos(nanos).sampled(30.0);
        let judged = |line, old: Option<u64>, new| {
            holds(&rule::parse(line).unwrap(), old.map(sampled), sampled(new)).ok()
        };
        let by_limit = [960, 980, 1020, 1040].map(|new| judged("self(f) <= 1us", None, new));
        assert_eq!(by_limit, [Some(true), None, None, Some(false)]);
        let by_change = [1050, 1060, 1140, 1150].map(|it| judged("self(f) < +10%", Some(1000), it));
        assert_eq!(by_change, [Some(true), None, None, Some(false)]);
        assert_eq!(judged("self(f) <= +10%", Some(0), 0), None);
    }
}
