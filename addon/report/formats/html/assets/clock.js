// The moment that the map shows. It runs on past the last baked frame while a stealth route is still on its way.

class Clock extends EventTarget {
  #started = null;

  constructor({ frames, routes }, stops) {
    super();
    const arrivals = routes.map((route) => route.schedule?.at(-1)[0] ?? 0);
    this.stops = stops;
    this.fps = frames.fps;
    this.first = this.frame = frames.first;
    this.last = Math.max(frames.last, frames.first + Math.ceil(Math.max(0, ...arrivals) * frames.fps));
    this.stop = 0;
  }

  get seconds() {
    return (this.frame - this.first) / this.fps;
  }

  /** The baked frame whose markers are shown. */
  get bakedFrame() {
    return this.stops[this.stop];
  }

  get playing() {
    return this.#started !== null;
  }

  /** Goes to the stop nearest to `frame`, so that a stealth route's walker and the markers show the same moment. */
  set(frame) {
    const distances = this.stops.map((stop) => Math.abs(stop - frame));
    this.stop = distances.indexOf(Math.min(...distances));
    this.frame = frame > this.stops.at(-1) ? Math.min(Math.round(frame), this.last) : this.bakedFrame;
    this.dispatchEvent(new Event("change"));
  }

  /** Goes one stop on or back, or past the last stop one frame. */
  step(direction) {
    this.pause();
    this.set(this.frame > this.stops.at(-1) ? this.frame + direction : (this.stops[this.stop + direction] ?? this.frame + direction));
  }

  pause() {
    this.#started = null;
    this.dispatchEvent(new Event("change"));
  }

  play() {
    const from = this.frame < this.last ? this.frame : this.first;
    const started = (this.#started = performance.now());
    const advance = () => {
      if (this.#started !== started) return;
      const frame = from + ((performance.now() - started) / 1000) * this.fps;
      if (frame >= this.last) this.#started = null;
      this.set(frame);
      requestAnimationFrame(advance);
    };
    advance();
  }
}
