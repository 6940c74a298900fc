// The map away from the screen: on paper, and as a PNG file.

const LEGEND_LINE = 22; // pixels

function mapTitle({ ground, clock }, storey) {
  return `${ground.storeyName(storey)}${clock.last > clock.first ? `, frame ${clock.frame}` : ""}`;
}

/** Paper gets every storey, in place of the one on screen. */
function printMaps(map) {
  const holder = byId("printed-maps");
  holder.replaceChildren();
  map.level.ground.storeys.forEach((_, storey) => {
    const canvas = element("canvas");
    holder.append(element("figure", {}, element("figcaption", {}, mapTitle(map.level, storey)), canvas));
    map.print(canvas, storey);
  });
}

/** Downloads the map as it is on screen, over a title and the legend. */
function savePicture(map) {
  const { canvas, camera, level, storey } = map;
  const items = [...byId("legend").children];
  const [width, height] = camera.size;
  const picture = element("canvas");
  const size = new Camera(width, height + (items.length + 1.6) * LEGEND_LINE);
  const { context, theme } = new Pen(picture, size, themeOf(canvas), canvas.width / width);
  context.fillStyle = theme.card;
  context.fillRect(0, 0, ...size.size);
  context.drawImage(canvas, 0, 0, width, height);
  const write = (line, text, colour) => {
    const middle = height + (line + 0.8) * LEGEND_LINE;
    context.fillStyle = colour ?? "transparent";
    context.fillRect(12, middle - 7, 14, 14);
    context.fillStyle = theme.ink;
    context.fillText(text, colour ? 34 : 12, middle);
  };
  write(0, `${level.report.level} · ${mapTitle(level, storey)}`);
  items.forEach((item, index) => {
    const sample = item.querySelector(".swatch");
    const text = [...item.childNodes].map((node) => node.textContent).filter(Boolean).join(": ");
    write(index + 1, text, sample && getComputedStyle(sample).backgroundColor);
  });
  const name = `${level.report.level || "level"}-${map.view}-storey-${storey + 1}.png`;
  element("a", { href: picture.toDataURL(), download: name }).click();
}
