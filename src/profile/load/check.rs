//! The rules that hold between the members of a site, and between sites, sources and the tree.

use super::{Checked, require};
use crate::profile::model::{Model, Site};
use crate::profile::schema::SavedNode;
use crate::profile::tree::{Callee, NODE_LIMIT, Node, Tree};
use crate::stats::bound::Bound;
use crate::stats::kind::Kind;
use crate::stats::recorded::{Cost, Recorded};
use crate::stats::series::{Series, Spread, Unit};

/// Checks a model that has just been read. The error is the rule that it breaks.
pub fn model(model: &Model) -> Result<(), String> {
    for site in &model.sites {
        let placed = require(site.source < model.sources.len(), "`source` is not in `sources`");
        placed.and_then(|()| suits_its_kind(site)).and_then(|()| bounds(site)).map_err(|rule| {
            format!("{rule}, in the {} site with `line` {}", site.kind.word(), site.line)
        })?;
    }
    let untimed = model.runs.iter().filter_map(|run| run.outside).all(|it| it == it.allocations());
    require(untimed, "the `outside` of a run has a time")?;
    let timed = |node: &Node| match node.callee {
        Callee::Function(site) | Callee::Recursion(site) => {
            model.sites.get(site).is_some_and(|site| site.kind == Kind::Time)
        }
        Callee::Other => true,
    };
    let all_timed = model.tree.nodes().iter().all(timed);
    Ok(require(all_timed, "a node of `tree` does not name a site of the kind `time`")?)
}

fn suits_its_kind(site: &Site) -> Checked<()> {
    use Kind::{Block, Calls, Census, Heap, Histogram, Key, Pair, Time, Value};
    let Recorded { count, total_nanos, total_noise, own, series, keys, pairs, .. } = &site.recorded;
    let only = |kinds: &[Kind], absent: bool, or| require(absent || kinds.contains(&site.kind), or);
    only(&[Histogram], site.bounds.is_empty(), "only a histogram has `bounds`")?;
    let rule = "only a value, a histogram, a census or a heap line has `series`";
    only(&[Value, Histogram, Census, Heap], series.is_empty(), rule)?;
    let rule = "only a site of the kind `census` has `census`";
    only(&[Census], site.recorded.census.is_none(), rule)?;
    only(&[Key], keys.is_empty(), "only a site of the kind `key` has `keys`")?;
    only(&[Pair], pairs.is_empty(), "only a site of the kind `pair` has `pairs`")?;
    only(&[Value], site.function.is_empty(), "only a site of the kind `value` has a `function`")?;
    only(&[Block], site.block == 0, "only a block has a `block` number")?;
    let rule = "only a function, a block or a census has a `count` itself";
    only(&[Calls, Time, Block, Census], *count == 0, rule)?;
    let lifetimes = &site.recorded.lifetimes;
    only(&[Heap], lifetimes.is_empty(), "only a site of the kind `heap` has `lifetimes`")?;
    let is_plain = |it: &Series| it.unit == Unit::Plain && matches!(it.spread, Spread::Auto(_));
    let are_sizes = |all: &[Series]| all.len() <= 1 && all.iter().all(is_plain);
    let has_sizes = are_sizes(lifetimes) && (site.kind != Heap || are_sizes(series));
    require(has_sizes, "the sizes and the lifetimes of blocks are each one series of numbers")?;
    let heap = if site.kind == Heap { own.heap } else { Default::default() };
    let blocks = Cost { heap, ..Cost::default() };
    let untimed = *total_nanos == 0 && !total_noise.is_sampled() && *own == blocks;
    only(&[Time], untimed, "only a site of the kind `time` has times and allocations")?;
    let uncounted = site.recorded.calls_without_allocs;
    only(&[Time], uncounted == 0, "only a site of the kind `time` has `calls_without_allocs`")?;
    require(uncounted <= *count, "`calls_without_allocs` is more than `count`")?;
    let rising = series.is_sorted_by(|a, b| a.unit < b.unit)
        && keys.is_sorted_by(|a, b| a.unit < b.unit)
        && pairs.is_sorted_by(|a, b| a.units() < b.units());
    require(rising, "the units of a site repeat or are out of order")
}

/// Checks that the bounds rise, and that each series has the counts that go with them.
fn bounds(site: &Site) -> Checked<()> {
    let mut previous = None;
    let rising = |&number| Bound::new(number).follows(previous.replace(Bound::new(number)));
    require(site.bounds.iter().all(rising), "`bounds` are not finite and strictly rising")?;
    site.recorded.series.iter().try_for_each(|series| match (&series.spread, site.kind) {
        (Spread::Auto(_), Kind::Value | Kind::Census | Kind::Heap) => Ok(()),
        (Spread::Bounded(counts), Kind::Histogram) => require(
            counts.len() == site.bounds.len() + 1,
            "`counts` does not have one more member than `bounds`",
        ),
        _ => Err("a value has only `buckets`, and a histogram only `counts`"),
    })
}

/// The tree of the nodes `saved`. Whether its sites exist is left to [`model`].
pub fn tree(saved: Vec<SavedNode>) -> Checked<Tree> {
    let named = saved.iter().filter(|node| node.site.or(node.recursion).is_some()).count();
    require(named <= NODE_LIMIT, "`tree` has more than 65,536 nodes")?;
    let mut tree = Tree::default();
    for (at, &SavedNode { parent, site, recursion, calls, own }) in saved.iter().enumerate() {
        if let Some(parent) = parent {
            require(parent < at, "a node of `tree` does not come after its `parent`")?;
            require(saved[parent].site.is_some(), "a `parent` in `tree` has no `site`")?;
        }
        let callee = match (site, recursion) {
            (Some(site), None) => Callee::Function(site),
            (None, Some(site)) if own == Cost::default() => Callee::Recursion(site),
            (None, None) => Callee::Other,
            _ => return Err("a `recursion` in `tree` has a `site` or a cost"),
        };
        require(tree.add(Node { parent, callee, calls, own }) == at, "a path is in `tree` twice")?;
    }
    Ok(tree)
}
