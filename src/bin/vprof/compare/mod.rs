//! What `diff` and `check` share: loading two profiles, pairing their probes, comparing their
//! figures, and writing the result as a table, markdown or csv.

pub mod difference;
pub mod growth;
pub mod listing;
mod markdown;
pub mod pairing;

use std::path::{Path, PathBuf};

use vprof::__cli::extension::FileType;
use vprof::__cli::figure::Whole;
use vprof::__cli::{self, builds, remarks};
use vprof::{Format, Profile};

use crate::input;
use crate::output::{Output, warn};
use listing::{Listing, Sentence};

/// How and where a comparison is written.
#[derive(clap::Args)]
pub struct Destination {
    /// By default the one that FILE's extension names, or else the table. Markdown suits a comment
    /// on a pull request
    #[arg(long, value_name = "F", ignore_case = true)]
    format: Option<ListingFormat>,
    /// Write to this file, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ListingFormat {
    Table,
    #[value(alias = "md")]
    Markdown,
    Csv,
}

impl Destination {
    /// Refuses an output that cannot be written, or that is one of the `inputs`.
    pub fn check<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), String> {
        match inputs.into_iter().find(|path| self.output().replaces(path)) {
            Some(input) => Err(format!("the output would replace {}", input.display())),
            None => self.output().check(),
        }
    }

    /// Writes the `listing` for people, or the rows of `csv`, whichever the format asks for.
    ///
    /// The `notes` go to standard error. Markdown has them too, since it is read far from any log.
    pub fn write(
        &self,
        notes: &[Sentence],
        listing: impl FnOnce() -> Listing,
        csv: impl FnOnce() -> Vec<Vec<String>>,
    ) -> Result<(), String> {
        let format = self.format.unwrap_or_else(|| {
            match self.output.as_deref().and_then(|path| Some((path, FileType::of(path)?))) {
                None => ListingFormat::Table,
                Some((_, FileType::Markdown)) => ListingFormat::Markdown,
                Some((_, FileType::Rendered(Format::Csv))) => ListingFormat::Csv,
                Some((path, _)) => {
                    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
                    let extension = extension.display();
                    warn(&format!(
                        "the output is the text table, not {extension}; try .md or .csv"
                    ));
                    ListingFormat::Table
                }
            }
        });
        notes.iter().for_each(|note| warn(&note.text()));
        let text = match format {
            ListingFormat::Table => listing().table(self.output().page()),
            ListingFormat::Markdown => markdown::write(&listing(), notes),
            ListingFormat::Csv => csv().iter().map(|row| row.join(",") + "\n").collect(),
        };
        self.output().write(text.as_bytes())
    }

    fn output(&self) -> Output<'_> {
        Output::new(self.output.as_deref())
    }
}

/// A profile that is compared, and the path that it came from.
pub struct Input<'a> {
    pub path: &'a Path,
    pub profile: Profile,
}

impl<'a> Input<'a> {
    pub fn load(path: &'a Path) -> Result<Input<'a>, String> {
        Ok(Input { path, profile: input::profile(&[path.to_owned()])? })
    }
}

/// What qualifies the figures of `inputs`, each by itself and side by side.
pub fn notes(inputs: &[&Input<'_>]) -> Vec<Sentence> {
    let any_has_outside = inputs.iter().any(|it| Whole::of(&it.profile).outside().is_some());
    let mut notes: Vec<Sentence> = Vec::new();
    for Input { path, profile } in inputs {
        let model = __cli::model(profile);
        let about = || Sentence::default().quoted(path.display().to_string()).words(": ");
        notes.extend(model.notes.iter().map(|note| about().quoted(note)));
        let window = remarks::window(model).map(|window| match model.window_length() {
            Some(_) => format!("{window}; counts and sums are those of that time alone"),
            None => window,
        });
        let timed_only = (any_has_outside && Whole::of(profile).lacks_outside()).then(|| {
            "it lacks the allocations outside timed functions, so the totals of both sides leave \
             them out"
                .to_owned()
        });
        let own = [window, remarks::partial_allocations(model), timed_only];
        notes.extend(own.into_iter().flatten().map(|note| about().words(note)));
    }
    if let [old, new] = inputs
        && let Some([was, is]) = builds::unlike([old, new].map(|it| __cli::model(&it.profile)))
    {
        let path = |input: &Input<'_>| input.path.display().to_string();
        let note =
            Sentence::new("the builds differ, which alone can change times and allocations: ");
        let note = note.quoted(path(old)).words(" was built ").quoted(was).words(", and ");
        notes.insert(0, note.quoted(path(new)).words(" ").quoted(is));
    }
    notes
}
