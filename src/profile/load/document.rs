//! The objects of a saved profile, and the checks that make them a model.
//!
//! Unknown members are refused, so that nothing is lost in a merge and nothing can nest deeper
//! than the format does.

use serde::Deserialize;

use super::figures::{SavedKeys, SavedSeries};
use super::scalar::{Figure, Whole, Word};
use super::{Checked, require};
use crate::profile::model::{Age, Clock, Model, Naming, Run, Site, Source};
use crate::profile::tree::{Callee, NODE_LIMIT, Node, Tree};
use crate::stats::bound::Bound;
use crate::stats::kind::Kind;
use crate::stats::number::Number;
use crate::stats::recorded::{AuxCounts, Cost, Recorded, Registers};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Document {
    pub format: String,
    pub version: Whole<u32>,
    runs: Vec<SavedRun>,
    sources: Vec<SavedSource>,
    sites: Vec<CheckedSite>,
    tree: Vec<SavedNode>,
    notes: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct SavedRun {
    program: String,
    pid: Whole<u32>,
    time_ms: Whole<u64>,
    #[serde(default)]
    built_ms: Whole<u64>,
    clock: Option<SavedClock>,
    allocations: bool,
    #[serde(default)]
    panic_frames: Vec<String>,
    #[serde(default)]
    earlier: Whole<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct SavedClock {
    name: String,
    overhead_ns: Whole<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct SavedSource {
    package: String,
    path: String,
    fingerprint: Option<String>,
    last_run: Option<SavedAge>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct SavedAge {
    built_ms: Whole<u64>,
    time_ms: Whole<u64>,
}

/// Declares `SavedSite`, whose members after the semicolon are left out where zero or empty.
macro_rules! saved_site {
    ($($needed:ident: $needed_type:ty),*; $($optional:ident: $optional_type:ty),*; $($counter:ident)*) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, expecting = "an object")]
        struct SavedSite {
            $($needed: $needed_type,)*
            $(#[serde(default)] $optional: $optional_type,)*
            $(#[serde(default)] $counter: Whole<u64>,)*
        }

        impl SavedSite {
            fn auxiliary(&self) -> AuxCounts {
                AuxCounts([$(self.$counter.0),*])
            }
        }
    };
}
saved_site! {
    kind: Word<Kind>, name: String, naming: Word<Naming>, module: String, source: Whole<usize>,
    line: Whole<u32>, column: Whole<u32>;

    block: Whole<u32>, ordinal: Whole<u32>, bounds: Vec<Figure>, count: Whole<u64>,
    total_ns: Whole<u64>, self_ns: Whole<u64>, allocs: Whole<u64>, bytes: Whole<u64>,
    series: Vec<SavedSeries>, keys: Vec<SavedKeys>, ivar: Vec<Whole<i32>>, i64var: Vec<Whole<i64>>,
    dvar: Vec<Figure>;

    // In the order of `AuxCounter::ALL`.
    clamped nan infinity negative_infinity hooks_skipped unended unbegun created started finished
    waiting_ns suspended suspended_ns
}

/// A site is checked as soon as it is read, so that its saved form is never held for long.
#[derive(Deserialize)]
#[serde(try_from = "SavedSite")]
struct CheckedSite(Site);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct SavedNode {
    parent: Option<Whole<usize>>,
    site: Option<Whole<usize>>,
    recursion: Option<Whole<usize>>,
    calls: Whole<u64>,
    #[serde(default)]
    self_ns: Whole<u64>,
    #[serde(default)]
    allocs: Whole<u64>,
    #[serde(default)]
    bytes: Whole<u64>,
}

impl Document {
    pub fn check(self) -> Checked<Model> {
        let sites: Vec<Site> = self.sites.into_iter().map(|site| site.0).collect();
        let placed = sites.iter().all(|site| site.source < self.sources.len());
        require(placed, "a site's `source` is not in `sources`")?;
        Ok(Model {
            runs: self.runs.into_iter().map(run).collect(),
            sources: self.sources.into_iter().map(source).collect::<Checked<_>>()?,
            tree: tree(&self.tree, &sites)?,
            sites,
            notes: self.notes,
        })
    }
}

fn run(saved: SavedRun) -> Run {
    let clock = |clock: SavedClock| Clock { name: clock.name, overhead_nanos: clock.overhead_ns.0 };
    Run {
        program: saved.program,
        pid: saved.pid.0,
        time_ms: saved.time_ms.0,
        built_ms: saved.built_ms.0,
        clock: saved.clock.map(clock),
        allocations: saved.allocations,
        panic_frames: saved.panic_frames,
        earlier: saved.earlier.0,
    }
}

fn source(saved: SavedSource) -> Checked<Source> {
    let fingerprint = saved.fingerprint.map(|digits| u128::from_str_radix(&digits, 16));
    Ok(Source {
        package: saved.package,
        path: saved.path,
        fingerprint: fingerprint.transpose().or(Err("a `fingerprint` is not 128 bits in hex"))?,
        age: saved.last_run.map(|run| Age { built_ms: run.built_ms.0, time_ms: run.time_ms.0 }),
    })
}

impl TryFrom<SavedSite> for CheckedSite {
    type Error = String;

    fn try_from(saved: SavedSite) -> Result<CheckedSite, String> {
        // The parser adds a position, but by then it has moved on past the site.
        let (line, kind) = (saved.line.0, saved.kind.0.word());
        let named = |rule| format!("{rule}, in the {kind} site with `line` {line}, which ends");
        site(saved).map(CheckedSite).map_err(named)
    }
}

fn site(saved: SavedSite) -> Checked<Site> {
    let (kind, auxiliary) = (saved.kind.0, saved.auxiliary());
    let bounds: Vec<Number> = saved.bounds.iter().map(|bound| bound.0).collect();
    let mut previous = None;
    let rising = |&number| Bound::new(number).follows(previous.replace(Bound::new(number)));
    require(bounds.iter().all(rising), "`bounds` are not finite and strictly rising")?;

    let of_histogram = (kind == Kind::Histogram).then_some(&bounds[..]);
    let series = saved.series.into_iter().map(|series| series.check(of_histogram));
    let recorded = Recorded {
        count: saved.count.0,
        total_nanos: saved.total_ns.0,
        own: Cost { nanos: saved.self_ns.0, allocs: saved.allocs.0, bytes: saved.bytes.0 },
        series: series.collect::<Checked<_>>()?,
        keys: saved.keys.into_iter().map(SavedKeys::check).collect::<Checked<_>>()?,
        auxiliary,
        registers: Registers {
            ivar: saved.ivar.into_iter().map(|register| register.0).collect(),
            i64var: saved.i64var.into_iter().map(|register| register.0).collect(),
            dvar: saved.dvar.into_iter().map(|register| register.0.as_f64()).collect(),
        },
    };
    let site = Site {
        kind,
        name: saved.name,
        naming: saved.naming.0,
        module: saved.module,
        source: saved.source.0,
        line: saved.line.0,
        column: saved.column.0,
        block: saved.block.0,
        ordinal: saved.ordinal.0,
        bounds,
        recorded,
    };
    suits_its_kind(&site)?;
    Ok(site)
}

fn suits_its_kind(site: &Site) -> Checked<()> {
    use Kind::{Block, Calls, Histogram, Key, Time, Value};
    let Recorded { count, total_nanos, own, series, keys, .. } = &site.recorded;
    let only = |kinds: &[Kind], absent: bool, or| require(absent || kinds.contains(&site.kind), or);
    only(&[Histogram], site.bounds.is_empty(), "only a histogram has `bounds`")?;
    only(&[Value, Histogram], series.is_empty(), "only a value or a histogram has `series`")?;
    only(&[Key], keys.is_empty(), "only a site of the kind `key` has `keys`")?;
    only(&[Block], site.block == 0, "only a block has a `block` number")?;
    only(&[Calls, Time, Block], *count == 0, "only a function or a block has a `count` itself")?;
    let untimed = *total_nanos == 0 && *own == Cost::default();
    only(&[Time], untimed, "only a site of the kind `time` has times and allocations")?;
    let rising =
        series.is_sorted_by(|a, b| a.unit < b.unit) && keys.is_sorted_by(|a, b| a.unit < b.unit);
    require(rising, "the units of a site repeat or are out of order")
}

fn tree(saved: &[SavedNode], sites: &[Site]) -> Checked<Tree> {
    let named = saved.iter().filter(|node| node.site.or(node.recursion).is_some()).count();
    require(named <= NODE_LIMIT, "`tree` has more than 65,536 nodes")?;
    let timed = |Whole(index): Whole<usize>| match sites.get(index) {
        Some(site) if site.kind == Kind::Time => Ok(index),
        _ => Err("a node of `tree` does not name a site of the kind `time`"),
    };
    let mut tree = Tree::default();
    for (at, node) in saved.iter().enumerate() {
        let parent = node.parent.map(|parent| parent.0);
        if let Some(parent) = parent {
            require(parent < at, "a node of `tree` does not come after its `parent`")?;
            require(saved[parent].site.is_some(), "a `parent` in `tree` has no `site`")?;
        }
        let own = Cost { nanos: node.self_ns.0, allocs: node.allocs.0, bytes: node.bytes.0 };
        let callee = match (node.site, node.recursion) {
            (Some(site), None) => Callee::Function(timed(site)?),
            (None, Some(site)) if own == Cost::default() => Callee::Recursion(timed(site)?),
            (None, None) => Callee::Other,
            _ => return Err("a `recursion` in `tree` has a `site` or a cost"),
        };
        let added = tree.add(Node { parent, callee, calls: node.calls.0, own });
        require(added == at, "a path is in `tree` twice")?;
    }
    Ok(tree)
}
