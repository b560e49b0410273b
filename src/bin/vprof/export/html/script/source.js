// The view of the source: the files, and one of them with its counts in the margin.

// The browser lays out only the pieces in sight, and can still search the others.
const LINES_IN_A_PIECE = 100;
const LINE_HEIGHT = 20;

/** Puts a file's marks in the order of its text, and notes each block that `sharesLine` with another. */
function arrangeMarks(file) {
  file.marks.sort((a, b) => a.site.line - b.site.line || a.site.column - b.site.column);
  blocksOf(file).forEach((site, at, blocks) => {
    site.sharesLine = [blocks[at - 1], blocks[at + 1]].some((other) => other?.line === site.line);
  });
}

/** The text of a site's line from the site on, if the page has it. */
function codeAt(site) {
  return profile.files[site.file].lines?.[site.line - 1]?.slice(site.offset).trim() ?? "";
}

function problemOf(file) {
  return `${file.path} ${file.problem}`;
}

function blocksOf(file) {
  return file.marks.filter(({ probe }) => probe.kind === "block").map(({ site }) => site);
}

const countOf = (site) => numberOf(site, "count");

/** What a probe recorded at one site, to stand after the line's text. */
function siteSummary({ probe, site }) {
  if (["time", "heap"].includes(probe.kind) && site.summary) return site.summary;
  // The function that a probe of `#[vprof::values]` is named after can be seen in the source.
  const name = probe.name.slice(probe.function?.length).trim();
  const otherwise = site.unhit ? never("hit") : probe.notes?.map((note) => note.text).join("; ");
  return [name, site.summary ?? otherwise].filter(Boolean).join(": ");
}

/** The greatest count of a line's sites, and a star if another of its blocks never ran. */
function marginOf(marks) {
  const [busiest] = sorted(marks.map(({ site }) => site), countOf, -1);
  const partly = marks.some(({ probe, site }) => probe.kind === "block" && !countOf(site));
  const ran = marks.some(({ site }) => !site.unhit);
  return { count: countOf(busiest), ran, text: ran ? (partly ? "* " : "") + textOf(busiest, "count") : noCount() };
}

/** The text of a line, with a count before each block that the margin does not speak for. */
function withBlockCounts(text, marks, margin) {
  const blocks = marks.filter(({ probe, site }) => probe.kind === "block" && (site.sharesLine || (margin.ran && site.unhit)));
  const starts = blocks.map(({ site }) => site.offset ?? text.length);
  return [text.slice(0, starts[0]), blocks.map(({ site }, at) => {
    // The count is drawn by the style sheet, so that copying or searching the code does not meet it.
    const count = (site.offset == null ? `column ${site.column}: ` : "") + (site.unhit ? noCount() : textOf(site, "count"));
    const attributes = { role: "img", "aria-label": count, "data-column": site.column, title: `The block at column ${site.column}` };
    return [make(`span.block.${site.unhit ? "never" : ""}`, attributes), text.slice(starts[at], starts[at + 1])];
  })];
}

function noCount() {
  return profile.window ? "0" : "never";
}

function listingLine(number, text, marks, hottest) {
  const margin = marks && marginOf(marks);
  const heat = margin?.count ? (0.45 * Math.log1p(Number(margin.count))) / Math.log1p(hottest) : null;
  const summaries = marks?.filter(({ probe }) => probe.kind !== "block" && probe.kind !== "calls");
  return make(`div.line.${margin && !margin.ran ? "unrun" : ""}`, { "data-line": number },
    make(`span.count.${margin?.ran ? "" : "never"}`, {
      style: heat && `--hot: ${heat}`,
      title: marks?.map(({ probe, site }) => `${probe.kind}: ${site.unhit ? never("hit") : textOf(site, "count")}`).join("\n"),
    }, margin?.text),
    make("span.number", {}, number),
    make("span.text", {}, marks ? withBlockCounts(text, marks, margin) : text,
      summaries?.map((mark) => make("a", { href: addressOf("probes", [mark.probe.index]) }, siteSummary(mark)))));
}

