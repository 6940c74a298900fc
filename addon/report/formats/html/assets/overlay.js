// All that is drawn over the ground: shapes, lines, routes and markers. What is on another storey is faint.

const ELSEWHERE = 0.35;
// Beyond these counts a map turns to noise, so only what is selected keeps its lines, fill or name.
const MOST_LINES = 300;
const MOST_FILLED = 24;
const MOST_NAMES = 120;
const MOST_NAMES_ELSEWHERE = 10;
const MOST_ROUTES_NAMED = 12;
const MOST_STEALTH_ROUTES = 2;
// Metres. A line that is not picked has its higher end marked if it rises by more than from a foot to an eye.
const MARKED_RISE = 1.8;
// On other floor maps a filled cone would falsify the colours.
const SHAPE_FILLS = { exposure: 0.22, height: 0.3 };
const ARROW = [[9, 0], [-6, 6.5], [-3, 0], [-6, -6.5]];
const DIAMOND = [[5.5, 0], [0, 5.5], [-5.5, 0], [0, -5.5]];
const HOURGLASS = [[-5, 7], [5, 7], [0.8, 0], [5, -7], [-5, -7], [-0.8, 0]];
const CROSS = [[1.6, 1.6], [1.6, 7], [-1.6, 7], [-1.6, 1.6], [-7, 1.6], [-7, -1.6], [-1.6, -1.6], [-1.6, -7]].concat(
  [[1.6, -7], [1.6, -1.6], [7, -1.6], [7, 1.6]],
);

/** The fill of a zone, by what it does most to a target. */
function zoneFill({ visibility, crouch_visibility: crouched, noise }, theme) {
  if (visibility < 1) return { tint: theme.dark, fill: 0.4 - 0.2 * visibility };
  if ((crouched ?? 1) < 1) return { tint: theme.route, fill: 0.4 };
  return noise === 1 ? { fill: 0.14 } : { tint: theme.hearing, fill: 0.35 };
}

/** One drawing of one storey. `spotlight` is what the reader has picked: see spotlights.js. */
class Overlay {
  #labels = new Map();

  constructor(pen, { report, ground, actors, sections, clock }, { storey, spotlight, observers, view, floorMap }) {
    Object.assign(this, { pen, theme: pen.theme, report, ground, actors, sections, clock, storey, spotlight, view, floorMap });
    this.picked = new Set(spotlight?.markers);
    const counts = (name) => !observers || observers.has(name);
    this.watchers = [...actors.observers.values()].filter(({ name }) => counts(name));
    this.detections = actors.detections().filter(({ observer }) => counts(observer));
  }

  draw(layers) {
    const steps = {
      zones: () => this.#zones(),
      noisy: () => this.#noisyLabels(),
      patrols: () => this.#patrols(),
      hearing: () => this.#shapes("hearing"),
      strip: () => this.#shapes("strip"),
      cone: () => this.#shapes("cone"),
      sightlines: () => this.#sightlines(),
      arrivals: () => this.#rows("arrivals"),
      contacts: () => this.#rows("contacts"),
      links: () => this.#links(),
      routes: () => this.report.routes.forEach((route) => this.#route(route)),
      lines: () => this.#detectionLines(),
      failures: () => this.#witnesses(),
    };
    const hasPlace = this.spotlight?.points ?? this.spotlight?.markers;
    this.pen.faded(hasPlace ? 0.55 : 1, () => {
      if (this.floorMap) this.#mapLines(this.floorMap);
      for (const [layer, step] of Object.entries(steps)) if (layers.has(layer)) step();
    });
    if (this.spotlight) this.#spotlight(this.spotlight);
    if (layers.has("markers")) this.#markers();
    const labels = [...this.#labels.values()].filter(({ rank }) => layers.has("names") || rank < 0);
    labels.sort((a, b) => a.rank - b.rank).forEach(({ write }) => write());
  }

  /** Where labels crowd, those of a lower `rank` win. One below 0 shows even with the names off. */
  #label(rank, point, text, colour) {
    this.#labels.set(`${point} ${text}`, { rank, write: () => this.pen.label(point, text, colour) });
  }

  #onStorey(isHere, draw) {
    this.pen.faded(isHere ? 1 : ELSEWHERE, draw);
  }

