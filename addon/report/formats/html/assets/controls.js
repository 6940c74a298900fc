// The controls round the map: storey, floor map, zoom, layers, legend and time.

const MOST_OUTLINED = 60; // observers

/** The layers that this level has anything in: key, label, and the swatches that serve as its legend. */
function layersOf({ report, actors, ground, moves, sections }) {
  const hasShape = (kind) => actors.shapes.some((shape) => shape.kind === kind);
  const hasMarkers = actors.observers.size + actors.targets.size > 0;
  const hasWitness = report.rules.some((rule) => !rule.passed && rule.witness) || report.changes.length;
  const hasBarriers = ground.walls.some((storey) => storey.barriers.paths.length);
  const hasExposed = report.routes.some((route) => route.exposed?.length);
  const key = (colour, shape, text) => element("span", {}, swatch(`var(--${colour})`, shape), text);
  const walls = [key("walls", "line", "Walls"), key("cover", "thin", "low")];
  const noisy = [["loud", "Loud floor"], ["soft", "Quiet floor"]].filter((_, isSoft) => ground.noisy.some(({ noise }) => noise < 1 === Boolean(isSoft)));
  const peak = (colour, lines) => (lines.some((line) => line?.from && Math.abs(line.from[2] - line.to[2]) >= MARKED_RISE) ? key(colour, "peak", "higher end") : null);
  const sensed = [["cone", "seen"], ["strip", "in a strip"], ["hearing", "heard"]].filter(([own]) => actors.lines.some(({ kind }) => kind === own));
  const leastSeen = report.routes.some((route) => route.least_seen) ? key("danger", "dashed", "least seen") : null;
  const across = sections.find(({ id }) => id === "sightlines")?.rows.flatMap(({ strokes }) => strokes).find(({ colour }) => colour);
  const widths = across && element("span", {}, swatch(across.colour, "line"), "width");
  const witnesses = [...report.rules.filter((rule) => !rule.passed), ...report.changes].map(({ witness }) => witness);
  return [
    ["navmesh", true, key("floor-plain", "", "Playable floor")],
    ["low", ground.has("low"), key("low", "dots", "Crouch-high")],
    ["perches", moves.hasPerches, key("perch", "dot", "Perches")],
    ["noisy", ground.noisy.length, ...noisy.map(([colour, text]) => key(colour, "stripes", text))],
    ["unplayable", ground.has("unplayable"), key("cover", "stripes", "Not playable")],
    ["moves", moves.kinds.length, "Moves:", ...moves.kinds.toReversed().map((kind) => key(kind, "line", `${kind}s`))],
    ["walls", true, ...walls, hasBarriers ? key("barriers", "thin", "see-through") : null],
    ["markers", hasMarkers, key("ink", "arrow", "Observers"), key("card", "dot", "targets"), ...sensed.map(([kind, text]) => key(kind, "dot", text))],
    ["patrols", actors.patrols.length, key("patrol", "line", "Patrols")],
    ["cone", hasShape("cone"), key("cone", "", "Cones")],
    ["strip", hasShape("strip"), key("strip", "", "Strips")],
    ["hearing", hasShape("hearing"), key("hearing-edge", "thin", "Hearing")],
    ["lines", actors.lines.length, key(`${sensed[0]?.[0]}-edge`, "line", "Detections")],
    ["routes", report.routes.length, key("route", "line", "Routes"), hasExposed ? key("danger", "line", "exposed") : null, leastSeen],
    ["arrivals", report.arrivals.length, element("span", {}, "Ways of teams, in their colours")],
    ["contacts", report.contacts.some(({ from }) => from), key("ink", "dashed", "Contacts"), peak("ink", report.contacts)],
    ["links", actors.links.length, key("route", "dotted", "Links")],
    ["zones", actors.zones.length, key("zone", "dashed", "Zones")],
    ["failures", hasWitness, key("danger", "dashed", "Failures"), peak("danger", witnesses)],
    ["sightlines", report.sightlines.length, key("ink", "dotted", "Longest sightlines"), widths, peak("ink", report.sightlines)],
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
      map.update({ layers: new Set([...byId("layers").querySelectorAll(":checked")].map(({ name }) => name)) });
    });
    map.addEventListener("change", () => (box.checked = map.layers.has(layer)));
    if (checked) map.layers.add(layer);
    byId("layers").append(element("label", {}, box, ...label));
  }
}

