// All that is known of one probe.

const MOST_SITES_LISTED = 200;

/** `chosen` is what the reader has chosen in the probe's own table, as `smallTable` describes it. */
function probeDetails(probe, chosen) {
  const path = probe.kind === "time" && heaviest(callTree().nodes.filter((node) => node.probe === probe), "ns");
  const facts = make("div.facts", {},
    make("h2", {}, probe.name),
    probe.notes?.map((note) => make("p.note", {}, note.text)),
    make("dl", {}, factsOf(probe).map(([term, text, title]) =>
      make("div", {}, make("dt", {}, term), make("dd", { title }, text)))),
    make("ul", {},
      probe.sites.slice(0, MOST_SITES_LISTED).map((site) =>
        make("li", {}, make("a", { href: sourceAddress(site) }, placeText(site)),
          make("span.faint", {}, site.unhit ? never("hit") : counted(site.count, "hit")))),
      probe.sites.length > MOST_SITES_LISTED &&
        make("li.faint", {}, `and ${counted(probe.sites.length - MOST_SITES_LISTED, "more site")}`),
      path && make("li", {}, make("a", { href: addressOf("calls", [path.index], { filter: probe.name }) }, "Show in the call tree"))));
  return [facts, pictureOf(probe, chosen)];
}

/** Each fact is a term, its text and, where that is rounded, every digit. */
function factsOf(probe) {
  const fact = (term, figure, unit) => figure != null && [term, inUnit(figure, unit), inFull(figure, unit)];
  const { unit, futures = {}, pair = {} } = probe;
  const marked = (name, write) => {
    const text = markedFigure(probe, name, unit, write);
    return text !== "" && [name, text, inFull(probe[name], unit)];
  };
  const roundAlike = probe.min !== probe.max && inUnit(probe.min, unit) === inUnit(probe.max, unit);
  const spread = unit === "bool" ? [] : [
    ...["min", "max"].map((name) => marked(name, roundAlike ? inFull : inUnit)),
    ...["sd", ...QUANTILES].map((name) => marked(name)),
  ];
  return [
    fact(probe.kind === "time" || probe.kind === "calls" ? "calls" : "count", probe.count),
    fact("each second", perSecond(probe.count)),
    probe.keys && ["keys", keyCount(probe).replace(/ keys?$/, "")],
    probe.mean != null && ["mean", meanOf(probe, unit), inFull(probe.mean, unit)],
    fact("total", probe.sum, unit),
    ...spread,
    pair.r_text && ["r", pair.r_text, inFull(pair.r)],
    pair.slope_text && ["slope", pair.slope_text, inFull(pair.slope)],
    fact("self", probe.self, "ns"),
    fact("own allocations", probe.allocs),
    fact("own bytes", probe.bytes),
    fact("allocs/call", probe.allocs_per_call),
    fact("block", probe.block),
    fact("futures created", futures.created || null),
    fact("futures started", futures.started),
    fact("futures finished", futures.finished),
    fact("waiting", futures.waiting_ns || null, "ns"),
    ...(probe.registers ?? []),
  ].filter(Boolean);
}

function keyCount({ keys }) {
  const named = keys.filter((key) => !key.other).length;
  return `${named < keys.length ? "over " : ""}${counted(named, "key")}`;
}

function pictureOf(probe, chosen) {
  if (probe.keys) return keyTable(probe, chosen);
  if (probe.buckets) return histogramTable(probe);
  if (probe.pair) return pairTable(probe.pair);
  if (probe.bins) return probe.unit === "bool" ? rateTable(probe) : distributionChart(probe);
  if (probe.kind === "time") return neighbourTable(probe);
  if (probe.kind === "block") return blockTable(probe, chosen);
  return null;
}
