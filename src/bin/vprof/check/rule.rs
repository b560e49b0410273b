//! Reading the rules of `vprof check`, such as `p99(probe length) <= +10%`.
//!
//! This file uses nothing else of the command, so that a fuzz target can include it.

use std::cmp::Ordering;

use vprof::__cli::figure::{Figure, Quantity};
use vprof::Number;

/// The bytes of the longest rule, with its comment.
const LONGEST: usize = 4096;
const OPERATOR_LETTERS: [char; 6] = ['<', '>', '=', '!', '≤', '≥'];

/// One rule.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// The rule as it was typed, without its comment.
    pub text: String,
    pub subject: Subject,
    /// `None` stands for the whole profile.
    pub pattern: Option<String>,
    pub operator: Operator,
    pub bound: Bound,
}

/// What a rule bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Figure(Figure),
    /// The exponent by which counts grew with the input.
    Growth,
}

impl Subject {
    const GROWTH: &str = "growth";

    fn parse(typed: &str) -> Result<Subject, String> {
        match typed.trim().eq_ignore_ascii_case(Subject::GROWTH) {
            true => Ok(Subject::Growth),
            false => Figure::parse(typed).map(Subject::Figure),
        }
    }

    pub fn name(self) -> String {
        match self {
            Subject::Figure(figure) => figure.name(),
            Subject::Growth => Subject::GROWTH.to_owned(),
        }
    }
}

/// How a figure must compare with its bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Less,
    AtMost,
    Equal,
    NotEqual,
    AtLeast,
    Greater,
}

/// What a figure is compared with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    /// A change from the old profile, in percent.
    Change(f64),
    /// A limit on the new profile. That of a rate is a fraction.
    Limit(Number),
    /// A limit on a time in the new profile, in nanoseconds.
    Time(Number),
}

impl Operator {
    /// Whether a figure holds that compares with its bound as `ordering` says.
    pub fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Operator::Less => ordering.is_lt(),
            Operator::AtMost => ordering.is_le(),
            Operator::Equal => ordering.is_eq(),
            Operator::NotEqual => ordering.is_ne(),
            Operator::AtLeast => ordering.is_ge(),
            Operator::Greater => ordering.is_gt(),
        }
    }

    fn parse(typed: &str) -> Result<Operator, String> {
        Ok(match &*without_spaces(typed) {
            "<" => Operator::Less,
            "<=" | "≤" => Operator::AtMost,
            "==" | "=" => Operator::Equal,
            "!=" => Operator::NotEqual,
            ">=" | "≥" => Operator::AtLeast,
            ">" => Operator::Greater,
            "" => return Err("expected a comparison, such as <= 64 or <= +5%".to_owned()),
            other => {
                return Err(format!("{other} is not a comparison; use <, <=, ==, !=, >= or >"));
            }
        })
    }
}

