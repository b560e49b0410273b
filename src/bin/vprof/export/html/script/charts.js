// Pictures of how a probe's hits are spread. A bin is its least value, its greatest, its count and its
// share, and then the texts of the two values unless they are plain integers.

const CAPTIONS = {
  linear: "share of hits by value",
  tailed: "share of hits by value; the last bar is the whole tail",
  logarithmic: "share of hits by value, on a logarithmic scale",
};

function tallest(counts) {
  return counts.reduce((most, count) => Math.max(most, Number(count)), 0);
}

/** The shape of a probe or a key, for its row of a table. */
function sparkline(probe) {
  if (probe.figures.rate && probe.kind === "value") return make("span.track", {}, meter(numberOf(probe, "rate"), 1));
  const counts = (probe.keys?.slice(0, 64) ?? probe.parts)?.map((row) => numberOf(row, "count")) ?? probe.shape ?? probe.bins?.map((bin) => bin[2]);
  if (!counts) return null;
  const [width, height, most] = [96, 18, tallest(counts)];
  const step = width / Math.max(counts.length, 2);
  const bars = counts.map((count, at) => !Number(count) ? "" :
    `M${at * step} ${height}v${-Math.max(1, (Number(count) / most) * height)}h${step > 4 ? step - 1 : step}V${height}z`);
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  const attributes = { width, height, viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": true };
  Object.entries(attributes).forEach((pair) => svg.setAttribute(...pair));
  path.setAttribute("d", bars.join(""));
  return fill(svg, path);
}

/** The chart of an automatic distribution. The pointer or the arrow keys read out a bin. */
function distributionChart(probe) {
  const { bins } = probe;
  const most = tallest(bins.map((bin) => bin[2]));
  const readout = make("span", { "aria-live": "polite" });
  const bars = bins.map(([, , count], at) => make("div.bin", { onpointerenter: () => choose(at) },
    make("i", { style: `height: ${Number(count) ? `max(2px, ${(Number(count) / most) * 100}%)` : 0}` })));
  let chosen = bins.findIndex((bin) => Number(bin[2]) === most);

  function choose(at) {
    bars[chosen].classList.remove("chosen");
    chosen = Math.max(0, Math.min(bins.length - 1, at));
    bars[chosen].classList.add("chosen");
    const [low, high, count, share, lowText = grouped(low), highText = grouped(high)] = bins[chosen];
    const range = low === high ? lowText : `${lowText} to ${highText}`;
    fill(readout, make("b", {}, range), `: ${counted(count, "hit")}, ${share}`);
  }

  function onkeydown(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    choose(chosen + step);
  }

  choose(chosen);
  return make("div.chart", { tabindex: 0, role: "group", "aria-label": `Distribution of ${probe.name}`, onkeydown },
    make("p", {}, readout, make("span.faint", {}, CAPTIONS[probe.scale])),
    make("div.plot", {}, levels(most / Number(numberOf(probe, "count"))), bars, ticks(probe), quantileMarks(probe)));
}

/** Lines at round percentages, up to the tallest bar's `share`. */
function levels(share) {
  const step = [0.5, 1, 2, 5, 10, 25].find((step) => (share * 100) / step < 5);
  return Array.from({ length: Math.floor((share * 100) / step) }, (_, at) => (at + 1) * step).map((level) =>
    make("span.level", { style: `bottom: ${level / share}%` }, make("span", {}, `${level}%`)));
}

function ticks({ bins }) {
  const labels = bins.map(([low, , , , text = grouped(low)]) => text);
  const room = Math.max(2, Math.min(12, Math.floor(80 / (tallest(labels.map((label) => label.length)) + 3))));
  const every = 2 ** Math.max(0, Math.ceil(Math.log2(bins.length / room)));
  // A label stands under the middle of a bin of one value, and else at the bin's lower edge.
  return bins.map(([low, high], at) => at % every === 0 &&
    make("span.tick", { style: `left: ${((at + (low === high ? 0.5 : 0)) / bins.length) * 100}%` }, labels[at]));
}

/** Marks that would overlap share a label. */
function quantileMarks(probe) {
  const marks = [];
  for (const name of profile.quantiles) {
    const value = numberOf(probe, name);
    const at = Math.max(0, probe.bins.findLastIndex(([low]) => exact(low) <= value));
    const [low, high] = probe.bins[at].map(Number);
    const within = high > low ? Math.min(1, (Number(value) - low) / (high - low)) : 0.5;
    const left = ((at + within) / probe.bins.length) * 100;
    const near = marks.findLast((mark) => mark.names.length && left - mark.left < 6);
    near?.names.push(name);
    marks.push({ left, names: near ? [] : [name] });
  }
  return marks.map(({ left, names }) =>
    make("span.quantile", { style: `left: ${left}%` }, make("span", {}, names.join(" "))));
}
