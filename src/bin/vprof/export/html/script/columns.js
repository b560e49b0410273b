// The columns of a table: the kinds that several tables have, and how wide each is.
//
// A column has a `title` and `text(row)`, and may have:
//   value(row)  what to sort by      draw(row)  content in place of the text
//   name        the figure that it shows, if it shows one
//   hint(row)   a tooltip            about      the title's tooltip
//   style       a class              grow       its share of the spare width
//   width       its least width in characters, whatever its texts
//   upTo        the characters past which its texts are cut, unless there is width to spare
//   spare       a rank, if the column may be left out to make the others fit; the lowest goes first

// The pixels beside a row's cells. grid.css has the same.
const ROW_PADDING = 24;

// The titles of the figures that tables do not call by their names.
const TITLES = { sum: "total", "per second": "hits/s" };

/** The column of the figure `name`. `more` replaces any of its members. */
function figureColumn(name, more) {
  return {
    name,
    title: TITLES[name] ?? name,
    style: "figure",
    text: (row) => briefOf(row, name),
    hint: (row) => digitsOf(row, name),
    value: (row) => numberOf(row, name),
    ...more,
  };
}

function shareColumn(name, more) {
  return figureColumn(name, { title: "share", hint: () => "", ...more });
}

/** The mean of bools is a rate, and says so. */
function meanColumn() {
  return figureColumn("mean", { text: (row) => briefOf(row, "mean") + (row.figures.rate ? " true" : "") });
}

/** A column for each figure that is not in `columns`, nor `omitted`. */
function otherColumns(columns, omitted = []) {
  return otherFigures([...columns.map((column) => column.name), ...omitted]).map((name) => figureColumn(name));
}

/** A column of numbers that are no figures of the profile. */
function numberColumn(title, number) {
  return { title, style: "figure", text: (row) => grouped(number(row)), value: (row) => exact(number(row)) };
}

/** Bars for the figure `name`, on a scale up to `whole`. */
function meterColumn(name, whole) {
  return { title: "", width: 8, grow: 1, spare: 1, text: () => "", draw: (row) => meter(numberOf(row, name), whole), isUsed: () => true };
}

/** Links to the source. A cell that is too narrow keeps the file's name and the line. */
function placeColumn(sites) {
  const more = (row) => (sites(row).length > 1 ? ` (+${sites(row).length - 1})` : "");
  const place = (row) => (sites(row) ? placeText(sites(row)[0]) + more(row) : "");
  return {
    title: "where", upTo: 28, grow: 2, hint: place, value: place,
    text: (row) => place(row).replace(/.*[/\\]/, "…/"),
    draw: (row) => sites(row) && make("a", { href: sourceAddress(sites(row)[0]), tabindex: -1 }, pathEnd(place(row))),
  };
}

/** The first of `columns`, and the others that have something to show in one of `rows`. */
function usedColumns(columns, rows) {
  return columns.filter(({ text, isUsed = text }, at) => at === 0 || rows.some(isUsed));
}

/** For each column, the pixels that it needs so that no figure is cut. */
function columnWidths(columns, rows) {
  const [ofText, ofCode] = [textWidths(false), textWidths(true)];
  const padding = 1.2 * parseFloat(getComputedStyle(document.body).fontSize);
  function needed({ title, text, style, width, upTo = Infinity }) {
    // All digits have one width, which leaves few texts to measure.
    const shape = (row) => text(row).slice(-upTo).replace(/\d/g, "0");
    const texts = width ? ["0".repeat(width)] : [...new Set(rows.map(shape))];
    return Math.ceil(Math.max(ofText(`${title} ↓`), tallest(texts.map(style === "code" ? ofCode : ofText))) + padding);
  }
  return new Map(columns.map((column) => [column, needed(column)]));
}

function totalWidth(columns, widths) {
  return columns.reduce((sum, column) => sum + widths.get(column), ROW_PADDING);
}

/** The columns to show in `room` pixels. Where leaving out the spare ones would not do, all scroll. */
function fittingColumns(widths, room) {
  const all = [...widths.keys()];
  const ranks = [0, ...all.map(({ spare }) => spare).filter(Boolean).sort((a, b) => a - b)];
  const fewer = ranks.map((rank) => all.filter(({ spare = Infinity }) => spare > rank));
  return fewer.find((columns) => totalWidth(columns, widths) <= room) ?? all;
}
