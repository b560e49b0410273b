// The columns of a table: the kinds that several tables have, and how wide each is.
//
// A column has a `title` and `text(row)`, and may have:
//   value(row)  what to sort by      draw(row)  content in place of the text
//   hint(row)   a tooltip            about      the title's tooltip
//   style       a class              grow       its share of the spare width
//   width       its least width in characters, whatever its texts
//   upTo        the characters past which its texts are cut, unless there is width to spare
//   spare       a rank, if the column may be left out to make the others fit; the lowest goes first

// The pixels beside a row's cells. grid.css has the same.
const ROW_PADDING = 24;

/** A column of figures. `unit(row)` says how to print them. */
function figureColumn(title, figure, unit = () => null) {
  return {
    title,
    style: "figure",
    text: (row) => inBrief(figure(row), unit(row)),
    hint: (row) => inFull(figure(row), unit(row)),
    value: (row) => exact(figure(row)),
  };
}

function timeColumn(title, figure) {
  return figureColumn(title, figure, () => "ns");
}

/** The column of the figure `name` of probes or keys, with its marks. Bools have only their rate. */
function spreadColumn(name, unit) {
  const text = (row) => (unit(row) === "bool" ? "" : markedFigure(row, name, unit(row), inBrief));
  return { ...figureColumn(name, (row) => (unit(row) === "bool" ? null : row[name]), unit), text };
}

function meanColumn(unit) {
  return { ...figureColumn("mean", (row) => row.mean, unit), text: (row) => meanOf(row, unit(row), inBrief) };
}

/** The share that each row's integer `part` has of `whole`. */
function shareColumn(title, part, whole, write = percent) {
  const text = (row) => (part(row) == null ? "" : write(part(row), whole));
  return { title, style: "figure", text, value: (row) => exact(part(row)) };
}

function meterColumn(part, whole) {
  return { title: "", width: 8, grow: 1, spare: 1, text: () => "", draw: (row) => meter(part(row), whole), isUsed: () => true };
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