/// Each line of a rules file that holds a rule, with its number.
pub fn lines(file: &str) -> impl Iterator<Item = (usize, &str)> {
    // Files that were joined together have a byte order mark at the start of each part.
    let lines = file.lines().flat_map(|line| line.split('\r'));
    let lines = lines.map(|line| line.trim_start_matches('\u{feff}').trim());
    (1..).zip(lines).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// The rule on `line`, which may end with a comment, or what is wrong with it.
pub fn parse(line: &str) -> Result<Rule, String> {
    if line.len() > LONGEST {
        return Err(format!("a rule can have at most {LONGEST} bytes"));
    }
    let line = line.trim();
    if line.ends_with(".json") && !line.contains(OPERATOR_LETTERS) {
        return Err(format!("this is not a rule; to compare with it, write --against {line}"));
    }
    if line.starts_with(OPERATOR_LETTERS) {
        return Err("a rule starts with a figure; quote the whole, as in 'max(depth) <= 64'".into());
    }
    let ends_figure = |letter| matches!(letter, '(' | '#') || OPERATOR_LETTERS.contains(&letter);
    let (figure, rest) = line.split_at(line.find(ends_figure).unwrap_or(line.len()));
    let subject = Subject::parse(figure)?;
    let (pattern, rest) = match rest.strip_prefix('(') {
        Some(rest) => split_pattern(rest).map(|(pattern, rest)| (Some(pattern), rest))?,
        None => (None, rest),
    };
    let (operator, amount) = comparison(rest)?;
    let comment = rest.find('#').map_or(0, |start| rest.len() - start);
    Ok(Rule {
        text: line[..line.len() - comment].trim_end().to_owned(),
        subject,
        pattern: pattern.map(str::to_owned),
        operator,
        bound: match subject {
            Subject::Figure(figure) => amount.bound_on(figure)?,
            Subject::Growth if amount.suffix == Suffix::None => Bound::Limit(amount.shifted(0)?),
            Subject::Growth => {
                return Err("growth is an exponent; write a limit such as 1.2".into());
            }
        },
    })
}

/// Splits what follows a rule's opening parenthesis into the pattern and the comparison.
///
/// A name can hold any character, as `f(x) > 4` and `c == ')'` do, so parentheses cannot be counted.
/// The pattern ends at the first closing one that is followed by a whole comparison.
fn split_pattern(text: &str) -> Result<(&str, &str), String> {
    let splits = || text.match_indices(')').map(|(at, _)| (text[..at].trim(), &text[at + 1..]));
    let starts_comparison = |rest: &str| rest.trim_start().starts_with(OPERATOR_LETTERS);
    // The later choices have a fault, which reading the comparison will name.
    let split = (splits().find(|(_, rest)| comparison(rest).is_ok()))
        .or_else(|| splits().rfind(|(_, rest)| starts_comparison(rest)))
        .or_else(|| splits().next_back());
    match split {
        Some(("", _)) => Err("the parentheses are empty; put a name or a pattern in them, or \
                              leave them out for the whole profile"
            .to_owned()),
        Some(split) => Ok(split),
        None => Err("the parenthesis before the pattern is never closed".to_owned()),
    }
}

/// Reads the end of a rule, such as `<= +5% # a comment`.
fn comparison(text: &str) -> Result<(Operator, Amount), String> {
    let text = text.split('#').next().unwrap_or_default().trim_end().trim_end_matches([',', ';']);
    let amount =
        text.trim_start_matches(|it: char| it.is_whitespace() || OPERATOR_LETTERS.contains(&it));
    Ok((Operator::parse(&text[..text.len() - amount.len()])?, Amount::parse(amount.trim_end())?))
}

/// The number of a rule, before it is known to suit the figure.
struct Amount {
    /// Whether it was written with `+` or `-`.
    signed: bool,
    /// A decimal that Rust can parse, with its sign.
    digits: String,
    suffix: Suffix,
}

/// What can follow a number.
#[derive(Clone, Copy, PartialEq)]
enum Suffix {
    None,
    Percent,
    /// The unit is ten to this power of nanoseconds.
    Time(i32),
    /// The unit is this many bytes.
    Size(u32),
}

impl Suffix {
    fn parse(typed: &str) -> Option<Suffix> {
        Some(match &*typed.to_lowercase() {
            "" => Suffix::None,
            "%" => Suffix::Percent,
            "ns" => Suffix::Time(0),
            // The micro sign, and the Greek letter that looks the same.
            "us" | "\u{b5}s" | "\u{3bc}s" => Suffix::Time(3),
            "ms" => Suffix::Time(6),
            "s" | "sec" => Suffix::Time(9),
            "b" => Suffix::Size(1),
            "kb" => Suffix::Size(1_000),
            "mb" => Suffix::Size(1_000_000),
            "gb" => Suffix::Size(1_000_000_000),
            "kib" => Suffix::Size(1 << 10),
            "mib" => Suffix::Size(1 << 20),
            "gib" => Suffix::Size(1 << 30),
            _ => return None,
        })
    }
}

impl Amount {
    fn parse(typed: &str) -> Result<Amount, String> {
        if typed.is_empty() {
            return Err("expected a number after the comparison, such as 64 or +5%".to_owned());
        }
        // An exponent may be pasted from a report.
        let typed = typed.strip_prefix("n^").unwrap_or(typed);
        let unsigned = typed.strip_prefix(['+', '-', '−']).unwrap_or(typed);
        let digits = unsigned.trim_end_matches(|letter: char| !letter.is_ascii_digit());
        let suffix = Suffix::parse(unsigned[digits.len()..].trim());
        let sign = if typed.starts_with(['-', '−']) { "-" } else { "" };
        let Some((digits, suffix)) = ungrouped(digits.trim_start()).zip(suffix) else {
            let hint = if typed.contains(',') { ", with a point before any decimals" } else { "" };
            return Err(format!(
                "{typed:?} is not a number such as 64, 0.5, +5%, 20ms or 4KiB{hint}"
            ));
        };
        Ok(Amount {
            signed: unsigned.len() < typed.len(),
            digits: sign.to_owned() + &digits,
            suffix,
        })
    }

    /// The number times ten to the power `shift`. The parser does the scaling, since 1.1 * 1e3 is
    /// not 1100.
    fn shifted(&self, shift: i32) -> Result<Number, String> {
        let (mantissa, exponent) =
            self.digits.split_once(['e', 'E']).unwrap_or((&self.digits, "0"));
        let exponent =
            exponent.parse::<i32>().ok().and_then(|exponent| exponent.checked_add(shift));
        let integer = || {
            let scale = 10_i128.checked_pow(exponent?.try_into().ok()?)?;
            Some(Number::Int(mantissa.parse::<i128>().ok()?.checked_mul(scale)?))
        };
        let float = || format!("{mantissa}e{}", exponent?).parse::<f64>().ok();
        let float = || float().filter(|float| float.is_finite()).map(Number::Float);
        integer().or_else(float).ok_or_else(|| format!("{} is out of range", self.digits))
    }

    fn bound_on(&self, figure: Figure) -> Result<Bound, String> {
        let (name, digits) = (figure.name(), &self.digits);
        let may_be = |quantity| [quantity, Quantity::Values].contains(&figure.quantity());
        let is_rate = matches!(figure, Figure::Rate | Figure::Repeats);
        let limit = match self.suffix {
            Suffix::Percent if self.signed => return Ok(Bound::Change(self.shifted(0)?.as_f64())),
            Suffix::Percent if is_rate => self.shifted(-2)?,
            Suffix::Percent => {
                return Err(format!(
                    "a percent with no sign is for a rate alone; for a change in {name}, write \
                     +{digits}% or -{digits}%"
                ));
            }
            Suffix::Time(power) if may_be(Quantity::Time) => {
                return self.shifted(power).map(Bound::Time);
            }
            Suffix::Time(_) => return Err(format!("{name} is not a time; leave out the unit")),
            Suffix::Size(bytes) if may_be(Quantity::Bytes) => {
                Number::Float(self.shifted(0)?.as_f64() * f64::from(bytes))
            }
            Suffix::Size(_) => return Err(format!("{name} is not a size; leave out the unit")),
            Suffix::None => self.shifted(0)?,
        };
        if is_rate && !(0.0..=1.0).contains(&limit.as_f64()) {
            return Err("a rate is from 0% to 100%, or from 0 to 1; write a limit such as 90%, \
                        or a change such as -2%"
                .to_owned());
        }
        Ok(Bound::Limit(limit))
    }
}

/// `typed` as a plain decimal, if it is one. Commas and spaces may only group thousands, so that
/// `0,5` is not taken for 5.
fn ungrouped(typed: &str) -> Option<String> {
    let (whole, rest) = typed.split_at(typed.find(['.', 'e', 'E']).unwrap_or(typed.len()));
    let groups: Vec<&str> = whole.split(|it: char| it == ',' || it.is_whitespace()).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let digits = (groups.concat() + rest).replace('_', "");
    let is_decimal = digits.starts_with(|it: char| it.is_ascii_digit() || it == '.')
        && digits.parse::<f64>().is_ok();
    (is_decimal && (groups.len() == 1 || is_grouped)).then_some(digits)
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

#[cfg(test)]
mod tests {
    use super::Bound::{Change, Limit, Time};
    use super::*;

    #[test]
    fn a_sign_and_a_percent_are_a_change_and_any_other_number_a_limit() {
        for (line, bound) in [
            ("rate(a) >= -2%", Change(-2.0)),
            ("allocs <= + 5 %", Change(5.0)),
            ("count(a) == −0%", Change(0.0)),
            ("min(a) >= -2", Limit((-2).into())),
            ("max(a) <= +64", Limit(64.into())),
            ("max(a) <= 18446744073709551615", Limit(u64::MAX.into())),
            ("sum(a) < 1,000,000.5", Limit(1_000_000.5.into())),
            ("sum(a) < 1_000;", Limit(1000.into())),
            ("sum(a) < 1.5e3", Limit(1500.into())),
            ("rate(a) < 0.1%", Limit(0.001.into())),
            ("rate(a) < .5", Limit(0.5.into())),
            ("p99(a) < 1.1us", Time(1100.into())),
            ("mean(a) < 20 MS", Time(20_000_000.into())),
            ("Growth(a) <= n^1.2", Limit(1.2.into())),
            ("bytes/call < 1.5 KiB", Limit(1536.into())),
        ] {
            assert_eq!(parse(line).map(|rule| rule.bound), Ok(bound), "{line}");
        }
    }

    #[test]
    fn a_name_may_hold_what_looks_like_syntax() {
        for name in ["word.len()", "f(x) > 4", "c == ')'", "c == '#'", "<A as B>::c", "(a, b)"] {
            let rule = parse(&format!(" P99.9 ( {name} )< =3 # was max(x) <= 2")).unwrap();
            assert_eq!(rule.pattern.as_deref(), Some(name));
            assert_eq!((&*rule.subject.name(), rule.operator), ("p99.9", Operator::AtMost));
            assert!(rule.text.ends_with("=3"), "{rule:?}");
        }
    }

    #[test]
    fn a_fault_is_named() {
        for (line, cause) in [
            ("speed(a) < 1", "\"speed\" is not a figure"),
            ("old.json", "write --against old.json"),
            ("<= 64", "starts with a figure"),
            ("p999(a) < 1", "past p100"),
            ("max(a < 1", "never closed"),
            ("max() < 1", "parentheses are empty"),
            ("max(a)", "expected a comparison"),
            ("max(a) =< 1", "=< is not a comparison"),
            ("max(a) <", "expected a number"),
            ("max(a) < NaN", "not a number"),
            ("max(a) < 5 6", "not a number"),
            ("max(a) < --5", "not a number"),
            ("max(f(a)) < 0,5", "a point before any decimals"),
            ("max(a) < 1e999", "out of range"),
            ("max(a) < 5%", "write +5% or -5%"),
            ("rate(a) <= 5", "a limit such as 90%"),
            ("growth(a) <= +5%", "growth is an exponent"),
            ("calls(a) < 5ms", "not a time"),
        ] {
            let fault = parse(line).unwrap_err();
            assert!(fault.contains(cause), "{line}: {fault}");
        }
    }

    #[test]
    fn a_file_has_a_rule_on_each_line_that_is_no_comment() {
        let file = "\u{feff}# limits\r\n\r\n  allocs <= +5%\r\nmax(a) < 1\rmin(a) > 0";
        let expected = [(3, "allocs <= +5%"), (4, "max(a) < 1"), (5, "min(a) > 0")];
        assert_eq!(Vec::from_iter(lines(file)), expected);
    }
}
