// Which floors lie over one another at a point of the plan, and how high.

const BUCKETS_ACROSS = 128;

class FloorHeights {
  #buckets = new Map();

  /** `vertices` and `triangles` are the columns that Ground holds, in centimetres. */
  constructor(vertices, triangles) {
    Object.assign(this, { vertices, triangles });
    const spanOf = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity) - values.reduce((a, b) => Math.min(a, b), Infinity);
    this.side = Math.max(...(vertices ?? []).slice(0, 2).map(spanOf), 1) / BUCKETS_ACROSS;
    for (let i = 0; i < triangles[0].length; i++) {
      const [columns, rows] = [0, 1].map((axis) => this.#corners(i, axis).map((value) => Math.floor(value / this.side)));
      for (let column = Math.min(...columns); column <= Math.max(...columns); column++) {
        for (let row = Math.min(...rows); row <= Math.max(...rows); row++) {
          const key = column * 1e6 + row;
          if (!this.#buckets.get(key)?.push(i)) this.#buckets.set(key, [i]);
        }
      }
    }
  }

  /** The floors at a point, highest first: each one's `z` in metres, and whether it `isPlayable`. */
  at(point) {
    const [x, y] = [point[0] * CENTIMETRES, point[1] * CENTIMETRES];
    const near = this.#buckets.get(Math.floor(x / this.side) * 1e6 + Math.floor(y / this.side)) ?? [];
    const floors = near.flatMap((i) => {
      const [xs, ys, zs] = [0, 1, 2].map((axis) => this.#corners(i, axis));
      const areas = [[1, 2], [2, 0], [0, 1]].map(([a, b]) => (xs[a] - x) * (ys[b] - y) - (xs[b] - x) * (ys[a] - y));
      const shares = areas.map((area) => area / (areas[0] + areas[1] + areas[2]));
      if (!shares.every((share) => share >= -1e-6)) return [];
      return { z: shares.reduce((sum, share, at) => sum + share * zs[at], 0) / CENTIMETRES, isPlayable: Boolean(this.triangles[4][i]) };
    });
    return floors.sort((a, b) => b.z - a.z);
  }

  #corners(triangle, axis) {
    return [0, 1, 2].map((corner) => this.vertices[axis][this.triangles[corner][triangle]]);
  }
}
