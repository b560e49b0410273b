// The call tree as linked nodes under one root. Nothing here recurses, since a tree may be deep.

let linkedTree;

function callTree() {
  if (linkedTree) return linkedTree;
  const root = { name: "all threads", brief: "all threads", depth: 0, children: [], figures: profile.root };
  const nodes = [];
  for (const saved of profile.tree) {
    const parent = nodes[saved.parent] ?? root;
    const probe = profile.probes[saved.probe];
    const name = saved.name ?? probe.name;
    const node = { ...saved, index: nodes.length, parent, probe, name, brief: probe?.brief ?? name, depth: parent.depth + 1, children: [] };
    parent.children.push(node);
    nodes.push(node);
  }
  return (linkedTree = { root, nodes });
}

/** The nodes from `start` down, each before its children, leaving out those below a closed one. */
function descend(start, isOpen) {
  const [found, waiting] = [[], [start]];
  while (waiting.length) {
    const node = waiting.pop();
    found.push(node);
    if (isOpen(node)) for (let at = node.children.length; at-- > 0; ) waiting.push(node.children[at]);
  }
  return found;
}

/** The one of `nodes` that cost most. A recursive call costs nothing, so it is the last choice. */
function heaviest(nodes, measure) {
  return sorted(nodes, (node) => numberOf(node, measure), -1)[0];
}

/** From the root to the parent of `node`. */
function ancestors(node) {
  const found = [];
  for (let above = node.parent; above; above = above.parent) found.push(above);
  return found.reverse();
}

/** The callers of a probe, and then its callees, each by falling time. */
function neighboursOf({ index }) {
  return [["caller", "callee"], ["callee", "caller"]].flatMap(([side, own]) => {
    const rows = profile.edges.filter((edge) => edge[own] === index).map((edge) => {
      const probe = profile.probes[edge[side]];
      return { side, probe, name: probe?.name ?? edge.name, figures: edge.figures };
    });
    return sorted(rows, (row) => numberOf(row, "sum"), -1);
  });
}
