// Starts the report page. The scripts before this one are joined with it into one module.

async function loadLevel(data, tables) {
  const { report, extent } = data;
  const clock = new Clock(report, data.actors.stops);
  const [actors, ground, floorMaps] = await Promise.all([
    Actors.load(data.actors, tables, clock),
    Ground.load(data.ground, data.actors.movingParts, extent.level[0]),
    FloorMaps.load(data.ground),
  ]);
  const moves = await Moves.load(data.ground.floor, ground);
  return { report, extent, clock, actors, ground, moves, floorMaps, sections: data.sections, closeUps: data.closeUps };
}

/** The names of the level's markers, routes, objects and teams, `folded`. */
function namesOf({ routes }, { markers, intake }) {
  const names = [...markers.flatMap(({ name, team }) => [name, team]), ...routes.map(({ name }) => name), ...intake.map(({ object }) => object)];
  return new Set(names.filter(Boolean).map(folded));
}

function addTable(section, names, map, select) {
  const table = new Table(section, names, {
    onPick: (row, options) => select(row && section.spotlightOf(row), options),
    onHover: (row) => row !== (map.previewed?.row ?? null) && map.preview(row && section.spotlightOf(row)),
  });
  map.addEventListener("change", () => table.markPicked(map.selected?.table === section.id ? map.selected.row : null));
  byId("tables").append(table.node);
  return table;
}

function onPrinting(listener) {
  addEventListener("beforeprint", () => listener(true));
  addEventListener("afterprint", () => listener(false));
  const paper = matchMedia("print");
  paper.addEventListener("change", () => listener(paper.matches));
  if (paper.matches) listener(true);
}

async function start() {
  const data = pageData();
  const rows = {};
  for (const [name, table] of Object.entries(data.tables)) rows[name] = await unpackRows(table);
  const level = await loadLevel(data, rows);
  const spotlights = new Spotlights(level, rows);
  const map = new LevelMap(byId("map"), level);
  const select = (spotlight, { stay = false } = {}) => {
    address.pick(spotlight);
    if (spotlight && !stay) byId("map-panel").querySelector(".map-frame").scrollIntoView({ block: "nearest" });
  };
  const pickMarker = (name) => {
    const row = rows.markers.find((marker) => marker.name === name);
    select(row ? tables.find(({ id }) => id === "markers").spotlightOf(row) : null, { stay: true });
  };

  byId("plain").remove();
  document.querySelector("main").hidden = false;
  const names = namesOf(level.report, rows);
  const tables = sectionsOf(level, rows, data.sections, spotlights).map((section) => addTable(section, names, map, select));
  showReasons(data, tables, select);
  showFigures(level);
  addLayerToggles(map);
  addChoosers(map);
  addObserverChooser(map, select);
  addNavigation(map, pickMarker);
  addTimeSlider(level.clock);
  addMapSlider(map);
  addKeyboard(map, tables, select);
  const address = new Address(map, tables);
  address.read();
  byId("save").addEventListener("click", () => savePicture(map));
  onPrinting((printing) => {
    tables.forEach((table) => table.setPrinting(printing));
    if (printing) printMaps(map);
  });
}

start();
