// The view of the call tree: a flame graph above a table, with one selection between them.

const MEASURES = { ns: "Time", allocs: "Allocations", bytes: "Bytes" };
const MOST_INDENTS = 24;

function callsView(section) {
  const { root, nodes } = callTree();
  const flame = make("div.flame", { role: "img", "aria-label": "Flame graph of the call tree below" });
  const readout = make("p.readout");
  const grid = new Grid({ label: "Call tree", role: "treegrid", onSelect: highlight, onKey, describe });
  const closed = new Set();
  let [measure, zoomed, matches, frames] = ["ns", root, null, new Map()];
  // While there is a search: the matching nodes and their callers.
  let found = null;

  const isOpen = (node) => node.children.length > 0 && !closed.has(node);
  const share = (node) => percent(node.total[measure], root.total[measure]);

  function describe(node) {
    return { "aria-level": node.depth + 1, "aria-expanded": node.children.length ? isOpen(node) : null };
  }

  function nameCell(node) {
    const indent = `margin-left: ${Math.min(node.depth, MOST_INDENTS)}rem`;
    return [
      make("span.twisty", { style: indent, "aria-hidden": true, onclick: () => setOpen(node, !isOpen(node)) },
        node.children.length > 0 && (isOpen(node) ? "▾" : "▸")),
      node.name,
      node.recursion && make("span.faint", {}, "  recursion, counted above"),
    ];
  }

  function columns() {
    const total = (measure) => (node) => (node.recursion ? null : node.total[measure]);
    const site = (node) => node.probe?.sites[0];
    return [
      { title: "function", style: "code", width: 36, grow: 4, text: (node) => node.name, draw: nameCell },
      figureColumn("calls", (node) => node.calls),
      figureColumn("total", total("ns"), () => "ns"),
      figureColumn("self", (node) => (node.recursion ? null : node.self), () => "ns"),
      profile.allocations && figureColumn("allocations", total("allocs")),
      profile.allocations && figureColumn("bytes", total("bytes")),
      { title: "share", style: "figure", width: 8, text: (node) => (node.recursion ? "" : share(node)) },
      { title: "", width: 12, text: () => "", draw: (node) => meter(node.total[measure], root.total[measure]) },
      {
        title: "where", upTo: 36, grow: 1,
        text: (node) => (site(node) ? placeText(site(node)) : ""),
        draw: (node) => site(node) && make("a", { href: placeLink(site(node)).hash, tabindex: -1 }, pathEnd(placeText(site(node)))),
      },
    ].filter(Boolean).map((column) => ({ ...column, value: null }));
  }

  function read(node) {
    if (!node) return fill(readout, " ");
    const calls = node.calls == null ? "" : `, ${counted(node.calls, "call")}`;
    const amount = inUnit(node.total[measure], measure) + { ns: "", allocs: " allocations", bytes: " bytes" }[measure];
    fill(readout, make("span.code", {}, node.name), `   ${amount}, ${share(node)}${calls}`);
  }

  function highlight(node) {
    flame.querySelector(".chosen")?.classList.remove("chosen");
    frames.get(node)?.classList.add("chosen");
    read(node);
  }

  function drawRows() {
    grid.setRows(descend(root, isOpen).filter((node) => !found || found.has(node)));
  }

  function zoom(node) {
    zoomed = node;
    const graph = flameGraph({ zoomed, measure, matches, onPoint: read, onPick: pick });
    frames = graph.frames;
    fill(flame, graph.element);
    highlight(grid.selected);
  }

  function pick(node) {
    ancestors(node).forEach((above) => closed.delete(above));
    drawRows();
    if (grid.rows.includes(node)) grid.select(node);
    zoom(node);
    grid.element.focus();
  }

  function setOpen(node, open) {
    closed[open ? "delete" : "add"](node);
    drawRows();
  }

  function onKey(key, node) {
    if (key === "ArrowRight") setOpen(node, true);
    else if (key === "ArrowLeft" && isOpen(node)) setOpen(node, false);
    else if (key === "ArrowLeft") grid.select(node.parent ?? node);
    else if (key === "Enter") zoom(node);
    else if (key === "Escape") zoom(root);
    else return false;
    return true;
  }

  function chooseMeasure(chosen) {
    measure = chosen;
    for (const node of [root, ...nodes]) node.children.sort((a, b) => b.total[measure] - a.total[measure]);
    drawRows();
    zoom(zoomed);
  }

  function search(test) {
    matches = test;
    found = test && new Set();
    closed.clear();
    for (const node of test ? nodes.filter((node) => test(node.name.toLowerCase())) : []) {
      for (let above = node; above && !found.has(above); above = above.parent) found.add(above);
    }
    drawRows();
    zoom(zoomed);
  }

  flame.addEventListener("pointerleave", () => read(grid.selected));
  const toolbar = make("div.toolbar", {},
    searchBox("Find a function", search),
    profile.allocations && choices("Width of a frame", Object.entries(MEASURES), chooseMeasure),
    make("p", {}, "Click a frame or press Enter to zoom in, Escape to zoom out"));
  fill(section, toolbar, flame, readout, grid.element);
  grid.setColumns(columns(), [root, ...nodes]);
  chooseMeasure(measure);
}
