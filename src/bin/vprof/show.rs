//! `vprof show`: a profile in any format.

use std::collections::HashSet;
use std::path::PathBuf;

use clap::ValueEnum;
use vprof::__cli::extension::{Export, FileType};
use vprof::__cli::figure::Figure;
use vprof::__cli::{self, Focus, Requester, Sort};
use vprof::{Format, Profile};

use crate::export;
use crate::filter::{self, Filter};
use crate::input;
use crate::output::{Output, warn};
use crate::source::{self, SourceRoot};

pub const EXAMPLES: &str = "\
Examples:
  vprof show profile.json
  vprof show profiles/ --filter 'app::parser::*,-*::new' --limit 100
  vprof show profile.json --sort total --top 10
  vprof show profile.json --focus '*Parser::parse'
  vprof show profile.json --format csv --by-site
  vprof show later.json --since earlier.json
  vprof show profile.json -o report.html";

#[derive(clap::Args)]
pub struct Arguments {
    /// Saved profiles, or folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Show only what happened after this older profile of the same process
    #[arg(long, value_name = "EARLIER")]
    since: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

/// What to show of a profile, how and where.
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    filter: Filter,
    /// Show only the functions that match, with their callers and callees. Shares stay those of the
    /// whole profile
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    focus: Option<String>,
    /// Sort each list of probes or keys by name, or by a figure, largest first: count, total, self,
    /// mean, max, p99, allocs, bytes or any other that `check` takes
    #[arg(long, value_name = "BY", value_parser = sort)]
    sort: Option<Sort>,
    /// Show the first N of each list of probes or keys
    #[arg(long, value_name = "N", value_parser = top)]
    top: Option<usize>,
    /// The least count to list, not a top N: what was hit fewer than N times is left out. 0 lists
    /// everything
    #[arg(long, value_name = "N", value_parser = count)]
    limit: Option<u64>,
    /// Name the functions that were never called
    #[arg(long)]
    uncalled: bool,
    /// Show each site of a named event by itself
    #[arg(long)]
    by_site: bool,
    /// A folder that contains the program's packages, for html and lcov
    #[arg(long, value_name = "DIR", default_value = ".", value_parser = source::root)]
    pub source_root: SourceRoot,
    /// By default the one that FILE's extension names, or else the table
    #[arg(long, value_name = "F", ignore_case = true)]
    format: Option<ReportFormat>,
    /// Write to this file, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ReportFormat {
    Table,
    Classic,
    Csv,
    Json,
    Prometheus,
    Html,
    Callgrind,
    Folded,
    Pprof,
    Lcov,
}

impl ReportFormat {
    /// What it writes. The extension of a file chooses the format that writes its type.
    fn file_type(self) -> FileType {
        match self {
            ReportFormat::Table => FileType::Rendered(Format::Table),
            ReportFormat::Classic => FileType::Rendered(Format::Classic),
            ReportFormat::Csv => FileType::Rendered(Format::Csv),
            ReportFormat::Json => FileType::Rendered(Format::Json),
            ReportFormat::Prometheus => FileType::Rendered(Format::Prometheus),
            ReportFormat::Html => FileType::Exported(Export::Html),
            ReportFormat::Callgrind => FileType::Exported(Export::Callgrind),
            ReportFormat::Folded => FileType::Exported(Export::Folded),
            ReportFormat::Pprof => FileType::Exported(Export::Pprof),
            ReportFormat::Lcov => FileType::Exported(Export::Lcov),
        }
    }

    /// Whether the format lists probes in an order that a reader sees.
    fn has_lists(self) -> bool {
        matches!(self, ReportFormat::Table | ReportFormat::Classic | ReportFormat::Csv)
    }
}

pub fn show(arguments: &Arguments) -> Result<(), String> {
    let Arguments { paths, since, options } = arguments;
    options.check()?;
    // Only a whole profile in json has all that its input had.
    if (options.format() != ReportFormat::Json || since.is_some())
        && let Some(input) = paths.iter().chain(since).find(|path| options.output().replaces(path))
    {
        return Err(format!("the report would replace its own profile, {}", input.display()));
    }
    let mut profile = input::profile(paths)?;
    if let Some(earlier) = since {
        profile = __cli::since(&profile, &input::profile(std::slice::from_ref(earlier))?)
            .map_err(|why| format!("cannot subtract {}: {why}", earlier.display()))?;
    }
    options.write(profile)
}