function viewsOf({ floorMaps }) {
  return [...floorMaps.views, { key: "islands", title: "Islands" }, { key: "height", title: "Height" }];
}

function addChoosers(map) {
  const { ground, floorMaps, clock } = map.level;
  const view = byId("floor-view");
  const storeys = ground.storeys.map(({ range }, storey) => {
    const button = element("button", { ariaLabel: ground.storeyName(storey), onclick: () => map.update({ storey }) }, storey + 1);
    button.dataset.range = range;
    return button;
  });
  byId("storeys").append(...storeys);
  byId("storeys").hidden = storeys.length < 2;
  view.append(...viewsOf(map.level).map(({ key, title }) => new Option(title, key)));
  view.addEventListener("change", () => map.update({ view: view.value }));
  map.addEventListener("change", () => {
    view.value = map.view;
    storeys.forEach((button, storey) => (button.ariaPressed = storey === map.storey));
    byId("legend").replaceChildren(...legendOf(map));
  });
  const describe = () => {
    for (const [id, text] of Object.entries({ caption: captionOf(map), "map-notes": notesOf(map) })) {
      // A screen reader speaks whatever is set, even unchanged.
      if (byId(id).textContent !== text) byId(id).textContent = text;
    }
    map.covered = phone.matches ? 0 : byId("caption").offsetHeight + 16;
  };
  for (const [source, event] of [[map, "change"], [map, "preview"], [clock, "change"]]) source.addEventListener(event, describe);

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
function addObserverChooser(map, select) {
  const names = [...map.level.actors.observers.keys()];
  if (names.length < 2) return;
  const chooser = byId("observers");
  const summary = chooser.querySelector("summary");
  const box = () => element("input", { type: "checkbox", checked: true });
  const [all, boxes] = [box(), names.map(box)];
  chooser.querySelector("div").append(
    element("label", {}, all, element("b", {}, "All")),
    ...names.map((name, index) => element("label", {}, boxes[index], name)),
  );
  chooser.addEventListener("change", ({ target }) => {
    if (target === all) boxes.forEach((each) => (each.checked = all.checked));
    const chosen = names.filter((_, index) => boxes[index].checked);
    // A picked observer would overrule the choice.
    if (map.counted !== map.observers) select(null);
    map.update({ observers: chosen.length === names.length ? null : new Set(chosen) });
  });
  map.addEventListener("change", () => {
    const { counted } = map;
    boxes.forEach((own, index) => (own.checked = !counted || counted.has(names[index])));
    Object.assign(all, { checked: !counted, indeterminate: counted?.size > 0 });
    summary.textContent = !counted ? "All observers" : counted.size === 1 ? [...counted][0] : plural(counted.size, "observer");
  });
  chooser.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !chooser.open) return;
    event.preventDefault();
    chooser.open = false;
    summary.focus();
  });
  for (const event of ["pointerdown", "focusin"]) addEventListener(event, ({ target }) => chooser.contains(target) || (chooser.open = false));
  asOneStop(chooser.querySelector("div"));
  chooser.hidden = false;
}

function addNavigation(map, pickMarker) {
  const { camera, canvas } = map;
  const zoomBy = (factor) => () => {
    camera.zoom(factor);
    map.moved();
  };
  let pointer = null;
  const readOut = () => {
    byId("readout").textContent = pointer ? readoutOf(map, pointer) : "";
    canvas.classList.toggle("over-marker", Boolean(pointer) && map.markerAt(pointer) !== null);
  };
  const hovered = (pixel) => {
    pointer = pixel;
    readOut();
  };
  byId("zoom-in").addEventListener("click", zoomBy(1.5));
  byId("zoom-out").addEventListener("click", zoomBy(1 / 1.5));
  byId("zoom-fit").addEventListener("click", () => map.fit());
  for (const source of [map, map.level.clock]) source.addEventListener("change", readOut);
  canvas.addEventListener("blur", () => hovered(null));
  attachGestures(canvas, camera, {
    moved() {
      hovered(null);
      map.moved();
    },
    clicked: (pixel) => pickMarker(map.markerAt(pixel)),
    hovered,
    hinted: (text) => (byId("readout").textContent = text),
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
    const wanted = slider.valueAsNumber;
    // An arrow key moves one frame, which would snap back to the stop that it left.
    if (Math.abs(wanted - clock.frame) === 1) return clock.step(wanted - clock.frame);
    clock.pause();
    clock.set(wanted);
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
