// The keyboard: groups of controls that take one press of Tab, the list of places to jump to, and the single keys.

/** Makes the controls in `group` one stop for Tab. The arrow keys, Home and End move between them. */
function asOneStop(group) {
  const items = [...group.querySelectorAll("a, button, input")];
  const keep = (chosen) => items.forEach((item) => (item.tabIndex = item === chosen ? 0 : -1));
  keep(items[0]);
  group.addEventListener("focusin", ({ target }) => items.includes(target) && keep(target));
  group.addEventListener("keydown", (event) => {
    const at = items.indexOf(event.target);
    const to = { ArrowLeft: at - 1, ArrowUp: at - 1, ArrowRight: at + 1, ArrowDown: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined || isChord(event)) return;
    event.preventDefault();
    items.at(to % items.length).focus();
  });
}

/** Whether a key is the browser's. Some keyboards need AltGr or Option for a bracket. */
function isChord(event) {
  return !event.getModifierState("AltGraph") && (event.ctrlKey || event.metaKey || (event.altKey && !"[]".includes(event.key)));
}

function addKeyboard(map, tables, select) {
  const { clock, ground } = map.level;
  const places = [{ id: "map-panel", title: "Map", focus: () => map.canvas.focus() }, ...tables];
  byId("contents").append(...places.map(({ id, title }) => element("a", { href: `#${id}` }, title)));
  for (const id of ["contents", "figures", "storeys", "map-buttons", "layers"]) asOneStop(byId(id));
  let current = null;
  const goTo = (place) => {
    byId(place.id).scrollIntoView({ block: "nearest" });
    place.focus();
  };
  for (const table of tables) table.node.addEventListener("focusin", () => (current = table));
  // The address is the map's, so a link within the page leaves it alone.
  addEventListener("click", (event) => {
    const place = places.find(({ id }) => event.target.closest("a")?.getAttribute("href") === `#${id}`);
    if (!place) return;
    event.preventDefault();
    goTo(place);
  });

  const nextTable = (step) => {
    const isInTable = current?.node.contains(document.activeElement);
    const at = current ? tables.indexOf(current) + (isInTable ? step : 0) : Math.min(step, 0);
    if (tables.length) goTo(tables.at(at % tables.length));
  };
  const nextView = (step) => {
    const keys = viewsOf(map.level).map(({ key }) => key);
    map.update({ view: keys.at((keys.indexOf(map.view) + step) % keys.length) });
  };
  const nextStorey = (step) => map.update({ storey: clamp(map.storey + step, 0, ground.storeys.length - 1) });
  const actions = new Map(Object.entries({
    t: nextTable,
    v: nextView,
    m: () => goTo(places[0]),
    p: () => byId("play").click(),
    "/": () => (current ?? tables[0])?.filter.focus(),
    "[": () => nextStorey(-1),
    "]": () => nextStorey(1),
    ",": () => clock.step(-1),
    ".": () => clock.step(1),
    "?": () => byId("keys").showModal(),
  }));
  byId("help").addEventListener("click", actions.get("?"));
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || byId("keys").open || isChord(event)) return;
    if (event.key === "Escape") return select(null);
    const action = actions.get(event.key.toLowerCase());
    if (!action || event.target.matches("input[type=search], select")) return;
    event.preventDefault();
    action(event.shiftKey ? -1 : 1);
  });
}
