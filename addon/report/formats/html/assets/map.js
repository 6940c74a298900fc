// The map: what it shows, and drawing that on screen or for print. Fires "change" when what it shows has changed,
// "preview" when the pointer rests on another row, and "move" when the camera has moved.

const PICK_RADIUS = 12; // pixels
const OTHER_STOREYS = 0.35;
const PRINT_SIZE = [720, 720];
const OPENING = Symbol("what the map opens on");

class LevelMap extends EventTarget {
  camera = new Camera(1, 1);
  layers = new Set();
  storey = 0;
  view = "height";
  /** The time that a floor map which changes with it shows. */
  seconds = 5;
  /** The names of the observers that count; null for all. */
  observers = null;
  /** What the reader has clicked, and what the pointer rests on. */
  selected = null;
  previewed = null;
  /** The pixels at the top of the map that the caption hides. */
  covered = 0;

  #backdrop = { canvas: element("canvas"), key: null };
  #sheets = [];
  #scheduled = false;
  #framed = OPENING;

  /** `level` holds the report, extent, clock, actors, ground, moves, floorMaps and sections. */
  constructor(canvas, level) {
    super();
    Object.assign(this, { canvas, level });
    level.clock.addEventListener("change", () => this.redraw());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    new ResizeObserver(() => this.#resize()).observe(canvas);
  }

  /** The names of the observers that count: the picked one, or else the chosen ones, or null for all. */
  get counted() {
    const picked = this.selected?.markers ?? [];
    return picked.length === 1 && this.level.actors.observers.has(picked[0]) ? new Set(picked) : this.observers;
  }

  get floorMap() {
    return this.level.floorMaps.get(this.view, this.counted)?.at(this.seconds);
  }

  /** The spotlight on show, as it is in this frame. It `isPast` if it was found in another. */
  get spotlight() {
    const shown = this.previewed ?? this.selected;
    return shown && { ...shown, ...shown.now?.(), isPast: shown.foundIn != null && shown.foundIn !== this.level.clock.frame };
  }

  /** The X and Y of the middle of what is in view, its width and its height; null while that is as the map opened. */
  get area() {
    const { centre, size, scale } = this.camera;
    return this.#framed === OPENING ? null : (this.#framed ?? [...centre, ...size.map((side) => side / scale)]);
  }

  update(changes) {
    Object.assign(this, changes);
    this.dispatchEvent(new Event("change"));
    this.redraw();
  }

  /** Highlights a spotlight without changing the camera, storey or frame. */
  preview(spotlight) {
    this.previewed = spotlight;
    this.dispatchEvent(new Event("preview"));
    this.redraw();
  }

  /** Call after moving the camera. */
  moved() {
    this.#framed = null;
    this.dispatchEvent(new Event("move"));
    this.redraw();
  }

  /** Keeps an `area`, or else what the map opens on, in view at any size until the camera is moved. */
  frameOn(area) {
    const { camera, canvas } = this;
    this.#framed = area ?? OPENING;
    camera.size = [canvas.clientWidth || 1, canvas.clientHeight || 1];
    if (area) camera.fit([-0.5, 0.5].map((half) => [area[0] + half * area[2], area[1] + half * area[3]]), 0);
    else camera.fit(this.level.extent.opening);
  }

  /** Frames what the map opened on, or if it is there already, the whole level. */
  fit() {
    const wasOpening = this.#framed === OPENING;
    this.frameOn(null);
    if (!wasOpening) return this.update({});
    this.camera.fit(this.level.extent.whole);
    this.moved();
  }

  /** Goes to a spotlight's frame and storey, and brings it into view. */
  select(spotlight) {
    const { clock, actors, ground } = this.level;
    if (spotlight?.frame != null) {
      clock.pause();
      clock.set(spotlight.frame);
    }
    Object.assign(this, { selected: spotlight, previewed: null });
    const { points = [], markers = [], crux } = this.spotlight ?? {};
    const storeys = crux ? [ground.storeyUnder(crux)] : this.storeysOf(this.spotlight ?? {});
    this.update({ storey: !storeys.length || storeys.includes(this.storey) ? this.storey : storeys[0] });
    this.#reveal([...(points ?? []), ...(markers ?? []).map((name) => actors.poseOf(name).point)]);
  }

  /** The storey of each of a spotlight's markers and points. */
  storeysOf({ markers, points, storeys }) {
    const { actors, ground } = this.level;
    if (markers?.length) return markers.map((name) => actors.poseOf(name).storey);
    return storeys ?? (points ?? []).map((point) => ground.storeyUnder(point));
  }

  /** The map as it is now, which may be a moment ahead of the screen. */
  picture() {
    this.#draw();
    return this.canvas;
  }

  /** The name of the marker at a pixel; one on this storey comes first. */
  markerAt(pixel) {
    const { actors } = this.level;
    let best = { name: null, cost: Infinity };
    for (const track of [...actors.observers.values(), ...actors.targets.values()]) {
      const { point, storey } = actors.pose(track);
      const distance = Math.hypot(...this.camera.toScreen(point).map((value, axis) => value - pixel[axis]));
      const cost = distance + (storey === this.storey ? 0 : PICK_RADIUS);
      if (distance <= PICK_RADIUS && cost < best.cost) best = { name: track.name, cost };
    }
    return best.name;
  }

  redraw() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      this.#draw();
    });
  }

  /** Draws one storey, as the map opened, in the colours that apply to `canvas`. */
  print(canvas, storey) {
    const [low, high] = this.level.extent.opening;
    const aspect = clamp((high[1] - low[1]) / (high[0] - low[0]), 0.4, PRINT_SIZE[1] / PRINT_SIZE[0]);
    const camera = new Camera(PRINT_SIZE[0], PRINT_SIZE[0] * aspect);
    camera.fit([low, high]);
    const pen = new Pen(canvas, camera, themeOf(canvas), 2);
    this.#drawGround(pen, storey);
    this.#drawOverlay(pen, storey);
  }

  #resize() {
    if (!this.canvas.clientWidth) return;
    this.camera.size = [this.canvas.clientWidth, this.canvas.clientHeight];
    if (this.#framed) this.frameOn(this.area);
    this.#draw();
  }

  #reveal(points) {
    const { camera } = this;
    const isClear = (point) => camera.shows(point, 8) && camera.toScreen(point)[1] > this.covered;
    if (points.every(isClear)) return;
    const scale = camera.scale;
    camera.fit(points, clamp(this.covered + 12, Math.min(70, camera.size[0] / 12), camera.size[1] / 3));
    camera.scale = Math.min(camera.scale, scale);
    this.moved();
  }

  #draw() {
    const { camera, layers, storey, floorMap } = this;
    const theme = themeOf(this.canvas);
    // The ground is the slow part, and stays as it is while time plays or the pointer runs over a table.
    const backdrop = this.#backdrop;
    const key = JSON.stringify([camera, theme, devicePixelRatio, storey, this.view, [...layers]]);
    if (backdrop.key !== key || backdrop.floorMap !== floorMap) {
      this.#drawGround(new Pen(backdrop.canvas, camera, theme, devicePixelRatio), storey);
    }
    Object.assign(backdrop, { key, floorMap });
    const pen = new Pen(this.canvas, camera, theme, devicePixelRatio);
    pen.context.drawImage(backdrop.canvas, 0, 0, ...camera.size);
    this.#drawOverlay(pen, storey);
  }

  #drawGround(pen, storey) {
    const { layers } = this;
    const { ground, moves } = this.level;
    pen.clear(pen.theme.map);
    // Under all else, so that a roof hides nothing.
    if (layers.has("unplayable")) this.#onSheet(pen, (sheet) => ground.drawUnplayable(sheet, storey, this.view));
    const drawOthers = (sheet) => {
      // Higher floors go underneath: they show where a hill rises out of this storey, and nowhere else.
      for (let higher = ground.storeys.length - 1; higher > storey; higher--) this.#drawFloor(sheet, higher);
      for (let lower = 0; lower < storey; lower++) this.#drawFloor(sheet, lower);
      if (layers.has("walls") && storey) ground.drawWalls(sheet, storey - 1);
      sheet.fadeTo(pen.theme.map, OTHER_STOREYS);
    };
    if (ground.storeys.length > 1) this.#onSheet(pen, drawOthers);
    this.#drawFloor(pen, storey);
    for (const isLoud of layers.has("noisy") ? [false, true] : []) this.#onSheet(pen, (sheet) => ground.drawNoisy(sheet, storey, isLoud));
    if (layers.has("low")) this.#onSheet(pen, (sheet) => ground.drawLow(sheet, storey));
    if (layers.has("walls")) ground.drawWalls(pen, storey);
    if (layers.has("moves")) moves.draw(pen, storey);
    if (layers.has("perches")) moves.drawPerches(pen, storey);
  }

  #drawFloor(pen, storey) {
    const { floorMap, level } = this;
    if (!this.layers.has("navmesh")) return;
    this.#onSheet(pen, (sheet) => {
      level.ground.drawFloor(sheet, storey, floorMap ? "flat" : this.view);
      floorMap?.draw(sheet, storey);
    });
  }

  /** Runs `draw` with a pen on a clear canvas, and lays that over what `pen` has drawn. It may be nested. */
  #onSheet(pen, draw) {
    const canvas = this.#sheets.pop() ?? element("canvas");
    draw(new Pen(canvas, pen.camera, pen.theme, pen.density));
    pen.context.drawImage(canvas, 0, 0, ...pen.camera.size);
    this.#sheets.push(canvas);
  }

  #drawOverlay(pen, storey) {
    const { ground, clock } = this.level;
    if (this.layers.has("walls")) ground.drawMovingWalls(pen, storey, clock.stop);
    const { counted: observers, spotlight, view, floorMap } = this;
    new Overlay(pen, this.level, { storey, spotlight, observers, view, floorMap }).draw(this.layers);
    pen.scaleBar();
    if (spotlight?.closeUp && !spotlight.isPast) drawCloseUp(pen, spotlight.closeUp, spotlight.points);
  }
}
