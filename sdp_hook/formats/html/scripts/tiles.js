// The boxes of the map: area is code, colour is risk.

// In pixels: the space around a folder's contents, and the smallest boxes that have room for words.
const FOLDER_TITLE = 20;
const FOLDER_PADDING = 3;
const TITLED = { width: 64, height: 52 };
const MARKED = { width: 19, height: 19 };
const NAMED = { width: 48, height: 20 };
const withFigure = ({ shown }) => ({ width: 25 + 9 * shown.length, height: 38 });
// With fewer square pixels for each item, a small folder shows only how much of it has each tone.
const ROOM_FOR_AN_ITEM = 50;
// So that the mouse can reach it, what lies directly in the folder on show gets this share of the map.
// All those that are enlarged take no more than the second share.
const LEAST_SHARE = 0.015;
const SPARE_SHARE = 0.1;

// What joins the parts of a qualified name, one of which may be such as `it("adds 1.5")`.
const OUTSIDE_QUOTES = /(?:\.|::)(?=(?:[^"]*"[^"]*")*[^"]*$)/;

const fits = (box, least) => box.width >= least.width && box.height >= least.height;

// Within the colour of its tone, an item is shaded from 0 to 1 by its first figure.
function shading(items) {
  const size = (item) => Math.abs(cellValue(item.cells[0]));
  const ranges = new Map();
  for (const item of items) {
    const [least, most] = ranges.get(item.tone) ?? [Infinity, 0];
    ranges.set(item.tone, [Math.min(least, size(item)), Math.max(most, size(item))]);
  }
  return (item) => {
    const [least, most] = ranges.get(item.tone);
    return most > least ? (size(item) - least) / (most - least) : 0.5;
  };
}

// Edges fall on whole pixels, with one left between neighbours.
function placed(tile, { x, y, width, height }) {
  const span = (start, length) => `${Math.max(1, Math.round(start + length) - Math.round(start) - 1)}px`;
  return styled(tile, {
    left: `${Math.round(x)}px`, top: `${Math.round(y)}px`, width: span(x, width), height: span(y, height),
  });
}

function itemTile(item, box, shade) {
  const tile = element("div", { class: `tile ${item.tone}` },
    fits(box, NAMED)
      ? element("span", {}, item.function?.split(OUTSIDE_QUOTES).at(-1) || item.name)
      : item.tone !== "low" && item.tone !== "elevated" && fits(box, MARKED) && toneMark(item.tone),
    fits(box, withFigure(item)) && element("b", {}, toneMark(item.tone), item.shown));
  return styled(placed(tile, box), { "--shade": `${Math.round(shade * 100)}%` });
}

const contentsBox = (box) => ({
  x: box.x + FOLDER_PADDING,
  y: box.y + FOLDER_TITLE,
  width: box.width - 2 * FOLDER_PADDING,
  height: box.height - FOLDER_TITLE - FOLDER_PADDING,
});

function boxed(nodes, box, least = 0) {
  const boxes = squarify(nodes.map(({ area }) => Math.max(area, least, 0.5)), box);
  return nodes.map((node, index) => [node, boxes[index]]);
}

// Each tile in a box, with the item or folder that it stands for.
function* tilesOf(node, box, shadeOf, inert = false) {
  if (!isFolder(node)) {
    const tile = itemTile(node, box, shadeOf(node));
    tile.classList.toggle("inert", inert);
    yield [tile, node];
    return;
  }
  // A folder with no room for a title is one target, since there is nothing else of it to point at.
  const titled = fits(box, TITLED);
  if (!inert) {
    const title = titled && element("span", {}, node.name);
    yield [placed(element("div", { class: titled ? "folder" : "folder small" }, title), box), node];
  }
  if (titled || box.width * box.height >= ROOM_FOR_AN_ITEM * node.items.length) {
    for (const [child, place] of boxed(withoutChain(childrenOf(node)), titled ? contentsBox(box) : box)) {
      yield* tilesOf(child, place, shadeOf, !titled);
    }
    return;
  }
  const tones = [...Map.groupBy(node.items, ({ tone }) => tone)].map(([tone, items]) => ({ tone, area: totalArea(items) }));
  for (const [{ tone }, place] of boxed(largestFirst(tones), box)) {
    yield [placed(element("div", { class: `tile inert ${tone}` }), place), node];
  }
}

function* mapTiles(children, box, shadeOf) {
  const least = totalArea(children) * Math.min(LEAST_SHARE, SPARE_SHARE / children.length);
  for (const [child, place] of boxed(children, box, least)) yield* tilesOf(child, place, shadeOf);
}
