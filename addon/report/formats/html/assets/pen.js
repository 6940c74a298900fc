// Drawing on a canvas at points of the world, with sizes in pixels.

const THEME_COLOURS = [
  ...["map", "floor-low", "floor-high", "floor-apart", "floor-plain", "walls", "cover", "barriers", "ink", "card"],
  ...["cone", "strip", "hearing", "cone-edge", "strip-edge", "hearing-edge", "route", "danger", "zone", "accent"],
  ...["low", "perch", "jump", "drop", "leap", "dark", "patrol", "loud", "soft"],
];
// Whether each pixel of a repeating square is kept by a hatching. As the swatches of those names in map.css.
const HATCHINGS = {
  stripes: { side: 7, keeps: (x, y) => (x + y) % 7 < 2 },
  dots: { side: 6, keeps: (x, y) => x < 2 && y < 2 },
};
const ARROWHEAD_GLYPH = [[3, 0], [-6, 4.5], [-6, -4.5]];

/** The colours of theme.css as they apply to `node`. */
function themeOf(node) {
  const style = getComputedStyle(node);
  return Object.fromEntries(THEME_COLOURS.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
}

const fontOf = (isBold) => `${isBold ? 600 : 400} 12px ${getComputedStyle(document.body).fontFamily}`;

/** Black or white, whichever stands out more from a colour in the form #rrggbb. */
function rimOf(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? "#14171c" : "#ffffff";
}

class Pen {
  #labels = [];

  /** Clears `canvas`, and sizes it to the camera at `density` device pixels per pixel. */
  constructor(canvas, camera, theme, density) {
    [canvas.width, canvas.height] = camera.size.map((side) => Math.max(Math.round(side * density), 1));
    Object.assign(this, { camera, theme, density, context: canvas.getContext("2d") });
    this.context.scale(density, density);
    Object.assign(this.context, { lineJoin: "round", lineCap: "round", textBaseline: "middle" });
    this.context.font = fontOf(true);
  }

  clear(colour) {
    this.#paintOver("source-over", colour);
  }

  /** Runs `draw(context, pixel)` in centimetres from `origin`, where `pixel` is the size of one. */
  inWorld(origin, draw) {
    const scale = this.camera.scale / CENTIMETRES;
    this.context.save();
    this.context.translate(...this.camera.toScreen(origin.map((value) => value / CENTIMETRES)));
    this.context.scale(scale, -scale);
    draw(this.context, 1 / scale);
    this.context.restore();
  }

  faded(opacity, draw) {
    const before = this.context.globalAlpha;
    this.context.globalAlpha *= opacity;
    draw();
    this.context.globalAlpha = before;
  }

  /** `pairs` joins the points two by two. A `cased` line gets a rim, to stand out from any floor colour. */
  line(points, { colour, width = 1.5, dash = [], cased = false, closed = false, pairs = false, fill = 0, tint = colour }) {
    const { context } = this;
    context.beginPath();
    points.forEach((point, index) => {
      context[(pairs ? index % 2 : index) ? "lineTo" : "moveTo"](...this.camera.toScreen(point));
    });
    if (closed) context.closePath();
    context.fillStyle = tint;
    if (fill) this.faded(fill, () => context.fill("evenodd"));
    context.setLineDash(dash);
    if (cased) this.#stroke(rimOf(colour), width + 2.5);
    this.#stroke(colour, width);
    context.setLineDash([]);
  }

  dot(point, radius, fill, rim = this.theme.card, rimWidth = 1.5) {
    this.context.beginPath();
    this.context.arc(...this.camera.toScreen(point), radius, 0, 2 * Math.PI);
    this.#fill(fill);
    this.#stroke(rim, rimWidth);
  }

  /** A small shape, given in pixels and turned to `heading`. */
  glyph(point, corners, fill, heading = 0) {
    const [x, y] = this.camera.toScreen(point);
    const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
    this.context.beginPath();
    corners.forEach(([u, v]) => this.context.lineTo(x + u * cos - v * sin, y - u * sin - v * cos));
    this.context.closePath();
    this.#stroke(this.theme.card, 3);
    this.#fill(fill);
  }

  /** Marks the higher end of a line. It is hollow, so as not to pass for an observer. */
  peak(point, colour, size = 7) {
    const triangle = (radius) => [[0, radius], [-0.87 * radius, -radius / 2], [0.87 * radius, -radius / 2]];
    this.glyph(point, triangle(size), colour);
    this.glyph(point, triangle(size - 6), this.theme.card);
  }

  /** An arrow that bows to one side, and by enough to be seen even if its ends are on one pixel. Returns its top. */
  hop(from, to, colour, width) {
    const [[x0, y0], [x1, y1]] = [from, to].map((point) => this.camera.toScreen(point));
    const bow = Math.max(0.5 * Math.hypot(x1 - x0, y1 - y0), 18);
    // The arc rises towards the top of the screen, like a jump seen from the side.
    const side = Math.atan2(y1 - y0, x1 - x0) + (x1 < x0 ? 1 : -1) * (Math.PI / 2);
    const [x, y] = [(x0 + x1) / 2 + bow * Math.cos(side), (y0 + y1) / 2 + bow * Math.sin(side)];
    this.context.beginPath();
    this.context.moveTo(x0, y0);
    this.context.quadraticCurveTo(x, y, x1, y1);
    this.#stroke(rimOf(colour), width + 2.5);
    this.#stroke(colour, width);
    this.glyph(to, ARROWHEAD_GLYPH, colour, Math.atan2(y - y1, x1 - x));
    return this.camera.toWorld([x, y]);
  }

  /** Mixes `colour` into all that has been drawn, so that `strength` of it is left. */
  fadeTo(colour, strength) {
    this.#paintOver("source-atop", `color-mix(in srgb, ${colour}, transparent ${100 * strength}%)`);
  }

  /** Thins all that has been drawn to one of HATCHINGS, and leaves a trace of it in between. */
  hatch(name) {
    const { side, keeps } = HATCHINGS[name];
    const tile = element("canvas", { width: side, height: side }).getContext("2d");
    for (let y = 0; y < side; y++) {
      for (let x = 0; x < side; x++) {
        tile.globalAlpha = keeps(x, y) ? 1 : 0.2;
        tile.fillRect(x, y, 1, 1);
      }
    }
    this.#paintOver("destination-in", this.context.createPattern(tile.canvas, "repeat"));
  }

  /** Keeps labels off a marker. */
  reserve(point, radius) {
    const [x, y] = this.camera.toScreen(point);
    this.#labels.push([x - radius, y - radius, x + radius, y + radius]);
  }

  /** Writes beside the point where there is room, and nowhere if there is none. Returns whether it did. */
  label(point, text, colour = this.theme.ink) {
    if (!this.camera.shows(point)) return false;
    const { context } = this;
    const [x, y] = this.camera.toScreen(point);
    const { width } = context.measureText(text);
    const spots = [[11, 0], [-11 - width, 0], [-width / 2, -17], [-width / 2, 17]];
    const isFree = (box) =>
      box[0] >= 0 &&
      box[2] <= this.camera.size[0] &&
      this.#labels.every((other) => box[2] < other[0] || box[0] > other[2] || box[3] < other[1] || box[1] > other[3]);
    const box = spots.map(([dx, dy]) => [x + dx, y + dy - 7, x + dx + width, y + dy + 7]).find(isFree);
    if (!box) return false;
    this.#labels.push(box);
    this.#write(text, box[0], box[1] + 7, colour);
    return true;
  }

  /** Writes in the top left corner. */
  heading(text, colour) {
    this.#labels.push([0, 0, this.camera.size[0], 22]);
    this.#write(text, 7, 13, colour);
  }

  scaleBar(most = 110) {
    const { camera } = this;
    const power = 10 ** Math.floor(Math.log10(most / camera.scale));
    const length = [5, 2, 1].map((factor) => factor * power).find((candidate) => candidate * camera.scale <= most);
    const [left, right, y] = [14, 14 + length * camera.scale, camera.size[1] - 14];
    const corners = [[left, y - 4], [left, y], [right, y], [right, y - 4]].map((pixel) => camera.toWorld(pixel));
    this.line(corners, { colour: this.theme.ink, cased: true });
    this.#write(smallLength(length), right + 7, y - 2, this.theme.ink);
  }

  #paintOver(globalCompositeOperation, fillStyle) {
    this.context.save();
    Object.assign(this.context, { globalCompositeOperation, fillStyle }).fillRect(0, 0, ...this.camera.size);
    this.context.restore();
  }

  #write(text, x, y, colour) {
    Object.assign(this.context, { strokeStyle: this.theme.card, lineWidth: 3, fillStyle: colour });
    this.faded(0.85, () => this.context.strokeText(text, x, y));
    this.context.fillText(text, x, y);
  }

  #fill(colour) {
    this.context.fillStyle = colour ?? "transparent";
    this.context.fill();
  }

  #stroke(colour, width) {
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width });
    this.context.stroke();
  }
}
