// The controls round the map: storey, floor map, zoom, layers, legend and time.

const MOST_OUTLINED = 60; // observers

/** The layers that this level has anything in: key, label, and the swatches that serve as its legend. */
function layersOf({ report, actors, ground, moves }) {
  const hasShape = (kind) => actors.shapes.some((shape) => shape.kind === kind);
  const hasMarkers = actors.observers.size + actors.targets.size > 0;
  const hasWitness = report.rules.some((rule) => !rule.passed && rule.witness) || report.changes.length;
  const hasBarriers = ground.walls.some((storey) => storey.barriers.paths.length);
  const hasExposed = report.routes.some((route) => route.exposed?.length);
  const key = (colour, shape, text) => element("span", {}, swatch(`var(--${colour})`, shape), text);
  const walls = [key("walls", "line", "Walls"), key("cover", "thin", "low")];
  return [
    ["navmesh", true, key("floor-low", "", "Playable floor")],
    ["low", ground.has("low"), key("low", "dots", "Crouch-high")],
    ["perches", moves.hasPerches, key("perch", "dot", "Perches")],
    ["unplayable", ground.has("unplayable"), key("cover", "stripes", "Not playable")],
    ["moves", moves.kinds.length, "Moves:", ...moves.kinds.toReversed().map((kind) => key(kind, "line", `${kind}s`))],
    ["walls", true, ...walls, hasBarriers ? key("barriers", "thin", "see-through") : null],
    ["markers", hasMarkers, key("ink", "arrow", "Observers"), key("card", "dot", "targets")],
    ["cone", hasShape("cone"), key("cone", "", "Cones")],
    ["strip", hasShape("strip"), key("strip", "", "Strips")],
    ["hearing", hasShape("hearing"), key("hearing-edge", "thin", "Hearing")],
    ["lines", actors.lines.length, key("cone-edge", "line", "Detections")],
    ["routes", report.routes.length, key("route", "line", "Routes"), hasExposed ? key("danger", "line", "exposed") : null],
    ["arrivals", report.arrivals.length, key("ink", "line", "Ways of teams")],
    ["contacts", report.contacts.some(({ from }) => from), key("ink", "dashed", "Contacts")],
    ["links", actors.links.length, key("route", "dotted", "Links")],
    ["zones", actors.zones.length, key("zone", "dashed", "Zones")],
    ["failures", hasWitness, key("danger", "dashed", "Failures")],
    ["sightlines", report.sightlines.length, key("ink", "dotted", "Longest sightlines")],
    ["names", true, "Names"],
  ].filter(([, present]) => present);
}

function hasStory({ actors, report }) {
  return actors.observers.size > 0 || report.routes.length > 0 || report.contacts.length > 0 || !report.passed;
}

/** Whether a layer is on at first: not if it would hide the rest. A picked observer always shows its shapes. */
function startsOn(layer, level) {
  if (layer === "moves") return false;
  if (layer === "sightlines") return !hasStory(level);
  return !["cone", "strip", "hearing"].includes(layer) || level.actors.observers.size <= MOST_OUTLINED;
}

function addLayerToggles(map) {
  for (const [layer, , ...label] of layersOf(map.level)) {
    const checked = startsOn(layer, map.level);
    const box = element("input", { type: "checkbox", name: layer, checked });
    box.addEventListener("change", () => {
      map.layers[box.checked ? "add" : "delete"](layer);
      map.redraw();
    });
    if (checked) map.layers.add(layer);
    byId("layers").append(element("label", {}, box, ...label));
  }
}

function addChoosers(map) {
  const { ground, floorMaps, actors } = map.level;
  const view = byId("floor-view");
  const storeys = ground.storeys.map((_, storey) => {
    const title = ground.storeyName(storey);
    return element("button", { title, onclick: () => map.update({ storey }) }, storey + 1);
  });
  byId("storeys").append(...storeys);
  byId("storeys").hidden = storeys.length < 2;
  const views = [...floorMaps.views, { key: "islands", title: "Islands" }, { key: "height", title: "Height" }];
  view.append(...views.map(({ key, title }) => new Option(title, key)));
  view.addEventListener("change", () => map.update({ view: view.value }));
  map.addEventListener("change", () => {
    view.value = map.view;
    storeys.forEach((button, storey) => (button.ariaPressed = storey === map.storey));
    byId("legend").replaceChildren(...legendOf(map));
  });
  for (const event of ["change", "preview"]) {
    map.addEventListener(event, () => (byId("caption").textContent = (map.previewed ?? map.selected)?.text ?? ""));
  }

  // Openness is a busy picture, so it comes first only on a level with nothing else to show.
  const opening = ["change", "arrival", "exposure", ...(hasStory(map.level) ? [] : ["openness"])].find((key) => floorMaps.get(key));
  map.update({ storey: busiestStorey(map.level), view: opening ?? "height" });
}

/** The storey with most markers, and of those the one with most playable floor. */
function busiestStorey({ ground, actors }) {
  const scores = ground.storeys.map(({ area }) => area / (area + 1));
  for (const track of [...actors.observers.values(), ...actors.targets.values()]) scores[actors.pose(track).storey]++;
  return scores.indexOf(Math.max(...scores));
}

