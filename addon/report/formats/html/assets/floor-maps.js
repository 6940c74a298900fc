// Exposure and the other floor maps: one class per square of floor, painted into tiles of one pixel a square.

const TILE = 512; // squares along a side
// A square also colours those beside it that have no colour of their own, so that the map reaches the navmesh's edge.
const SPREAD = [[1, 1], [-1, 1], [1, -1], [-1, -1], [1, 0], [-1, 0], [0, 1], [0, -1], [0, 0]];

// For each map that can be limited to some observers: the class of square `i`, from the counts of observers that
// cover it. As in core/analyses/exposure_maps.py and report/floor_maps.py.
const CLASS_OF = {
  exposure: ({ stand, crouch }, i) => (crouch[i] ? 2 : stand[i] ? 1 : 0),
  count: ({ stand }, i) => stand[i],
  heard: ({ heard }, i) => heard[i],
  watched: ({ watched }, i) => watched[i],
  change: (counts, i, forAll) => (forAll === 1 && CLASS_OF.exposure(counts, i) <= counts.before[i] ? 3 : forAll),
};

class FloorMaps {
  #limited = { id: null };

  static async load({ grids, views, coverage }) {
    const loadLayer = async ({ cell, data }) => {
      const [columns, rows, storeys] = await unpack(data, 3);
      return { cell, columns, rows, storeys };
    };
    const layers = await Promise.all(grids.map((grid) => Promise.all(grid.map(loadLayer))));
    const loadLines = async ({ segments, ...style }) => ({ ...style, points: await unpackPoints(segments) });
    const loadView = async (view) => {
      const lines = await Promise.all(view.lines.map(loadLines));
      const timing = view.since && { since: await unpack(view.since, 2), areas: (await unpack(view.areas))[0] };
      return new FloorMap({ ...view, lines, timing }, layers[view.grid], (await unpack(view.classes))[0]);
    };
    const loadRuns = async ({ name, runs: { stand, crouch, heard } }) => [
      name,
      { stand: await unpack(stand, 2), crouch: await unpack(crouch, 2), heard: await unpack(heard, 2) },
    ];
    const { watched, change } = coverage ?? {};
    const loadBits = async ([name, bits]) => [name, (await unpack(bits, Math.ceil(watched.frames / 8))).map((own) => Uint8Array.from(own))];
    return Object.assign(new FloorMaps(), {
      watched: watched && { ...watched, bits: new Map(await Promise.all(watched.bits.map(loadBits))) },
      change: change && { ...change, before: (await unpack(change.before))[0] },
      views: await Promise.all(views.map(loadView)),
      runs: new Map(await Promise.all((coverage?.observers ?? []).map(loadRuns))),
      shares: coverage && Float32Array.from((await unpack(coverage.shares))[0], (share) => share / coverage.steps),
    });
  }

  countsObservers(key) {
    return Object.hasOwn(CLASS_OF, key);
  }

  /** The map called `key`, if there is one: for all observers, or if it can be, for those in the set `observers`. */
  get(key, observers) {
    const view = this.views.find((candidate) => candidate.key === key);
    if (!view || !observers || !this.countsObservers(key) || !this.runs.size || (key === "watched" && !this.watched)) return view;
    const id = JSON.stringify([key, ...observers]);
    if (this.#limited.id !== id) this.#limited = { id, view: this.#limit(view, [...observers]) };
    return this.#limited.view;
  }

  #limit({ key, title, when, layers, legend: forAll, classes: all }, observers) {
    const legend = key === "change" ? this.change.legend : forAll;
    const counts = { before: this.change?.before, watched: key === "watched" && this.#timeWatched(observers) };
    for (const layer of ["stand", "crouch", "heard"]) counts[layer] = this.#count(layer, observers);
    const classes = all.map((own, i) => Math.min(CLASS_OF[key](counts, i, own), legend.length - 1));
    const own = legend.map((entry) => ({ ...entry, area: 0 }));
    let place = 0;
    for (const { cell, rows } of layers) {
      for (const end = place + rows.length; place < end; place++) own[classes[place]].area += this.shares[place] * cell ** 2;
    }
    const who = observers.length === 1 ? `${observers[0]} alone` : plural(observers.length, "observer");
    return new FloorMap({ key, title, when, who, legend: own }, layers, classes);
  }

  /** Each square's class of time watched. A frame in which several of the observers see it counts once. */
  #timeWatched(observers) {
    const { frames, percents, bits } = this.watched;
    const [totals, seen] = [new Uint16Array(this.shares.length), new Uint8Array(this.shares.length)];
    for (let byte = 0; byte < frames / 8; byte++) {
      seen.fill(0);
      for (const name of observers.filter((own) => bits.has(own))) {
        const [[firsts, lasts], own] = [this.runs.get(name).stand, bits.get(name)[byte]];
        let next = 0;
        firsts.forEach((first, run) => {
          for (let place = first; place <= lasts[run]; place++) seen[place] |= own[next++];
        });
      }
      for (let place = 0; place < seen.length; place++) for (let rest = seen[place]; rest; rest &= rest - 1) totals[place]++;
    }
    return totals.map((total) => total && percents.filter((step) => step < (total / frames) * 100).length);
  }

