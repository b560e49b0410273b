// The lists that the table of probes can show: which probes each has, their columns and their order.

function isFunction(probe) {
  return ["calls", "time", "block"].includes(probe.kind);
}

/** Gives each probe a `brief` name for tables, which lacks its module unless another would then read the same. */
function addBriefNames(probes) {
  const meanings = new Map();
  for (const probe of probes) {
    const isPath = (isFunction(probe) || probe.function) && probe.name.startsWith(`${probe.module}::`);
    probe.brief = isPath ? probe.name.slice(`${probe.module}::`.length) : probe.name;
    meanings.set(probe.brief, (meanings.get(probe.brief) ?? new Set()).add(probe.name));
  }
  for (const probe of probes) if (meanings.get(probe.brief).size > 1) probe.brief = probe.name;
}

/** The name, and a star if the probe has notes. */
function nameCell(probe) {
  const name = isFunction(probe) || probe.function ? pathEnd(probe.brief) : make("span.cut", {}, probe.brief);
  return make("span.name", {}, name, probe.notes && make("span.never", { title: probe.notes.map((note) => note.text).join("\n") }, " *"));
}

/** The probes of `#[vprof::values]` follow the others, function by function, with the busiest first. */
function byFunction(probes) {
  const functions = new Map();
  for (const probe of probes.filter((probe) => probe.function)) {
    const id = `${probe.sites[0].file} ${probe.function}`;
    if (!functions.has(id)) functions.set(id, []);
    functions.get(id).push(probe);
  }
  const hits = (rows) => exact(sumOf(rows.map((row) => row.count)));
  return [...probes.filter((probe) => !probe.function), ...sorted([...functions.values()], hits, -1).flat()];
}

/** A probe of `#[vprof::values]` that never varied says so in place of its shape. */
function shapeCell(probe) {
  const isConstant = probe.function && probe.count > 1 && probe.min === probe.max && !probe.notes && !probe.marks;
  const value = probe.unit === "bool" ? Boolean(probe.min) : inBrief(probe.min, probe.unit);
  return isConstant ? make("span.constant", {}, `always ${value}`) : sparkline(probe);
}

/** Each list has an `id` for the address and, if it is not in source order, the `order` of a Grid. */
function probeKinds() {
  const unit = (probe) => probe.unit;
  const brief = (probe) => probe.brief;
  const name = { title: "probe", style: "code", upTo: 22, grow: 5, draw: nameCell, text: brief, value: brief, hint: (probe) => probe.name };
  const count = (title) => [
    {
      ...figureColumn(title, (probe) => probe.count),
      draw: (probe) => (probe.unhit ? make("span.never", {}, "0") : inBrief(probe.count)),
    },
    figureColumn(title === "calls" ? "calls/s" : "hits/s", (probe) => perSecond(probe.count)),
  ];
  const perCall = (title, figure) => timeColumn(title, (probe) => (probe.count ? figure(probe) / probe.count : null));
  const [min, p50, p90, p99, max, sd] = ["min", ...QUANTILES, "max", "sd"].map((name) => spreadColumn(name, unit));
  const total = figureColumn("total", (probe) => probe.sum, unit);
  const shape = {
    title: "shape", width: 11, spare: 4, text: () => "", draw: shapeCell,
    isUsed: (probe) => probe.bins ?? probe.buckets ?? probe.keys,
  };
  const where = placeColumn((probe) => probe.sites);
  const kind = { title: "kind", style: "faint", spare: 1, text: (probe) => probe.kind, value: (probe) => probe.kind };
  const ofValues = [name, ...count("count"), meanColumn(unit), { ...sd, spare: 3 }, min, p50, { ...p90, spare: 2 }, p99, max, total, shape, where];
  const r = { ...figureColumn("r", (probe) => probe.pair?.r), text: (probe) => probe.pair?.r_text ?? "", about: "Pearson's correlation" };
  const sides = ["x", "y"].flatMap((side) => ["mean", "sd"].map((figure) => ({
    ...figureColumn(`${figure} ${side}`, (probe) => probe.pair?.[side][figure]),
    text: (probe) => probe.pair?.[side][`${figure}_text`] ?? "",
  })));

  return [
    {
      id: "", title: "All", has: () => true,
      columns: [name, ...count("count"), meanColumn(unit), min, p50, p99, max, total, shape, kind, where],
    },
    { id: "value", title: "Values", arrange: byFunction, columns: ofValues },
    { id: "histogram", title: "Histograms", columns: ofValues },
    { id: "key", title: "Keys", columns: ofValues },
    {
      id: "pair", title: "Pairs",
      columns: [name, ...count("count"), r, { ...figureColumn("slope", (probe) => probe.pair?.slope), text: (probe) => probe.pair?.slope_text ?? "" }, ...sides, where],
    },
    {
      id: "calls", title: "Calls", order: "calls", has: (probe) => probe.in_calls,
      columns: [
        { ...name, title: "function" }, ...count("calls"),
        shareColumn("share", (probe) => probe.count, profile.calls, roughShare),
        meterColumn((probe) => probe.count, profile.calls), where,
      ],
    },
    {
      id: "time", title: "Time", order: "self",
      legend: ["All but the totals leave out a function's timed callees.", profile.outside, profile.partial_allocations],
      columns: [
        { ...name, title: "function" },
        shareColumn("share", (probe) => probe.self, profile.self_ns, roughShare),
        timeColumn("self", (probe) => probe.self), ...count("calls"),
        { ...perCall("self/call", (probe) => probe.self), spare: 3 },
        timeColumn("total", (probe) => probe.sum),
        { ...perCall("total/call", (probe) => probe.sum), spare: 1 },
        figureColumn("allocs", (probe) => probe.allocs),
        { ...figureColumn("allocs/call", (probe) => probe.allocs_per_call), spare: 2 },
        figureColumn("bytes", (probe) => probe.bytes), where,
      ],
    },
    { id: "block", title: "Blocks", columns: [{ ...name, title: "function" }, ...count("count"), where] },
  ].map(withProbes).filter((list) => list.probes.length > 0);
}

/** A list has the probes of the kind `id`, unless it says which it `has`. */
function withProbes({ id, has = (probe) => probe.kind === id, arrange = (probes) => probes, ...list }) {
  return { id, order: "", legend: [], ...list, probes: arrange(profile.probes.filter(has)) };
}
