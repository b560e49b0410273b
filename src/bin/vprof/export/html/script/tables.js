// The small tables in a probe's details.

function smallTable(label, columns, rows, onKey) {
  return new Grid({ label, onKey }).setColumns(usedColumns(columns, rows), rows).setRows(rows).element;
}

/** A table of rows that have a `text` and a `count`, with a bar for each. */
function barTable(title, rows, total, { more = [], sorts = false } = {}) {
  const count = (row) => row.count;
  const columns = [
    { title, style: "code", upTo: 40, text: (row) => row.text, value: keyOrder(rows) },
    figureColumn("count", count),
    figureColumn("hits/s", (row) => perSecond(row.count)),
    shareColumn("share", count, total),
    ...more,
    meterColumn(count, tallest(rows.map(count))),
  ];
  return smallTable(title, sorts ? columns : columns.map((column) => ({ ...column, value: null })), rows);
}

/** Integer keys sort by value. The row of the other keys is last in any case. */
function keyOrder(rows) {
  const areIntegers = rows.every((row) => row.other || /^-?\d+$/.test(row.text));
  return (row) => (row.other ? null : areIntegers ? BigInt(row.text) : row.text);
}

function histogramTable({ bounds, buckets, count }) {
  let running = 0n;
  const rows = buckets.map((count, at) => {
    const [low, high] = [bounds[at - 1], bounds[at]];
    const text = low && high ? `${low} .. ${high}` : low ? `>= ${low}` : high ? `< ${high}` : "all";
    return { text, count, running: (running += BigInt(count)) };
  });
  return barTable("range", rows, count, { more: [shareColumn("running", (row) => row.running, count)] });
}

function rateTable({ sum, count }) {
  const rows = [{ text: "true", count: sum }, { text: "false", count: String(BigInt(count) - BigInt(sum)) }];
  return barTable("value", rows, count);
}

function keyTable(probe) {
  const unit = () => probe.unit;
  const more = [
    figureColumn("total", (key) => key.sum, unit),
    { title: "of total", style: "figure", text: (key) => key.weight ?? "", value: (key) => exact(key.sum), about: "The key's share of the total of the values" },
    meanColumn(unit),
    ...["sd", "min", ...QUANTILES, "max"].map((name) => spreadColumn(name, unit)),
    { title: "shape", width: 6, grow: 1, text: () => "", draw: sparkline, isUsed: (key) => key.shape },
    { ...figureColumn("missed, at most", (key) => key.slack), about: "The most hits of this key that may be under (other)" },
  ];
  return barTable("key", probe.keys, probe.count, { more, sorts: true });
}

function pairTable(pair) {
  const figure = (name) => ({ title: name, style: "figure", text: (side) => pair[side][`${name}_text`] ?? "", hint: (side) => inFull(pair[side][name]) });
  return smallTable("Sides", [{ title: "side", style: "code", text: (side) => side }, figure("mean"), figure("sd")], ["x", "y"]);
}

/** A timed probe's callers and callees. */
function neighbourTable(probe) {
  const rows = neighboursOf(probe);
  // The table of probes can change its kind while these links stay, so they are made when followed.
  const link = (row) => make("a", {
    href: addressOf("probes", [row.probe.index]),
    tabindex: -1,
    onclick: (event) => event.currentTarget.setAttribute("href", probeAddress(row.probe)),
  }, pathEnd(row.probe.brief));
  const columns = [
    { title: "function", style: "code", upTo: 28, grow: 3, text: (row) => row.name, draw: (row) => (row.probe ? link(row) : row.name) },
    { title: "is a", style: "faint", text: (row) => row.side },
    figureColumn("calls", (row) => row.calls),
    { ...timeColumn("time", (row) => row.ns), text: (row) => (row.ns == null ? "recursive" : duration(row.ns)) },
    meterColumn((row) => row.ns, probe.sum),
  ];
  function onKey(key, row) {
    if (key === "Enter" && row.probe) goTo(probeAddress(row.probe));
    return key === "Enter";
  }
  return rows.length > 0 && smallTable("Callers and callees", columns, rows, onKey);
}

/** The blocks of the function that `block` is in. */
function blockTable(block) {
  const inFile = profile.files[block.sites[0].file].marks;
  const peers = inFile.filter(({ probe }) => probe.kind === "block" && probe.name === block.name);
  const rows = peers.map(({ site }) => ({ text: `line ${site.line}`, count: site.count }));
  return barTable("block", rows, sumOf(rows.map((row) => row.count)), { sorts: true });
}
