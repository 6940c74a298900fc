// The player's moves and perches, all over the level. There may be thousands, so they are drawn with the ground.

// In the order drawn: a ledge that can be jumped onto is also a drop, and shows as the jump.
const MOVE_KINDS = ["drop", "leap", "jump"];
const ARROWHEAD = 14; // centimetres

class Moves {
  #paths = new Map();

  static async load(floor, ground) {
    const byKind = {};
    for (const kind of MOVE_KINDS) byKind[kind] = floor ? await unpack(floor.moves[kind], 6) : [[]];
    return Object.assign(new Moves(), { ground, byKind, perches: floor ? await unpack(floor.perches, 3) : [[]] });
  }

  /** The kinds of move that the level has. */
  get kinds() {
    return MOVE_KINDS.filter((kind) => this.byKind[kind][0].length);
  }

  get hasPerches() {
    return this.perches[0].length > 0;
  }

  /** An arrow for each move that starts or ends on the storey. */
  draw(pen, storey) {
    pen.inWorld(this.ground.origin, (context, pixel) => {
      for (const kind of this.kinds) {
        Object.assign(context, { strokeStyle: pen.theme[kind], lineWidth: clamp(pen.camera.scale / 20, 0.8, 1.6) * pixel });
        this.#arrows(kind, storey).paths.forEach((path) => context.stroke(path));
      }
    });
  }

  drawPerches(pen, storey) {
    const [xs, ys, zs] = this.perches;
    const radius = clamp(pen.camera.scale / 8, 1.2, 3.5);
    for (let i = 0; i < xs.length; i++) {
      const point = [xs[i] / CENTIMETRES, ys[i] / CENTIMETRES];
      if (this.#isOn(storey, zs[i]) && pen.camera.shows(point)) pen.dot(point, radius, pen.theme.perch, pen.theme.card, radius / 4);
    }
  }

  #isOn(storey, centimetres) {
    return this.ground.storeyAt(centimetres / CENTIMETRES) === storey;
  }

  #arrows(kind, storey) {
    const key = `${kind} ${storey}`;
    if (this.#paths.has(key)) return this.#paths.get(key);
    const [xs, ys, zs, acrosses, ups, rises] = this.byKind[kind];
    const bundle = new PathBundle();
    for (let i = 0; i < xs.length; i++) {
      if (!this.#isOn(storey, zs[i]) && !this.#isOn(storey, zs[i] + rises[i])) continue;
      const [x, y] = [xs[i] + acrosses[i] - this.ground.origin[0], ys[i] + ups[i] - this.ground.origin[1]];
      const heading = Math.atan2(ups[i], acrosses[i]);
      const barb = (turn) => [x - ARROWHEAD * Math.cos(heading + turn), y - ARROWHEAD * Math.sin(heading + turn)];
      const path = bundle.next();
      for (const tail of [[x - acrosses[i], y - ups[i]], barb(0.5), barb(-0.5)]) {
        path.moveTo(...tail);
        path.lineTo(x, y);
      }
    }
    this.#paths.set(key, bundle);
    return bundle;
  }
}
