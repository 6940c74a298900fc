// The floor and the walls of each storey, as paths in centimetres from the level's corner.
// (A canvas keeps 32-bit coordinates, which would wobble on a level far from the origin.)

const WALL_KINDS = ["cover", "barriers", "walls"];
const HEIGHT_SHADES = 8;
const ISLAND_COLOURS = ["#56B4E9", "#E69F00", "#009E73", "#CC79A7", "#F0E442", "#0072B2", "#D55E00"];
// Crouch-high floor is not part of the navmesh.
const NO_ISLAND = -1;
// Whether triangle `i` is in each part of the floor.
const FLOOR_PARTS = {
  playable: ([, , , , isPlayable], i) => isPlayable[i],
  unplayable: ([, , , , isPlayable], i) => !isPlayable[i],
  low: ([, , , , , isLow], i) => isLow[i],
};
// A canvas takes far longer over one huge path than over many small ones.
const PIECES_PER_PATH = 400;
// Metres. A point that is higher over the floor may belong to a ledge that the navmesh does not reach.
const MOST_OVER_FLOOR = 2.2;

/** Paths that are drawn alike. */
class PathBundle {
  paths = [];
  pieces = 0;

  /** The path to add one more piece to. */
  next() {
    if (this.pieces++ % PIECES_PER_PATH === 0) this.paths.push(new Path2D());
    return this.paths.at(-1);
  }
}

class Ground {
  #floors = new Map();
  #heights = null;
  #storeysUnder = new WeakMap();

  static async load(data, movingParts, corner) {
    const ground = new Ground();
    const origin = corner.map((value) => Math.round(value * CENTIMETRES));
    const allWalls = (storeys) => Promise.all(storeys.map((storey) => loadWalls(storey, origin)));
    return Object.assign(ground, {
      origin,
      cuts: data.cuts,
      storeys: data.storeys,
      walls: await allWalls(data.storeys),
      movingWalls: await Promise.all((movingParts?.states ?? []).map(allWalls)),
      movingAt: movingParts?.at,
      movingNames: new Set(movingParts?.names),
      noisy: await Promise.all(data.noisy.map(async (own) => ({ ...own, corners: await unpackPoints(own.corners) }))),
      vertices: data.floor && (await unpack(data.floor.vertices, 3)),
      triangles: data.floor ? await unpack(data.floor.triangles, 6) : [[]],
    });
  }

  /** Whether the level has any of a part of the floor: see FLOOR_PARTS. */
  has(part) {
    return this.triangles[0].some((_, i) => FLOOR_PARTS[part](this.triangles, i));
  }

  storeyAt(height) {
    return this.cuts.filter((cut) => cut <= height).length;
  }

  /** The storey of the floor under a point, such as an eye, whose own height may lie in the next. */
  storeyUnder(point) {
    if (!this.cuts.length) return 0;
    if (!this.#storeysUnder.has(point)) {
      const floor = this.#floorsAt(point).find(({ z }) => z < point[2] + 0.5 && z > point[2] - MOST_OVER_FLOOR);
      this.#storeysUnder.set(point, floor?.storey ?? this.storeyAt(point[2]));
    }
    return this.#storeysUnder.get(point);
  }

  /** The floor that the map of a storey has on top at a point, if any: its `z`, `storey` and whether it `isPlayable`. */
  floorShownAt(point, storey) {
    const floors = this.#floorsAt(point);
    const playable = floors.filter(({ isPlayable }) => isPlayable);
    return playable.find((own) => own.storey <= storey) ?? playable.at(-1) ?? floors.find((own) => own.storey === storey);
  }

