// The table of a probe's keys.

// Keys up to this length fit their cell at any width.
const SHORT_KEY = 12;
// The letters that stay in sight before the first one that tells a long key from the others.
const LEAD_IN = 8;

/** Integer keys sort by value. The row of the other keys is last in any case. */
function keyOrder(rows) {
  const areIntegers = rows.every((row) => row.other || /^-?\d+$/.test(row.text));
  return (row) => (row.other ? null : areIntegers ? BigInt(row.text) : row.text);
}

/** For each key, how many of its first letters another key has too. */
function sharedStarts(keys) {
  const inOrder = keys.toSorted((a, b) => (a.text > b.text) - (a.text < b.text)).map((key) => [key, [...key.text]]);
  const shared = (letters, others = []) => (letters.findIndex((letter, at) => letter !== others[at]) + 1 || letters.length + 1) - 1;
  return new Map(inOrder.map(([key, letters], at) => [key, Math.max(...[at - 1, at + 1].map((near) => shared(letters, inOrder[near]?.[1])))]));
}

/** In a cell that is too narrow, a key first loses the start that it shares with others. */
function keyCell(text, shared) {
  const [letters, cut] = [[...text], shared - LEAD_IN];
  if (cut < LEAD_IN) return text;
  return make("span.name", {}, make("span.cut.shared", {}, letters.slice(0, cut).join("")), make("span.cut", {}, letters.slice(cut).join("")));
}

/** The keys, between a filter and the whole text of the chosen one. */
function keyTable(probe, chosen) {
  const values = [
    figureColumn("sum"),
    shareColumn("sum share", { title: "of total", about: "The key's share of the total of the values" }),
    meanColumn(),
    ...["sd", "min", ...profile.quantiles, "max"].map((name) => figureColumn(name)),
  ];
  const more = [
    ...values,
    ...otherColumns(values, ["count"]),
    { title: "shape", width: 6, grow: 1, text: () => "", draw: sparkline, isUsed: (key) => key.shape },
    figureColumn("slack", { title: "missed, at most", about: "The most hits of this key that may be under (other)" }),
  ];
  const { keys } = probe;
  const [status, whole] = [make("p"), make("p.whole-key.code")];
  const [name, ...figures] = barColumns("key", keys, more);
  const shared = sharedStarts(keys);
  const grow = keys.some((key) => key.text.length > name.upTo) ? 6 : 0;
  const columns = [{ ...name, grow, value: keyOrder(keys), draw: (key) => keyCell(key.text, shared.get(key)) }, ...figures];
  const grid = smallTable("key", columns, keys, { chosen, onSelect: (key) => fill(whole, key?.text) });
  const search = searchBox("Find a key", () => {
    narrow();
    Object.assign(chosen, { filter: search.value, row: null });
    grid.select(grid.rows[0]);
    chosen.changed(false);
  }, "Find a key");

  function narrow() {
    const matches = wordTest(search.value);
    grid.setRows(matches ? keys.filter((key) => matches(key.text.toLowerCase())) : keys).rewind();
    fill(status, matches && `${grouped(grid.rows.length)} of `, textOf(probe, "keys"), numberOf(probe, "keys") === 1 ? " key" : " keys");
  }

  search.value = chosen.filter ?? "";
  narrow();
  return make("div.panel", {}, make("div.toolbar", {}, search, status), grid.element, keys.some((key) => key.text.length > SHORT_KEY) && whole);
}
