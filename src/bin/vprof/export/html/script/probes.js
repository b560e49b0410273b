// The view of all probes: a table that sorts and filters, above the details of the chosen row.

const KINDS = { value: "Values", histogram: "Histograms", key: "Keys", calls: "Calls", time: "Time", block: "Blocks" };

function probeColumns() {
  const unit = (probe) => probe.unit;
  const unlessBool = (name) => (probe) => (probe.unit === "bool" ? null : probe[name]);
  const where = ({ sites }) => placeText(sites[0]) + (sites.length > 1 ? ` (+${sites.length - 1})` : "");
  return [
    {
      title: "probe", style: "code", width: 20, grow: 3,
      text: (probe) => probe.name,
      value: (probe) => probe.name.toLowerCase(),
      draw: (probe) => [shortName(probe), probe.notes && make("span.never", { title: "has notes" }, " *")],
    },
    { title: "kind", style: "faint", mixed: true, text: (probe) => probe.kind, value: (probe) => probe.kind },
    {
      ...figureColumn("count", (probe) => probe.count),
      draw: (probe) => (probe.count ? plain(probe.count) : make("span.never", {}, "0")),
    },
    { ...figureColumn("mean", (probe) => probe.mean, unit), text: (probe) => meanOf(probe, probe.unit) },
    figureColumn("min", unlessBool("min"), unit),
    ...QUANTILES.map((name) => ({
      ...figureColumn(name, unlessBool(name), unit),
      text: (probe) => (probe.unit === "bool" ? "" : quantileText(probe, name)),
      only: name === "p90" ? "value" : null,
    })),
    figureColumn("max", unlessBool("max"), unit),
    figureColumn("total", (probe) => probe.sum, unit),
    { ...figureColumn("self", (probe) => probe.self, () => "ns"), only: "time" },
    { ...figureColumn("own allocations", (probe) => probe.allocs), only: "time" },
    { ...figureColumn("own bytes", (probe) => probe.bytes), only: "time" },
    { title: "shape", width: 11, text: () => "", draw: sparkline, has: (probe) => probe.bins ?? probe.buckets ?? probe.keys },
    {
      title: "where", upTo: 28, grow: 2, text: where,
      value: ({ sites: [site] }) => `${profile.files[site.file].path} ${String(site.line).padStart(10)}`,
      draw: (probe) => make("a", { href: placeLink(probe.sites[0]).hash, tabindex: -1 }, pathEnd(where(probe))),
    },
  ];
}

/** Keeps the end of a text in sight where a cell is too narrow: that is where paths differ. */
function pathEnd(text) {
  return make("span.path-end", {}, make("bdi", { dir: "ltr" }, text));
}

function shortName(probe) {
  return ["calls", "time", "block"].includes(probe.kind) ? pathEnd(probe.name) : probe.name;
}

function probesView(section) {
  const { probes } = profile;
  const columns = probeColumns();
  const details = make("div.details", { role: "region", "aria-label": "Details" });
  const status = make("p", { role: "status" });
  const grid = new Grid({
    label: "Probes",
    onSelect: (probe) => fill(details, probe && probeDetails(probe)),
    onKey: (key, probe) => key === "Enter" && (location.hash = placeLink(probe.sites[0]).hash),
  });
  const searched = probes.map(({ name, module, sites }) =>
    [[name, module, ...sites.map((site) => profile.files[site.file].path)], sites.map(placeText)]
      .map((parts) => parts.join("\n").toLowerCase()));
  let ofKind;
  let matches;

  function chooseKind(kind) {
    ofKind = probes.filter((probe) => !kind || probe.kind === kind);
    const kinds = new Set(ofKind.map((probe) => probe.kind));
    const fits = ({ only, mixed }) => (mixed ? kinds.size > 1 : !only || (kinds.size === 1 && kinds.has(only)));
    const isUsed = ({ has, text }) => ofKind.some(has ?? text);
    grid.setColumns(columns.filter((column, at) => at === 0 || (fits(column) && isUsed(column))), ofKind);
    narrow(matches);
  }

  function narrow(test) {
    matches = test;
    const rows = matches ? ofKind.filter((probe) => matches(...searched[probe.index])) : ofKind;
    grid.setRows(rows);
    fill(status, rows.length < probes.length && `${grouped(rows.length)} of `, counted(probes.length, "probe"));
  }

  const search = searchBox("Filter by name or file", narrow);
  const options = Object.entries(KINDS).filter(([kind]) => probes.some((probe) => probe.kind === kind));
  const kinds = choices("Kind", [[null, "All"], ...options], chooseKind);
  fill(section, make("div.toolbar", {}, search, options.length > 1 && kinds, status), grid.element, details);
  chooseKind(null);

  return (index) => {
    const probe = probes[index];
    if (!probe) return;
    if (!grid.rows.includes(probe)) {
      [search.value, matches] = ["", null];
      kinds.firstChild.click();
    }
    grid.select(probe);
    grid.element.focus();
  };
}
