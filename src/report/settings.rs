//! The `VPROF_` variables. They are read once, before `main`.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, io};

use super::inherited;
use crate::render::Format;
use crate::sys::lock::Lock;
use crate::sys::period;
use crate::sys::stream::Stream;

/// Where the report goes.
#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Stream(Stream),
    /// A file or a folder. `path` may hold `%p`, and is relative to `base`.
    Path {
        base: PathBuf,
        path: PathBuf,
    },
}

/// What the environment asks for.
pub struct Settings {
    /// `None` leaves the format to the destination.
    pub format: Option<Format>,
    /// `VPROF_FORMAT=none`.
    pub silent: bool,
    pub destination: Destination,
    pub filter: Option<String>,
    pub signals: bool,
    /// How long the host has to install signal handlers of its own before ours are.
    pub signals_delay: Option<Duration>,
    pub every: Option<Duration>,
    pub colour: bool,
    /// What was wrong with the variables that were ignored.
    pub problems: Vec<String>,
    /// Why the thread that `signals` and `every` need could not be started in this process.
    pub thread_failure: Lock<Option<io::Error>>,
}

impl Settings {
    /// Reads the variables. It allocates only for those that are set.
    pub fn from_environment() -> Settings {
        let mut problems: Vec<String> = Vec::new();
        let format = parsed(
            "VPROF_FORMAT",
            format,
            "table, classic, csv, json, prometheus or none",
            &mut problems,
        );
        let signals = parsed("VPROF_SIGNALS", switch, "1 or 0", &mut problems);
        let [signals_delay, every] = ["VPROF_SIGNALS_DELAY", "VPROF_EVERY"].map(|name| {
            let wanted = "a time of 1ms or more with its unit, such as 500ms, 5s or 2m";
            parsed(name, period, wanted, &mut problems).flatten()
        });
        Settings {
            format: format.flatten(),
            silent: format == Some(None),
            destination: destination(),
            filter: text("VPROF_FILTER"),
            signals: signals == Some(true),
            signals_delay,
            every,
            colour: env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
            problems,
            thread_failure: Lock::new(None),
        }
    }

    /// Why the settings that need a thread are not in force.
    pub fn thread_problem(&self) -> Option<String> {
        let described = |error| format!("VPROF_SIGNALS or VPROF_EVERY cannot be followed: {error}");
        self.thread_failure.hold().as_ref().map(described)
    }
}

/// The variable without spaces around it, unless that leaves nothing.
fn text(name: &str) -> Option<String> {
    Some(inherited::variable(name)?.to_string_lossy().trim().to_owned())
        .filter(|text| !text.is_empty())
}

fn parsed<T>(
    name: &str,
    parse: fn(&str) -> Option<T>,
    wanted: &str,
    problems: &mut Vec<String>,
) -> Option<T> {
    let text = text(name)?;
    let value = parse(&text.to_ascii_lowercase());
    if value.is_none() {
        problems.push(format!("{name} is {text:?}, but must be {wanted}"));
    }
    value
}

fn format(text: &str) -> Option<Option<Format>> {
    match text {
        "table" => Some(Some(Format::Table)),
        "classic" => Some(Some(Format::Classic)),
        "csv" => Some(Some(Format::Csv)),
        "json" => Some(Some(Format::Json)),
        "prometheus" => Some(Some(Format::Prometheus)),
        "none" => Some(None),
        _ => None,
    }
}

fn switch(text: &str) -> Option<bool> {
    match text {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

fn period(text: &str) -> Option<Option<Duration>> {
    if switch(text) == Some(false) { Some(None) } else { period::parse(text).map(Some) }
}

fn destination() -> Destination {
    let path = inherited::variable("VPROF_OUT").unwrap_or_default();
    let path =
        path.to_str().map_or_else(|| PathBuf::from(&path), |text| PathBuf::from(text.trim()));
    match path.to_str() {
        Some("" | "/dev/stderr") => Destination::Stream(Stream::Err),
        Some("-" | "/dev/stdout") => Destination::Stream(Stream::Out),
        _ => Destination::Path { base: env::current_dir().unwrap_or_default(), path },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_needs_a_unit_and_a_sensible_size() {
        for (text, millis) in
            [("5s", 5000), ("500ms", 500), ("1.5 s", 1500), ("2 minutes", 120_000), ("1ms", 1)]
        {
            assert_eq!(period(text), Some(Some(Duration::from_millis(millis))), "{text}");
        }
        for text in
            ["5", "0s", "-1s", "s", "nans", "1e400s", "5 parsecs", "99999999999999999999999h"]
        {
            assert_eq!(period(text), None, "{text}");
        }
        assert_eq!(period("off"), Some(None));
    }
}
