// The view of the heap: its live bytes over the run, above the lines that held them.

function heapView(section, changed) {
  const { points, peak_point: peakPoint, peak, live, allocated } = profile.heap;
  const most = tallest(points.map(([bytes]) => bytes));
  const readout = make("span", { "aria-live": "polite" });
  const bars = points.map(([bytes, text], at) =>
    make(`div.step.${at === peakPoint ? "peak" : ""}`, { onpointerenter: () => fill(readout, text) },
      make("i", { style: `height: ${(Number(bytes) / (most || 1)) * 100}%` }),
      at === peakPoint && make(`b.${at > points.length / 2 ? "before" : ""}`, {}, peak)));

  const lines = profile.probes.filter((probe) => probe.kind === "heap");
  const grid = new Grid({ label: "Lines that allocate", onSelect() {}, onChoice: changed });
  const [median, , highest] = profile.quantiles;
  const name = (probe) => probe.brief;
  grid.setColumns([
    { title: "function", style: "code", upTo: 22, grow: 5, draw: nameCell, text: name, value: name, hint: (probe) => probe.name },
    figureColumn("peak", { title: "at peak" }), meterColumn("peak", sumOf(lines, "peak")),
    ...(profile.window ? ["live", "grown"] : ["live"]).map((figure) => figureColumn(figure)),
    figureColumn("count", { title: "allocs" }),
    ...["resizes", "temporary"].map((figure) => figureColumn(figure, { spare: 4 })),
    figureColumn(median, { title: `size ${median}`, spare: 3 }), figureColumn(highest, { title: `size ${highest}`, spare: 2 }),
    ...profile.figures.filter((figure) => figure.startsWith("lifetime")).map((figure) => figureColumn(figure, { spare: 2 })),
    placeColumn((probe) => probe.sites),
  ], lines);

  const flameLink = (by, text) => profile.tree.length > 0 && make("a", { href: addressOf("calls", [], { by }) }, text);
  fill(section,
    make("div.toolbar", {}, make("span", {}, live), flameLink("peak", "Flame graph of the peak"), flameLink("live", "Flame graph of what is live")),
    make("div.history", { role: "img", "aria-label": `Live bytes over the run. ${peak}`, onpointerleave: () => fill(readout) }, bars),
    make("p.history-axis", {}, make("span", {}, "0"), readout, make("span", {}, allocated)),
    grid.element,
    make("p.legend", {}, "A lifetime is counted in the bytes that were allocated meanwhile. ", lines.some((line) => line.marked) && profile.legend));
  return {
    show([index], { sort = profile.window ? "grown" : "at peak" }) {
      grid.order = sort;
      grid.setRows(lines).rewind();
      grid.select(lines.find((line) => line.index === Number(index)) ?? grid.rows[0]);
    },
    state: () => [[grid.selected?.index], { sort: grid.order }],
    focus: () => grid.element.focus(),
  };
}
