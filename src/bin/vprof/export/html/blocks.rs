//! What blocks add up to: those of a function, of a file and of the whole page.

use std::collections::HashMap;

use serde_json::{Value, json};
use vprof::__cli::figure::{count, counted, share};
use vprof::{Entry, Kind};

/// Some blocks.
#[derive(Clone, Copy, Default)]
pub struct Blocks {
    number: u64,
    run: u64,
    pub executions: u64,
}

impl Blocks {
    /// The blocks among `probes`, for each value of `group`.
    pub fn by<'a, K: Eq + std::hash::Hash>(
        probes: &[&'a Entry],
        group: impl Fn(&'a Entry) -> K,
    ) -> HashMap<K, Blocks> {
        let mut groups: HashMap<K, Blocks> = HashMap::new();
        for &block in probes.iter().filter(|probe| probe.kind() == Kind::Block) {
            let sum = groups.entry(group(block)).or_default();
            sum.number += 1;
            sum.run += u64::from(block.count() > 0);
            sum.executions = sum.executions.saturating_add(block.count());
        }
        groups
    }

    /// The share that ran, as a reading, and a sentence on them.
    pub fn to_json(self) -> Value {
        let (run, all) = (count(self.run), counted(self.number, "block"));
        let (share, executions) =
            (share(self.run, self.number), counted(self.executions, "execution"));
        json!({
            "text": format!("{run} of {all} ran ({share}), {executions}"),
            "run": [self.run as f64 / self.number as f64, share],
        })
    }
}
