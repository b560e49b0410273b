// A table that sorts, and holds elements only for the rows in sight, so that its speed does not
// depend on its length.
//
// A column has a `title` and `text(row)`, and may have:
//   value(row)  what to sort by      draw(row)  content in place of the text
//   hint(row)   a tooltip            grow       a share of the spare width
//   style       a class              width      its least width in characters, whatever its texts
//   upTo        the characters past which its texts are cut, unless there is width to spare

const ROW_HEIGHT = 28;
const SPARE_ROWS = 8;

/** A column of figures. `unit(row)` says how to print them. */
function figureColumn(title, figure, unit = () => null) {
  return {
    title,
    style: "figure",
    text: (row) => inUnit(figure(row), unit(row)),
    hint: (row) => inFull(figure(row), unit(row)),
    value: (row) => exact(figure(row)),
  };
}

const ruler = document.createElement("canvas").getContext("2d");

/** The pixels that a column needs, so that no figure is cut. */
function columnWidth({ title, text, width, upTo = Infinity }, rows) {
  const { fontSize, fontFamily } = getComputedStyle(document.body);
  // All digits have one width, which leaves few texts to measure.
  const shape = (row) => text(row).slice(-upTo).replace(/\d/g, "0");
  const texts = width ? ["0".repeat(width)] : new Set(rows.map(shape));
  ruler.font = `${fontSize} ${fontFamily}`;
  const widest = [`${title} ↓ `, ...texts].reduce((most, text) => Math.max(most, ruler.measureText(text).width), 0);
  return Math.ceil(widest + 1.5 * parseFloat(fontSize));
}

class Grid {
  static made = 0;

  /** `onSelect(row)` follows the selection, and `onKey(key, row)` says whether it used a key. */
  constructor({ label, role = "grid", onSelect, onKey, describe }) {
    Object.assign(this, { onSelect, onKey, describe, id: `grid${Grid.made++}`, given: [], rows: [] });
    this.head = make("div.head", { role: "row", "aria-rowindex": 1 });
    this.body = make("div.body", { role: "rowgroup" });
    this.empty = make("p", { hidden: "" }, "Nothing matches.");
    this.element = make(`div.grid.${onSelect ? "selects" : ""}`, {
      role,
      tabindex: 0,
      "aria-label": label,
      onscroll: () => this.draw(),
      onkeydown: (event) => this.keyDown(event),
    }, this.head, this.body, this.empty);
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  /** Sets the columns, each wide enough for its longest text among `rows`. */
  setColumns(columns, rows) {
    this.columns = columns;
    if (!columns.includes(this.order?.column)) this.order = null;
    const widths = columns.map((column) => columnWidth(column, rows));
    const tracks = columns.map(({ grow }, at) => (grow ? `minmax(${widths[at]}px, ${grow}fr)` : `${widths[at]}px`));
    this.element.style.setProperty("--columns", tracks.join(" "));
    this.element.style.setProperty("--least-width", `calc(1.5rem + ${widths.reduce((a, b) => a + b)}px)`);
    fill(this.head, columns.map((column) =>
      make(`div.${column.style === "figure" ? "figure" : ""}`, { role: "columnheader" },
        column.value ? make("button", { onclick: () => this.sortBy(column) }, column.title) : column.title)));
    return this;
  }

  setRows(rows) {
    this.given = rows;
    this.rows = this.order ? sorted(rows, this.order) : rows;
    this.columns.forEach((column, at) => {
      const cell = this.head.children[at];
      if (column !== this.order?.column) cell.removeAttribute("aria-sort");
      else cell.setAttribute("aria-sort", this.order.sign > 0 ? "ascending" : "descending");
    });
    this.element.setAttribute("aria-rowcount", rows.length + 1);
    this.empty.hidden = rows.length > 0;
    this.body.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.drawn = null;
    if (!rows.includes(this.selected)) this.select(this.rows[0]);
    this.draw();
    return this;
  }

  /** Goes from the column's natural order to the reverse, and then back to no sorting. */
  sortBy(column) {
    const natural = column.style === "figure" ? -1 : 1;
    if (this.order?.column !== column) this.order = { column, sign: natural };
    else this.order = this.order.sign === natural ? { column, sign: -natural } : null;
    this.element.scrollTop = 0;
    this.setRows(this.given);
  }

  select(row) {
    const changed = row !== this.selected;
    this.selected = row;
    if (changed) this.onSelect?.(row);
    const top = this.rows.indexOf(row) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.element;
    this.element.scrollTop = Math.min(top, Math.max(scrollTop, top + 2 * ROW_HEIGHT - clientHeight));
    this.draw();
  }

  keyDown(event) {
    if (event.target !== this.element || !this.rows.length) return;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const page = Math.max(1, Math.floor(this.element.clientHeight / ROW_HEIGHT) - 2);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
    if (event.key in steps) {
      const to = this.rows.indexOf(this.selected) + steps[event.key];
      this.select(this.rows[Math.max(0, Math.min(this.rows.length - 1, to))]);
    } else if (!this.onKey?.(event.key, this.selected)) {
      return;
    }
    event.preventDefault();
  }

  draw() {
    const above = Math.floor(this.element.scrollTop / ROW_HEIGHT);
    const first = Math.max(0, Math.min(above, this.rows.length) - SPARE_ROWS);
    const end = above + Math.ceil(innerHeight / ROW_HEIGHT) + SPARE_ROWS;
    const shown = this.rows.slice(first, end);
    if (this.drawn !== `${first} ${end}`) {
      this.drawn = `${first} ${end}`;
      this.body.style.paddingTop = `${first * ROW_HEIGHT}px`;
      fill(this.body, shown.map((row, at) => this.drawRow(row, first + at)));
    }
    this.element.removeAttribute("aria-activedescendant");
    shown.forEach((row, at) => {
      const element = this.body.children[at];
      element.setAttribute("aria-selected", row === this.selected);
      if (row === this.selected) this.element.setAttribute("aria-activedescendant", element.id);
    });
  }

  drawRow(row, at) {
    const cells = this.columns.map(({ style = "", text, draw = text, hint = text }) =>
      make(`div.${style}`, { role: "gridcell", title: hint(row) || null }, draw(row)));
    const attributes = { role: "row", id: `${this.id}-${at}`, "aria-rowindex": at + 2, ...this.describe?.(row) };
    return make("div", { ...attributes, onclick: () => this.select(row) }, cells);
  }
}

/** Rows without a value come last in either direction. */
function sorted(rows, { column, sign }) {
  const pairs = rows.map((row) => [column.value(row), row]);
  pairs.sort(([a], [b]) => a == null || b == null ? (a == null) - (b == null) : sign * ((a > b) - (a < b)));
  return pairs.map(([, row]) => row);
}
