// A sortable, filterable table. A long one keeps only the rows in view in the document.
//
// The keyboard's focus stays on the table, since rows come and go; a cursor marks the row that it is at. On a phone the
// rows wrap, and come a page at a time.

const MOST_WRAPPED_ROWS = 60;
const MOST_PRINTED_ROWS = 300;
const ROW_HEIGHT = 28; // pixels, as in table.css
const ROWS_IN_VIEW = 40;
const ROWS_PER_PAGE = 10;
// Browsers cannot lay out an element taller than about 17 million pixels.
const MOST_SCROLL_HEIGHT = 8e6;

const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * A column has a `title`, a `width` in relative units and `text(row)`. It may have `value(row)` to sort by, which
 * makes it numeric; `mark(row)`, a node to put before the text; `draw(row)`, a node to show in its place; and
 * `hasNames`, if a click on a name in it filters by that name. `key(row)` gives the words that tell a row from the rest.
 * `names` are the level's, `folded`. `onPick` and `onHover` get a row, or null.
 */
class Table {
  #order;
  #shown;
  #texts = null;
  #keys = new Map();
  #sort = { column: null, direction: 1 };
  #picked = null;
  #cursor = 0;
  #first = null;
  #printing = false;

  constructor({ id, title, note, rows, columns, key, spotlightOf }, names, { onPick, onHover }) {
    const isLong = rows.length > MOST_WRAPPED_ROWS;
    Object.assign(this, { id, title, rows, columns, key, spotlightOf, names, onPick, onHover, isLong });
    this.#order = rows.map((_, index) => index);
    this.filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: `Filter ${title}` });
    this.filter.title = 'A row must hold every word. Put a name or a phrase in "quotes".';
    this.count = element("span", { className: "count", role: "status" });
    this.headings = columns.map((column) => this.#heading(column));
    this.body = element("tbody");
    const head = element("thead", {}, element("tr", {}, ...this.headings));
    this.grid = element("table", { tabIndex: 0, role: "grid", ariaLabel: title }, head, this.body);
    this.scroller = element("div", { className: `scroller ${isLong ? "long" : ""}`, tabIndex: -1 }, this.grid);
    const turn = (text, step) => element("button", { tabIndex: -1, onclick: () => this.#turnPage(step) }, text);
    this.pager = element("p", { className: "pager" }, turn("Previous", -1), element("span"), turn("Next", 1));
    const header = element("header", {}, element("h2", {}, title), this.count, this.filter);
    const remark = note ? element("p", { className: "note" }, note) : null;
    this.node = element("section", { id, className: "card" }, header, remark, this.scroller, this.pager);
    asOneStop(head);
    this.#listen();
    this.#refilter();
  }

  focus() {
    this.grid.focus({ preventScroll: true });
  }

  markPicked(row) {
    this.#picked = row;
    this.#mark();
  }

  setPrinting(printing) {
    this.#printing = printing;
    this.#render();
  }

  /** The words that name a row in an address. Rows that have the same ones are numbered. */
  keyOf(row) {
    if (!this.#keys.has(row)) {
      const [words, twins] = [this.#words(row), this.#rowsWith(this.#words(row))];
      this.#keys.set(row, twins.length > 1 ? [...words, `${twins.indexOf(row) + 1} of ${twins.length}`] : words);
    }
    return this.#keys.get(row);
  }

  rowWithKey(words) {
    const [, number] = /^(\d+) of \d+$/.exec(words.at(-1)) ?? [];
    const candidates = [this.#rowsWith(words)[0], number && this.#rowsWith(words.slice(0, -1))[number - 1]];
    return candidates.find((row) => row && JSON.stringify(this.keyOf(row)) === JSON.stringify(words));
  }

  /** Puts the cursor on a row and scrolls the table to it. A filter that hides it is cleared. */
  reveal(row) {
    const index = this.rows.indexOf(row);
    if (!this.#shown.includes(index)) this.#setFilter("");
    this.#moveTo(this.#shown.indexOf(index));
  }

  #words(row) {
    return this.key(row).filter((word) => word != null).map(String);
  }

  #rowsWith(words) {
    const isSame = (own) => own.length === words.length && own.every((word, at) => word === words[at]);
    return this.rows.filter((row) => isSame(this.#words(row)));
  }

  get #row() {
    return this.rows[this.#shown[this.#cursor]] ?? null;
  }

  #listen() {
    const { filter, grid, body } = this;
    filter.addEventListener("input", () => this.#refilter());
    filter.addEventListener("keydown", (event) => {
      if (!["Enter", "ArrowDown", "Escape"].includes(event.key) || event.isComposing) return;
      event.preventDefault();
      if (event.key === "Escape") this.#setFilter("");
      this.focus();
    });
    this.scroller.addEventListener("scroll", () => this.#firstToShow() !== this.#first && this.#render());
    phone.addEventListener("change", () => this.#render());
    grid.addEventListener("keydown", (event) => event.target === grid && !isChord(event) && this.#press(event));
    grid.addEventListener("focus", () => grid.matches(":focus-visible") && this.#moveTo(this.#cursor));
    grid.addEventListener("blur", () => this.onHover(null));
    // Not on entering a row: that also happens when the keys scroll one under a pointer at rest.
    body.addEventListener("pointermove", (event) => event.pointerType !== "touch" && this.onHover(event.target.closest("tr")?.row ?? null));
    body.addEventListener("pointerleave", () => this.onHover(null));
    body.addEventListener("click", ({ target }) => {
      const line = target.closest("tr");
      if (!line?.row) return;
      this.#cursor = line.at;
      if (!target.matches(".name")) return this.#pick();
      this.onPick(line.row, { stay: true });
      this.#filterBy(withNameToggled(filter.value, target.textContent, this.names));
    });
  }

  #press(event) {
    const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -ROWS_PER_PAGE, PageDown: ROWS_PER_PAGE, Home: -Infinity, End: Infinity };
    if (event.key in steps) {
      this.#moveTo(this.#cursor + steps[event.key]);
      this.body.querySelector(".cursor")?.scrollIntoView({ block: "nearest" });
      this.onHover(this.#row);
    } else if (["Enter", " "].includes(event.key)) this.#pick();
    else if (event.key.toLowerCase() === "f" && this.#row) {
      // Each of the row's names in turn, and then none.
      const filters = this.columns.map((column) => this.#nameIn(column, this.#row)).filter(Boolean).map(quoted);
      this.#filterBy(filters[filters.lastIndexOf(this.filter.value) + 1] ?? "");
    } else return;
    event.preventDefault();
  }

  #pick() {
    this.onPick(this.#row === this.#picked ? null : this.#row);
  }

  #nameIn(column, row) {
    return column.hasNames && this.names.has(folded(column.text(row))) ? column.text(row) : null;
  }

  /** Sets the filter, and keeps the cursor on its row. */
  #filterBy(text) {
    const index = this.#shown[this.#cursor];
    this.#setFilter(text);
    this.#moveTo(this.#shown.indexOf(index));
    if (phone.matches) this.node.scrollIntoView({ block: "nearest" });
  }

  #setFilter(text) {
    this.filter.value = text;
    this.#refilter();
  }

  #turnPage(step) {
    this.#moveTo(this.#first + step * ROWS_PER_PAGE);
    this.node.scrollIntoView();
  }

  #moveTo(at) {
    const { scroller } = this;
    const last = Math.max(this.#shown.length - 1, 0);
    this.#cursor = clamp(at, 0, last);
    const line = () => [...this.body.rows].find((own) => own.at === this.#cursor);
    if (!line()) {
      scroller.scrollTop = (this.#cursor / (last || 1)) * (scroller.scrollHeight - scroller.clientHeight);
      this.#render();
    }
    this.#mark();
    if (!line()) return;
    const [own, view, heading] = [line(), scroller, this.headings[0]].map((node) => node.getBoundingClientRect());
    scroller.scrollTop += Math.min(own.top - view.top - heading.height, 0) || Math.max(own.bottom - view.bottom, 0);
  }

  #heading(column) {
    const button = element("button", { onclick: () => this.#sortBy(column) }, column.title);
    const heading = element("th", { scope: "col", className: this.#alignment(column) }, button);
    heading.style.setProperty("--width", `${(100 * column.width) / this.columns.reduce((sum, { width }) => sum + width, 0)}%`);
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
    const tests = filterTests(this.filter.value, this.names);
    if (tests.length) this.#texts ??= this.rows.map((row) => this.columns.map(({ text }) => folded(text(row))));
    this.#shown = this.#order.filter((index) => tests.every((test) => this.#texts[index].some(test)));
    const total = whole(this.rows.length);
    this.count.textContent = tests.length ? `${whole(this.#shown.length)} of ${total}` : total;
    this.grid.ariaRowCount = this.#shown.length + 1;
    this.scroller.scrollTop = this.#cursor = 0;
    this.#render();
  }

  /** The pixels of a long table that stand for rows not in the document: in all, and above those that are. */
  #room() {
    const slack = Math.max(Math.min(this.#shown.length * ROW_HEIGHT, MOST_SCROLL_HEIGHT) - ROWS_IN_VIEW * ROW_HEIGHT, 0);
    return [slack, clamp(Math.floor(this.scroller.scrollTop / ROW_HEIGHT - ROWS_IN_VIEW / 4) * ROW_HEIGHT, 0, slack)];
  }

  #firstToShow() {
    if (this.#printing) return 0;
    if (phone.matches) return this.#cursor - (this.#cursor % ROWS_PER_PAGE);
    const [slack, above] = this.#room();
    return this.isLong && slack ? Math.round((above / slack) * (this.#shown.length - ROWS_IN_VIEW)) : 0;
  }

  #render() {
    const [total, first] = [this.#shown.length, (this.#first = this.#firstToShow())];
    const isPaged = phone.matches && !this.#printing;
    const lines = (count) => this.#shown.slice(first, first + count).map((index, at) => this.#line(this.rows[index], first + at));
    if (!total) this.body.replaceChildren(this.#filler("No row matches."));
    else if (isPaged) this.body.replaceChildren(...lines(ROWS_PER_PAGE));
    else if (this.#printing || !this.isLong) {
      const rest = total - MOST_PRINTED_ROWS;
      this.body.replaceChildren(...lines(MOST_PRINTED_ROWS), ...(rest > 0 ? [this.#filler(`${plural(rest, "more row")} not printed.`)] : []));
    } else {
      const [slack, above] = this.#room();
      this.body.replaceChildren(this.#filler("", above), ...lines(ROWS_IN_VIEW), this.#filler("", slack - above));
    }
    const [[previous, range, next], end] = [this.pager.children, Math.min(first + ROWS_PER_PAGE, total)];
    this.pager.hidden = !isPaged || total <= ROWS_PER_PAGE;
    [previous.disabled, next.disabled, range.textContent] = [!first, end === total, `${whole(first + 1)}–${whole(end)} of ${whole(total)}`];
    this.#mark();
  }

  #mark() {
    for (const line of this.body.querySelectorAll("tr:not(.filler)")) {
      line.ariaSelected = line.classList.toggle("picked", line.row === this.#picked);
      line.classList.toggle("cursor", line.at === this.#cursor);
    }
    this.grid.setAttribute("aria-activedescendant", `${this.id}-row-${this.#cursor}`);
  }

  #filler(text, height) {
    const line = element("tr", { className: "filler" }, element("td", { colSpan: this.columns.length }, text));
    if (height !== undefined) Object.assign(line, { ariaHidden: true, hidden: !height }).style.height = `${height}px`;
    return line;
  }

  #line(row, at) {
    const cells = this.columns.map((column) => {
      const text = column.text(row);
      const words = this.#nameIn(column, row) ? element("span", { className: "name", title: `Filter by ${text}` }, text) : text || null;
      const content = column.draw ? [column.draw(row)] : [column.mark?.(row), words];
      const className = `${this.#alignment(column)} ${column.width >= 3 ? "wide" : ""}`;
      const cell = element("td", { className, title: this.isLong ? text : "" }, ...content);
      cell.dataset.title = column.title;
      return cell;
    });
    return element("tr", { row, at, id: `${this.id}-row-${at}`, ariaRowIndex: at + 2 }, ...cells);
  }
}

/** For each text its place in alphabetical order. Comparing only the distinct ones keeps a long table quick. */
function ranks(texts) {
  const places = new Map([...new Set(texts)].sort(collator.compare).map((text, place) => [text, place]));
  return texts.map((text) => (text ? places.get(text) : null));
}
