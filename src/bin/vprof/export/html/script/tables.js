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

/** The columns of rows that have a `text`, a count and a share, with a bar for each. */
function barColumns(title, rows, more = []) {
  return [
    { title, style: "code", upTo: 40, text: (row) => row.text, value: (row) => row.text },
    figureColumn("count"),
    figureColumn("per second"),
    shareColumn("share"),
    ...more,
    meterColumn("count", tallest(rows.map((row) => numberOf(row, "count")))),
  ];
}

/** The ranges of a histogram, or the trues and falses of a bool. */
function partTable({ kind, parts }) {
  const title = kind === "histogram" ? "range" : "value";
  return smallTable(title, barColumns(title, parts, [shareColumn("running", { title: "running" })]), parts).element;
}

// The figures of each side of a pair.
const SIDES = { x: ["mean x", "sd x"], y: ["mean y", "sd y"] };

function pairTable({ figures }) {
  const rows = Object.entries(SIDES).map(([side, [mean, sd]]) => ({ side, figures: { mean: figures[mean], sd: figures[sd] } }));
  return smallTable("Sides", [{ title: "side", style: "code", text: (row) => row.side }, figureColumn("mean"), figureColumn("sd")], rows).element;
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
    figureColumn("calls"),
    figureColumn("sum", { title: "time", text: (row) => briefOf(row, "sum") || "recursive" }),
    meterColumn("sum", numberOf(probe, "sum")),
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
  const rows = peers.map(({ probe, site }) => ({ text: `line ${lineText(site)}`, figures: probe.figures, site }));
  const code = ({ site }) => codeAt(site);
  const link = (row) => make("a", { href: sourceAddress(row.site), tabindex: -1 }, code(row));
  const more = [{ title: "starts at", style: "code", upTo: 30, grow: 3, text: code, draw: link }];
  return smallTable("block", barColumns("block", rows, more), rows, { chosen }).element;
}
