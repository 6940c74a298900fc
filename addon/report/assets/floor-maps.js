// Exposure and the other floor maps: one class per square of floor, painted into tiles of one pixel a square.

const TILE = 512; // squares along a side
const FLOOR_MAP_OPACITY = 0.62;

class FloorMaps {
  static async load({ grids, views, coverage }, exposure) {
    const loadLayer = async ({ cell, data }) => {
      const [columns, rows, storeys] = await unpack(data, 3);
      return { cell, columns, rows, storeys };
    };
    const layers = await Promise.all(grids.map((grid) => Promise.all(grid.map(loadLayer))));
    const loadView = async (view) => new FloorMap(view, layers[view.grid], (await unpack(view.classes))[0]);
    const loadRuns = async ({ name, stand, crouch }) => [name, [await unpack(stand, 2), await unpack(crouch, 2)]];
    return Object.assign(new FloorMaps(), {
      views: await Promise.all(views.map(loadView)),
      coverage: new Map(await Promise.all(coverage.map(loadRuns))),
      exposure,
    });
  }

  #alone = null;

  /** The map called `key`, if there is one. Exposure is limited to `observer`, if that names one. */
  get(key, observer) {
    const view = this.views.find((candidate) => candidate.key === key);
    if (key !== "exposure" || !this.coverage.has(observer)) return view;
    if (this.#alone?.observer !== observer) this.#alone = { observer, view: this.#exposureTo(observer, view) };
    return this.#alone.view;
  }

  #exposureTo(observer, { key, layers, legend, classes: { length } }) {
    const classes = new Uint8Array(length);
    this.coverage.get(observer).forEach(([firsts, lasts], stance) => {
      firsts.forEach((first, run) => classes.fill(stance + 1, first, lasts[run] + 1));
    });
    const { stand_area: stand, crouch_area: crouch } = this.exposure.observers.find(({ name }) => name === observer);
    const floor = legend.reduce((sum, { area }) => sum + area, 0);
    const areas = [floor - Math.max(stand, crouch), Math.max(stand - crouch, 0), crouch];
    const ownLegend = legend.map((entry, index) => ({ ...entry, area: areas[index] }));
    return new FloorMap({ key, title: `Exposure to ${observer}`, legend: ownLegend }, layers, classes);
  }
}

class FloorMap {
  #tiles = new Map();

  constructor({ key, title, legend }, layers, classes) {
    Object.assign(this, { key, title, legend, layers, classes });
  }

  draw(pen, storey) {
    const { context, camera } = pen;
    context.save();
    context.globalAlpha *= FLOOR_MAP_OPACITY;
    for (const { image, corner, side } of this.#tilesOf(storey)) {
      const [left, bottom] = camera.toScreen(corner).map(Math.round);
      const [right, top] = camera.toScreen(corner.map((value) => value + side)).map(Math.round);
      context.imageSmoothingEnabled = right - left < TILE;
      context.drawImage(image, left, top, right - left, bottom - top);
    }
    context.restore();
  }

  /** The legend's label for the floor at a point, if there is any. */
  labelAt([x, y], storey) {
    let before = 0;
    for (const { cell, columns, rows, storeys } of this.layers) {
      const [column, row] = [Math.floor(x / cell), Math.floor(y / cell)];
      const index = rows.findIndex((own, i) => own === row && columns[i] === column && storeys[i] === storey);
      if (index >= 0) return this.legend[this.classes[before + index]].label;
      before += rows.length;
    }
    return null;
  }

  #tilesOf(storey) {
    if (!this.#tiles.has(storey)) {
      let before = 0;
      const paint = (layer) => this.#paint(layer, this.classes.subarray(before, (before += layer.rows.length)), storey);
      this.#tiles.set(storey, this.layers.flatMap(paint));
    }
    return this.#tiles.get(storey);
  }

  #paint({ cell, columns, rows, storeys }, classes, storey) {
    const bytes = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)).concat(255);
    const colours = this.legend.map(({ colour }) => colour && bytes(colour));
    const tiles = new Map();
    for (let i = 0; i < rows.length; i++) {
      if (storeys[i] !== storey || !colours[classes[i]]) continue;
      const [across, up] = [Math.floor(columns[i] / TILE), Math.floor(rows[i] / TILE)];
      const key = across * 1e6 + up;
      if (!tiles.has(key)) tiles.set(key, { across, up, pixels: new ImageData(TILE, TILE) });
      const pixel = ((up + 1) * TILE - 1 - rows[i]) * TILE + columns[i] - across * TILE;
      tiles.get(key).pixels.data.set(colours[classes[i]], 4 * pixel);
    }
    return [...tiles.values()].map(({ across, up, pixels }) => {
      const image = element("canvas", { width: TILE, height: TILE });
      image.getContext("2d").putImageData(pixels, 0, 0);
      return { image, corner: [across * TILE * cell, up * TILE * cell], side: TILE * cell };
    });
  }
}