  #isHere(point) {
    return this.ground.storeyUnder(point) === this.storey;
  }

  /** A polyline, at full strength where it is on this storey. */
  #course(points, style) {
    if (!points.every((point) => this.#isHere(point))) this.#onStorey(false, () => this.pen.line(points, style));
    let run = [];
    points.slice(1).forEach((point, index) => {
      const isHere = this.#isHere(point) || this.#isHere(points[index]);
      if (isHere) run.push(...(run.length ? [] : [points[index]]), point);
      if (isHere && index < points.length - 2) return;
      this.pen.line(run, style);
      run = [];
    });
  }

  /** A straight line between two points, with a mark on the higher if it is much higher. */
  #sloped(from, to, style) {
    this.#course([from, to], style);
    if (Math.abs(from[2] - to[2]) < MARKED_RISE) return;
    this.#onStorey(this.#isHere(from) || this.#isHere(to), () => this.pen.peak(from[2] > to[2] ? from : to, style.colour));
  }

  #patrols() {
    const counted = new Set(this.watchers.map(({ name }) => name));
    for (const { name, points } of this.actors.patrols) {
      if (counted.has(name) || !this.actors.observers.has(name)) this.#patrol(points);
    }
  }

  #patrol(points) {
    this.#course(points, { colour: this.theme.patrol, width: 1.5, cased: true });
  }

  #noisyLabels() {
    const labels = this.ground.noisy.flatMap(({ noise, labels }) => labels.map(([name, point]) => [point, `${name}: noise ×${noise}`]));
    if (labels.length > MOST_FILLED) return;
    for (const [point, text] of labels) if (this.#isHere(point)) this.#label(4.5, point, text);
  }

  #zones() {
    for (const zone of this.actors.zones) {
      const isHere = zoneStoreys(zone, this.ground).includes(this.storey);
      const style = { colour: this.theme.zone, width: 2, dash: [7, 5], closed: true, cased: true, ...zoneFill(zone, this.theme) };
      this.#onStorey(isHere, () => this.pen.line(zoneOutline(zone), style));
      const text = zone.effects ? `${zone.name}: ${zone.effects}` : zone.name;
      if (isHere) this.#label(2, [zone.centre[0], Math.max(...zoneOutline(zone).map(([, y]) => y))], text);
    }
  }

  #shapes(kind) {
    // Many fills, one over another, would hide the floor's own colour.
    const count = this.watchers.length;
    const fill = count <= MOST_FILLED ? (SHAPE_FILLS[this.view] ?? 0) * Math.min(5 / count, 1) : 0;
    for (const track of this.watchers) {
      const isHere = this.actors.pose(track).storey === this.storey;
      // Sight carries from one storey to another, as a sniper's does; an outline of hearing belongs to its own floor.
      if (isHere || kind !== "hearing") this.#onStorey(isHere, () => this.#shapesOf(track, isHere ? fill : 0, kind));
    }
  }

  #shapesOf(track, fill, only) {
    for (const { kind, points } of this.actors.shapesOf(track)) {
      const form = kind === "hearing" ? { pairs: true } : { closed: true, fill, tint: this.theme[kind] };
      if (!only || kind === only) this.pen.line(points, { colour: this.theme[`${kind}-edge`], width: 1.3, ...form });
    }
  }

  #sightlines() {
    const { rows } = this.sections.find(({ id }) => id === "sightlines");
    rows.forEach(({ strokes }) => this.#strokes(strokes, 2));
    for (const { from, to, length } of this.report.sightlines) {
      this.#sloped(from, to, { colour: this.theme.ink, width: 1.5, dash: [1, 4], cased: true });
      if (this.#isHere(from)) this.#label(5, from.map((value, axis) => 0.8 * value + 0.2 * to[axis]), metres(length));
    }
  }

  #mapLines({ lines, labels }) {
    for (const { points, colour, width } of lines) {
      const here = points.filter((_, index) => this.ground.storeyAt(points[index - (index % 2)][2]) === this.storey);
      if (width > 2) this.pen.line(here, { colour: this.theme.ink, width: width + 2, pairs: true });
      this.pen.line(here, { colour, width, pairs: true });
    }
    for (const [point, text] of labels) if (this.#isHere(point)) this.#label(6, point, text);
  }

  /** Every row of an analysis's own table. */
  #rows(id) {
    for (const { ends, strokes, label, brief } of this.sections.find((section) => section.id === id).rows) {
      if (!brief) this.#strokes(strokes, 2);
      if (!ends) continue;
      for (const end of ends) this.#onStorey(this.#isHere(end), () => this.pen.dot(end, 3.5, this.theme.ink));
      this.#sloped(...ends, { colour: this.theme.ink, width: 2, dash: [6, 4], cased: true });
      if (ends.some((end) => this.#isHere(end))) this.#label(2.5, middleOf(...ends), label);
    }
  }

  #strokes(strokes, width) {
    for (const { points, colour } of strokes) {
      if (colour) this.#course(points, { colour, width, cased: true });
      else this.pen.faded(width / 10, () => this.pen.line(points, { colour: this.theme.ink, width: 0.8 }));
    }
  }

  #links() {
    for (const { name, start, end, sound_only: soundOnly } of this.actors.links) {
      const colour = this.theme[soundOnly ? "hearing" : "route"];
      this.#course([start, end], { colour, width: 2, dash: [2, 4], cased: true });
      for (const point of [start, end]) this.#onStorey(this.#isHere(point), () => this.pen.dot(point, 3, colour));
      if (this.#isHere(start)) this.#label(4, start, name);
    }
  }

  #route(route, width = 2.5) {
    const { pen, theme } = this;
    const inFull = this.spotlight?.route === route || this.report.routes.filter(({ stealth }) => stealth).length <= MOST_STEALTH_ROUTES;
    if (inFull) this.#difficulty(route, width);
    if (route.corners) this.#course(route.corners, { colour: theme.route, width, cased: true });
    else if (!(inFull && route.least_seen)) this.#course([route.from, route.to], { colour: theme.route, width: 1, dash: [3, 6] });
    for (const stretch of route.exposed ?? []) this.#course(stretch, { colour: theme.danger, width: width + 1.5, cased: true });
    for (const end of [route.from, route.to]) this.#onStorey(this.#isHere(end), () => pen.dot(end, 3, theme.route));
    const named = this.report.routes.length <= MOST_ROUTES_NAMED || this.spotlight?.route === route;
    const mark = (point, glyph, colour, text, heading) => {
      this.#onStorey(this.#isHere(point), () => pen.glyph(point, glyph, colour, heading));
      if (named && text && this.#isHere(point)) this.#label(3, point, text);
    };
    for (const move of route.moves ?? []) {
      const isHere = this.#isHere(move.from) || this.#isHere(move.to);
      this.#onStorey(isHere, () => {
        const top = pen.hop(move.from, move.to, theme[move.kind], width);
        if (named && isHere) this.#label(3, top, moveName(move), theme[move.kind]);
      });
    }
    if (route.gap) {
      const { move, move_size: size, cause } = route.gap;
      this.#course([route.gap.from, route.gap.to], { colour: theme.danger, width: 3, cased: true });
      mark(route.gap.from, CROSS, theme.danger, move ? `Needs a ${move} of ${metres(size)}` : words(cause), Math.PI / 4);
    }
    // Its label would hide where the least-seen way is detected.
    const furthest = inFull && route.least_seen ? "" : "Furthest safe point";
    if (route.furthest_safe) mark(route.furthest_safe, CROSS, theme.danger, furthest, Math.PI / 4);
    if (route.schedule) {
      for (const wait of route.waits) mark(wait.point, DIAMOND, theme.route, `Wait ${seconds(wait.seconds)}${forCause(wait)}`);
      if (inFull && route.tightest) mark(route.tightest.point, HOURGLASS, theme.ink, `Tightest: ${slackOf(route).toLowerCase()} slack`);
      const ghost = this.actors.ghost(route);
      this.#onStorey(this.#isHere(ghost), () => pen.dot(ghost, 7, theme.card, theme.route, 3.5));
    }
  }

  /** The line to a route's nearest guard; or its least-seen way, which is dashed and red, since it is no success. */
  #difficulty({ nearest_approach: near, nearest_guard: distance, least_seen: way }, width) {
    const { pen, theme } = this;
    const label = (points, text, colour) => {
      const [one, other] = [Math.floor, Math.ceil].map((round) => points[round((points.length - 1) / 2)]);
      if (points.some((point) => this.#isHere(point))) this.#label(3.2, middleOf(one, other), text, colour);
    };
    if (near) {
      this.#course([near.from, near.to], { colour: theme.ink, width: 1.5, dash: [2, 4], cased: true });
      this.#onStorey(this.#isHere(near.to), () => pen.dot(near.to, 4, theme.card, theme.ink));
      label([near.from, near.to], `Nearest guard: ${metres(distance)} at ${seconds(near.time)}`);
    }
    if (way) {
      this.#course(way.corners, { colour: theme.danger, width: width - 0.5, dash: [4, 6], cased: true });
      for (const stretch of way.exposed) this.#course(stretch, { colour: theme.danger, width: width + 2.5, cased: true });
      const length = (line) => line.slice(1).reduce((sum, to, at) => sum + distanceBetween(line[at], to), 0);
      const [longest] = [...way.exposed].sort((one, other) => length(other) - length(one));
      label(longest ?? way.corners, `At best: detected for ${seconds(way.seconds)}`, theme.danger);
    }
  }

  #detectionLines() {
    if (this.detections.length > MOST_LINES) return;
    for (const row of this.detections) {
      const ends = [this.actors.observers.get(row.observer), this.actors.targets.get(row.target)];
      const isHere = ends.some((track) => this.actors.pose(track).storey === this.storey);
      this.#onStorey(isHere, () => this.#pair(row, 2));
    }
  }

  #pair(row, width) {
    const dash = row.detected === false ? [2, 7] : [];
    this.pen.line(this.actors.course(row), { colour: this.theme[`${row.kind}-edge`], width, dash, cased: true });
  }

  #witnesses() {
    const failed = this.report.rules.filter((rule) => !rule.passed);
    const opened = this.report.changes.filter(({ change }) => change === "opened");
    const style = { colour: this.theme.danger, width: 2.5, dash: [9, 6], cased: true };
    const labelled = new Set([this.clock.frame]);
    for (const { witness, frame } of [...failed, ...opened].filter((row) => row.witness).slice(0, MOST_LINES)) {
      const found = frame ?? this.clock.first;
      this.#onStorey(found === this.clock.frame, () => this.#sloped(witness.from, witness.to, style));
      if (labelled.has(found) || !(this.#isHere(witness.from) || this.#isHere(witness.to))) continue;
      labelled.add(found);
      this.#label(4, middleOf(witness.from, witness.to), `In frame ${found}`, style.colour);
    }
  }

  #spotlight({ boxes = [], line, pair, route, markers = [], strokes = [], closeUp, isPast }) {
    const { pen, theme, actors } = this;
    const halo = (points) => pen.faded(0.35, () => pen.line(points, { colour: theme.accent, width: 12 }));
    for (const name of markers) if (actors.observers.has(name)) this.#shapesOf(actors.observers.get(name), SHAPE_FILLS[this.view] ?? 0);
    for (const { name, points } of actors.patrols) if (markers.includes(name)) this.#patrol(points);
    // An object's box is where it is in the first frame.
    const isInPlace = ({ name }) => !(this.ground.hasMovedAt(this.clock.stop) && this.ground.movingNames.has(name));
    for (const { name, centre, outline, colour = "accent", width = 2 } of boxes.filter(isInPlace)) {
      // A level is often one object, whose fill would tint the whole map.
      const area = distanceBetween(outline[0].slice(0, 2), outline[1].slice(0, 2)) * distanceBetween(outline[1].slice(0, 2), outline[2].slice(0, 2));
      const fill = area * pen.camera.scale ** 2 < 0.1 * pen.camera.size[0] * pen.camera.size[1] ? 0.2 : 0;
      pen.line(outline, { colour: theme[colour], width, closed: true, cased: true, fill });
      if (name) this.#label(0.5, [centre[0], outline[2][1]], name, theme[colour]);
    }
    if (markers.length === 1) {
      const own = this.detections.filter((row) => row.observer === markers[0] || row.target === markers[0]);
      own.forEach((row) => this.#pair(row, 2));
    }
    if (pair) {
      halo(actors.course(pair));
      this.#pair(pair, 3);
    }
    if (route) {
      halo(route.corners ?? route.least_seen?.corners ?? [route.from, route.to]);
      this.#route(route, 3.5);
    }
    this.#strokes(strokes, 3.5);
    if (line) {
      const [low, high] = line.points.toSorted((a, b) => a[2] - b[2]);
      halo(line.points);
      pen.line(line.points, { colour: theme[line.colour], width: 3, cased: true, dash: isPast ? [2, 7] : [] });
      pen.dot(low, 4, theme[line.colour]);
      if (high[2] - low[2] < LEAST_RISE) pen.dot(high, 4, theme[line.colour]);
      else {
        pen.peak(high, theme[line.colour], 9);
        for (const end of [high, low]) this.#label(-1, end, heightWords(end[2]));
      }
    }
    if (closeUp && !isPast) {
      const middle = middleOf(closeUp.gap.from, closeUp.gap.to);
      pen.dot(middle, 9, null, theme.accent, 2.5);
      this.#label(-2, middle, `Gap ${smallLength(closeUp.gap.width)}`, theme.accent);
    }
  }

  #markers() {
    const { pen, theme, actors } = this;
    // Of several senses that find one target, sight gives the colour.
    const foundBy = new Map();
    for (const kind of ["hearing", "strip", "cone"]) {
      for (const row of this.detections) if (row.kind === kind) foundBy.set(row.target, kind);
    }
    const radius = actors.targets.size > MOST_NAMES ? clamp(pen.camera.scale / 4, 2, 5.5) : 5.5;
    this.#each(actors.targets, ({ point }, name) => {
      const colour = theme[foundBy.get(name)];
      pen.dot(point, radius, colour ?? theme.card, theme.ink, radius / 4);
    });
    this.#each(actors.observers, ({ point, heading }) => pen.glyph(point, ARROW, theme.ink, heading));
  }

  #pairRises() {
    const [one, other] = this.spotlight.markers.map((name) => this.actors.poseOf(name).point[2]);
    return Math.abs(one - other) >= LEAST_RISE;
  }

  #each(tracks, draw) {
    const { pen } = this;
    const shown = [...tracks.values()]
      .map((track) => ({ name: track.name, ...this.actors.pose(track) }))
      .filter(({ point }) => pen.camera.shows(point, -10));
    for (const pose of shown) {
      const [isPicked, isHere] = [this.picked.has(pose.name), pose.storey === this.storey];
      if (isPicked) pen.dot(pose.point, 12, null, this.theme.accent, 2.5);
      this.#onStorey(isHere || isPicked, () => draw(pose, pose.name));
      if (isPicked || (isHere && shown.length <= MOST_NAMES)) {
        pen.reserve(pose.point, 7);
        const withHeight = isPicked && this.spotlight.pair && this.#pairRises();
        this.#label(isPicked ? 0 : 1, pose.point, withHeight ? `${pose.name}, ${heightWords(pose.point[2])}` : pose.name);
      } else if (shown.length <= MOST_NAMES_ELSEWHERE) {
        pen.reserve(pose.point, 7);
        this.#label(3.5, pose.point, pose.name, this.theme.cover);
      }
    }
  }
}
