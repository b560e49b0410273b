// The flame graph, with callers above their callees.

const FRAME_HEIGHT = 24;
// Frames that are narrower or deeper appear on zooming in, which bounds the number of elements.
const LEAST_SHARE = 0.001;
const MOST_LEVELS = 48;

function hueOf(name) {
  let hash = 0;
  for (const letter of name) hash = (hash * 31 + letter.codePointAt(0)) % 9973;
  return 10 + (hash % 36);
}

/** A path's last two segments, which say the most in a narrow frame. */
function lastSegments(name) {
  return name.match(/(?:<.*>|\w+)::\w+$/)?.[0] ?? name;
}

/** Draws the tree from `zoomed` down at full width, below the nearest of its callers. */
function flameGraph({ zoomed, measure, matches, onPoint, onPick }) {
  const whole = Number(zoomed.total[measure]);
  const share = (node) => Number(node.total[measure]) / whole || 0;
  const outer = ancestors(zoomed).slice(-8);
  const frames = new Map();
  let levels = 0;

  function frame(node, level, left, width, style) {
    levels = Math.max(levels, level + 1);
    frames.set(node, make(`div.frame.${style}`, {
      style: `top: ${level * FRAME_HEIGHT}px; left: ${left * 100}%; width: ${width * 100}%; --hue: ${hueOf(node.name)}`,
      onpointerenter: () => onPoint(node),
      onclick: () => onPick(node),
    }, width > 0.02 && (width > 0.3 ? node.name : lastSegments(node.name))));
  }

  outer.forEach((node, level) => frame(node, level, 0, 1, "outer"));
  const waiting = [[zoomed, outer.length, 0]];
  while (waiting.length) {
    let [node, level, left] = waiting.pop();
    const style = !node.parent ? "outer" : matches && !matches(node.name.toLowerCase()) ? "unmatched" : "";
    frame(node, level, left, node === zoomed ? 1 : share(node), style);
    if (level + 1 >= MOST_LEVELS) continue;
    for (const child of node.children) {
      if (share(child) >= LEAST_SHARE) waiting.push([child, level + 1, left]);
      left += share(child);
    }
  }
  return { frames, element: make("div", { style: `height: ${levels * FRAME_HEIGHT}px` }, [...frames.values()]) };
}