/// The value of `--limit`, which may be grouped as the reports group their counts.
fn count(typed: &str) -> Result<u64, &'static str> {
    typed.trim().replace([',', '_'], "").parse().or(Err("expected a count, such as 0 or 1000"))
}

/// The value of `--sort`.
fn sort(typed: &str) -> Result<Sort, String> {
    if typed.trim().eq_ignore_ascii_case("name") {
        return Ok(Sort::Name);
    }
    Ok(Sort::By(match Figure::parse(typed).map_err(|fault| format!("{fault}, or else name"))? {
        // These head the column of counts, and so stand for the count in every list.
        Figure::Calls | Figure::Hits => Figure::Count,
        figure => figure,
    }))
}

/// The value of `--top`.
pub fn top(typed: &str) -> Result<usize, &'static str> {
    let top = count(typed).ok().filter(|&top| top > 0).ok_or("expected 1 or more, such as 10")?;
    Ok(top.try_into().unwrap_or(usize::MAX))
}

impl Options {
    /// Refuses what is sure to fail, before any work is done for it.
    pub fn check(&self) -> Result<(), String> {
        if self.format() == ReportFormat::Pprof && self.output().is_terminal() {
            return Err("pprof is a binary format; give -o FILE or redirect the output".to_owned());
        }
        self.output().check()
    }

    /// Writes the report on `profile`.
    pub fn write(&self, profile: Profile) -> Result<(), String> {
        let (format, output) = (self.format(), self.output());
        if format != ReportFormat::Table {
            input::warn_of_notes(&profile);
        }
        let profile = self.narrow(profile);
        if format == ReportFormat::Table && self.format.is_none() {
            output.warn_if_misleading();
        }
        if !format.has_lists() && (self.sort.is_some() || self.top.is_some()) {
            warn("--sort and --top were left unused: they apply to table, classic and csv");
        }
        let options = __cli::Options {
            copy: None,
            colour: output.has_colour(),
            width: output.width(),
            limit: self.limit,
            sort: self.sort,
            top: self.top,
            focus: self.focus.clone(),
            uncalled: self.uncalled,
            requester: Requester::Command,
            dated: false,
        };
        output.write(&match format.file_type() {
            FileType::Exported(export) => {
                export::write(export, &profile, self.focus.as_deref(), &self.source_root)?
            }
            FileType::Rendered(format) => __cli::render(&profile, format, &options).into_bytes(),
            other => unreachable!("no format writes {other:?}"),
        })
    }

    fn narrow(&self, mut profile: Profile) -> Profile {
        let grouped = |profile: Profile| if self.by_site { profile.by_site() } else { profile };
        let unmatched = self.filter.unmatched(&[&profile]);
        profile = self.filter.apply(profile);
        let unfocused = self.focus.as_ref().and_then(|focus| filter::unmatched(focus, &[&profile]));
        for note in unmatched.into_iter().chain(unfocused.map(|it| format!("--focus: {it}"))) {
            if self.format() == ReportFormat::Table {
                let mut model = __cli::model(&profile).clone();
                model.notes.push(note);
                profile = __cli::profile(model);
            } else {
                warn(&note);
            }
        }
        // The table and the page apply the focus themselves, since their shares need the whole.
        if let Some(pattern) = &self.focus
            && !matches!(self.format(), ReportFormat::Table | ReportFormat::Html)
        {
            let model = __cli::model(&profile);
            profile = __cli::profile(Focus::new(model, pattern).narrow(model));
        }
        profile = grouped(profile);
        match self.limit {
            // The other formats have no lists to shorten, so they lose the probes themselves.
            Some(limit) if !self.format().has_lists() => grouped(reaching(&profile, limit)),
            _ => profile,
        }
    }

    fn output(&self) -> Output<'_> {
        Output::new(self.output.as_deref())
    }

    fn format(&self) -> ReportFormat {
        let named = self.output.as_deref().and_then(FileType::of);
        let mut formats = ReportFormat::value_variants().iter().copied();
        let implied = formats.find(|format| Some(format.file_type()) == named);
        self.format.or(implied).unwrap_or(ReportFormat::Table)
    }
}

/// The probes of `profile` that have a count of `limit` or more.
fn reaching(profile: &Profile, limit: u64) -> Profile {
    let probes = profile.iter().filter(|entry| entry.count() >= limit);
    let kept: HashSet<usize> =
        probes.flat_map(|entry| &__cli::data(entry).places).map(|place| place.site).collect();
    let mut sites = 0..;
    let keep = |_: &_| sites.next().is_some_and(|site| kept.contains(&site));
    __cli::profile(__cli::model(profile).retaining(keep))
}
