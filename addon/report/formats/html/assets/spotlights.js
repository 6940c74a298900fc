// What lights up on the map for each kind of row.
//
// A spotlight has its `row` and a `text` for the caption, and may have: `markers` (names), `pair` (a detection),
// `line`, `route`, `strokes`, `boxes` (see boxOf), a `closeUp`, further `points` to bring into view, the `storeys` that
// it is on, a `crux` whose storey to show, and the `frame` to go to. One that is true of one frame only was `foundIn`
// it. One that follows the clock has `now()`, which gives the fields that change.

function outcomeOf({ kind, reason, blocker, marginal, concealed_by: concealer }) {
  const plainly = {
    detected: kind === "hearing" ? "Heard" : "Seen",
    out_of_shape: `Outside the ${kind}`,
    occluded: blocker && `Occluded by ${blocker}`,
    concealed: concealer === "cone_crouch_range" ? "Beyond the crouch range" : `Concealed by ${concealer}`,
    silent: "Silent: not running",
    off_navmesh: "Off the navmesh",
  };
  const outcome = plainly[reason] || words(reason);
  return marginal ? `${outcome}, marginal` : outcome;
}

const pairName = ({ observer, sense, target }) => `${observer} (${sense}) → ${target}`;

function gapRemark(gap) {
  if (!gap) return "";
  const open = gap.open_width < 0.8 * gap.width ? `, of which ${smallLength(gap.open_width)} is open along this line` : "";
  return `The gap is ${smallLength(gap.width)} wide${open}.`;
}

function routeRemark(route) {
  if (route.status !== "complete") return route.message ?? route.gap?.message ?? "";
  return [route.schedule && "Undetected.", movesRemark(route.moves ?? []), route.message].filter(Boolean).join(" ");
}

/** What the figures of a stealth route's difficulty are about. */
function difficultyRemark({ least_seen: way, tightest, nearest_approach: near }) {
  if (way) return `The least-seen way is ${seenRemark(way)}.`;
  const late = tightest && `Tightest at ${seconds(tightest.time)}, because of ${tightest.cause}.`;
  return [late, near && `Nearest to ${near.observer} at ${seconds(near.time)}.`].filter(Boolean).join(" ");
}

const seenRemark = (way) => `detected for ${seconds(way.seconds)}${way.seen_by.length ? ` by ${series(way.seen_by)}` : ""}`;
const unlimited = (checked) => (checked === null ? "No limit" : `Over ${Math.floor(checked)} s`);
const limited = (slack) => (slack !== null && slack < 0.1 ? "Under 0.1 s" : seconds(slack));
const slackOf = (route) => (route.schedule ? limited(route.slack) || unlimited(route.slack_at_least) : "");
const forCause = ({ cause }) => (cause ? ` for ${cause}` : "");

function movesRemark(moves) {
  const kinds = moves.map(({ kind }) => kind);
  const counts = [...new Set(kinds)].map((kind) => plural(kinds.filter((own) => own === kind).length, kind));
  return counts.length ? `It takes ${series(counts)}.` : "";
}

function moveName({ kind, size }) {
  return `${words(kind)} ${metres(size)}`;
}

function legRemark(leg) {
  const { isWait, lift, from, to, length } = leg;
  if (isWait) return `Wait at ${coordinates(from)}${forCause(leg)}`;
  return `${lift ? `Ride ${lift}` : "Go"} ${metres(length)} to ${coordinates(to)}`;
}

function markerRemark(marker) {
  if (marker.team) return `A spawn of ${marker.team}. ${markerRemark({ ...marker, team: null })}`;
  if (marker.role === "target") return `${words(marker.stance)}${marker.running ? ", running" : ""}`;
  if (marker.role === "zone") {
    const { visibility, crouch_visibility: crouched, noise } = marker;
    const effects = [visibility !== 1 && `visibility ${visibility}`, crouched !== visibility && `crouch visibility ${crouched}`, noise !== 1 && `noise ${noise}`];
    return [`${marker.half_size.map((half) => (2 * half).toFixed(1)).join(" × ")} m`, ...effects.filter(Boolean)].join(", ");
  }
  if (marker.role === "link") return `${marker.two_way ? "Two" : "One"}-way${marker.sound_only ? ", sound only" : ""}`;
  const reach = (range) => (range < 1e6 ? metres(range) : "with no limit");
  const sense = ({ name, range, angle, crouch_range: crouched }) =>
    `${name} ${reach(range)}${crouched ? ` (a crouch ${metres(crouched)})` : ""}${angle ? ` ${whole(angle)}°` : ""}`;
  return marker.senses.map(sense).join(", ") || "No senses";
}

