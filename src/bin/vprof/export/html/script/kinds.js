// The lists that the table of probes can show: which probes each has, their columns and their order.

function isFunction(probe) {
  return ["calls", "time", "block", "heap"].includes(probe.kind);
}

/** Gives each probe a `brief` name for tables, which lacks its module unless another would then read the same. */
function addBriefNames(probes) {
  const meanings = new Map();
  for (const probe of probes) {
    const isPath = (isFunction(probe) || probe.function) && probe.name.startsWith(`${probe.module}::`);
    probe.brief = isPath ? probe.name.slice(`${probe.module}::`.length) : probe.name;
    if (probe.kind === "census") probe.brief = probe.name.replace(/\b[a-z_][a-z0-9_]*::/g, "");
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
  const hits = (rows) => sumOf(rows, "count");
  return [...probes.filter((probe) => !probe.function), ...sorted([...functions.values()], hits, -1).flat()];
}

/** A probe of `#[vprof::values]` that never varied says so in place of its shape. */
function shapeCell(probe) {
  return probe.constant ? make("span.constant", {}, `always ${probe.constant}`) : sparkline(probe);
}

/**
 * Each list has an `id` for the address and, if it is not in source order, the `order` of a Grid. After
 * its `columns` come those of all other figures that its probes have, unless it has `only` its own.
 * A kind that is not named here gets a list too.
 */
function probeKinds() {
  const brief = (probe) => probe.brief;
  const name = { title: "probe", style: "code", upTo: 22, grow: 5, draw: nameCell, text: brief, value: brief, hint: (probe) => probe.name };
  const count = (title) => [
    figureColumn("count", { title, draw: (probe) => make(`span.${probe.unhit ? "never" : ""}`, {}, briefOf(probe, "count")) }),
    figureColumn("per second", title === "calls" && { title: "calls/s" }),
  ];
  const spare = (name, spare, more) => figureColumn(name, { spare, ...more });
  const [min, max, total] = ["min", "max", "sum"].map((name) => figureColumn(name));
  const [lowest, ...higher] = profile.quantiles;
  const [median, highest] = [lowest, higher.pop()].map((name) => figureColumn(name));
  const shape = {
    title: "shape", width: 11, spare: 4, text: () => "", draw: shapeCell,
    isUsed: (probe) => probe.bins ?? probe.parts ?? probe.keys,
  };
  const kind = { title: "kind", style: "faint", spare: 1, text: (probe) => probe.kind, value: (probe) => probe.kind };
  const ofFunction = { ...name, title: "function" };
  const ofValues = [name, ...count("count"), meanColumn(), spare("sd", 3), min, median, ...higher.map((name) => spare(name, 2)), highest, max, total, shape];
  const ofFields = [
    { ...name, title: "field", upTo: 30 }, ...count("count"), figureColumn("heap_bytes"), figureColumn("spare_bytes"),
    meanColumn(), median, spare(highest.name, 3), max, spare("distinct", 2), spare("duplicate_bytes", 1), shape,
  ];
  const inCalls = profile.probes.filter((probe) => probe.figures["calls share"]);

  const lists = [
    { id: "", title: "All", probes: profile.probes, only: true, columns: [name, ...count("count"), meanColumn(), min, median, highest, max, total, shape, kind] },
    { id: "value", title: "Values", arrange: byFunction, columns: ofValues },
    { id: "histogram", title: "Histograms", columns: ofValues },
    { id: "key", title: "Keys", columns: [...ofValues, ...["keys", "distinct", "repeats"].map((name) => spare(name, 1))] },
    { id: "pair", title: "Pairs", columns: [name, ...count("count"), figureColumn("r", { about: "Pearson's correlation" })] },
    {
      id: "calls", title: "Calls", order: "calls", probes: inCalls, only: true,
      columns: [ofFunction, ...count("calls"), shareColumn("calls share"), meterColumn("count", sumOf(inCalls, "count"))],
    },
    {
      id: "time", title: "Time", order: "self",
      legend: ["All but the totals leave out a function's timed callees.", profile.outside, profile.partial_allocations],
      columns: [
        ofFunction, shareColumn("self share"), figureColumn("self"), ...count("calls"), spare("self/call", 4), total,
        spare("mean", 2, { title: "total/call" }), figureColumn("allocs"), spare("allocs/call", 3), figureColumn("bytes"),
        ...["bytes/call", "created", "started", "finished", "waiting", "self running", "resizes", "temporary"].map((name) => spare(name, 1)),
      ],
    },
    { id: "heap", title: "Sizes", only: true, columns: [ofFunction, ...ofValues.slice(1)] },
    { id: "census", title: "Fields", only: true, columns: ofFields },
    { id: "block", title: "Blocks", columns: [ofFunction, ...count("count")] },
  ];
  const unnamed = [...new Set(profile.probes.map((probe) => probe.kind))].filter((id) => lists.every((list) => list.id !== id));
  const others = unnamed.map((id) => ({ id, title: id[0].toUpperCase() + id.slice(1), columns: [name, ...count("count")] }));
  return [...lists, ...others].map(completed).filter((list) => list.probes.length > 0);
}

/** A list has the probes of the kind `id`, unless it names its `probes`. */
function completed({ id, probes = profile.probes.filter((probe) => probe.kind === id), arrange = (all) => all, columns, only, ...list }) {
  const all = [...columns, ...(only ? [] : otherColumns(columns)), placeColumn((probe) => probe.sites)];
  return { id, order: "", legend: [], ...list, columns: all, probes: arrange(probes) };
}
