// The page's address, whose fragment holds what the map shows. Each pick is a step for the back button.
//
// A row is named by its words and not by its place, so an address still finds it after the next bake, or says that it
// has gone. Anyone can write an address, so each value is checked against the report.

const ADDRESS_PAUSE = 350; // milliseconds between writes: Safari refuses more than 100 in 30 seconds
const MOST_QUOTED = 120; // letters

class Address {
  #timer = null;
  #isBehind = false;
  #isReading = false;

  constructor(map, tables) {
    Object.assign(this, { map, tables, opening: { storey: map.storey, view: map.view, seconds: map.seconds, layers: map.layers } });
    for (const event of ["change", "move"]) map.addEventListener(event, () => this.#replace());
    map.level.clock.addEventListener("change", () => this.#replace());
    addEventListener("popstate", () => this.read());
  }

  /** Picks a spotlight, or none, as a new step of the history. */
  pick(spotlight) {
    if (!spotlight && !this.map.selected) return;
    this.#catchUp();
    this.#quietly(() => this.map.select(spotlight));
    if (this.#url() !== location.href) history.pushState("visited", "", this.#url());
    byId("stale").textContent = "";
  }

  /** Shows what the address says. What it leaves out is as when the page opens. */
  read() {
    const fragment = location.hash.slice(1);
    const [fields, missing] = [new URLSearchParams(fragment), []];
    this.#isBehind = false;
    this.#quietly(() => this.#show(fields, missing));
    const quoted = missing.map((words) => (words.length > MOST_QUOTED ? `${words.slice(0, MOST_QUOTED)}…` : words));
    byId("stale").textContent = missing.length ? `The address asks for what this report does not have: ${quoted.join("; ")}.` : "";
    // On going back, the browser scrolls to where the reader was.
    if (history.state) return;
    if (fields.has("table")) this.tables.find(({ id }) => id === fields.get("table"))?.node.scrollIntoView({ block: "nearest" });
    if (fragment) (this.tables.find(({ id }) => id === fragment)?.node ?? byId("map-panel")).scrollIntoView({ block: "nearest" });
  }

  #show(fields, missing) {
    const { map, opening } = this;
    const { clock, ground, actors, extent } = map.level;
    const read = (name, parse, what = `${name} ${fields.get(name)}`) => {
      const value = fields.has(name) ? parse(fields.get(name)) : null;
      if (fields.has(name) && value == null) missing.push(what);
      return value;
    };
    const between = (low, high) => (text) => (/^-?\d+(\.\d+)?$/.test(text) && low <= +text && +text <= high ? +text : null);
    const wholeBetween = (low, high) => (text) => (text.includes(".") ? null : between(low, high)(text));

    const key = fields.getAll("row");
    const table = this.tables.find(({ id }) => id === fields.get("table"));
    const row = read("table", () => table?.rowWithKey(key), `the row “${key.join(", ")}” of ${table?.title ?? fields.get("table")}`);
    const named = fields.getAll("observer").filter(Boolean);
    const [known, unknown] = [true, false].map((is) => named.filter((name) => actors.observers.has(name) === is));
    if (unknown.length) missing.push(`the observer ${unknown.join(", ")}`);
    const observers = fields.has("observer") && (known.length || !unknown.length) ? new Set(known) : null;
    const shown = (layer) => (opening.layers.has(layer) ? !fields.getAll("hide").includes(layer) : fields.getAll("show").includes(layer));
    const layers = new Set(layersOf(map.level).map(([layer]) => layer).filter(shown));
    const view = read("view", (text) => viewsOf(map.level).find((own) => own.key === text)?.key) ?? opening.view;
    const seconds = read("seconds", between(0, 1e6)) ?? opening.seconds;

    clock.pause();
    clock.set(clock.first);
    map.frameOn(null);
    map.update({ storey: opening.storey, view, seconds, layers, observers });
    map.select(row ? table.spotlightOf(row) : null);
    if (row) table.reveal(row);
    clock.set(read("frame", wholeBetween(clock.first, clock.last)) ?? clock.frame);
    const area = read("at", (text) => areaOf(text, extent.whole), `the place ${fields.get("at")}`);
    if (area) map.frameOn(area);
    map.update({ storey: (read("storey", wholeBetween(1, ground.storeys.length)) ?? map.storey + 1) - 1 });
  }

  #url() {
    const { map, opening } = this;
    const { clock, ground, floorMaps } = map.level;
    const table = this.tables.find(({ id }) => id === map.selected?.table);
    const only = (layers, others) => [...layers].filter((layer) => !others.has(layer));
    const values = {
      table: table?.id,
      row: table?.keyOf(map.selected.row),
      storey: ground.storeys.length > 1 ? map.storey + 1 : null,
      frame: clock.last > clock.first ? clock.frame : null,
      view: map.view,
      seconds: floorMaps.get(map.view)?.timing && map.seconds,
      observer: map.observers && (map.observers.size ? [...map.observers] : ""),
      show: only(map.layers, opening.layers),
      hide: only(opening.layers, map.layers),
      at: map.area?.map((value) => Number(value.toFixed(4))).join("_"),
    };
    const pairs = Object.entries(values).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each]));
    return `${location.href.split("#")[0]}#${new URLSearchParams(pairs)}`;
  }

  #replace() {
    if (this.#isReading || this.map.level.clock.playing) return;
    this.#isBehind = true;
    if (this.#timer !== null) return;
    this.#catchUp();
    this.#timer = setTimeout(() => {
      this.#timer = null;
      if (this.#isBehind) this.#replace();
    }, ADDRESS_PAUSE);
  }

  #catchUp() {
    if (this.#isBehind) history.replaceState("visited", "", this.#url());
    this.#isBehind = false;
  }

  #quietly(change) {
    this.#isReading = true;
    change();
    this.#isReading = false;
  }
}

/** The X and Y of a middle, a width and a height, if `text` holds those and they show some of the `level`. */
function areaOf(text, level) {
  const area = text.split("_").map(Number);
  const touches = (axis) => {
    const [middle, size] = [area[axis], area[axis + 2]];
    return size > 0 && size < 1e7 && middle + size / 2 >= level[0][axis] && middle - size / 2 <= level[1][axis];
  };
  return area.length === 4 && touches(0) && touches(1) ? area : null;
}
