// Getting at the readings of a row: a probe, a site, a key or a path. The command has worked them out
// and written their texts, so the page cannot disagree with the other outputs.
//
// A row's `figures` has a reading for each name: its value, its text, its unit and a briefer text. A
// value is a number, or a string where a number would not be exact: the digits of a wide integer,
// "inf", "-inf" or "NaN".

const NOT_FINITE = { inf: Infinity, "-inf": -Infinity, NaN };

/** A number or a BigInt. The two compare exactly with each other. */
function exact(value) {
  return typeof value === "string" ? NOT_FINITE[value] ?? BigInt(value) : value;
}

/** What to sort or draw the figure `name` by, if `row` has it. */
function numberOf(row, name) {
  return exact(row.figures[name]?.[0]);
}

/** The same for several rows together. */
function sumOf(rows, name) {
  return rows.reduce((sum, row) => sum + Number(numberOf(row, name) ?? 0), 0);
}

function textOf(row, name) {
  return row.figures[name]?.[1] ?? "";
}

/** The text for a cell of a table, whose tooltip has every digit. */
function briefOf(row, name) {
  return row.figures[name]?.[3] ?? textOf(row, name);
}

/** Every digit of the value, for where the text is rounded. */
function digitsOf(row, name) {
  const [value, , unit] = row.figures[name] ?? [];
  return value == null ? "" : grouped(value) + (unit ? ` ${unit}` : "");
}

// Other names for a row's count and for its mean, which tables and facts leave out.
const SYNONYMS = ["calls", "blocks", "hits", "rate"];

/** The figures of the profile that are not among `names`. This is how a new figure gets on the page. */
function otherFigures(names) {
  return profile.figures.filter((name) => !names.includes(name) && !SYNONYMS.includes(name));
}

function grouped(digits) {
  return String(digits).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

function counted(count, noun) {
  return `${grouped(count)} ${noun}${String(count) === "1" ? "" : "s"}`;
}

/** The words for a probe that nothing reached. In a window, it may have been hit at another time. */
function never(verb) {
  return `${profile.window ? "not" : "never"} ${verb}`;
}
