//! A profile in the formats that other viewers read.

mod call_tree;
mod callgrind;
mod folded;
mod html;
mod labels;
mod lcov;
mod pprof;
mod protobuf;

use vprof::__cli::extension::Export;
use vprof::Profile;

use crate::source::SourceRoot;
use call_tree::CallTree;

/// The bytes of `profile` as `export`, or why there are none. Only html takes a `focus`.
pub fn write(
    export: Export,
    profile: &Profile,
    focus: Option<&str>,
    root: &SourceRoot,
) -> Result<Vec<u8>, String> {
    match export {
        Export::Html => html::write(profile, focus, root).map(String::into_bytes),
        Export::Callgrind => Ok(callgrind::write(&CallTree::of(profile, "callgrind")?).into()),
        Export::Folded => folded::write(&CallTree::of(profile, "folded")?).map(String::into_bytes),
        Export::Pprof => pprof::write(&CallTree::of(profile, "pprof")?),
        Export::Lcov => lcov::write(profile, root).map(String::into_bytes),
    }
}