class Spotlights {
  constructor({ report, actors, ground, clock, closeUps }, tables) {
    Object.assign(this, { report, actors, ground, clock, closeUps, tables });
    this.bounds = new Map(tables.intake.map(({ object, bounds }) => [object, bounds]));
    this.spans = new Map(tables.timeline.map((row) => [lineKey(row.observer, row.sense, row.target), row]));
  }

  /** The bake knows why a target is not detected only for the first frame. In others, the timeline speaks. */
  detection(row) {
    const { clock, actors } = this;
    const spans = this.spans.get(lineKey(row.observer, row.sense, row.target));
    const walked = row.path_length == null ? "" : `, ${metres(row.path_length)} walked`;
    const now = () => {
      if (clock.stop) return this.#pairNow(row, spans);
      const isEarly = actors.overTime && row.detected && !(spans && actors.isOn(spans));
      const outcome = `${outcomeOf(row)}${actors.overTime ? ` in frame ${clock.first}` : ""}${isEarly ? ", but not yet for its reaction time" : ""}`;
      const text = `${pairName(row)}: ${outcome}. ${metres(row.distance)} straight${walked}.`;
      return { text, pair: row, boxes: [...this.#boxes([row.blocker]), ...this.#concealer(row)] };
    };
    return { row, frame: clock.first, markers: [row.target, row.observer], now };
  }

  timeline(row) {
    return { row, frame: row.frames[0][0], markers: [row.target, row.observer], now: () => this.#pairNow(row, row) };
  }

  rule(row) {
    const witness = this.#witness(row.witness, row.passed ? "route" : "danger");
    const fixes = (row.fixes ?? []).map(fixBox);
    const crux = row.gap && middleOf(row.gap.from, row.gap.to);
    const points = witness && [...witness.points, ...fixes.map(({ centre }) => centre), ...(crux ? [crux] : [])];
    const text = [row.message, gapRemark(row.gap), fixRemark(row.fixes)].filter(Boolean).join(" ");
    const closeUp = row.gap && { ...this.closeUps.find(({ rule }) => rule === row.name), gap: row.gap };
    const boxes = [...this.#boxes(row.objects), ...fixes];
    return { row, text, ...this.#foundIn(witness ? (row.frame ?? this.clock.first) : row.frame), boxes, ...witness, points, crux, closeUp };
  }

  /** Any change since the baseline: of a line, a lane, a marker, a route or a rule. */
  change(row) {
    const { message: text } = row;
    if (row.witness || row.from) {
      const witness = this.#witness(row.witness ?? row, row.change === "opened" ? "danger" : "route");
      const boxes = row.blocker_bounds ? [boxOf(row.blocker, row.blocker_bounds)] : [];
      const when = row.frame == null && !row.observer ? this.#ofFirstScenery() : this.#foundIn(row.frame ?? this.clock.first);
      return { row, text, ...when, markers: row.observer && [row.observer, row.target], boxes, ...witness };
    }
    const route = !row.role && this.report.routes.find(({ name }) => name === row.name);
    return { ...(route ? this.route(route) : row.role && this.marker(row.name)), row, text };
  }

  route(row) {
    const text = `${row.name}: ${row.length == null ? words(row.status) : metres(row.length)}. ${routeRemark(row)}`;
    const points = row.corners ?? row.least_seen?.corners ?? [row.gap?.from, row.furthest_safe, row.from, row.to].filter(Boolean);
    const when = row.stealth ? {} : this.#ofFirstScenery();
    return { row, text, ...when, route: row, points, crux: row.gap?.from ?? row.furthest_safe, boxes: this.#boxes([row.gap?.blocker]) };
  }

  /** How hard a stealth route is, at the moment when it is tightest. */
  difficulty(row) {
    const { first, fps } = this.report.frames;
    const text = `${row.name}: ${row.schedule ? `slack ${slackOf(row).toLowerCase()}` : "no safe way"}. ${difficultyRemark(row)}`;
    return { ...this.route(row), text, frame: row.tightest ? first + row.tightest.time * fps : undefined };
  }

  /** A step of a stealth route. */
  leg(row) {
    const { first, fps } = this.report.frames;
    const text = `${row.route.name}, at ${seconds(row.start)}: ${legRemark(row)}.`;
    return { row, text, route: row.route, points: [row.from, row.to], frame: first + row.start * fps };
  }

  /** A jump, drop or leap on a route. */
  move(row) {
    const text = `${row.route.name}: ${moveName(row)}, from ${coordinates(row.from)} to ${coordinates(row.to)}.`;
    return { row, text, route: row.route, ...this.#witness(row, row.kind) };
  }

  /** A row of an analysis's own table. */
  analysis(row) {
    const witness = this.#witness(row.ends && { from: row.ends[0], to: row.ends[1] }, "ink");
    const points = [...(row.ends ?? []), ...row.strokes.flatMap((stroke) => stroke.points)];
    return { row, text: row.caption, ...this.#ofFirstScenery(), ...witness, points, crux: row.ends?.[0], strokes: row.strokes };
  }

  marker(name, row = this.tables.markers.find((marker) => marker.name === name)) {
    if (!row) return null;
    const spotlight = { row, text: `${name}: ${markerRemark(row)}.` };
    if (row.role === "link") return { ...spotlight, ...this.#witness({ from: row.position, to: row.to }, "route") };
    // The row has the settings of the first frame.
    const asAtFirst = (isKeyed) => (isKeyed && this.clock.stop ? { text: `${name}, in frame ${this.clock.first}: ${markerRemark(row)}.` } : {});
    if (row.role !== "zone") return { ...spotlight, markers: [name], now: () => asAtFirst(this.actors.trackOf(name).keyed) };
    const now = () => {
      const at = this.actors.zones.findIndex((own) => own.name === name);
      const [zone, outline] = [this.actors.zones[at], zoneOutline(this.actors.zones[at])];
      const points = outline.map((point) => [...point, zone.centre[2]]);
      return { boxes: [{ outline }], points, storeys: zoneStoreys(zone, this.ground), ...asAtFirst(this.actors.zoneTracks[at].at) };
    };
    return { ...spotlight, now };
  }

  /** A row of the intake or the warnings. */
  object(row) {
    const boxes = this.#boxes([row.object]);
    const text = row.message ?? `${row.object}: ${row.why}`;
    if (!boxes.length) {
      const marker = this.marker(row.object);
      return { ...marker, row, now: () => ({ ...marker?.now?.(), text }) };
    }
    const points = this.bounds.get(row.object);
    const storeys = wholeNumbersFrom(...points.map(([, , z]) => this.ground.storeyAt(z)));
    return { row, text, boxes, points, storeys, ...(this.ground.movingNames.has(row.object) && this.#ofFirstScenery()) };
  }

  /** The text and the line of a pair in this frame. `spans` is its row of the timeline, if it has one. */
  #pairNow(row, spans) {
    const detected = Boolean(spans) && this.actors.isOn(spans);
    const outcome = detected ? outcomeOf({ kind: row.kind, reason: "detected" }) : "Not detected";
    const { step } = this.report.frames;
    const others = spans ? `Detected in frames ${spansOf(spans)}${step > 1 ? `, baked ${step} apart` : ""}.` : "Nor in any other baked frame.";
    return { text: `${pairName(row)}: ${outcome} in frame ${this.clock.bakedFrame}. ${others}`, pair: { ...row, detected } };
  }

  #foundIn(frame) {
    return { frame, foundIn: frame };
  }

  /** For what was found with doors and lifts as in the first frame. */
  #ofFirstScenery() {
    return this.ground.movingAt ? this.#foundIn(this.clock.first) : {};
  }

  #concealer({ concealed_by: name }) {
    const zone = this.actors.zoneTracks.find(({ states }) => states[0].name === name)?.states[0];
    return zone ? [{ outline: zoneOutline(zone) }] : this.#boxes([name]);
  }

  #witness(ends, colour) {
    return ends && { points: [ends.from, ends.to], line: { points: [ends.from, ends.to], colour } };
  }

  #boxes(names) {
    return names.filter((name) => this.bounds.get(name)).map((name) => boxOf(name, this.bounds.get(name)));
  }
}

function boxOf(name, [low, high]) {
  const centre = low.map((value, axis) => (value + high[axis]) / 2);
  return { name, centre, outline: [low, [high[0], low[1]], high, [low[0], high[1]]] };
}

/** A box of a suggested fix, as `boxOf` gives one. */
function fixBox({ centre, size, heading }, index, all) {
  const [cos, sin] = [Math.cos, Math.sin].map((ratio) => ratio((heading * Math.PI) / 180));
  const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([x, y]) => [(x * size[0]) / 2, (y * size[1]) / 2]);
  const outline = corners.map(([x, y]) => [centre[0] + x * cos - y * sin, centre[1] + x * sin + y * cos]);
  return { name: all.length > 1 ? `Fix ${index + 1}` : "Fix", centre, outline, colour: "route", width: 4 };
}

function fixRemark(fixes) {
  if (!fixes?.length) return fixes ? "No fix was found." : "";
  const sizes = fixes.map(({ size }, index) => `${fixes.length > 1 ? `(${index + 1}) ` : ""}${size.map((side) => side.toFixed(1)).join(" × ")} m`);
  return `It holds with ${fixes.length > 1 ? `${fixes.length} boxes` : "a box"} added: ${sizes.join(", ")}.`;
}

function spansOf({ frames }) {
  return frames.map(([first, last]) => (first === last ? first : `${first}–${last}`)).join(", ");
}
