// The view of the call tree: a flame graph above a table, with one selection between them.

const INDENT = 12;
// A table gains a level of indentation for each so many pixels of its width past those of a phone.
// Deeper rows show their depth as a number.
const PIXELS_FOR_A_LEVEL = 70;
const PHONE_WIDTH = 400;

function callsView(section, changed) {
  const { root, nodes } = callTree();
  const flame = make("div.flame", { role: "img", "aria-label": "Flame graph of the call tree below" });
  // The frame under the pointer has its own readout, because a zoom moves another one there.
  const [readout, pointed] = [make("p.readout"), make("p.pointed")];
  const grid = new Grid({ label: "Call tree", role: "treegrid", onSelect: highlight, onChoice: changed, onKey, describe });
  const closed = new Set();
  // What the width of a frame can stand for. The `measure` is the name of the chosen one.
  const [usual, ...otherWidths] = profile.widths;
  let [measure, zoomed, frames, drawnWidth] = [null, root, new Map(), 0];
  // While there is a search: the matching nodes, with their callers and callees.
  let [matches, found] = [null, null];
  let beganOnFrame = false;

  const isOpen = (node) => node.children.length > 0 && !closed.has(node);
  const isMatch = (node) => node !== root && matches?.(node.name.toLowerCase());

  function describe(node) {
    return { "aria-level": node.depth + 1, "aria-expanded": node.children.length ? isOpen(node) : null };
  }

  function pathCell(node) {
    const deepest = 2 + Math.floor(Math.max(0, grid.room - PHONE_WIDTH) / PIXELS_FOR_A_LEVEL);
    return make(`span.name.${isMatch(node) ? "match" : ""}`, { style: `padding-left: ${Math.min(node.depth, deepest) * INDENT}px` },
      node.depth > deepest && make("span.depth", { title: "depth" }, node.depth),
      make("span.twisty", { "aria-hidden": true, onclick: () => setOpen(node, !isOpen(node)) },
        node.children.length > 0 && (isOpen(node) ? "▾" : "▸")),
      pathEnd(node.brief));
  }

  function columns() {
    const ofWidth = ({ name, title }) => figureColumn(name, { title });
    const ofTime = [
      { ...ofWidth(usual), text: (node) => (node.recursion ? "recursive" : briefOf(node, usual.name)) },
      figureColumn("self"),
      figureColumn("calls"),
    ];
    const others = otherWidths.toSorted((a, b) => (b.name === measure) - (a.name === measure)).map(ofWidth);
    return [
      { title: "function", style: "code", width: 56, grow: 4, text: (node) => node.name, draw: pathCell },
      // The share is of the chosen measure, so that measure stands beside it.
      shareColumn(`${measure} share`),
      ...(measure === usual.name ? [...ofTime, ...others] : [...others, ...ofTime]),
      meterColumn(measure, numberOf(root, measure)),
      placeColumn((node) => node.probe?.sites),
    ].map((column) => ({ ...column, value: null }));
  }

  /** The name and the cost of `node`, for a readout. */
  function summary(node) {
    if (!node) return null;
    const amount = [textOf(node, measure), otherWidths.find(({ name }) => name === measure)?.title].join(" ").trim();
    const cost = node.recursion ? "recursive" : node.figures[measure] && `${amount}, ${textOf(node, `${measure} share`)}`;
    const calls = node.figures.calls && counted(numberOf(node, "calls"), "call");
    return [
      make(node.probe ? "a.code" : "span.code", { href: node.probe && addressOf("probes", [node.probe.index], { kind: "time" }) }, pathEnd(node.name)),
      make("span", {}, [cost, calls].filter(Boolean).join(", ")),
    ];
  }

  function highlight(node) {
    flame.querySelector(".chosen")?.classList.remove("chosen");
    const frame = frames.get(node);
    frame?.classList.add("chosen");
    if (frame) flame.scrollTop = Math.min(frame.offsetTop, Math.max(flame.scrollTop, frame.offsetTop + FRAME_HEIGHT - flame.clientHeight));
    fill(readout, summary(node));
  }

  function drawRows() {
    grid.setRows(descend(root, isOpen).filter((node) => !found || found.has(node)));
  }

  function drawFlame() {
    drawnWidth = flame.clientWidth;
    const onPoint = (node) => fill(pointed, node !== grid.selected && summary(node));
    const graph = flameGraph({ zoomed, measure, matches, pixels: drawnWidth, onPoint, onPick: pick });
    frames = graph.frames;
    fill(flame, graph.element).scrollTop = 0;
    fill(pointed);
    highlight(grid.selected);
  }

  /** Selects `node`. If the search hid it, it is now listed as a match would be. */
  function reveal(node) {
    if (found && node !== root && !found.has(node)) [...ancestors(node), ...descend(node, () => true)].forEach((it) => found.add(it));
    ancestors(node).forEach((above) => closed.delete(above));
    drawRows();
    if (grid.rows.includes(node)) grid.select(node);
  }

  function zoom(node) {
    zoomed = node;
    drawFlame();
    changed(true);
  }

  function pick(node) {
    reveal(node);
    zoom(node);
    grid.element.focus();
  }

  /** The first click of a double click zooms, and the second would land on whatever has moved there. */
  function dropSecondClick(event) {
    if (event.detail < 2) beganOnFrame = event.target.matches(".frame");
    else if (beganOnFrame) {
      event.preventDefault();
      event.stopPropagation();
    }
  }

  function setOpen(node, open) {
    closed[open ? "delete" : "add"](node);
    drawRows();
  }

  function onKey(key, node) {
    if (key === "ArrowRight" && closed.has(node)) setOpen(node, true);
    else if (key === "ArrowLeft" && isOpen(node)) setOpen(node, false);
    else if (key === "ArrowLeft") grid.select(node.parent ?? node);
    else if (key === "Enter") zoom(node);
    else return false;
    changed(false);
    return true;
  }

  function chooseMeasure(chosen) {
    if (chosen === measure) return;
    measure = chosen;
    buttons.press(measure);
    for (const node of [root, ...nodes]) node.children.sort((a, b) => sumOf([b], measure) - sumOf([a], measure));
    grid.setColumns(columns(), [root, ...nodes]);
  }

  function find() {
    matches = wordTest(search.value);
    found = matches && new Set();
    if (!matches) return;
    closed.clear();
    for (const node of nodes) if (isMatch(node) || found.has(node.parent)) found.add(node);
    for (const node of nodes.toReversed()) if (found.has(node)) found.add(node.parent);
  }

  function show([index], { zoom, by, filter = "" }) {
    chooseMeasure((otherWidths.find(({ name }) => name === by) ?? usual).name);
    [search.value, zoomed] = [filter, nodes[Number(zoom)] ?? root];
    find();
    grid.rewind();
    reveal(nodes[index] ?? zoomed);
    drawFlame();
  }

  function state() {
    return [[grid.selected?.index], { zoom: zoomed.index, by: measure === usual.name ? null : measure, filter: search.value }];
  }

  const search = searchBox("Find a function", () => {
    find();
    drawRows();
    grid.rewind();
    grid.select(heaviest(grid.rows.filter(isMatch), measure) ?? grid.selected);
    drawFlame();
    changed(false);
  });
  const buttons = choices("Width of a frame", profile.widths.map(({ name, button }) => [name, button]), (by) => {
    const [place, options] = state();
    show(place, { ...options, by });
    changed(true);
  });
  const legend = [
    `${new Intl.ListFormat("en-GB").format(profile.widths.map(({ title }) => title))} include${otherWidths.length ? "" : "s"} the callees.`.replace(/^./, (first) => first.toUpperCase()),
    nodes.some((node) => node.marked) && profile.legend,
    nodes.some((node) => node.recursion) && "The cost of a recursive call is in the outer call.",
    profile.partial_allocations,
    profile.cut_tree,
  ];
  flame.addEventListener("pointerleave", () => fill(pointed));
  for (const type of ["mousedown", "click"]) section.addEventListener(type, dropSecondClick, { capture: true });
  watchSize(flame, () => flame.clientWidth && flame.clientWidth !== drawnWidth && drawFlame());
  const toolbar = make("div.toolbar", {}, search, otherWidths.length > 0 && buttons.element,
    make("p", {}, "Click a frame or press Enter to zoom in, Escape to zoom out"));
  fill(section, toolbar, flame, make("div.readouts", {}, readout, pointed), grid.element, make("p.legend", {}, legend.filter(Boolean).join(" ")));
  return {
    show,
    state,
    focus: () => grid.element.focus(),
    escape() {
      const wasZoomed = zoomed !== root;
      if (wasZoomed) zoom(root);
      return wasZoomed;
    },
  };
}
