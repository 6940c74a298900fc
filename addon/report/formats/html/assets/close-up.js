// The close-up of a leak's gap, in a corner of the map. close_ups.py cuts the level for it.

const CLOSE_UP_SIDES = [150, 250]; // pixels

/** Draws over what `pen` has drawn, in the corner that hides least of the picked `points`. */
function drawCloseUp(pen, { gap, fromAbove, reach, sides, line, walls }, points) {
  const { theme, context } = pen;
  const [width, height] = pen.camera.size;
  const side = Math.round(clamp(0.42 * Math.min(width, height), ...CLOSE_UP_SIDES));
  const camera = Object.assign(new Camera(side, side), { scale: side / (2 * reach) });
  const inset = new Pen(element("canvas"), camera, theme, pen.density);
  inset.clear(theme.card);
  inset.line(walls, { colour: theme.walls, width: 2, pairs: true });
  // A canvas drops a line that ends millions of pixels away.
  const length = distanceBetween(...line);
  const ahead = line[1].map((value, axis) => (value - line[0][axis]) / length);
  const before = Math.hypot(...line[0]);
  const along = (distance) => line[0].map((value, axis) => value + ahead[axis] * clamp(before + distance, 0, length));
  inset.line([along(-2 * reach), along(2 * reach)], { colour: theme.danger, width: 1.5 });
  inset.glyph(along(0.62 * reach), ARROWHEAD_GLYPH, theme.danger, Math.atan2(ahead[1], ahead[0]));
  inset.line(sides, { colour: theme.accent, width: 3 });
  sides.forEach((point) => inset.dot(point, 2.5, theme.accent, theme.card, 1));

  const title = `${smallLength(gap.width)}, from ${fromAbove ? "above" : "the side"}`;
  inset.heading(side < 200 ? title : `Gap of ${title}`, theme.accent);
  for (let step = -20; step <= 20; step++) inset.reserve(along((step * reach) / 14), 4);
  sides.forEach((point, index) => {
    if (index && gap.objects[0] === gap.objects[1]) return;
    // A long name has room only close to the gap.
    const places = [0.3, 0].map((share) => point.map((value) => value * Math.max((share * reach) / Math.hypot(...point), 1.15)));
    places.some((place) => inset.label(place, gap.objects[index] ?? ""));
  });
  inset.scaleBar(side / 3);

  const top = height - side - 34;
  const pixels = [...points, gap.from, gap.to].map((point) => pen.camera.toScreen(point));
  const hidden = (left) => pixels.filter(([x, y]) => y > top - 12 && Math.abs(x - left - side / 2) < side / 2 + 12).length;
  const left = hidden(8) < hidden(width - side - 8) ? 8 : width - side - 8;
  context.drawImage(inset.context.canvas, left, top, side, side);
  Object.assign(context, { strokeStyle: theme.accent, lineWidth: 1.5 }).strokeRect(left, top, side, side);
}
