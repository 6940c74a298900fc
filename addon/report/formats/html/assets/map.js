// The map: what it shows, and drawing that on screen or for print. Fires "change" when what it shows has changed.

const PICK_RADIUS = 12; // pixels
const OTHER_STOREYS = 0.35;
const PRINT_SIZE = [720, 720];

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

  #backdrop = { canvas: element("canvas"), key: null };
  #sheets = [];
  #scheduled = false;
  #untouched = true;

  /** `level` holds the report, extent, clock, actors, ground, moves, floorMaps and sections. */
  constructor(canvas, level) {
    super();
    Object.assign(this, { canvas, level });
    level.clock.addEventListener("change", () => this.redraw());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    new ResizeObserver(() => this.#resize()).observe(canvas);
  }

  get floorMap() {
    const { actors, floorMaps } = this.level;
    const picked = this.selected?.markers ?? [];
    const isOneObserver = picked.length === 1 && actors.observers.has(picked[0]);
    return floorMaps.get(this.view, isOneObserver ? new Set(picked) : this.observers)?.at(this.seconds);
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
    this.#untouched = false;
    this.redraw();
  }

  /** Frames what the map opened on, or if it is there already, the whole level. */
  fit() {
    const before = this.camera.scale;
    this.camera.fit(this.level.extent.opening);
    if (this.camera.scale === before) this.camera.fit(this.level.extent.whole);
    this.moved();
  }

  /** Goes to a spotlight's frame and storey, and brings it into view. */
  select(spotlight) {
    const { clock, actors, ground } = this.level;
    if (spotlight?.frame != null) {
      clock.pause();
      clock.set(spotlight.frame);
    }
    const tracks = (spotlight?.markers ?? []).map((name) => actors.targets.get(name) ?? actors.observers.get(name));
    const poses = tracks.map((track) => actors.pose(track));
    const points = [...(spotlight?.points ?? []), ...poses.map(({ point }) => point)];
    const heights = (spotlight?.crux ? [spotlight.crux] : points).map(([, , z]) => z);
    const storeys = poses.length ? poses.map(({ storey }) => storey) : heights.map((z) => ground.storeyAt(z));
    if (points.length) this.#reveal(points);
    const storey = !storeys.length || storeys.includes(this.storey) ? this.storey : storeys[0];
    this.update({ selected: spotlight, previewed: null, storey });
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
    this.#drawOverlay(pen, storey, this.selected);
  }

  #resize() {
    if (!this.canvas.clientWidth) return;
    this.camera.size = [this.canvas.clientWidth, this.canvas.clientHeight];
    if (this.#untouched) this.camera.fit(this.level.extent.opening);
    this.#draw();
  }

  #reveal(points) {
    const { camera } = this;
    if (points.every((point) => camera.shows(point, 8))) return;
    const scale = camera.scale;
    camera.fit(points, 70);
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
    this.#drawOverlay(pen, storey, this.previewed ?? this.selected);
  }

  #drawGround(pen, storey) {
    const { layers } = this;
    const { ground, moves } = this.level;
    pen.context.fillStyle = pen.theme.map;
    pen.context.fillRect(0, 0, ...pen.camera.size);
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

  #drawOverlay(pen, storey, spotlight) {
    const { ground, clock } = this.level;
    if (this.layers.has("walls")) ground.drawMovingWalls(pen, storey, clock.stop);
    const { observers, view, floorMap } = this;
    new Overlay(pen, this.level, { storey, spotlight, observers, view, floorMap }).draw(this.layers);
    pen.scaleBar();
  }
}
