// Numbers and codes as people read them.

const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

const whole = (value) => wholeNumbers.format(value);
const metres = (value) => (value == null ? "" : `${value.toFixed(1)} m`);
const seconds = (value) => (value == null ? "" : `${value.toFixed(1)} s`);
const percent = (share) => (share == null ? "" : share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
const squareMetres = (area) => (area == null ? "" : `${area > 0 && area < 10 ? area.toFixed(1) : whole(area)} m²`);
const coordinates = (point) => `(${point.map((value) => value.toFixed(1).replace("-0.0", "0.0")).join(", ")})`;
const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const series = (items) => new Intl.ListFormat("en-GB").format(items);

/** "out_of_shape" as "Out of shape". */
const words = (code) => code[0].toUpperCase() + code.slice(1).replaceAll("_", " ");

const heightWords = (z) => `Z ${metres(z).replace("-0.0", "0.0")}`;

/** A length that may be well under a metre. */
function smallLength(length) {
  if (length >= 0.995) return `${Number(length.toFixed(2))} m`;
  return length >= 0.00995 ? `${Number((100 * length).toPrecision(2))} cm` : `${Number((1000 * length).toFixed(1))} mm`;
}

const distanceBetween = (from, to) => Math.hypot(...to.map((value, axis) => value - from[axis]));
const middleOf = (from, to) => from.map((value, axis) => (value + to[axis]) / 2);
const wholeNumbersFrom = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
