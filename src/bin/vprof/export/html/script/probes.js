// The view of all probes: a table that sorts and filters, above the details of the chosen row.

// What the address says for source order, in a list whose usual order is another.
const UNSORTED = "none";

/** What the marks on `probes` mean, for those that appear. */
function markLegend(probes) {
  return [probes.some((probe) => probe.marked) && profile.legend, probes.some((probe) => probe.notes) && "* marks a probe with notes."].filter(Boolean);
}

function probesView(section, changed) {
  const { probes } = profile;
  const kinds = probeKinds();
  const details = make("div.details", { role: "region", "aria-label": "Details" });
  const [status, legend] = [make("p", { role: "status" }), make("p.legend")];
  const grid = new Grid({
    label: "Probes",
    onSelect: (probe) => showDetails(probe, {}),
    onChoice: changed,
    onKey(key, probe) {
      if (key === "Enter") goTo(sourceAddress(probe.sites[0]));
      return key === "Enter";
    },
  });
  const searched = probes.map(({ name, module, sites }) =>
    [[name, module, ...sites.map((site) => profile.files[site.file].path)], sites.map(placeText)]
      .map((parts) => parts.join("\n").toLowerCase()));
  const search = searchBox("Filter by name or file", () => {
    narrow();
    grid.select(grid.selected);
    changed(false);
  });
  const buttons = choices("Kind", kinds.map(({ id, title }) => [id, title]), (id) => {
    show([], { kind: id, filter: search.value });
    changed(true);
  });
  let kind;
  let inDetails = {};

  function showDetails(probe, chosen) {
    inDetails = { ...chosen, changed };
    fill(details, probe && probeDetails(probe, inDetails)).scrollTo(0, 0);
  }

  function chooseKind(chosen) {
    if (chosen === kind) return;
    kind = chosen;
    buttons.press(kind.id);
    grid.setColumns(usedColumns(kind.columns, kind.probes), kind.probes);
    fill(legend, [...kind.legend, ...markLegend(kind.probes)].filter(Boolean).join(" "));
  }

  function narrow() {
    const matches = wordTest(search.value);
    const rows = matches ? kind.probes.filter((probe) => matches(...searched[probe.index])) : kind.probes;
    grid.setRows(rows).rewind();
    fill(status, rows.length < probes.length && `${grouped(rows.length)} of `, counted(probes.length, "probe"));
  }

  function show([index], { kind: id = "", filter = "", sort, subrow, subfilter, subsort }) {
    const probe = probes[index];
    chooseKind(kinds.find((kind) => kind.id === id && (!probe || kind.probes.includes(probe))) ?? kinds[0]);
    [search.value, grid.order] = [filter, sort ?? kind.order];
    narrow();
    grid.select(grid.rows.includes(probe) ? probe : grid.rows[0]);
    showDetails(grid.selected, { row: subrow, filter: subfilter, sort: subsort });
  }

  fill(section, make("div.toolbar", {}, search, kinds.length > 1 && buttons.element, status), grid.element, legend, details);
  return {
    show,
    state() {
      const sort = grid.order === kind.order ? null : grid.order || UNSORTED;
      const ofDetails = { subrow: inDetails.row, subfilter: inDetails.filter, subsort: inDetails.sort };
      return [[grid.selected?.index], { kind: kind.id, filter: search.value, sort, ...ofDetails }];
    },
    focus: () => grid.element.focus(),
  };
}