/** A drop-down list of check boxes that limits the map to some observers. */
function addObserverChooser(map) {
  const names = [...map.level.actors.observers.keys()];
  if (names.length < 2) return;
  const chooser = byId("observers");
  const box = () => element("input", { type: "checkbox", checked: true });
  const [all, boxes] = [box(), names.map(box)];
  chooser.querySelector("div").append(
    element("label", {}, all, element("b", {}, "All")),
    ...names.map((name, index) => element("label", {}, boxes[index], name)),
  );
  chooser.addEventListener("change", ({ target }) => {
    if (target === all) boxes.forEach((each) => (each.checked = all.checked));
    const chosen = names.filter((_, index) => boxes[index].checked);
    all.checked = chosen.length === names.length;
    all.indeterminate = !all.checked && chosen.length > 0;
    chooser.querySelector("summary").textContent = all.checked ? "All observers" : plural(chosen.length, "observer");
    map.update({ observers: all.checked ? null : new Set(chosen) });
  });
  addEventListener("pointerdown", ({ target }) => chooser.contains(target) || (chooser.open = false));
  chooser.hidden = false;
}

function legendOf({ floorMap, view, level }) {
  const { navmesh, playable } = level.report;
  const item = (...children) => element("li", {}, ...children);
  if (!navmesh?.triangles && !playable?.area) return [item("The level has no walkable floor.")];
  if (view === "islands") return [item(`${plural(navmesh.islands, "island")}. No walk joins two of different colours.`)];
  if (!floorMap) {
    const shades = { "floor-low": "Low", "floor-high": "High" };
    return Object.entries(shades).map(([colour, label]) => item(swatch(`var(--${colour})`), label));
  }
  const total = floorMap.legend.reduce((sum, { area }) => sum + area, 0);
  const entries = floorMap.legend.map(({ label, colour, opacity, area }) => {
    const tint = colour ? `color-mix(in srgb, ${colour} ${percent(opacity)}, var(--floor-low))` : "var(--floor-low)";
    // The classes of openness are areas themselves, so the legend gives their shares of the floor instead.
    return item(swatch(tint), label, element("b", {}, view === "openness" ? percent(area / total) : squareMetres(area)));
  });
  const lines = floorMap.lines.map(({ label, colour, width }) => item(swatch(colour, width > 2 ? "" : "thin"), label));
  const storeys = level.ground.storeys.length > 1 ? ", all storeys" : "";
  return [item(element("strong", {}, floorMap.title + storeys)), ...entries, ...lines];
}

function addNavigation(map, spotlights) {
  const { camera, canvas } = map;
  const zoomBy = (factor) => () => {
    camera.zoom(factor);
    map.moved();
  };
  byId("zoom-in").addEventListener("click", zoomBy(1.5));
  byId("zoom-out").addEventListener("click", zoomBy(1 / 1.5));
  byId("zoom-fit").addEventListener("click", () => map.fit());
  addEventListener("keydown", (event) => event.key === "Escape" && map.select(null));
  attachGestures(canvas, camera, {
    moved: () => map.moved(),
    clicked(pixel) {
      const name = map.markerAt(pixel);
      map.select(name === null ? null : spotlights.marker(name));
    },
    hovered(pixel) {
      const [name, point] = pixel ? [map.markerAt(pixel), camera.toWorld(pixel)] : [];
      const parts = pixel ? [name ?? map.floorMap?.labelAt(point, map.storey), coordinates(point)] : [];
      byId("readout").textContent = parts.filter(Boolean).join(" · ");
      canvas.classList.toggle("over-marker", Boolean(name));
    },
  });
}

function addTimeSlider(clock) {
  if (clock.last === clock.first) return;
  const slider = Object.assign(byId("frame"), { min: clock.first, max: clock.last });
  const show = () => {
    slider.value = clock.frame;
    byId("frame-label").value = `Frame ${clock.frame} · ${seconds(clock.seconds)}`;
    byId("play").textContent = clock.playing ? "Pause" : "Play";
  };
  slider.addEventListener("input", () => {
    const [wanted, before] = [slider.valueAsNumber, clock.frame];
    clock.pause();
    // An arrow key moves one frame, which would snap back to the stop that it left.
    const next = Math.abs(wanted - before) === 1 && before <= clock.bakedFrame && clock.stops[clock.stop + wanted - before];
    clock.set(Number.isInteger(next) ? next : wanted);
  });
  byId("play").addEventListener("click", () => (clock.playing ? clock.pause() : clock.play()));
  clock.addEventListener("change", show);
  byId("time").hidden = false;
  show();
}

/** The slider of a floor map that changes with time. */
function addMapSlider(map) {
  const slider = byId("map-seconds");
  slider.addEventListener("input", () => map.update({ seconds: slider.valueAsNumber }));
  map.addEventListener("change", () => {
    const timing = map.level.floorMaps.get(map.view)?.timing;
    byId("map-time").hidden = !timing;
    if (!timing) return;
    slider.max = timing.since[0].reduce((most, tenths) => Math.max(most, tenths / 10), 5);
    slider.value = map.seconds;
    byId("map-seconds-label").value = seconds(map.seconds);
  });
}
