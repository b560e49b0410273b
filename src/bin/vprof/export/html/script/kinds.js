// The lists that the table of probes can show: which probes each has, their columns and their order.

function isFunction(probe) {
  return ["calls", "time", "block"].includes(probe.kind);
}

/** The name, and a star if the probe has notes. */
function nameCell(probe) {
  const name = isFunction(probe) ? pathEnd(probe.name) : make("span.cut", {}, probe.name);
  return make("span.name", {}, name, probe.notes && make("span.never", { title: probe.notes.join("\n") }, " *"));
}

/** Each list has an `id` for the address and, if it is not in source order, the `order` of a Grid. */
function probeKinds() {
  const unit = (probe) => probe.unit;
  const name = { title: "probe", style: "code", upTo: 22, grow: 3, text: (probe) => probe.name, value: (probe) => probe.name, draw: nameCell };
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
    title: "shape", width: 11, spare: 4, text: () => "", draw: sparkline,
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
    { id: "value", title: "Values", columns: ofValues },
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
  ].map((list) => ({ order: "", legend: [], ...list, probes: profile.probes.filter(list.has ?? ((probe) => probe.kind === list.id)) }))
    .filter((list) => list.probes.length > 0);
}