  #count(layer, observers) {
    const counts = new Uint16Array(this.shares.length);
    for (const name of observers) {
      const [firsts, lasts] = this.runs.get(name)?.[layer] ?? [[]];
      firsts.forEach((first, run) => {
        for (let place = first; place <= lasts[run]; place++) counts[place]++;
      });
    }
    return counts;
  }
}

class FloorMap {
  #tiles = new Map();
  #timed = { seconds: null };

  /** `timing` has, per square, the `since` of `FloorMap` in the core in tenths of a second, and its area in cm². */
  constructor({ key, title, when, who, legend, lines = [], labels = [], timing = null }, layers, classes) {
    Object.assign(this, { key, title, when, who, legend, lines, labels, timing, layers, classes });
  }

  /** The map as it is after so many seconds. */
  at(time) {
    if (!this.timing) return this;
    if (this.#timed.seconds === time) return this.#timed.map;
    const has = (row, i) => this.timing.since[row][i] >= 0 && this.timing.since[row][i] <= Math.round(time * 10);
    const classes = this.classes.map((own, i) => (has(1, i) ? this.legend.length - 1 : has(0, i) ? own : 0));
    const legend = this.legend.map((entry) => ({ ...entry, area: 0 }));
    classes.forEach((own, i) => (legend[own].area += this.timing.areas[i] / CENTIMETRES ** 2));
    const title = `${this.title} after ${seconds(time)}`;
    const map = new FloorMap({ key: this.key, title, when: this.when, legend }, this.layers, classes);
    this.#timed = { seconds: time, map };
    return map;
  }

  /** Paints over what `pen` has drawn, and nowhere else: squares would spill through the walls. */
  draw(pen, storey) {
    const { context, camera, theme } = pen;
    context.save();
    context.globalCompositeOperation = "source-atop";
    for (const { image, corner, side } of this.#tilesOf(storey, theme["floor-low"], theme["floor-plain"])) {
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

  #tilesOf(storey, floorColour, plainColour) {
    const key = `${storey} ${floorColour}`;
    if (!this.#tiles.has(key)) {
      const pixels = this.legend.map(({ colour, opacity }) => mixedPixel(colour ?? plainColour, colour ? opacity : 1, floorColour));
      let before = 0;
      const paint = (layer) => paintTiles(layer, this.classes.subarray(before, (before += layer.rows.length)), storey, pixels);
      // The finest squares go on top.
      this.#tiles.set(key, this.layers.flatMap(paint).reverse());
    }
    return this.#tiles.get(key);
  }
}

/** One opaque pixel as a 32-bit number, from two colours in the form #rrggbb. */
function mixedPixel(colour, opacity, under) {
  const channel = (hex, at) => parseInt(hex.slice(at, at + 2), 16);
  const mixed = [1, 3, 5].map((at) => opacity * channel(colour, at) + (1 - opacity) * channel(under, at));
  return new Uint32Array(Uint8ClampedArray.of(...mixed, 255).buffer)[0];
}

function paintTiles({ cell, columns, rows, storeys }, classes, storey, pixels) {
  const tiles = new Map();
  let tile = {};
  const put = (column, row, pixel) => {
    const across = Math.floor(column / TILE);
    const up = Math.floor(row / TILE);
    if (tile.across !== across || tile.up !== up) {
      const key = across * 1e6 + up;
      if (!tiles.has(key)) tiles.set(key, { across, up, data: new Uint32Array(TILE * TILE) });
      tile = tiles.get(key);
    }
    tile.data[((up + 1) * TILE - 1 - row) * TILE + column - across * TILE] = pixel;
  };
  for (const [right, up] of SPREAD) {
    for (let i = 0; i < rows.length; i++) if (storeys[i] === storey) put(columns[i] + right, rows[i] + up, pixels[classes[i]]);
  }
  return [...tiles.values()].map(({ across, up, data }) => {
    const image = element("canvas", { width: TILE, height: TILE });
    image.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(data.buffer), TILE), 0, 0);
    return { image, corner: [across * TILE * cell, up * TILE * cell], side: TILE * cell };
  });
}
