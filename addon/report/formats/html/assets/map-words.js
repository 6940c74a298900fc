// All that is said about the map: its caption, legend, notes and readout. Each is made anew from the frame, the storey
// and the observers on show, so that none is left over from another.

// Metres. A smaller difference in height is not worth a word.
const LEAST_RISE = 0.5;

function captionOf(map) {
  const { spotlight, level, storey } = map;
  if (!spotlight) return "";
  const { clock, actors } = level;
  const storeys = [...new Set(map.storeysOf(spotlight))].sort((a, b) => a - b);
  const sentences = [spotlight.text];
  if (spotlight.isPast) sentences.push(`That is in frame ${spotlight.foundIn}; the map shows frame ${clock.frame}.`);
  if (spotlight.pair) {
    const [high, low] = spotlight.markers.map((name) => ({ name, z: actors.poseOf(name).point[2] })).sort((a, b) => b.z - a.z);
    if (high.z - low.z >= LEAST_RISE) sentences.push(`${high.name} is ${metres(high.z - low.z)} higher.`);
  } else if (spotlight.line) {
    const rise = Math.abs(spotlight.line.points[0][2] - spotlight.line.points[1][2]);
    if (rise >= LEAST_RISE) sentences.push(`The end at △ is ${metres(rise)} higher.`);
  }
  if (storeys.length && !storeys.includes(storey)) {
    sentences.push(`It is on ${storeys.length > 1 ? "storeys" : "storey"} ${series(storeys.map((own) => `${own + 1}`))}, not this one.`);
  }
  return sentences.join(" ");
}

/** Sentences on what is drawn for another frame or other observers than the chosen ones, or not at all. */
function notesOf(map) {
  const { layers, counted, level, storey, spotlight } = map;
  const { actors, ground, clock, report } = level;
  const hasMoved = ground.hasMovedAt(clock.stop);
  const counts = (name) => !counted || counted.has(name);
  const hearers = [...actors.observers.values()].filter((own) => own.hears && counts(own.name) && actors.pose(own).storey === storey);
  const isOutlined = (track) => actors.shapesOf(track).some(({ kind }) => kind === "hearing");
  const outlined = hearers.filter(isOutlined);
  // A picked observer shows its shapes whatever the layers.
  const picked = (spotlight?.markers ?? []).flatMap((name) => actors.observers.get(name) ?? []);
  const showsHearing = (layers.has("hearing") && outlined.length) || picked.some(isOutlined);
  const old = [
    showsHearing && (hasMoved || actors.zonesHaveChanged) && "hearing",
    hasMoved && layers.has("routes") && report.routes.some(({ stealth }) => !stealth) && "plain routes",
    hasMoved && layers.has("moves") && "moves",
    hasMoved && layers.has("sightlines") && "sightlines",
    hasMoved && (layers.has("arrivals") || layers.has("contacts")) && "teams",
  ].filter(Boolean);
  const lines = actors.detections().filter(({ observer }) => counts(observer)).length;
  const isExposed = report.routes.some((route) => route.exposed?.length || route.least_seen);
  return [
    clock.frame > clock.bakedFrame && `The bake ends at frame ${clock.bakedFrame}: all but the walkers of routes are as then.`,
    old.length && `Drawn as in frame ${clock.first}: ${series(old)}.`,
    layers.has("hearing") && outlined.length < hearers.length && `No hearing outline here for ${few(hearers.filter((own) => !outlined.includes(own)))}.`,
    layers.has("lines") && lines > MOST_LINES && `${whole(lines)} detections are too many to draw: pick a marker.`,
    layers.has("routes") && counted && isExposed && "Routes count all observers.",
  ].filter(Boolean).join(" ");
}

const few = (tracks) => (tracks.length > 2 ? plural(tracks.length, "observer") : series(tracks.map(({ name }) => name)));

function legendOf({ floorMap, view, level, storey, counted }) {
  const { report, ground, actors, clock, floorMaps } = level;
  const { navmesh, playable } = report;
  const item = (...children) => element("li", {}, ...children);
  const when = clock.last > clock.first ? ` ${floorMap?.when ?? `in frame ${clock.first}`}` : "";
  if (!navmesh?.triangles && !playable?.area) return [item("The level has no walkable floor.")];
  if (view === "islands") {
    const links = actors.links.length ? ", but by a link" : "";
    return [item(`${plural(navmesh.islands, "island")}${when}. No walk joins two of different colours${links}.`)];
  }
  if (!floorMap) {
    const [low, high] = ground.shadeRange(storey);
    const shades = { "floor-low": `${metres(low)} or lower`, "floor-high": `${metres(high)} or higher` };
    return [item(element("strong", {}, `Height${when}`)), ...Object.entries(shades).map(([colour, label]) => item(swatch(`var(--${colour})`), label))];
  }
  const total = floorMap.legend.reduce((sum, { area }) => sum + area, 0);
  const entries = floorMap.legend.map(({ label, colour, opacity, area }) => {
    const tint = colour ? `color-mix(in srgb, ${colour} ${percent(opacity)}, var(--floor-low))` : "var(--floor-plain)";
    // The classes of openness are areas themselves, so the legend gives their shares of the floor instead.
    return item(swatch(tint), label, element("b", {}, view === "openness" ? percent(area / total) : squareMetres(area)));
  });
  const lines = floorMap.lines.map(({ label, colour, width }) => item(swatch(colour, width > 2 ? "" : "thin"), label));
  // A bake can be too large for the page to hold each observer's map.
  const who = floorMap.who ?? (counted && floorMaps.countsObservers(view) ? "all observers" : "");
  const title = `${floorMap.title}${when}${who && `: ${who}`}${ground.storeys.length > 1 ? ", all storeys" : ""}`;
  return [item(element("strong", {}, title)), ...entries, ...lines];
}

/** What is at a pixel of the map, its height, and its X and Y. */
function readoutOf(map, pixel) {
  const { actors, ground } = map.level;
  const [name, point] = [map.markerAt(pixel), map.camera.toWorld(pixel)];
  const floor = name === null ? ground.floorShownAt(point, map.storey) : null;
  const z = name === null ? floor?.z : actors.poseOf(name).point[2];
  let what = name ?? "No floor";
  if (floor && !floor.isPlayable) what = "Not playable";
  else if (floor) what = floor.storey === map.storey ? map.floorMap?.labelAt(point, map.storey) : `Storey ${floor.storey + 1}`;
  return [what, z !== undefined && heightWords(z), coordinates(point)].filter(Boolean).join(" · ");
}
