//! Whether one figure meets a rule's bound, given all that is not known about the figure.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use vprof::__cli::figure::{Accuracy, Omission, Reading};
use vprof::Number;

use super::rule::{Bound, Rule};
use crate::compare::difference::{self, ROUNDING};

/// The last bits of a float, as a part of it, which rounding in a few operations can change.
const LAST_BITS: f64 = 4.0 * f64::EPSILON;

/// What one profile says of a figure.
#[derive(Clone)]
pub struct Evidence {
    pub reading: Reading,
    pub omission: Option<Omission>,
}

impl From<Reading> for Evidence {
    fn from(reading: Reading) -> Evidence {
        Evidence { reading, omission: None }
    }
}

impl Evidence {
    /// The least and the greatest that the figure could be with the values that it leaves out.
    fn range(&self) -> [Number; 2] {
        self.omission.as_ref().map_or([self.reading.value; 2], |omission| omission.range)
    }
}

/// Whether `rule` holds, or why that cannot be told. Only a rule about a change has `old`.
pub fn holds(rule: &Rule, old: Option<&Evidence>, new: &Evidence) -> Result<bool, String> {
    let holds = holds_as_read(rule, old.map(|old| old.reading), new.reading)?;
    let omission = new.omission.as_ref().or_else(|| old?.omission.as_ref());
    let Some(omission) = omission.filter(|_| holds) else { return Ok(holds) };
    let olds = old.map_or([None; 2], |old| old.range().map(Some));
    let ends = olds.map(|old| new.range().map(|new| compare(rule.bound, old, new)));
    match agreed(rule, ends.as_flattened()) {
        Some(true) => Ok(true),
        _ => Err(format!(
            "the {} leaves out {}, which could have failed the rule",
            rule.subject.name(),
            omission.what
        )),
    }
}

fn holds_as_read(rule: &Rule, old: Option<Reading>, new: Reading) -> Result<bool, String> {
    let name = rule.subject.name();
    if old.iter().chain([&new]).any(|reading| !reading.value.as_f64().is_finite()) {
        return Err("the figure is beyond the range of f64".to_owned());
    }
    if old.is_some_and(|old| old.measure != new.measure && old.value != 0 && new.value != 0) {
        return Err("the values have another unit now".to_owned());
    }
    let ordering = compare(rule.bound, old.map(|old| old.value), new.value);
    // How far the figure may be from the bound by chance alone.
    let (bound, margin) = match (rule.bound, old) {
        (Bound::Change(percent), Some(old)) => (
            old.value.as_f64() + old.value.as_f64().abs() * percent / 100.0,
            difference::margin(old, new, percent),
        ),
        (Bound::Limit(limit) | Bound::Time(limit), _) => (limit.as_f64(), new.accuracy.margin()),
        (Bound::Change(_), None) => (0.0, 0.0),
    };
    if margin > 0.0 && (new.value.as_f64() - bound).abs() <= margin {
        let margin = Reading::exact(margin, new.measure).with_digits(1);
        return Err(format!(
            "the samples cannot decide: the {name} is {new}, within their error of {margin} from \
             the limit; profile a longer run, or leave more room"
        ));
    }
    // A figure that is only bounded decides a limit if every figure beyond it would fare alike.
    let possible = match (old.map(|old| old.accuracy), new.accuracy, ordering) {
        (old, new, _) if old.is_none_or(Accuracy::is_close) && new.is_close() => [ordering; 2],
        (None, Accuracy::AtMost, _) => [Some(Less), ordering],
        (None, Accuracy::Over, Some(Equal | Greater)) => [Some(Greater); 2],
        _ => [Some(Less), Some(Greater)],
    };
    let bounded = old.filter(|old| !old.accuracy.is_close()).unwrap_or(new);
    agreed(rule, &possible).ok_or_else(|| format!("the {name} is only known to be {bounded}"))
}

/// Whether `rule` holds, if that is the same for each of these `ends` and for all between them.
fn agreed(rule: &Rule, ends: &[Option<Ordering>]) -> Option<bool> {
    let (least, greatest) = ((*ends.iter().min()?)?, (*ends.iter().max()?)?);
    let mut possible =
        [Less, Equal, Greater].into_iter().filter(|it| (least..=greatest).contains(it));
    let holds = rule.operator.accepts(least);
    possible.all(|ordering| rule.operator.accepts(ordering) == holds).then_some(holds)
}

/// How `new` compares with `bound`.
fn compare(bound: Bound, old: Option<Number>, new: Number) -> Option<Ordering> {
    match bound {
        Bound::Change(percent) => compare_change(old?, new, percent),
        Bound::Limit(limit) | Bound::Time(limit) => compare_with_limit(new, limit),
    }
}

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

#[cfg(test)]
mod tests {
    use super::super::rule::parse;
    use super::*;

    #[test]
    fn a_rule_that_the_samples_cannot_decide_is_no_pass() {
        let sampled = |nanos: u64| Reading::nanos(nanos).sampled(30.0);
        let judged = |line, old: Option<u64>, new| {
            holds_as_read(&parse(line).unwrap(), old.map(sampled), sampled(new)).ok()
        };
        let by_limit = [960, 980, 1020, 1040].map(|new| judged("self(f) <= 1us", None, new));
        assert_eq!(by_limit, [Some(true), None, None, Some(false)]);
        let by_change = [1050, 1060, 1140, 1150].map(|it| judged("self(f) < +10%", Some(1000), it));
        assert_eq!(by_change, [Some(true), None, None, Some(false)]);
        assert_eq!(judged("self(f) <= +10%", Some(0), 0), None);
    }
}
