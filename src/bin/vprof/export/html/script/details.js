// All that is known of one probe.

const MOST_SITES_LISTED = 200;

/** `chosen` is what the reader has chosen in the probe's own table, as `smallTable` describes it. */
function probeDetails(probe, chosen) {
  const path = heaviest(callTree().nodes.filter((node) => node.probe === probe), "sum");
  const facts = make("div.facts", {},
    make("h2", {}, probe.name),
    probe.notes?.map((note) => make("p.note", {}, note.text)),
    make("dl", {}, factsOf(probe).map(([term, text, title]) =>
      make("div", {}, make("dt", {}, term), make("dd", { title }, text)))),
    make("ul", {},
      probe.sites.slice(0, MOST_SITES_LISTED).map((site) =>
        make("li", {}, make("a", { href: sourceAddress(site) }, placeText(site)),
          make("span.faint", {}, site.unhit ? never("hit") : counted(numberOf(site, "count"), "hit")))),
      probe.sites.length > MOST_SITES_LISTED &&
        make("li.faint", {}, `and ${counted(probe.sites.length - MOST_SITES_LISTED, "more site")}`),
      path && make("li", {}, make("a", { href: addressOf("calls", [path.index], { filter: probe.name }) }, "Show in the call tree"))));
  return [facts, pictureOf(probe, chosen)];
}

// The figures that the facts begin with, and the terms of those that are not called by their titles.
const FIRST_FACTS = ["count", "per second", "keys", "mean", "sum", "min", "max", "sd"];
const TERMS = {
  "per second": "each second", allocs: "own allocations", bytes: "own bytes",
  created: "futures created", started: "futures started", finished: "futures finished",
};

/** Each fact is a term, its text and, where that is rounded, every digit. */
function factsOf(probe) {
  // A pair's sides have a table of their own.
  const names = [...FIRST_FACTS, ...otherFigures([...FIRST_FACTS, ...Object.values(SIDES).flat()])];
  const term = (name) => (name === "count" && probe.figures.calls ? "calls" : TERMS[name] ?? TITLES[name] ?? name);
  const text = (name) => textOf(probe, name) + (name === "mean" && probe.figures.rate ? " true" : "");
  return [
    ...names.filter((name) => probe.figures[name]).map((name) => [term(name), text(name), digitsOf(probe, name)]),
    ...(probe.block == null ? [] : [["block", grouped(probe.block)]]),
    ...(probe.registers ?? []),
  ];
}

function pictureOf(probe, chosen) {
  if (probe.keys) return keyTable(probe, chosen);
  if (probe.parts) return partTable(probe);
  if (probe.bins) return distributionChart(probe);
  if (probe.figures["mean x"]) return pairTable(probe);
  if (probe.kind === "block") return blockTable(probe, chosen);
  return neighbourTable(probe);
}
