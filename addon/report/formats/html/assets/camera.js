// Which part of the level is in view, and the gestures that change it. World Y points up the screen.

const SCALE_LIMITS = [0.005, 2000]; // pixels per metre
const DRAG_THRESHOLD = 4; // pixels

class Camera {
  centre = [0, 0];
  scale = 1;

  constructor(width, height) {
    this.size = [width, height];
  }

  toScreen([x, y]) {
    const [width, height] = this.size;
    return [width / 2 + (x - this.centre[0]) * this.scale, height / 2 - (y - this.centre[1]) * this.scale];
  }

  toWorld([left, top]) {
    const [width, height] = this.size;
    return [this.centre[0] + (left - width / 2) / this.scale, this.centre[1] - (top - height / 2) / this.scale];
  }

  shows(point, margin = 0) {
    return this.toScreen(point).every((value, axis) => value >= margin && value <= this.size[axis] - margin);
  }

  /** Frames the points, with `padding` pixels to spare. */
  fit(points, padding = 16) {
    const spans = [0, 1].map((axis) => {
      const values = points.map((point) => point[axis]);
      return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
    });
    const scales = spans.map(([low, high], axis) => (this.size[axis] - 2 * padding) / (high - low || 1e-9));
    this.centre = spans.map(([low, high]) => (low + high) / 2);
    this.scale = clamp(Math.min(...scales), ...SCALE_LIMITS);
  }

  pan([right, down]) {
    this.centre = [this.centre[0] - right / this.scale, this.centre[1] + down / this.scale];
  }

  /** Keeps the world point under the pixel `about` where it is. */
  zoom(factor, about = this.size.map((side) => side / 2)) {
    const fixed = this.toWorld(about);
    this.scale = clamp(this.scale * factor, ...SCALE_LIMITS);
    this.pan(this.toScreen(fixed).map((value, axis) => about[axis] - value));
  }
}

/**
 * Drag, pinch, wheel and keys move `camera`. Calls `moved()`, `clicked(pixel)` and `hovered(pixel or null)`.
 *
 * Where the map scrolls with the page, the wheel and one finger are the page's. `hinted(text)` then says what to use.
 */
function attachGestures(canvas, camera, { moved, clicked, hovered, hinted }) {
  const pointers = new Map();
  const besideTables = matchMedia("(min-width: 1200px)"); // as in map.css
  const pixelOf = (event) => [event.offsetX, event.offsetY];
  let travelled = 0;

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    travelled = pointers.size > 1 ? Infinity : 0;
  });
  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), pixelOf(event)];
    if (!from) return hovered(to);
    const other = [...pointers.values()].find((pixel) => pixel !== from);
    travelled += distanceBetween(from, to);
    pointers.set(event.pointerId, to);
    if (travelled < DRAG_THRESHOLD) return;
    if (!other && event.pointerType === "touch" && !besideTables.matches) return hinted("Two fingers move the map");
    camera.pan(to.map((value, axis) => (value - from[axis]) / pointers.size));
    if (other) camera.zoom(distanceBetween(to, other) / (distanceBetween(from, other) || 1), middleOf(to, other));
    moved();
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId) || travelled >= DRAG_THRESHOLD) return;
    clicked(pixelOf(event));
    hovered(pixelOf(event));
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hovered(null));
  canvas.addEventListener("touchmove", (event) => event.targetTouches.length > 1 && event.cancelable && event.preventDefault(), { passive: false });
  canvas.addEventListener("wheel", (event) => {
    if (!(besideTables.matches || event.ctrlKey || event.metaKey)) return hinted("Ctrl and the wheel zoom the map");
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    camera.zoom(Math.exp(-clamp(pixels, -300, 300) / 400), pixelOf(event));
    moved();
  }, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    const pan = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
    const zoom = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 }[event.key];
    if (isChord(event) || !(pan || zoom)) return;
    event.preventDefault();
    if (pan) camera.pan(pan);
    else camera.zoom(zoom);
    moved();
    hovered(camera.size.map((side) => side / 2));
  });
}
