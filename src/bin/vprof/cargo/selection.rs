//! Which functions the patterns choose, and for which attributes.

use std::borrow::Cow;

use vprof::__cli::{self, Subject};

use super::Arguments;
use super::crates::Crate;
use super::outline::Function;
use super::short_functions::ShortFunctions;
use crate::near_names;
use crate::workspace::{Package, Target, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Attribute {
    Time,
    Exact,
    Calls,
    Blocks,
    Values,
}

impl Attribute {
    const ALL: [Attribute; 5] =
        [Attribute::Time, Attribute::Exact, Attribute::Calls, Attribute::Blocks, Attribute::Values];

    /// The name of the attribute in the source.
    pub fn name(self) -> &'static str {
        if self == Attribute::Exact { "time" } else { self.option() }
    }

    fn option(self) -> &'static str {
        match self {
            Attribute::Time => "time",
            Attribute::Exact => "exact",
            Attribute::Calls => "calls",
            Attribute::Blocks => "blocks",
            Attribute::Values => "values",
        }
    }
}

/// One glob of one option's pattern.
pub struct Glob {
    attribute: Attribute,
    /// Without the `-` of a glob that excludes.
    text: String,
    pub excludes: bool,
}

pub struct Selection {
    pub globs: Vec<Glob>,
    /// Whether every chosen function is timed as well, since only timed ones count allocations.
    times_all_chosen: bool,
    short: ShortFunctions,
}

impl Selection {
    pub fn new(arguments: &Arguments) -> Result<Selection, String> {
        let Arguments { time, exact, calls, blocks, values, probe, skip_short, .. } = arguments;
        let allocs = arguments.allocs || arguments.heap;
        let mut globs = Vec::new();
        for (attribute, patterns) in
            Attribute::ALL.into_iter().zip([time, exact, calls, blocks, values])
        {
            if patterns.iter().any(|pattern| __cli::globs(pattern).next().is_none()) {
                return Err(format!("--{} has an empty pattern; '*' is all", attribute.option()));
            }
            let typed = patterns.iter().flat_map(|pattern| __cli::globs(pattern));
            let own = Vec::from_iter(typed.map(|glob| Glob::new(attribute, glob)));
            // A pattern that only excludes chooses everything else.
            if !own.is_empty() && own.iter().all(|glob| glob.excludes) {
                globs.push(Glob::new(attribute, "*"));
            }
            globs.extend(own);
        }
        if globs.is_empty() && (probe.is_empty() || allocs) {
            globs.push(Glob::new(Attribute::Time, "*"));
        }
        if skip_short.is_some() && !allocs && globs.iter().all(|g| g.attribute != Attribute::Time) {
            return Err("--skip-short applies to --time, and nothing is timed".to_owned());
        }
        let short =
            skip_short.as_deref().map(ShortFunctions::load).transpose()?.unwrap_or_default();
        Ok(Selection { globs, times_all_chosen: allocs && time.is_empty(), short })
    }

    /// Whether a glob starts with the name of this crate, and so reaches it as a dependency too.
    pub fn names(&self, package: &Package, target: &Target) -> bool {
        self.globs.iter().any(|glob| glob.names(package, target))
    }

    /// Whether the options may choose a function in the file of `krate` that has these `names`, and
    /// whose module is not known.
    pub fn may_reach(&self, krate: &Crate, names: &[String], crates: &[Crate]) -> bool {
        let names_any = |glob: &Glob| crates.iter().any(|it| glob.names(it.package, it.target));
        let unknown = format!("{}::", krate.target.crate_name());
        let is_excluded = |attribute: Attribute| {
            let mut own =
                self.globs.iter().filter(|glob| glob.excludes && glob.attribute == attribute);
            own.any(|glob| glob.matches_in(krate, &unknown, &unknown, names))
        };
        self.globs.iter().filter(|glob| !glob.excludes && !is_excluded(glob.attribute)).any(
            |glob| glob.names(krate.package, krate.target) || (krate.is_member && !names_any(glob)),
        )
    }

    /// The options to add so that no function of `krate` is chosen.
    pub fn leaving_out(&self, krate: &Crate) -> String {
        let is_used = |attribute: &Attribute| {
            let mut own =
                self.globs.iter().filter(|glob| glob.attribute == *attribute && !glob.excludes);
            own.any(|glob| krate.outline.functions.iter().any(|it| glob.matches(krate, it)))
        };
        let option =
            |it: Attribute| format!("--{} '-{}::*'", it.option(), krate.target.crate_name());
        Vec::from_iter(Attribute::ALL.into_iter().filter(is_used).map(option)).join(" ")
    }

    /// The attributes that the options ask for on `function`.
    pub fn attributes(&self, krate: &Crate, function: &Function) -> Vec<Attribute> {
        let mut chosen = self.by_patterns(krate, function);
        chosen.retain(|&attribute| attribute != Attribute::Time || !self.short.contains(function));
        chosen
    }

    /// Whether `function` would be timed but for `--skip-short`.
    pub fn skips(&self, krate: &Crate, function: &Function) -> bool {
        self.short.contains(function)
            && self.by_patterns(krate, function).contains(&Attribute::Time)
    }

