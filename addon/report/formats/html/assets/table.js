// A sortable, filterable table. A long one keeps only the rows in view in the document.

const MOST_WRAPPED_ROWS = 60;
const MOST_PRINTED_ROWS = 300;
const ROW_HEIGHT = 28; // pixels, as in table.css
const ROWS_IN_VIEW = 40;
// Browsers cannot lay out an element taller than about 17 million pixels.
const MOST_SCROLL_HEIGHT = 8e6;

const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * A column has a `title`, a `width` in relative units and `text(row)`. It may have `value(row)` to sort by, which
 * makes it numeric; `mark(row)`, a node to put before the text; and `draw(row)`, a node to show in its place.
 * `onPick` and `onHover` get a row, or null.
 */
class Table {
  #order;
  #shown;
  #texts = null;
  #sort = { column: null, direction: 1 };
  #picked = null;
  #printing = false;

  constructor({ id, title, note, rows, columns }, { onPick, onHover }) {
    Object.assign(this, { rows, columns, onPick, onHover, isLong: rows.length > MOST_WRAPPED_ROWS });
    this.#order = rows.map((_, index) => index);
    this.filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: `Filter ${title}` });
    this.count = element("span", { className: "count" });
    this.headings = columns.map((column) => this.#heading(column));
    this.body = element("tbody");
    const table = element("table", {}, element("thead", {}, element("tr", {}, ...this.headings)), this.body);
    this.scroller = element("div", { className: `scroller ${this.isLong ? "long" : ""}` }, table);
    const header = element("header", {}, element("h2", {}, title), this.count, this.filter);
    const remark = note ? element("p", { className: "note" }, note) : null;
    this.node = element("section", { id, className: "card" }, header, remark, this.scroller);
    this.filter.addEventListener("input", () => this.#refilter());
    this.scroller.addEventListener("scroll", () => this.isLong && this.#render());
    this.body.addEventListener("pointerleave", () => onHover(null));
    this.#refilter();
  }

  markPicked(row) {
    this.#picked = row;
    for (const line of this.body.rows) line.classList.toggle("picked", line.row === row);
  }

  setPrinting(printing) {
    this.#printing = printing;
    this.#render();
  }

  #heading(column) {
    const button = element("button", { onclick: () => this.#sortBy(column) }, column.title);
    const heading = element("th", { scope: "col", className: this.#alignment(column) }, button);
    heading.style.width = `${(100 * column.width) / this.columns.reduce((sum, { width }) => sum + width, 0)}%`;
    return heading;
  }

  #alignment({ value, draw }) {
    return value && !draw ? "number" : "";
  }

  #sortBy(column) {
    const direction = this.#sort.column === column ? -this.#sort.direction : 1;
    this.#sort = { column, direction };
    const keys = column.value ? this.rows.map(column.value) : ranks(this.rows.map(column.text));
    // Empty cells go last in either direction.
    this.#order.sort((a, b) => (keys[a] == null) - (keys[b] == null) || direction * (keys[a] - keys[b]));
    this.headings.forEach((heading, index) => {
      heading.ariaSort = this.columns[index] !== column ? null : direction > 0 ? "ascending" : "descending";
    });
    this.#refilter();
  }

  #refilter() {
    const terms = this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (terms.length) {
      this.#texts ??= this.rows.map((row) => this.columns.map(({ text }) => text(row)).join("\n").toLowerCase());
    }
    this.#shown = this.#order.filter((index) => terms.every((term) => this.#texts[index].includes(term)));
    const total = whole(this.rows.length);
    this.count.textContent = terms.length ? `${whole(this.#shown.length)} of ${total}` : total;
    this.scroller.scrollTop = 0;
    this.#render();
  }

  #render() {
    const shown = this.#shown;
    const lines = (first, count) => shown.slice(first, first + count).map((index) => this.#line(this.rows[index]));
    if (!shown.length) return this.body.replaceChildren(this.#filler("No row matches."));
    if (this.#printing || !this.isLong) {
      const rest = shown.length - MOST_PRINTED_ROWS;
      const more = rest > 0 ? [this.#filler(`${plural(rest, "more row")} not printed.`)] : [];
      return this.body.replaceChildren(...lines(0, MOST_PRINTED_ROWS), ...more);
    }
    const height = Math.min(shown.length * ROW_HEIGHT, MOST_SCROLL_HEIGHT);
    const slack = Math.max(height - ROWS_IN_VIEW * ROW_HEIGHT, 0);
    const wanted = Math.floor(this.scroller.scrollTop / ROW_HEIGHT - ROWS_IN_VIEW / 4) * ROW_HEIGHT;
    const above = clamp(wanted, 0, slack);
    const first = slack && Math.round((above / slack) * (shown.length - ROWS_IN_VIEW));
    this.body.replaceChildren(this.#filler("", above), ...lines(first, ROWS_IN_VIEW), this.#filler("", slack - above));
  }

  #filler(text, height) {
    const line = element("tr", { className: "filler" }, element("td", { colSpan: this.columns.length }, text));
    if (height !== undefined) Object.assign(line, { ariaHidden: true, hidden: !height }).style.height = `${height}px`;
    return line;
  }

  #line(row) {
    const cells = this.columns.map((column) => {
      const text = column.text(row);
      const content = column.draw ? [column.draw(row)] : [column.mark?.(row), text];
      return element("td", { className: this.#alignment(column), title: this.isLong ? text : "" }, ...content);
    });
    const pick = () => this.onPick(row === this.#picked ? null : row);
    const line = element("tr", { row, tabIndex: 0, className: row === this.#picked ? "picked" : "" }, ...cells);
    line.addEventListener("click", pick);
    line.addEventListener("keydown", (event) => event.key === "Enter" && pick());
    line.addEventListener("pointerenter", () => this.onHover(row));
    return line;
  }
}

/** For each text its place in alphabetical order. Comparing only the distinct ones keeps a long table quick. */
function ranks(texts) {
  const places = new Map([...new Set(texts)].sort(collator.compare).map((text, place) => [text, place]));
  return texts.map((text) => (text ? places.get(text) : null));
}