  #floorsAt(point) {
    this.#heights ??= new FloorHeights(this.vertices, this.triangles);
    return this.#heights.at(point).map((floor) => ({ ...floor, storey: this.storeyAt(floor.z) }));
  }

  /** Whether a door or anything else that blocks is, at a stop, not where it is in the first frame. */
  hasMovedAt(stop) {
    return Boolean(this.movingAt?.[stop]);
  }

  /** The heights that the palest and the darkest shade of a storey's floor stand for. */
  shadeRange(storey) {
    const [low, high] = this.storeys[storey].heights ?? [0, 0];
    return [low, Math.max(high, low + 0.4 * (HEIGHT_SHADES - 1))];
  }

  storeyName(storey) {
    return [`Storey ${storey + 1}`, this.storeys[storey].range].filter(Boolean).join(", ");
  }

  /** Fills the storey's playable floor: by "islands", by "height" or "flat". */
  drawFloor(pen, storey, style) {
    const colourOf = (shade) => (style === "islands" ? islandColour(pen.theme, shade) : shadeColour(pen.theme, shade));
    this.#fill(pen, this.#floorPaths("playable", storey, style), colourOf);
  }

  /** Hatches the storey's navmesh that no player can get to. Each island has its own colour if `style` is "islands". */
  drawUnplayable(pen, storey, style) {
    const byIsland = style === "islands";
    const colourOf = (shade) => (byIsland ? islandColour(pen.theme, shade) : pen.theme["floor-apart"]);
    this.#fill(pen, this.#floorPaths("unplayable", storey, byIsland ? style : "flat"), colourOf);
    pen.hatch("stripes");
  }

  /** Dots the storey's crouch-high floor. */
  drawLow(pen, storey) {
    this.#fill(pen, this.#floorPaths("low", storey, "flat"), () => pen.theme.low);
    pen.hatch("dots");
  }

  /** Stipples the storey's floors that change a runner's loudness. */
  drawNoisy(pen, storey, isLoud) {
    const key = `noisy ${storey} ${isLoud}`;
    if (!this.#floors.has(key)) {
      const bundle = new PathBundle();
      for (const { corners } of this.noisy.filter(({ noise }) => noise > 1 === isLoud)) {
        for (let i = 0; i < corners.length; i += 3) {
          const triangle = corners.slice(i, i + 3).map((point) => point.map((value) => value * CENTIMETRES));
          this.#trace(bundle, betweenHeights(triangle, ...this.#band(storey)));
        }
      }
      this.#floors.set(key, [[0, bundle]]);
    }
    this.#fill(pen, this.#floors.get(key), () => pen.theme[isLoud ? "loud" : "soft"]);
    pen.hatch("stripes");
  }

  drawWalls(pen, storey) {
    this.#strokeWalls(pen, this.walls[storey], 1);
  }

  drawMovingWalls(pen, storey, stop) {
    const state = this.movingWalls[this.movingAt?.[stop] ?? 0];
    if (state) this.#strokeWalls(pen, state[storey], 1.5);
  }

  #strokeWalls(pen, walls, boldness) {
    const weight = clamp(pen.camera.scale / 10, 0.6, 1.3) * boldness;
    pen.inWorld(this.origin, (context, pixel) => {
      for (const kind of WALL_KINDS) {
        context.lineWidth = (kind === "walls" ? 1.4 : 1) * weight * pixel;
        context.strokeStyle = pen.theme[kind];
        walls[kind].paths.forEach((path) => context.stroke(path));
      }
    });
  }

  #fill(pen, bundles, colourOf) {
    pen.inWorld(this.origin, (context, pixel) => {
      for (const [shade, { paths }] of bundles) {
        const colour = colourOf(shade);
        // The hairline closes the seams that antialiasing leaves between triangles.
        Object.assign(context, { fillStyle: colour, strokeStyle: colour, lineWidth: 0.7 * pixel, lineJoin: "bevel" });
        for (const path of paths) {
          context.fill(path);
          context.stroke(path);
        }
      }
    });
  }

  #floorPaths(part, storey, style) {
    const key = `${part} ${storey} ${style}`;
    if (!this.#floors.has(key)) this.#floors.set(key, this.#traceFloor(part, storey, style));
    return this.#floors.get(key);
  }

  /** The storey's heights, in centimetres. */
  #band(storey) {
    return [this.cuts[storey - 1] ?? -Infinity, this.cuts[storey] ?? Infinity].map((z) => z * CENTIMETRES);
  }

  #trace(bundle, polygon) {
    const path = bundle.next();
    polygon.forEach(([x, y], index) => path[index ? "lineTo" : "moveTo"](x - this.origin[0], y - this.origin[1]));
    path.closePath();
  }

  #traceFloor(part, storey, style) {
    const [first, second, third, islands, , isLow] = this.triangles;
    const band = this.#band(storey);
    const [low, high] = this.shadeRange(storey).map((z) => z * CENTIMETRES);
    const shadeHeight = (high - low) / (HEIGHT_SHADES - 1);
    const bundles = new Map();
    const add = (shade, polygon) => {
      if (polygon.length < 3) return;
      if (!bundles.has(shade)) bundles.set(shade, new PathBundle());
      this.#trace(bundles.get(shade), polygon);
    };
    const shadeAt = (z) => clamp(Math.round((z - low) / shadeHeight), 0, HEIGHT_SHADES - 1);
    for (let i = 0; i < first.length; i++) {
      if (!FLOOR_PARTS[part](this.triangles, i)) continue;
      const triangle = [first[i], second[i], third[i]].map((vertex) => this.vertices.map((axis) => axis[vertex]));
      const polygon = betweenHeights(triangle, ...band);
      if (style !== "height") {
        add(style !== "islands" ? 0 : isLow[i] ? NO_ISLAND : islands[i] % ISLAND_COLOURS.length, polygon);
        continue;
      }
      const shades = polygon.map(([, , z]) => shadeAt(z));
      const lowest = Math.min(...shades);
      for (let shade = lowest; shade <= Math.max(...shades); shade++) {
        add(shade, shade === lowest ? polygon : betweenHeights(polygon, low + (shade - 0.5) * shadeHeight, Infinity));
      }
    }
    return [...bundles].sort(([a], [b]) => a - b);
  }
}

function islandColour(theme, shade) {
  return shade === NO_ISLAND ? theme["floor-low"] : ISLAND_COLOURS[shade];
}

function shadeColour(theme, shade) {
  return `color-mix(in srgb, ${theme["floor-high"]} ${(100 * shade) / (HEIGHT_SHADES - 1)}%, ${theme["floor-low"]})`;
}

/** The part of a convex polygon that lies from `low` up to `high`. */
function betweenHeights(polygon, low, high) {
  const keep = (points, level, isKept) =>
    points.flatMap((point, index) => {
      const next = points[(index + 1) % points.length];
      const share = (level - point[2]) / (next[2] - point[2]);
      const kept = isKept(point) ? [point] : [];
      return isKept(point) === isKept(next) ? kept : [...kept, point.map((v, axis) => v + share * (next[axis] - v))];
    });
  if (polygon.every(([, , z]) => z >= low && z < high)) return polygon;
  const above = keep(polygon, low, ([, , z]) => z >= low);
  return keep(above, high, ([, , z]) => z < high);
}

async function loadWalls(storey, [left, bottom]) {
  const walls = {};
  for (const kind of WALL_KINDS) {
    const [x0, y0, x1, y1] = await unpack(storey[kind], 4);
    walls[kind] = new PathBundle();
    for (let i = 0; i < x0.length; i++) {
      const path = walls[kind].next();
      path.moveTo(x0[i] - left, y0[i] - bottom);
      path.lineTo(x1[i] - left, y1[i] - bottom);
    }
  }
  return walls;
}
