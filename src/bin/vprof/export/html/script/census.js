// The view of a census: its heap bytes as a picture, from the whole to each type and each field, above
// a table of the same.

/** The root of a census as linked nodes, and all those nodes by their `index`. */
function censusTree(saved) {
  const nodes = [];
  function link(own, parent) {
    const node = { facts: [], brief: own.name, ...own, index: nodes.length, parent, probe: profile.probes[own.probe] };
    node.label = node.brief;
    nodes.push(node);
    // The table keeps the order of the report, and the picture has the widest first.
    node.listed = (own.children ?? []).map((child) => link(child, node));
    node.children = sorted(node.listed, (child) => sumOf([child], "heap"), -1);
    return node;
  }
  return { root: link(saved, null), nodes };
}

function censusView(section, changed) {
  const trees = profile.censuses.map(censusTree);
  const flame = make("div.flame", { role: "img", "aria-label": "The heap bytes of the table below" });
  const [savings, readout, legend] = [make("ul.savings"), make("p.readout"), make("p.legend")];
  const grid = new Grid({ label: "Census", onSelect: highlight, onChoice: changed, onKey });
  let [tree, zoomed, frames, drawnWidth] = [null, null, new Map(), 0];

  const isField = (node) => node.parent?.parent != null;
  const factsText = (node) => node.facts.join(", ");
  const columns = [
    {
      title: "type and field", style: "code", upTo: 36, grow: 2, text: (node) => `  ${node.brief}`, hint: (node) => node.name,
      draw: (node) => make(`span.name.${isField(node) ? "field" : "match"}`, {}, make("span.cut", {}, node.brief)),
    },
    figureColumn("count"),
    figureColumn("inline", { spare: 2, about: "The bytes of the values themselves, wherever they lie" }),
    figureColumn("heap", { about: "The bytes of the blocks that the field owns itself" }),
    shareColumn("heap share", { spare: 1 }),
    figureColumn("spare", { about: "Those of the heap bytes that are room for more items" }),
    { title: "facts", style: "faint", upTo: 30, grow: 3, text: factsText, hint: factsText },
  ].map((column) => ({ ...column, value: null }));

  function highlight(node) {
    flame.querySelector(".chosen")?.classList.remove("chosen");
    frames.get(node)?.classList.add("chosen");
    const bytes = node?.figures.heap && `${textOf(node, "heap")}, ${textOf(node, "heap share")} of the heap bytes`;
    fill(readout, node && [
      make(node.probe ? "a.code" : "span.code", { href: node.probe && addressOf("probes", [node.probe.index], { kind: "census" }) }, pathEnd(node.name)),
      make("span", {}, bytes),
    ]);
  }

  function draw() {
    drawnWidth = flame.clientWidth;
    const graph = flameGraph({ zoomed, measure: "heap", pixels: drawnWidth, onPoint() {}, onPick: pick });
    frames = graph.frames;
    fill(flame, graph.element);
    highlight(grid.selected);
  }

  /** A field has nothing below it, so the picture zooms no further than its type. */
  function zoom(node, selected) {
    zoomed = isField(node) ? node.parent : node;
    const types = zoomed === tree.root ? zoomed.listed : [zoomed];
    grid.setRows(types.flatMap((type) => [type, ...type.listed])).rewind();
    grid.select(grid.rows.includes(selected) ? selected : grid.rows[0]);
    draw();
  }

  function pick(node) {
    zoom(node, node);
    grid.element.focus();
    changed(true);
  }

  function onKey(key, node) {
    if (key === "Enter") pick(node);
    return key === "Enter";
  }

  function show([census, index], options) {
    tree = trees[census] ?? trees[0];
    const { root, nodes } = tree;
    const saving = ({ text, probe }) => {
      const node = nodes.find((node) => node.parent && node.probe?.index === probe);
      return make("li", {}, node ? make("a", { href: addressOf("census", [trees.indexOf(tree), node.index], { zoom: node.index }) }, text) : text);
    };
    buttons.press(trees.indexOf(tree));
    fill(summary, make("a", { href: sourceAddress(root.probe.sites[0]) }, placeText(root.probe.sites[0])), `: ${factsText(root)}`);
    fill(savings, root.savings?.map(saving));
    fill(legend, [...(root.gaps ?? []), nodes.some((node) => node.probe?.marked) && profile.legend].filter(Boolean).join(" "));
    grid.setColumns(usedColumns(columns, nodes), nodes.slice(1));
    zoom(nodes[Number(options.zoom)] ?? root, nodes[index]);
  }

  const summary = make("div.summary");
  const buttons = choices("Census", trees.map(({ root }, at) => [at, root.name || placeText(root.probe.sites[0])]), (at) => {
    show([at], {});
    changed(true);
  });
  watchSize(flame, () => flame.clientWidth && flame.clientWidth !== drawnWidth && draw());
  const toolbar = make("div.toolbar", {}, trees.length > 1 && buttons.element, summary,
    make("p", {}, "Click a frame or press Enter to zoom in, Escape to zoom out"));
  fill(section, toolbar, savings, flame, make("div.readouts", {}, readout), grid.element, legend);
  return {
    show,
    state: () => [[trees.indexOf(tree), grid.selected?.index], { zoom: zoomed.index || null }],
    focus: () => grid.element.focus(),
    escape() {
      const wasZoomed = zoomed !== tree.root;
      if (wasZoomed) {
        zoom(tree.root, grid.selected);
        changed(true);
      }
      return wasZoomed;
    },
  };
}
