//! rustc's errors in a probed crate, and which option is behind them.

use serde::Deserialize;

use crate::cargo::plan::{PlacedProbe, Plan};

/// A message of `--error-format=json`.
#[derive(Deserialize)]
pub struct Diagnostic {
    level: String,
    message: String,
    spans: Vec<Span>,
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
    pub fn error_in(line: &[u8]) -> Option<Diagnostic> {
        serde_json::from_slice::<Diagnostic>(line).ok().filter(|message| message.level == "error")
    }
}

impl Span {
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

/// What to tell the user after `errors` in the crate `name`.
pub fn explain(errors: &[Diagnostic], plan: &Plan, name: &str) -> Vec<String> {
    let blame = |probe: &PlacedProbe| {
        let error =
            errors.iter().find(|error| error.spans.iter().any(|span| span.touches(probe)))?;
        Some(format!("--probe '{}' does not compile: {}", probe.typed, error.message))
    };
    let blamed = Vec::from_iter(plan.probes.iter().filter_map(blame));
    if !blamed.is_empty() {
        return blamed;
    }
    vec![format!(
        "{name} was compiled with probes; if it builds without them, leave the function out with \
         a glob such as '-*::name'"
    )]
}