/** Without the file's text, there is a line for each line that has probes, with their names. */
function listing(file) {
  const byLine = new Map();
  for (const mark of file.marks) {
    if (!byLine.has(mark.site.line)) byLine.set(mark.site.line, []);
    byLine.get(mark.site.line).push(mark);
  }
  const lines = (file.lines ?? []).map((text, at) => [at + 1, text]);
  for (const [number, marks] of byLine) {
    if (file.lines?.[number - 1] != null) continue;
    const functions = marks.filter(({ probe }) => ["calls", "time", "block"].includes(probe.kind));
    lines.push([number, [...new Set(functions.map(({ probe }) => probe.name))].join(", ")]);
  }
  const hottest = tallest(file.marks.map(({ site }) => countOf(site)));
  const pieces = [];
  for (let start = 0; start < lines.length; start += LINES_IN_A_PIECE) {
    const piece = lines.slice(start, start + LINES_IN_A_PIECE);
    pieces.push(make("div", { style: `contain-intrinsic-height: auto ${piece.length * LINE_HEIGHT}px` },
      piece.map(([number, text]) => listingLine(number, text, byLine.get(number), hottest))));
  }
  const style = `--margin: ${Math.max(5, grouped(BigInt(hottest)).length) + 4}ch`;
  return make("div.listing", { style, tabindex: 0, role: "region", "aria-label": `Listing of ${file.path}` }, pieces);
}

function topBlocks(file) {
  const hottest = sorted(blocksOf(file), countOf, -1);
  const links = hottest.slice(0, 10).filter(countOf).map((site) =>
    make("a.code", { href: sourceAddress(site) },
      make("span", {}, `${lineText(site)}  `, make("span.faint", {}, codeAt(site))),
      make("span", {}, textOf(site, "count"))));
  return links.length > 0 && [make("h3", {}, "Top blocks of this file"), links];
}

function sourceView(section, changed) {
  const files = profile.files.filter((file) => file.marks.length).sort((a, b) => asPeopleCount(a.path, b.path));
  const [article, top] = [make("article", { onclick }), make("div.top-blocks")];
  let [chosenLine, chosenColumn] = [null, null];

  function chooseLine(line, column) {
    article.querySelectorAll(".chosen").forEach((element) => element.classList.remove("chosen"));
    const element = article.querySelector(`[data-line="${line}"]`);
    const block = element?.querySelector(`[data-column="${column}"]`);
    [element, block].forEach((it) => it?.classList.add("chosen"));
    [chosenLine, chosenColumn] = [element && line, block && column];
    return element;
  }

  function onclick(event) {
    const line = event.target.closest(".line");
    if (!line) return;
    chooseLine(Number(line.dataset.line));
    changed(false);
  }

  function showFile(file) {
    chosenLine = chosenColumn = null;
    fill(top, file && topBlocks(file));
    if (!file) return fill(article);
    fill(article,
      make("div.toolbar", {}, make("h2", {}, file.path), make("span.faint", {}, file.package),
        file.blocks && make("p", {}, file.blocks.text)),
      file.problem && make("p.note", {}, problemOf(file)),
      listing(file),
      file.blocks && make("p.legend", {}, "* marks a line that ran, though one of its blocks did not. Where a line has several blocks, each has its count before it."));
  }

  const columns = [
    {
      title: "file", upTo: 14, grow: 1, text: (file) => file.path, value: (file) => file.path,
      draw: (file) => make(`span.${file.problem ? "never" : ""}`, {}, pathEnd(file.path)),
      hint: (file) => (file.problem ? problemOf(file) : file.path),
    },
    numberColumn("sites", (file) => file.marks.length),
    profile.blocks && { title: "blocks run", style: "figure", text: (file) => file.blocks?.run[1] ?? "", value: (file) => file.blocks?.run[0] },
  ];
  const grid = new Grid({ label: "Files", onSelect: showFile, onChoice: changed });
  const search = searchBox("Filter files", () => {
    narrow();
    grid.select(grid.selected);
    changed(false);
  });

  function narrow() {
    const matches = wordTest(search.value);
    grid.setRows(files.filter((file) => !matches || matches(file.path.toLowerCase()))).rewind();
  }

  fill(section, make("aside", {}, make("div.toolbar", {}, search), grid.element, top), article);
  grid.setColumns(columns.filter(Boolean), files);
  return {
    show([index, line, column], { filter = "", sort = "" }) {
      [search.value, grid.order] = [filter, sort];
      narrow();
      const file = grid.rows.find((file) => file === profile.files[index]);
      grid.select(file ?? grid.rows.find((file) => file.lines) ?? grid.rows[0]);
      article.querySelector(".listing")?.scrollTo(0, 0);
      chooseLine(line, column)?.scrollIntoView({ block: "center" });
    },
    state: () => [grid.selected && [profile.files.indexOf(grid.selected), chosenLine, chosenColumn], { filter: search.value, sort: grid.order }],
    focus: () => (chosenLine ? article.querySelector(".listing") : grid.element).focus(),
  };
}
