// The call tree as linked nodes under one root. Nothing here recurses, since a tree may be deep.

let linkedTree;

function callTree() {
  if (linkedTree) return linkedTree;
  const root = { name: "all threads", brief: "all threads", depth: 0, children: [], total: profile.whole };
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
  return sorted(nodes, (node) => (node.recursion ? null : exact(node.total[measure])), -1)[0];
}

/** From the root to the parent of `node`. */
function ancestors(node) {
  const found = [];
  for (let above = node.parent; above; above = above.parent) found.push(above);
  return found.reverse();
}

/**
 * The callers of a timed probe, and then its callees. Each has the `calls` between the two on all
 * paths, and their time in `ns`, which is null if they were all recursive.
 */
function neighboursOf(probe) {
  const sides = { caller: new Map(), callee: new Map() };
  // For each depth of the current path, the rows whose time that call has given already.
  const path = [];
  for (const node of descend(callTree().root, () => true).slice(1)) {
    for (const row of path.splice(node.depth - 1).flat()) row.isOnPath = false;
    const rows = [];
    for (const [side, neighbour, own] of [["caller", node.parent, node], ["callee", node, node.parent]]) {
      if (own.probe !== probe || !neighbour.parent) continue;
      const row = sides[side].get(neighbour.probe) ?? { side, probe: neighbour.probe, name: neighbour.name, calls: 0, ns: null };
      sides[side].set(neighbour.probe, row);
      row.calls = sumOf([row.calls, node.calls]);
      if (row.isOnPath || node.recursion) continue;
      Object.assign(row, { ns: sumOf([row.ns ?? 0, node.total.ns]), isOnPath: true });
      rows.push(row);
    }
    path.push(rows);
  }
  return Object.values(sides).flatMap((side) => sorted([...side.values()], (row) => exact(row.ns), -1));
}
