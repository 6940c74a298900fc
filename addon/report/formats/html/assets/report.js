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
  return { report, extent, clock, actors, ground, moves, floorMaps, sections: data.sections };
}

function addTable(section, map, select) {
  const table = new Table(section, {
    onPick: (row) => select(row && section.spotlightOf(row)),
    onHover: (row) => map.preview(row && section.spotlightOf(row)),
  });
  map.addEventListener("change", () => table.markPicked(map.selected?.row ?? null));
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
  const select = (spotlight) => {
    map.select(spotlight);
    if (spotlight) byId("map-panel").scrollIntoView({ block: "nearest" });
  };

  byId("plain").remove();
  document.querySelector("main").hidden = false;
  const tables = sectionsOf(level, rows, data.sections, spotlights).map((section) => addTable(section, map, select));
  showReasons(data, spotlights, select);
  showFigures(level);
  addLayerToggles(map);
  addChoosers(map);
  addObserverChooser(map);
  addNavigation(map, spotlights);
  addTimeSlider(level.clock);
  addMapSlider(map);
  byId("save").addEventListener("click", () => savePicture(map));
  onPrinting((printing) => {
    tables.forEach((table) => table.setPrinting(printing));
    if (printing) printMaps(map);
  });
}

start();
