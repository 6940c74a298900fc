// Markers, their shapes and who detects whom, at the clock's moment.

const SHORTEST_WAIT = 0.05; // seconds

const lineKey = (observer, sense, target) => JSON.stringify([observer, sense, target]);

class Actors {
  static async load(data, tables, clock) {
    const [outlines, paths] = await Promise.all([unpackPolylines(data.shapes), unpackPolylines(data.paths)]);
    const patrols = await Promise.all(data.patrols.map(async ({ name, points }) => ({ name, points: await unpackPoints(points) })));
    return Object.assign(new Actors(data, tables, clock, outlines, paths), { patrols });
  }

  constructor(data, tables, clock, outlines, paths) {
    this.clock = clock;
    this.zoneTracks = data.zones;
    this.links = data.links;
    this.movingAt = data.movingParts?.at;
    this.observers = new Map(data.observers.map((track) => [track.name, track]));
    this.targets = new Map(data.targets.map((track) => [track.name, track]));
    this.shapes = outlines.map((points, number) => ({ kind: data.shapes.kinds[number], points }));
    this.paths = new Map(paths.map((path, number) => [lineKey(...data.paths.lines[number]), path]));
    this.overTime = clock.stops.length > 1;
    this.lines = this.overTime ? tables.timeline : tables.detections.filter((row) => row.detected);
  }

  /** The zones as they are now. */
  get zones() {
    return this.zoneTracks.map(({ states, at }) => states[at?.[this.clock.stop] ?? 0]);
  }

  get zonesHaveChanged() {
    return this.zoneTracks.some(({ at }) => at?.[this.clock.stop]);
  }

  trackOf(name) {
    return this.targets.get(name) ?? this.observers.get(name);
  }

  poseOf(name) {
    return this.pose(this.trackOf(name));
  }

  /** Where a marker is now. */
  pose(track) {
    const [x, y, z, heading, storey] = track.poses[track.at?.[this.clock.stop] ?? 0];
    return { point: [x, y, z], heading, storey };
  }

  shapesOf({ shapes }) {
    return shapes.sets[shapes.at?.[this.clock.stop] ?? 0].map((number) => this.shapes[number]);
  }

  /** The rows of all that is detected now. */
  detections() {
    return this.overTime ? this.lines.filter((row) => this.isOn(row)) : this.lines;
  }

  /** Whether a row of the timeline is detected now. */
  isOn({ frames }) {
    const frame = this.clock.bakedFrame;
    return frames.some(([first, last]) => first <= frame && frame <= last);
  }

  /** The line to draw for a row: its hearing path, where that is known, or else a straight line. */
  course({ observer, sense, target }) {
    const ends = [this.observers.get(observer), this.targets.get(target)];
    const asAtFirst = [...ends.map(({ at }) => at), this.movingAt].every((at) => !at?.[this.clock.stop]);
    const walk = asAtFirst && this.paths.get(lineKey(observer, sense, target));
    return walk || ends.map((track) => this.pose(track).point);
  }

  /** Where a stealth route's walker is now. */
  ghost({ schedule }) {
    const now = this.clock.seconds;
    const next = schedule.findIndex(([time]) => time > now);
    if (next <= 0) return schedule.at(next).slice(1);
    const [from, to] = [schedule[next - 1], schedule[next]];
    const share = (now - from[0]) / (to[0] - from[0]);
    return [1, 2, 3].map((axis) => from[axis] + share * (to[axis] - from[axis]));
  }
}

/** A stealth route's schedule as waits, rides, and the walks between them. */
function legsOf(route) {
  const legs = [];
  route.schedule.slice(1).forEach(([end, ...to], index) => {
    const [start, ...from] = route.schedule[index];
    const length = distanceBetween(from, to);
    const middle = (start + end) / 2;
    const lift = route.rides.find((ride) => ride.start < middle && middle < ride.end)?.lift;
    const isWait = !lift && length < 0.001;
    if (isWait && end - start < SHORTEST_WAIT) return;
    if (legs.at(-1)?.isWait !== isWait || legs.at(-1).lift !== lift) legs.push({ route, isWait, lift, start, from, length: 0 });
    const leg = legs.at(-1);
    Object.assign(leg, { to, seconds: end - leg.start, length: leg.length + length });
  });
  const overlaps = (leg) => (wait) => wait.start < leg.start + leg.seconds && leg.start < wait.start + wait.seconds;
  return legs.map((leg) => ({ ...leg, cause: leg.isWait ? route.waits.find(overlaps(leg))?.cause : null }));
}

/** The storeys whose floor a zone may hold. */
function zoneStoreys({ centre, half_size: half, axes }, ground) {
  const rise = axes.reduce((sum, axis, index) => sum + Math.abs(axis[2]) * half[index], 0);
  return wholeNumbersFrom(...[-rise, rise / 2].map((offset) => ground.storeyAt(centre[2] + offset)));
}

/** A zone's outline from above: the face of its box that lies flattest. */
function zoneOutline({ centre, half_size: half, axes }) {
  const [a, b] = [0, 1, 2].sort((i, j) => Math.abs(axes[i][2]) - Math.abs(axes[j][2]));
  const corner = (u, v) => [0, 1].map((k) => centre[k] + u * half[a] * axes[a][k] + v * half[b] * axes[b][k]);
  return [corner(-1, -1), corner(1, -1), corner(1, 1), corner(-1, 1)];
}
