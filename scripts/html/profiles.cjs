// Made-up profiles, for what sample.rs does not show.

function profile(sources, sites, tree = [], more = {}) {
  const runs = [{ program: "app", pid: 7, time_ms: 0, allocations: false }];
  return { format: "vprof", version: 2, runs, sources, sites, tree, notes: [], ...more };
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

/** A chain of `depth` functions with long paths, whose last one calls `leaves` small ones. */
function chain(depth, leaves) {
  const all = Array.from({ length: depth + leaves }, (_, at) => at);
  const name = (at) => `some_long_crate::some_long_module::Type::${at < depth ? `level${at}` : `leaf${at - depth}`}`;
  const self = (at) => (at < depth ? 1 : 1_000_000);
  const sites = all.map((at) => site("time", name(at), 0, at + 1, { count: 1, self_ns: self(at) }));
  const tree = all.map((at) => ({ parent: at ? Math.min(at, depth) - 1 : undefined, site: at, calls: 1, self_ns: self(at) }));
  return profile([{ package: "app", path: "/home/someone/work/some-long-crate/src/some_long_module.rs" }], sites, tree);
}

/** Two runs with all that can qualify a figure. `changed` is the path of a file that exists. */
function troubled(changed) {
  const run = { program: "app", pid: 7, time_ms: 0, allocations: false };
  const runs = [run, { ...run, pid: 8, allocations: true, outside: { allocs: 30, bytes: 300 }, panic_frames: ["app::serve", "app::main"] }];
  const sources = [{ package: "app", path: "gone.rs" }, { package: "vprof", path: changed, fingerprint: "1".repeat(32) }];
  const sites = [
    site("time", "app::main", 0, 1, { count: 2, self_ns: 100, total_ns: 1000, allocs: 4, bytes: 40 }),
    site("time", "app::serve", 0, 5, { count: 7, self_ns: 600, total_ns: 600, allocs: 6, bytes: 60, started: 7, finished: 5, waiting_ns: 2_000_000 }),
    site("value", "ratio", 0, 9, { nan: 3 }),
    site("value", "unreached", 0, 10, {}),
    site("key", "word", 1, 3, { keys: [{ rows: [{ type: "str", key: "the", count: 90, slack: 2 }], other: { count: 10 }, floor: 2 }] }),
  ];
  const tree = [
    { site: 0, calls: 2, self_ns: 100, allocs: 4, bytes: 40 },
    { parent: 0, site: 1, calls: 7, self_ns: 600, allocs: 6, bytes: 60 },
    { parent: 0, calls: 11, self_ns: 300 },
  ];
  return profile(sources, sites, tree, { runs, notes: ["a note of the profile's own"] });
}

/** Keys with values, a pair, numbered probes and those of `#[vprof::values]`. */
function spread() {
  const of = (...values) => ({
    count: values.length, sum: values.reduce((a, b) => a + b), min: values[0], max: values.at(-1),
    buckets: [...new Set(values)].flatMap((value) => [value, values.filter((other) => other === value).length]),
  });
  const value = (name, line, values, more) => site("value", name, 0, line, { series: [{ unit: "number", ...of(...values) }], ...more });
  const side = (origin, squares) => ({ unit: "number", origin, offset: 0, squares });
  return profile([{ package: "app", path: "gone.rs" }], [
    value("app::rare(n)", 1, [1], { function: "app::rare" }),
    value("app::busy(n)", 5, [7, 7], { function: "app::busy" }),
    value("app::busy loop", 6, [1, 2], { function: "app::busy" }),
    ...["d=10", "d=2"].map((name) => value(name, 9, [3, 3], { naming: "run_time" })),
    site("key", "size", 0, 10, { keys: [{ unit: "number", rows: [{ type: "int", key: "50", ...of(200) }, { type: "int", key: "100", ...of(2, 2, 6) }] }] }),
    site("pair", "cost", 0, 11, { pairs: [{ count: 4, x: side(10, 4), y: side(20, 36), products: 6 }] }),
  ]);
}

/** The profile at `seconds` into a run that records all the while. */
function running(seconds) {
  const runs = [{ program: "app", pid: 7, time_ms: seconds * 1000, allocations: false, started_us: 1, uptime_ns: seconds * 1e9 }];
  // 0 and 5,000 come before the first second, and then 1,000 a hundred times in each.
  const count = 100 * seconds;
  const series = [{ unit: "number", count: count + 2, sum: 1000 * count + 5000, min: 0, max: 5000, buckets: [0, 1, 506, count, 796, 1] }];
  const sites = [site("value", "size", 0, 1, { series }), site("value", "idle", 0, 2, {})];
  return profile([{ package: "app", path: "gone.rs" }], sites, [], { runs });
}

/** `shared` is cheap under `first` and dear under `second`, which is five calls deep. */
function forked() {
  const names = ["main", "first", "shared", "a", "b", "c", "second", "small", "inner"];
  const paths = [[undefined, 0, 10], [0, 1, 300], [1, 2, 10], [0, 3, 0], [3, 4, 0], [4, 5, 0], [5, 6, 100], [6, 2, 400], [6, 7, 100], [7, 8, 200]];
  const tree = paths.map(([parent, site, self_ns]) => ({ parent, site, calls: 1, self_ns }));
  return profile([{ package: "app", path: "gone.rs" }], names.map((name, at) => site("time", `app::${name}`, 0, at + 1, { count: 1 })), tree);
}

/** A probe with `size` keys, which are too long for a cell and differ only in their middles. */
function longKeys(size) {
  const rows = Array.from({ length: size }, (_, at) => ({ type: "str", key: `https://example.org/${"folder/".repeat(25)}page${at}.html?${"more&".repeat(10)}`, count: at + 1 }));
  const sites = ["url", "referrer"].map((name, at) => site("key", name, 0, at + 1, { keys: [{ rows }] }));
  return profile([{ package: "app", path: "gone.rs" }], sites);
}

/** Blocks on line 1 of the file at `path`. Each is a column and a count. */
function blocks(path, ...all) {
  return profile([{ package: "app", path }], all.map(([column, count], block) => site("block", "app::f", 0, 1, { column, count, block })));
}

/** `size` functions in a missing file each, with a different number of calls that were not timed. */
function untimed(size) {
  const all = Array.from({ length: size }, (_, at) => at);
  const sites = all.map((at) => site("time", `app::f${at}`, at, 1, { count: 10_000, untimed: at + 1, self_ns: 9000, total_ns: 9000 }));
  return profile(all.map((at) => ({ package: "app", path: `gone${at}.rs` })), sites);
}

module.exports = { forked, longKeys, blocks, untimed, large, deep, everywhere, chain, troubled, spread, running };
