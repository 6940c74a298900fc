// The map away from the screen: on paper, and as a PNG file.

const PICTURE = { line: 21, margin: 12, sample: 21, between: 16, leastWidth: 560 }; // pixels

function mapTitle({ ground, clock }, storey) {
  return `${ground.storeyName(storey)}${clock.last > clock.first ? ` · markers in frame ${clock.bakedFrame}` : ""}`;
}

/** Paper gets every storey, in place of the one on screen. */
function printMaps(map) {
  const holder = byId("printed-maps");
  holder.replaceChildren(element("p", {}, map.selected ? map.spotlight.text : ""));
  map.level.ground.storeys.forEach((_, storey) => {
    const canvas = element("canvas");
    holder.append(element("figure", {}, element("figcaption", {}, mapTitle(map.level, storey)), canvas));
    map.print(canvas, storey);
  });
}

/** Downloads the map as it is on screen, under its title and caption, and over its legend and the key to its layers. */
function savePicture(map) {
  const { canvas, camera, level, storey } = map;
  const theme = themeOf(canvas);
  const width = Math.max(camera.size[0], PICTURE.leastWidth);
  const { context: ruler } = new Pen(element("canvas"), camera, theme, 1);
  const sentence = (text, colour, bold) => text.split(" ").filter(Boolean).map((word) => ({ text: word, colour, bold, gap: 4 }));
  const entry = (node) => {
    const text = [...node.childNodes].map((child) => child.textContent).filter(Boolean).join(": ");
    const sample = node.querySelector(".swatch");
    return sample ? { text, sample, colour: theme.ink, gap: PICTURE.between } : sentence(text, theme.ink, true);
  };
  const [title, ...classes] = [...byId("legend").children].map(entry);
  const keys = [...byId("layers").querySelectorAll(":checked ~ span")].map(entry);
  const [above, below] = [
    [
      sentence(`${document.title.replace(/ · Sightline$/, "")} · ${mapTitle(level, storey)}`, theme.ink, true),
      sentence(captionOf(map), theme.accent, true),
    ],
    [title, classes, keys, sentence(notesOf(map), theme.cover)],
  ].map((paragraphs) => paragraphs.flatMap((pieces) => inLines(ruler, pieces, width)));

  const heightOf = (lines) => lines.length * PICTURE.line + PICTURE.margin;
  const size = new Camera(width, heightOf(above) + camera.size[1] + heightOf(below));
  const pen = new Pen(element("canvas"), size, theme, devicePixelRatio);
  pen.clear(theme.card);
  writeLines(pen, above, 0);
  pen.context.drawImage(map.picture(), (width - camera.size[0]) / 2, heightOf(above), ...camera.size);
  writeLines(pen, below, heightOf(above) + camera.size[1]);
  const name = `${level.report.level || "level"}-${map.view}-storey-${storey + 1}.png`;
  element("a", { href: pen.context.canvas.toDataURL(), download: name }).click();
}

/** Breaks pieces of text into lines, and gives each its `left`. */
function inLines(context, pieces, width) {
  const lines = [];
  let left = Infinity;
  for (const piece of pieces) {
    context.font = fontOf(piece.bold);
    const size = context.measureText(piece.text).width + (piece.sample ? PICTURE.sample : 0);
    if (left + size > width - PICTURE.margin) {
      lines.push([]);
      left = PICTURE.margin;
    }
    lines.at(-1).push({ ...piece, left });
    left += size + piece.gap;
  }
  return lines;
}

function writeLines(pen, lines, top) {
  lines.forEach((pieces, row) => {
    const middle = top + PICTURE.margin / 2 + (row + 0.5) * PICTURE.line;
    for (const { text, left, colour, bold, sample } of pieces) {
      if (sample) drawSample(pen, sample, [left + 7, middle]);
      const start = left + (sample ? PICTURE.sample : 0);
      Object.assign(pen.context, { font: fontOf(bold), fillStyle: colour }).fillText(text, start, middle, pen.camera.size[0] - start);
    }
  });
}

/** Draws a swatch round a pixel, as map.css does. */
function drawSample(pen, sample, [x, y]) {
  const colour = getComputedStyle(sample).getPropertyValue("--colour");
  const at = (...offsets) => offsets.map(([right, down]) => pen.camera.toWorld([x + right, y + down]));
  const [middle] = at([0, 0]);
  const rule = (width, dash) => () => pen.line(at([-7, 0], [7, 0]), { colour, width, dash });
  const shapes = {
    line: rule(3),
    thin: rule(1),
    dashed: rule(2, [3, 4]),
    dotted: rule(2, [0.1, 4]),
    dot: () => pen.dot(middle, 4.5, colour, pen.theme.cover, 1),
    dots: () => at([-3, -3], [3, -3], [-3, 3], [3, 3]).forEach((point) => pen.dot(point, 1.3, colour, colour, 0.1)),
    stripes: () => pen.line(at([-6, 1], [1, -6], [-6, 6], [6, -6], [-1, 6], [6, -1]), { colour, width: 1.2, pairs: true }),
    arrow: () => pen.glyph(middle, ARROW, colour),
    peak: () => pen.peak(middle, colour),
  };
  const square = () => pen.line(at([-6, -6], [6, -6], [6, 6], [-6, 6]), { colour: pen.theme.cover, tint: colour, fill: 1, width: 0.5, closed: true });
  (shapes[sample.classList[1]] ?? square)();
}
