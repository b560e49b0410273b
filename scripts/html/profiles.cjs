// Made-up profiles, for what sample.rs does not show.

function profile(sources, sites, tree = [], more = {}) {
  const runs = [{ program: "app", pid: 7, time_ms: 0, allocations: false }];
  return { format: "vprof", version: 1, runs, sources, sites, tree, notes: [], ...more };
}

function site(kind, name, source, line, more) {
  return { kind, name, naming: "code", module: "app", source, line, column: 1, ...more };
}

/** `size` probes in 100 files. Half are values, where `value N` has 64 * N hits, and half a tree. */
function large(size) {
  const sources = Array.from({ length: 100 }, (_, at) => ({ package: "app", path: `src/file${at}.rs` }));
  const half = Array.from({ length: size / 2 }, (_, at) => at);
  const timed = half.map((at) => site("time", `app::f${at}`, at % 100, at + 1, { count: 1, self_ns: 50, total_ns: 50 }));
  const values = half.map((at) => {
    const each = at + 1;
    const buckets = Array.from({ length: 64 }, (_, value) => [value, each]).flat();
    const series = [{ unit: "number", count: 64 * each, sum: 2016 * each, min: 0, max: 63, buckets }];
    return site("value", `value ${each}`, at % 100, size + at, { series });
  });
  const tree = half.map((at) => ({ parent: at ? (at - 1) >> 1 : undefined, site: at, calls: 1, self_ns: 50 }));
  return profile(sources, [...timed, ...values], tree);
}

/** A tree that is one path of `depth` calls. */
function deep(depth) {
  const tree = Array.from({ length: depth }, (_, at) => ({ parent: at ? at - 1 : undefined, site: 0, calls: 1, self_ns: 1 }));
  return profile([{ package: "app", path: "gone.rs" }], [site("time", "app::f", 0, 1, { count: depth })], tree);
}

/** `text` in every place that takes text. */
function everywhere(text) {
  const keys = [{ rows: [{ type: "str", key: text, count: 1 }] }];
  const sites = [site("key", text, 0, 1, { module: text, keys }), site("time", text, 0, 2, { count: 1, self_ns: 9 })];
  const run = { program: text, pid: 1, time_ms: 0, allocations: true, panic_frames: [text], clock: { name: text, overhead_ns: 1 } };
  const tree = [{ site: 1, calls: 1, self_ns: 9 }];
  return profile([{ package: text, path: text }], sites, tree, { runs: [run], notes: [text] });
}

module.exports = { large, deep, everywhere };
