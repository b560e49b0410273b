// All that is known of one probe.

const MOST_SITES_LISTED = 200;

function probeDetails(probe) {
  const facts = make("div.facts", {},
    make("h2", {}, probe.name),
    make("dl", {}, factsOf(probe).map(([term, text, title]) =>
      make("div", {}, make("dt", {}, term), make("dd", { title }, text)))),
    probe.notes?.map((note) => make("p.note", {}, note)),
    make("ul", {},
      probe.sites.slice(0, MOST_SITES_LISTED).map((site) =>
        make("li", {}, placeLink(site), make("span.faint", {}, counted(site.count, "hit")))),
      probe.sites.length > MOST_SITES_LISTED &&
        make("li.faint", {}, `and ${counted(probe.sites.length - MOST_SITES_LISTED, "more site")}`)));
  return [facts, pictureOf(probe)];
}

/** Each fact is a term, its text and, where that is rounded, every digit. */
function factsOf(probe) {
  const fact = (term, figure, unit) => figure != null && [term, inUnit(figure, unit), inFull(figure, unit)];
  const { unit, futures = {} } = probe;
  const roundAlike = probe.min !== probe.max && inUnit(probe.min, unit) === inUnit(probe.max, unit);
  const extreme = (name) => (roundAlike ? [name, inFull(probe[name], unit)] : fact(name, probe[name], unit));
  const spread = unit === "bool" ? [] : [
    extreme("min"),
    extreme("max"),
    ...QUANTILES.map((name) => probe[name] != null && [name, quantileText(probe, name), inFull(probe[name], unit)]),
  ];
  return [
    fact(probe.kind === "time" || probe.kind === "calls" ? "calls" : "count", probe.count),
    probe.mean != null && ["mean", meanOf(probe, unit), inFull(probe.mean, unit)],
    fact("total", probe.sum, unit),
    ...spread,
    fact("self", probe.self, "ns"),
    fact("own allocations", probe.allocs),
    fact("own bytes", probe.bytes),
    fact("block", probe.block),
    fact("futures created", futures.created || null),
    fact("futures started", futures.started),
    fact("futures finished", probe.kind === "time" ? futures.finished : null),
    fact("waiting", futures.waiting_ns || null, "ns"),
    ...(probe.registers ?? []),
  ].filter(Boolean);
}

/** An estimate is marked, and loses the digits that mean nothing unless that leaves the range. */
function quantileText(probe, name) {
  if (!probe.estimates?.includes(name)) return inUnit(probe[name], probe.unit);
  const rounded = Number(Number(probe[name]).toPrecision(4));
  const inside = exact(probe.min) <= rounded && rounded <= exact(probe.max);
  return `~${inUnit(inside ? rounded : probe[name], probe.unit)}`;
}

function pictureOf(probe) {
  if (probe.keys) return keyTable(probe);
  if (probe.buckets) return histogramTable(probe);
  if (probe.bins) return probe.unit === "bool" ? rateTable(probe) : distributionChart(probe);
  if (probe.kind === "time" && probe.count) return neighbourTable(probe);
  if (probe.kind === "block") return blockTable(probe);
  return null;
}

/** A timed probe's callers and callees. */
function neighbourTable(probe) {
  const sides = { "called by": new Map(), calls: new Map() };
  function add(side, neighbour, node) {
    const row = sides[side].get(neighbour.probe) ?? { side, name: neighbour.name, calls: 0, ns: 0 };
    row.calls = sumOf([row.calls, node.calls]);
    row.ns = sumOf([row.ns, node.total.ns]);
    sides[side].set(neighbour.probe, row);
  }
  for (const node of callTree().nodes) {
    if (node.probe === probe) add("called by", node.parent, node);
    if (node.parent.probe === probe) add("calls", node, node);
  }
  const rows = Object.values(sides).flatMap((side) => [...side.values()].sort((a, b) => b.ns - a.ns));
  const columns = [
    { title: "", style: "faint", text: (row) => row.side },
    { title: "function", style: "code", width: 20, grow: 3, text: (row) => row.name },
    figureColumn("calls", (row) => row.calls),
    figureColumn("time", (row) => row.ns, () => "ns"),
    { title: "", width: 8, grow: 1, text: () => "", draw: (row) => meter(row.ns, probe.sum) },
  ];
  return rows.length > 0 && new Grid({ label: "Callers and callees" }).setColumns(columns, rows).setRows(rows).element;
}

/** The blocks of the function that `block` is in. */
function blockTable(block) {
  const inFile = profile.files[block.sites[0].file].marks;
  const peers = inFile.filter(({ probe }) => probe.kind === "block" && probe.name === block.name);
  const rows = peers.map(({ site }) => ({ text: `line ${site.line}`, count: site.count }));
  return barTable("block", rows, sumOf(rows.map((row) => row.count)), { sorts: true });
}