    fn by_patterns(&self, krate: &Crate, function: &Function) -> Vec<Attribute> {
        let matching = Vec::from_iter(self.globs.iter().filter(|g| g.matches(krate, function)));
        let is_chosen = |&attribute: &Attribute| {
            let mut own = matching.iter().filter(|glob| glob.attribute == attribute).peekable();
            own.peek().is_some() && own.all(|glob| !glob.excludes)
        };
        let mut chosen = Vec::from_iter(Attribute::ALL.into_iter().filter(is_chosen));
        if self.times_all_chosen && chosen.first().is_some_and(|&first| first != Attribute::Time) {
            chosen.insert(0, Attribute::Time);
        }
        if chosen.contains(&Attribute::Exact) {
            chosen.retain(|&attribute| attribute != Attribute::Time);
        }
        chosen
    }

    /// Refuses a glob that matches no function, or none that can be probed.
    pub fn check(&self, workspace: &Workspace, crates: &[Crate]) -> Result<(), String> {
        for glob in &self.globs {
            let matched = Vec::from_iter(glob.matched(crates));
            let can_probe = matched.iter().any(|(_, function)| function.attribute_at.is_ok());
            match matched.first().map(|&(krate, first)| (krate, first, first.attribute_at)) {
                None => {
                    return Err(format!(
                        "{glob} matches no function{}",
                        glob.advice(workspace, crates)
                    ));
                }
                Some((krate, first, Err(obstacle))) if !can_probe && !glob.excludes => {
                    let place = format!("{}:{}", krate.file(first), first.line);
                    let (name, what) = (&first.name, obstacle.noun(1));
                    return Err(format!(
                        "{glob} matches only what cannot be probed: {name} ({place}) is a {what}"
                    ));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }
}

impl Glob {
    fn new(attribute: Attribute, typed: &str) -> Glob {
        let excluding = typed.strip_prefix('-').map(str::trim_start);
        let text = excluding.unwrap_or(typed);
        // A report has `r#` in the path of a module, and not always in that of a function.
        Glob { attribute, text: text.replace("r#", ""), excludes: excluding.is_some() }
    }

    /// The text before the first separator or star.
    fn first_name(&self) -> &str {
        self.text.split([':', '/', '\\', '*']).next().unwrap_or_default()
    }

    fn names(&self, package: &Package, target: &Target) -> bool {
        let is_same = |name: &String| name.replace('-', "_") == self.first_name().replace('-', "_");
        is_same(&target.crate_name()) || package.labels().iter().any(is_same)
    }

    /// The glob as it applies to `krate`. People know a crate by the name of its package, which may
    /// have hyphens, or be another name altogether.
    fn text_for(&self, krate: &Crate) -> Cow<'_, str> {
        match self.text.split_once("::") {
            Some((first, rest))
                if first == self.first_name() && self.names(krate.package, krate.target) =>
            {
                let is_library = krate.target.is_library();
                let name =
                    if is_library { krate.target.crate_name() } else { first.replace('-', "_") };
                format!("{name}::{rest}").into()
            }
            _ => self.text.as_str().into(),
        }
    }

    fn matches(&self, krate: &Crate, function: &Function) -> bool {
        self.matches_in(krate, &function.name, &function.module, krate.file_names(function))
    }

    fn matches_in(&self, krate: &Crate, name: &str, module: &str, files: &[String]) -> bool {
        let text = self.text_for(krate);
        let matches =
            |file: &String| __cli::matches(&text, Subject { name, function: None, module, file });
        // Any other glob sees a file as the report's own patterns do.
        if self.names(krate.package, krate.target) {
            files.iter().any(matches)
        } else {
            (krate.is_member || self.excludes) && matches(&files[0])
        }
    }

    /// The functions of `crates` that it matches.
    pub fn matched<'a>(
        &self,
        crates: &'a [Crate],
    ) -> impl Iterator<Item = (&'a Crate<'a>, &'a Function)> {
        functions(crates).filter(|(krate, function)| self.matches(krate, function))
    }

    /// What to add to the message that it matches nothing.
    fn advice(&self, workspace: &Workspace, crates: &[Crate]) -> String {
        let text = &self.text;
        for wider in [format!("*::{text}"), format!("{text}::*"), format!("*{text}*")] {
            let glob = Glob { text: wider, ..*self };
            if glob.matched(crates).next().is_some() {
                return format!(", but '{}' would", glob.text);
            }
        }
        let targets = || workspace.targets().map(|(_, target)| target);
        let first = self.first_name();
        if targets().any(|target| target.is("proc-macro") && target.crate_name() == first) {
            return format!("; {first} is a proc macro, which runs in the compiler");
        }
        let libraries = targets().filter(|target| target.is_library()).map(Target::crate_name);
        let mut known = Vec::from_iter(libraries.map(|library| format!("{library}::*")));
        for (_, Function { name, module, .. }) in functions(crates) {
            let parent = name.rsplit_once("::").map_or(module.as_str(), |(parent, _)| parent);
            known.push(if text.ends_with('*') { format!("{parent}::*") } else { name.clone() });
        }
        let near = near_names::advice(text.trim_start_matches("*::"), known.iter().map(|n| &**n));
        let mut advice = near.map(|near| format!("; {near}")).unwrap_or_default();
        if !crates.iter().any(|krate| self.names(krate.package, krate.target)) {
            advice += " (to reach a dependency, start with the name of its crate)";
        }
        advice
    }
}

impl std::fmt::Display for Glob {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sign = if self.excludes { "-" } else { "" };
        write!(f, "--{} '{sign}{}'", self.attribute.option(), self.text)
    }
}

/// Each function of `crates`, with its crate.
pub fn functions<'a>(crates: &'a [Crate]) -> impl Iterator<Item = (&'a Crate<'a>, &'a Function)> {
    crates.iter().flat_map(|krate| krate.outline.functions.iter().map(move |f| (krate, f)))
}
