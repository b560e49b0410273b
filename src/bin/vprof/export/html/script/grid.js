// A table that sorts, and holds elements only for the rows in sight, so that its speed does not
// depend on its length. Its first column stays in sight while the others scroll sideways.

const ROW_HEIGHT = 28;
const SPARE_ROWS = 8;
// The greatest part of a narrow table that its first column takes.
const FIRST_COLUMN_SHARE = 0.45;

class Grid {
  static made = 0;

  /**
   * `onSelect(row)` follows the selection, however it moves. `onChoice(isStep)` follows what the
   * reader selects or sorts. `onKey(key, row)` says whether it used a key.
   */
  constructor({ label, role = "grid", onSelect, onChoice, onKey, describe }) {
    Object.assign(this, { onSelect, onChoice, onKey, describe, id: `grid${Grid.made++}`, given: [], rows: [], order: "" });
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
    watchSize(this.element, () => {
      if (this.element.clientWidth && this.element.clientWidth !== this.room) this.layOut();
      if (this.element.clientHeight !== this.height) this.select(this.selected);
      this.height = this.element.clientHeight;
      this.draw();
    });
  }

  /** Sets the columns, each wide enough for its longest text among `rows`. */
  setColumns(columns, rows) {
    this.widths = columnWidths(columns, rows);
    this.layOut();
    return this;
  }

  layOut() {
    this.room = this.element.clientWidth || innerWidth;
    const [first] = this.widths.keys();
    const widths = new Map(this.widths).set(first, Math.min(this.widths.get(first), this.room * FIRST_COLUMN_SHARE));
    const columns = fittingColumns(widths, this.room);
    const tracks = columns.map((column) =>
      column.grow ? `minmax(${widths.get(column)}px, ${column.grow}fr)` : `${widths.get(column)}px`);
    this.element.style.setProperty("--columns", tracks.join(" "));
    this.element.style.setProperty("--least-width", `${totalWidth(columns, widths)}px`);
    this.drawn = null;
    if (columns.length === this.columns?.length && columns.every((column, at) => column === this.columns[at])) return;
    this.columns = columns;
    fill(this.head, columns.map((column) =>
      make(`div.${column.style === "figure" ? "figure" : ""}`, { role: "columnheader", title: column.about },
        column.value ? make("button", { onclick: () => this.sortBy(column) }, column.title) : column.title)));
    this.markOrder();
  }

  /** Shows `rows` in `this.order`: a column's title, after a minus for the reverse, or "" for as given. */
  setRows(rows) {
    const column = [...this.widths.keys()].find(({ title, value }) => value && title === this.order.replace(/^-/, ""));
    if (!column) this.order = "";
    const sign = (column?.style === "figure" ? -1 : 1) * (this.order.startsWith("-") ? -1 : 1);
    this.sorting = { column, sign };
    this.given = rows;
    this.rows = column ? sorted(rows, column.value, sign) : rows;
    this.markOrder();
    this.element.setAttribute("aria-rowcount", rows.length + 1);
    this.empty.hidden = rows.length > 0;
    this.body.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.drawn = null;
    if (!rows.includes(this.selected)) this.select(this.rows[0]);
    this.draw();
    return this;
  }

  markOrder() {
    this.columns.forEach((column, at) => {
      const cell = this.head.children[at];
      if (column !== this.sorting?.column) cell.removeAttribute("aria-sort");
      else cell.setAttribute("aria-sort", this.sorting.sign > 0 ? "ascending" : "descending");
    });
  }

  /** Goes from the column's natural order to the reverse, and then back to no sorting. */
  sortBy({ title }) {
    this.order = this.order === title ? `-${title}` : this.order === `-${title}` ? "" : title;
    this.element.scrollTop = 0;
    this.setRows(this.given);
    this.onChoice?.(false);
  }

  /** Scrolls back to the first row and column, as a new choice of rows or columns calls for. */
  rewind() {
    this.element.scrollTo(0, 0);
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
    const { key } = event;
    const page = Math.max(1, Math.floor(this.element.clientHeight / ROW_HEIGHT) - 2);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
    // A table that has scrolled sideways comes back before Left means anything else.
    const comesBack = key === "ArrowLeft" && this.element.scrollLeft > 0;
    if (key in steps) {
      const to = this.rows.indexOf(this.selected) + steps[key];
      this.select(this.rows[Math.max(0, Math.min(this.rows.length - 1, to))]);
      this.onChoice?.(false);
    } else if (comesBack || !this.onKey?.(key, this.selected)) {
      if (key !== "ArrowLeft" && key !== "ArrowRight") return;
      this.scrollOneColumn(key === "ArrowRight");
    }
    event.preventDefault();
  }

  scrollOneColumn(toRight) {
    const [, ...cells] = this.head.children;
    const stops = cells.map((cell) => cell.offsetLeft - cells[0].offsetLeft);
    const now = this.element.scrollLeft;
    this.element.scrollLeft = toRight ? stops.find((stop) => stop > now + 1) ?? now : stops.findLast((stop) => stop < now - 1) ?? 0;
  }

  draw() {
    this.element.classList.toggle("scrolled", this.element.scrollLeft > 0);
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
    const onclick = () => {
      this.select(row);
      this.onChoice?.(true);
    };
    return make("div", { ...attributes, onclick }, cells);
  }
}

const asPeopleCount = new Intl.Collator("en", { numeric: true }).compare;

/** Texts sort so that d=2 comes before d=10. Rows without a value come last in either direction. */
function sorted(rows, value, sign) {
  const compare = (a, b) => (typeof a === "string" ? asPeopleCount(a, b) : (a > b) - (a < b));
  const pairs = rows.map((row) => [value(row), row]);
  pairs.sort(([a], [b]) => (a == null || b == null ? (a == null) - (b == null) : sign * compare(a, b)));
  return pairs.map(([, row]) => row);
}
