//! Folded stacks: a line for each path, with the nanoseconds spent at its end.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::call_tree::{CallTree, nanos};
use super::labels::Taken;

/// Bytes in all stacks together.
const SIZE_LIMIT: u64 = 1 << 30;

pub fn write(tree: &CallTree<'_>) -> Result<String, String> {
    tree.check_frames("folded")?;
    let functions = tree.functions(&mut Taken::default(), suit);
    if tree.size_of_stacks(|function| functions[function].name.len() + 1) > SIZE_LIMIT {
        return Err(format!(
            "the folded stacks would pass {} GiB; narrow the profile with --filter, or use pprof",
            SIZE_LIMIT >> 30
        ));
    }
    // Scopes of one name are several nodes, and one stack.
    let mut stacks: BTreeMap<String, u64> = BTreeMap::new();
    for (at, own) in tree.nodes.iter().map(nanos).enumerate().filter(|&(_, own)| own > 0) {
        let mut frames: Vec<&str> = tree.stack(at).map(|at| functions[at].name.as_str()).collect();
        frames.reverse();
        let nanos = stacks.entry(frames.join(";")).or_default();
        *nanos = nanos.saturating_add(own);
    }
    if stacks.is_empty() {
        return Err("folded holds time, and no `#[vprof::time]` function or `tprof!` scope in \
                    this profile took any; pprof and html show their calls"
            .to_owned());
    }
    let mut out = String::new();
    for (stack, nanos) in stacks {
        let _ = writeln!(out, "{stack} {nanos}");
    }
    Ok(out)
}

/// `name` without what a reader would take for syntax.
fn suit(name: String) -> String {
    let mut name = name.replace(';', ":");
    // A number at the end would be read as the first count of a differential graph.
    if let Some((start, last)) = name.rsplit_once(char::is_whitespace)
        && last.chars().all(|letter| letter.is_ascii_digit() || letter == '.')
    {
        name = format!("{start}_{last}");
    }
    // `#` starts a comment, a frame of dashes is a divider, and an ending like `_[k]` is a colour.
    if name.starts_with('#') || name.chars().all(|letter| letter == '-') {
        name.insert(0, '_');
    }
    if matches!(name.as_bytes(), [.., b'_', b'[', _, b']']) {
        name.push('_');
    }
    name
}
