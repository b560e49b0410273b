// The small tables in a probe's details.

/**
 * Only a table that is given `chosen` sorts. It starts from the `sort` there, writes the reader's
 * `sort` and `row` back, and calls `chosen.changed`, so that the address can keep them.
 */
function smallTable(label, columns, rows, { chosen, ...listeners } = {}) {
  function onChoice() {
    Object.assign(chosen, { sort: grid.order, row: rows.indexOf(grid.selected) });
    chosen.changed(false);
  }
  const grid = new Grid({ label, onChoice: chosen && onChoice, ...listeners });
  const used = usedColumns(columns, rows);
  grid.order = chosen?.sort ?? "";
  grid.setColumns(chosen ? used : used.map((column) => ({ ...column, value: null })), rows).setRows(rows);
  grid.select(rows[Number(chosen?.row)] ?? grid.selected);
  return grid;
}

/** The columns of rows that have a `text` and a `count`, with a bar for each. */
function barColumns(title, rows, total, more = []) {
  const count = (row) => row.count;
  return [
    { title, style: "code", upTo: 40, text: (row) => row.text, value: (row) => row.text },
    figureColumn("count", count),
    figureColumn("hits/s", (row) => perSecond(row.count)),
    shareColumn("share", count, total),
    ...more,
    meterColumn(count, tallest(rows.map(count))),
  ];
}

function histogramTable({ bounds, buckets, count }) {
  let running = 0n;
  const rows = buckets.map((count, at) => {
    const [low, high] = [bounds[at - 1], bounds[at]];
    const text = low && high ? `${low} .. ${high}` : low ? `>= ${low}` : high ? `< ${high}` : "all";
    return { text, count, running: (running += BigInt(count)) };
  });
  return smallTable("range", barColumns("range", rows, count, [shareColumn("running", (row) => row.running, count)]), rows).element;
}

function rateTable({ sum, count }) {
  const rows = [{ text: "true", count: sum }, { text: "false", count: String(BigInt(count) - BigInt(sum)) }];
  return smallTable("value", barColumns("value", rows, count), rows).element;
}

function pairTable(pair) {
  const figure = (name) => ({ title: name, style: "figure", text: (side) => pair[side][`${name}_text`] ?? "", hint: (side) => inFull(pair[side][name]) });
  return smallTable("Sides", [{ title: "side", style: "code", text: (side) => side }, figure("mean"), figure("sd")], ["x", "y"]).element;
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
  return rows.length > 0 && smallTable("Callers and callees", columns, rows, { onKey }).element;
}

/** The blocks of the function that `block` is in. */
function blockTable(block, chosen) {
  const inFile = profile.files[block.sites[0].file].marks;
  const peers = inFile.filter(({ probe }) => probe.kind === "block" && probe.name === block.name);
  const rows = peers.map(({ site }) => ({ text: `line ${lineText(site)}`, count: site.count, site }));
  const code = ({ site }) => codeAt(site);
  const link = (row) => make("a", { href: sourceAddress(row.site), tabindex: -1 }, code(row));
  const more = [{ title: "starts at", style: "code", upTo: 30, grow: 3, text: code, draw: link }];
  return smallTable("block", barColumns("block", rows, sumOf(rows.map((row) => row.count)), more), rows, { chosen }).element;
}
