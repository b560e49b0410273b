//! The source files that the page holds.

use std::collections::HashMap;

use serde_json::{Value, json};
use vprof::__cli::{self, Model, Site, text};

use super::blocks::Blocks;
use super::json::object;
use crate::source::{SourceProblem, SourceRoot};

/// For each of a profile's sources, its lines or why they are not known, if the page shows it.
pub struct Files(Vec<Option<Result<Vec<String>, SourceProblem>>>);

impl Files {
    /// Reads only the files of `sites`, so that a filter also narrows what is shared.
    pub fn read(model: &Model, sites: impl Iterator<Item = usize>, root: &SourceRoot) -> Files {
        let lines =
            |code: String| code.trim_start_matches('\u{feff}').lines().map(Into::into).collect();
        let mut files = Vec::from_iter(model.sources.iter().map(|_| None));
        for source in sites.map(|site| model.sites[site].source) {
            files[source].get_or_insert_with(|| root.read(model, source).map(lines));
        }
        Files(files)
    }

    /// Where `site` starts in its line as the page has it, in the UTF-16 units of JavaScript.
    pub fn offset(&self, site: &Site) -> Option<usize> {
        let lines = self.0[site.source].as_ref()?.as_ref().ok()?;
        let line = lines.get((site.line as usize).checked_sub(1)?)?;
        let before = String::from_iter(line.chars().take(site.column.saturating_sub(1) as usize));
        Some(visible(&before).encode_utf16().count())
    }

    /// Each file, with the sum of its `blocks`.
    pub fn to_json(&self, model: &Model, blocks: &HashMap<usize, Blocks>) -> Value {
        let file = |(at, source): (usize, &__cli::Source)| {
            let contents = match &self.0[at] {
                None => return json!({}),
                Some(Ok(lines)) => ("lines", lines.iter().map(|line| visible(line)).collect()),
                Some(Err(problem)) => {
                    ("problem", text::safe(&SourceProblem::to_string(problem)).into())
                }
            };
            let path = text::safe(&__cli::file_path::shown(&source.path)).into();
            let blocks = ("blocks", blocks.get(&at).map(|blocks| blocks.to_json()).into());
            object([
                ("path", path),
                ("package", text::safe(&source.package).into()),
                contents,
                blocks,
            ])
        };
        model.sources.iter().enumerate().map(file).collect()
    }
}

fn visible(code: &str) -> String {
    text::escape(code, |letter| letter != '\t' && text::is_unsafe(letter)).into()
}
