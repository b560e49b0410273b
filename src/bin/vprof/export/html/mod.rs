//! The report as one web page, which asks the network for nothing.
//!
//! The page is the profile as JSON (`data`), and the styles and scripts that draw it.

mod bins;
mod blocks;
mod census;
mod data;
mod files;
mod heap;
mod json;
mod notes;
mod probe;
mod readings;
mod tree;

use vprof::Profile;

use crate::source::SourceRoot;

const STYLE: &str = concat!(
    include_str!("style/page.css"),
    include_str!("style/grid.css"),
    include_str!("style/probes.css"),
    include_str!("style/calls.css"),
    include_str!("style/census.css"),
    include_str!("style/heap.css"),
    include_str!("style/source.css"),
);

/// The files share one scope. `start.js` runs the others, so it comes last.
const SCRIPT: &str = concat!(
    include_str!("script/figures.js"),
    include_str!("script/elements.js"),
    include_str!("script/address.js"),
    include_str!("script/columns.js"),
    include_str!("script/grid.js"),
    include_str!("script/charts.js"),
    include_str!("script/tables.js"),
    include_str!("script/keys.js"),
    include_str!("script/details.js"),
    include_str!("script/kinds.js"),
    include_str!("script/probes.js"),
    include_str!("script/tree.js"),
    include_str!("script/flame.js"),
    include_str!("script/calls.js"),
    include_str!("script/census.js"),
    include_str!("script/heap.js"),
    include_str!("script/source.js"),
    include_str!("script/notes.js"),
    include_str!("script/start.js"),
);

pub fn write(profile: &Profile, focus: Option<&str>, root: &SourceRoot) -> Result<String, String> {
    let shown = data::Shown::new(profile, focus);
    if shown.probes.is_empty() && profile.peak_bytes().is_none() {
        return Err("html needs a probe of any kind, such as `vprof!` or `#[vprof::time]`, and \
                    this profile has none"
            .to_owned());
    }
    // Inside a script element only `<` can begin markup, and in JSON it can only be in a string.
    let data = data::of(&shown, root).to_string().replace('<', "\\u003c");
    Ok(format!(include_str!("page.html"), style = STYLE, data = data, script = SCRIPT))
}
