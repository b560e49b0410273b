// The call tree as linked nodes under one root. Nothing here recurses, since a tree may be deep.

let linkedTree;

function callTree() {
  if (linkedTree) return linkedTree;
  const root = { name: "all threads", depth: 0, children: [], total: {} };
  const nodes = [];
  for (const saved of profile.tree) {
    const parent = nodes[saved.parent] ?? root;
    const probe = profile.probes[saved.probe];
    const node = { ...saved, parent, probe, name: probe?.name ?? "(other paths)", depth: parent.depth + 1, children: [] };
    parent.children.push(node);
    nodes.push(node);
  }
  for (const measure of ["ns", "allocs", "bytes"]) {
    root.total[measure] = sumOf(root.children.map((node) => node.total[measure]));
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

/** From the root to the parent of `node`. */
function ancestors(node) {
  const found = [];
  for (let above = node.parent; above; above = above.parent) found.push(above);
  return found.reverse();
}
