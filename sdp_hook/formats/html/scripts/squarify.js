// The squarified treemap layout of Bruls, Huizing and van Wijk.

// The areas, from `start`, that keep the worst aspect ratio of a row along `side` at its lowest.
function bestRow(areas, start, side) {
  let [end, sum, best] = [start, 0, Infinity];
  for (; end < areas.length; end++) {
    const depthSquared = ((sum + areas[end]) / side) ** 2;
    const worst = Math.max(areas[start] / depthSquared, depthSquared / areas[end]);
    if (worst > best) break;
    [sum, best] = [sum + areas[end], worst];
  }
  return { row: areas.slice(start, end), depth: sum / side };
}

// A box for each size, together filling the given box. Sizes are positive, largest first.
function squarify(sizes, { x, y, width, height }) {
  const scale = (width * height) / sizes.reduce((sum, size) => sum + size, 0);
  const areas = sizes.map((size) => size * scale);
  const boxes = [];
  while (boxes.length < areas.length) {
    const upright = width >= height;
    const { row, depth } = bestRow(areas, boxes.length, upright ? height : width);
    let offset = 0;
    for (const area of row) {
      const length = area / depth;
      boxes.push(upright
        ? { x, y: y + offset, width: depth, height: length }
        : { x: x + offset, y, width: length, height: depth });
      offset += length;
    }
    if (upright) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return boxes;
}
