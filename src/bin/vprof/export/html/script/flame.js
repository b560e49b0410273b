// The flame graph, with callers above their callees.

const FRAME_HEIGHT = 24;
// Frames that are narrower, or past this many, appear on zooming in. That bounds the number of elements.
const LEAST_SHARE = 0.001;
const MOST_FRAMES = 2000;
// The callers that are shown above a zoomed frame.
const OUTER_FRAMES = 3;

function hueOf(name) {
  let hash = 0;
  for (const letter of name) hash = (hash * 31 + letter.codePointAt(0)) % 9973;
  return 10 + (hash % 36);
}

/** The longest end of a function's path that has at most so many `letters`, or else its own name. */
function nameWithin(name, letters) {
  const ends = [name, name.match(/(?:<.*>|\w+)::\w+$/)?.[0], name.match(/(?<=::)\w+$/)?.[0]].filter(Boolean);
  return ends.find((end) => end.length <= letters) ?? ends.at(-1);
}

/** Draws the tree from `zoomed` down across `pixels`, below the nearest of its callers. */
function flameGraph({ zoomed, measure, matches, pixels, onPoint, onPick }) {
  const whole = Number(numberOf(zoomed, measure));
  const share = (node) => Number(numberOf(node, measure)) / whole || 0;
  const outer = ancestors(zoomed).slice(-OUTER_FRAMES);
  const letter = textWidths(true)("0");
  const frames = new Map();
  let levels = 0;

  function frame(node, level, left, width, style) {
    const letters = (width * pixels) / letter - 1;
    levels = Math.max(levels, level + 1);
    frames.set(node, make(`div.frame.${style}`, {
      style: `top: ${level * FRAME_HEIGHT}px; left: ${left * 100}%; width: ${width * 100}%; --hue: ${hueOf(node.name)}`,
      title: node.name,
      onpointermove: () => onPoint(node),
      onclick: () => onPick(node),
    }, letters >= 2 && (node.label ?? nameWithin(node.name, letters))));
  }

  outer.forEach((node, level) => frame(node, level, 0, 1, "outer"));
  // The list grows while it is walked, so that the levels are drawn from the top.
  const waiting = [[zoomed, outer.length, 0]];
  for (let [node, level, left] of waiting) {
    const style = !node.parent ? "outer" : matches && !matches(node.name.toLowerCase()) ? "unmatched" : "";
    frame(node, level, left, node === zoomed ? 1 : share(node), style);
    for (const child of node.children) {
      if (share(child) >= LEAST_SHARE && waiting.length < MOST_FRAMES) waiting.push([child, level + 1, left]);
      left += share(child);
    }
  }
  return { frames, element: make("div", { style: `height: ${levels * FRAME_HEIGHT}px` }, [...frames.values()]) };
}
