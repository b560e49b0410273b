//! A profile as JSON. Members that would be zero or empty are left out.

use super::json::Json;
use super::model::{Model, Run, Site, Source};
use super::tree::{Callee, Node};
use crate::stats::key_counts::KeyCounts;
use crate::stats::recorded::{AuxCounter, Cost, Recorded, Registers};
use crate::stats::series::{Series, Spread};
use crate::stats::summary::{Summary, Totals};

/// The value of the member `format`, which marks a file as a profile.
pub const FORMAT: &str = "vprof";
/// The version of the format that this release writes.
pub const VERSION: u32 = 1;

/// The saved form of `model`, with a line for each site.
pub fn to_json(model: &Model) -> String {
    let mut json = Json::default();
    json.object(|json| {
        json.key("format").string(FORMAT);
        json.key("version").number(VERSION);
        json.line().key("runs").array(&model.runs, |json, item| run(json.line(), item));
        json.line().key("sources").array(&model.sources, |json, item| source(json.line(), item));
        json.line().key("sites").array(&model.sites, |json, item| site(json.line(), item));
        json.line().key("tree").array(model.tree.nodes(), |json, item| node(json.line(), item));
        json.line().key("notes").array(&model.notes, |json, note| json.string(note));
    });
    json.finish() + "\n"
}

fn count(json: &mut Json, key: &str, count: impl Into<u64>) {
    match count.into() {
        0 => {}
        count => json.key(key).number(count),
    }
}

fn list<T>(json: &mut Json, key: &str, items: &[T], write: impl FnMut(&mut Json, &T)) {
    if !items.is_empty() {
        json.key(key).array(items, write);
    }
}

fn run(json: &mut Json, run: &Run) {
    json.object(|json| {
        json.key("program").string(&run.program);
        json.key("pid").number(run.pid);
        json.key("time_ms").number(run.time_ms);
        count(json, "built_ms", run.built_ms);
        if let Some(clock) = &run.clock {
            json.key("clock").object(|json| {
                json.key("name").string(&clock.name);
                json.key("overhead_ns").number(clock.overhead_nanos);
            });
        }
        json.key("allocations").bool(run.allocations);
        list(json, "panic_frames", &run.panic_frames, |json, frame| json.string(frame));
        count(json, "earlier", run.earlier);
    });
}

fn source(json: &mut Json, source: &Source) {
    json.object(|json| {
        json.key("package").string(&source.package);
        json.key("path").string(&source.path);
        if let Some(fingerprint) = source.fingerprint {
            json.key("fingerprint").string(&format!("{fingerprint:032x}"));
        }
        if let Some(age) = source.age {
            json.key("last_run").object(|json| {
                json.key("built_ms").number(age.built_ms);
                json.key("time_ms").number(age.time_ms);
            });
        }
    });
}

fn site(json: &mut Json, site: &Site) {
    json.object(|json| {
        json.key("kind").string(site.kind.word());
        json.key("name").string(&site.name);
        json.key("naming").string(site.naming.word());
        json.key("module").string(&site.module);
        json.key("source").number(site.source);
        json.key("line").number(site.line);
        json.key("column").number(site.column);
        count(json, "block", site.block);
        count(json, "ordinal", site.ordinal);
        list(json, "bounds", &site.bounds, |json, bound| json.number(*bound));
        recorded(json, &site.recorded);
    });
}

fn recorded(json: &mut Json, recorded: &Recorded) {
    count(json, "count", recorded.count);
    count(json, "total_ns", recorded.total_nanos);
    cost(json, &recorded.own);
    list(json, "series", &recorded.series, series);
    list(json, "keys", &recorded.keys, keys);
    for counter in AuxCounter::ALL {
        count(json, counter.word(), recorded.auxiliary.get(counter));
    }
    let Registers { ivar, i64var, dvar } = &recorded.registers;
    list(json, "ivar", ivar, |json, register| json.number(*register));
    list(json, "i64var", i64var, |json, register| json.number(*register));
    list(json, "dvar", dvar, |json, register| json.number(*register));
}

fn cost(json: &mut Json, cost: &Cost) {
    count(json, "self_ns", cost.nanos);
    count(json, "allocs", cost.allocs);
    count(json, "bytes", cost.bytes);
}

fn summary(json: &mut Json, summary: &Summary) {
    json.key("count").number(summary.count);
    match summary.totals {
        Totals::None => {}
        Totals::Int { sum, .. } => json.key("sum").number(sum),
        Totals::Float { sum, .. } => {
            json.key("float_sum")
                .array([sum.rounded, sum.error, sum.huge], |json, part| json.number(part));
        }
    }
    if let Some((min, max)) = summary.range() {
        json.key("min").number(min);
        json.key("max").number(max);
    }
}

fn series(json: &mut Json, series: &Series) {
    json.object(|json| {
        json.key("unit").string(series.unit.word());
        summary(json, &series.summary);
        match &series.spread {
            Spread::Auto(distribution) => {
                json.key("buckets").array(&distribution.buckets, |json, &(number, count)| {
                    json.number(number);
                    json.number(count);
                });
                count(json, "tiny", distribution.tiny);
            }
            Spread::Bounded(counts) => {
                json.key("counts").array(counts, |json, count| json.number(*count))
            }
        }
    });
}

fn keys(json: &mut Json, counts: &KeyCounts) {
    json.object(|json| {
        if let Some(unit) = counts.unit {
            json.key("unit").string(unit.word());
        }
        json.key("rows").array(&counts.keys, |json, (key, row)| {
            json.object(|json| {
                json.key("type").string(key.key_type.word());
                json.key("key").string(&key.text);
                summary(json, &row.summary);
                count(json, "slack", row.slack);
            });
        });
        if counts.other.count > 0 {
            json.key("other").object(|json| summary(json, &counts.other));
        }
        count(json, "floor", counts.floor);
    });
}

fn node(json: &mut Json, node: &Node) {
    json.object(|json| {
        if let Some(parent) = node.parent {
            json.key("parent").number(parent);
        }
        match node.callee {
            Callee::Function(site) => json.key("site").number(site),
            Callee::Recursion(site) => json.key("recursion").number(site),
            Callee::Other => {}
        }
        json.key("calls").number(node.calls);
        cost(json, &node.own);
    });
}
