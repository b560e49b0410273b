//! rustc's errors in a probed build, and which option is behind them.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::cargo::plan::{PlacedProbe, Plan, WITHOUT_CENSUS};

/// A message of `--error-format=json`.
#[derive(Deserialize)]
pub struct Diagnostic {
    level: String,
    message: String,
    code: Option<Code>,
    spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    text: Vec<Line>,
    /// The macro call that this text came from.
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Line {
    text: String,
    /// The first character of the span, counted from 1.
    highlight_start: usize,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

impl Diagnostic {
    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn error_in(line: &[u8]) -> Option<Diagnostic> {
        serde_json::from_slice::<Diagnostic>(line).ok().filter(|message| message.level == "error")
    }
}

impl Span {
    /// The type in whose derive for a census this starts. That attribute has the name in its `cfg`.
    fn derived_type(&self) -> Option<String> {
        let in_line = |line: &Line| {
            let before = String::from_iter(line.text.chars().take(line.highlight_start));
            let (_, attribute) = before.rsplit_once(&format!("{WITHOUT_CENSUS} = \""))?;
            let (name, rest) = attribute.split_once('"')?;
            (!rest.contains(")] ")).then(|| name.to_owned())
        };
        let own = self.text.first().and_then(in_line);
        own.or_else(|| self.expansion.as_ref()?.span.derived_type())
    }

    fn touches(&self, probe: &PlacedProbe) -> bool {
        let starts_in_probe = |line: &Line| {
            let start = line.text.char_indices().nth(line.highlight_start.saturating_sub(1));
            let mut probes = line.text.match_indices(&probe.statement);
            probes.any(|(at, text)| {
                start.is_some_and(|(start, _)| (at..at + text.len()).contains(&start))
            })
        };
        self.text.first().is_some_and(starts_in_probe)
            || self.expansion.as_ref().is_some_and(|call| call.span.touches(probe))
    }
}

/// The crate whose global allocator has clashed with ours in the crate `own`, if one has.
pub fn other_allocator<'a>(errors: &'a [Diagnostic], own: &'a str) -> Option<&'a str> {
    errors.iter().find_map(|Diagnostic { message, .. }| {
        let other = message.split_once("conflicts with global allocator in: ");
        other
            .map(|(_, name)| name)
            .or(message.contains("multiple global allocators").then_some(own))
    })
}

/// The types to whose derives for a census `errors` point.
pub fn underived_types(errors: &[Diagnostic]) -> BTreeSet<String> {
    errors.iter().flat_map(|error| &error.spans).filter_map(Span::derived_type).collect()
}

/// Whether the crate has a `#[panic_handler]` and links std too.
pub fn has_second_panic_handler(errors: &[Diagnostic]) -> bool {
    errors.iter().any(|error| error.code.as_ref().is_some_and(|it| it.code == "E0152"))
}

/// What to tell the user after `errors` in the crate `name`, which was compiled by `plan` or as it
/// is. `probed` has the name of this crate and of each that it links, if they have probes, with the
/// options that would leave that one out.
pub fn explain(
    errors: &[Diagnostic],
    plan: Option<&Plan>,
    name: &str,
    probed: &[&(String, String)],
) -> Vec<String> {
    let Some(plan) = plan else {
        let culprits = probed.iter().filter(|(other, _)| other != name);
        let advise = |(other, options): &&(String, String)| {
            format!(
                "{name} has no std, which the probes in {other} need; leave them out with {options}"
            )
        };
        return culprits.map(advise).filter(|_| has_second_panic_handler(errors)).collect();
    };
    let blame = |probe: &PlacedProbe| {
        let error =
            errors.iter().find(|error| error.spans.iter().any(|span| span.touches(probe)))?;
        Some(format!("{} does not compile: {}", probe.typed, error.message))
    };
    let blamed = Vec::from_iter(plan.probes.iter().filter_map(blame));
    if !blamed.is_empty() {
        return blamed;
    }
    let options = probed.iter().find(|(own, options)| own == name && !options.is_empty());
    let remedy = options
        .map(|(_, options)| format!("; if it builds without them, leave it out with {options}"));
    vec![format!("{name} was compiled with probes{}", remedy.unwrap_or_default())]
}
