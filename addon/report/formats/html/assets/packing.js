// Undoes the packing that keeps the page small: see report/document/packing.py and report/formats/html/rows.py.

const CENTIMETRES = 100;

/** The `count` columns of whole numbers in `text`. */
async function unpack(text, count = 1) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  const values = new Int32Array(await new Response(stream).arrayBuffer());
  for (let i = 1; i < values.length; i++) values[i] += values[i - 1];
  const rows = values.length / count;
  return Array.from({ length: count }, (_, column) => values.subarray(column * rows, (column + 1) * rows));
}

/** A list of [x, y, z] in metres. */
async function unpackPoints(text) {
  const [xs, ys, zs] = await unpack(text, 3);
  return Array.from(xs, (x, i) => [x / CENTIMETRES, ys[i] / CENTIMETRES, zs[i] / CENTIMETRES]);
}

/** Lists of [x, y] in metres. */
async function unpackPolylines({ sizes, points }) {
  const [[lengths], [xs, ys]] = await Promise.all([unpack(sizes), unpack(points, 2)]);
  let next = 0;
  const point = () => [xs[next] / CENTIMETRES, ys[next++] / CENTIMETRES];
  return Array.from(lengths, (length) => Array.from({ length }, point));
}

async function unpackRows({ count, columns }) {
  const rows = Array.from({ length: count }, () => ({}));
  for (const [field, { cells, codes }] of Object.entries(columns)) {
    const [numbers] = codes ? await unpack(codes) : [];
    for (let row = 0; row < count; row++) rows[row][field] = cells[numbers ? numbers[row] : row];
  }
  return rows;
}
