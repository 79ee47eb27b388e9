// The map: area is code, colour is risk.

// In pixels: the space around a folder's contents, and the smallest boxes that have room for words.
const FOLDER_TITLE = 20;
const FOLDER_PADDING = 3;
const TITLED = { width: 64, height: 52 };
const MARKED = { width: 19, height: 19 };
const NAMED = { width: 48, height: 20 };
const NAMED_WITH_RISK = { width: 48, height: 38 };

const fits = (box, least) => box.width >= least.width && box.height >= least.height;

// Within the colour of its level, a file is shaded from 0 to 1 by its risk.
function shading(files) {
  const ranges = new Map();
  for (const { level, risk } of files) {
    const [least, most] = ranges.get(level) ?? [risk, risk];
    ranges.set(level, [Math.min(least, risk), Math.max(most, risk)]);
  }
  return ({ level, risk }) => {
    const [least, most] = ranges.get(level);
    return most > least ? (risk - least) / (most - least) : 0.5;
  };
}

function describe(node, isChange) {
  const files = isFolder(node) ? node.files : [node];
  const lines = files.reduce((sum, { change, lines }) => sum + (change ? change.added + change.removed : lines), 0);
  const verdict = isFolder(node)
    ? `${counted(files.length, "file")}, ${grouped(files.filter((file) => file.level === "high").length)} high`
    : `${node.level}, ${node.percent}`;
  return `${node.path} · ${verdict} · ${counted(lines, isChange ? "changed line" : "line")}`;
}

// Edges fall on whole pixels, with one left between neighbours.
function placed(tile, { x, y, width, height }) {
  const span = (start, length) => `${Math.max(1, Math.round(start + length) - Math.round(start) - 1)}px`;
  return styled(tile, {
    left: `${Math.round(x)}px`, top: `${Math.round(y)}px`, width: span(x, width), height: span(y, height),
  });
}

function fileTile(file, box, shade) {
  const tile = element("div", { class: `tile ${file.level}` },
    fits(box, NAMED)
      ? element("span", {}, fileName(file.path))
      : file.level === "high" && fits(box, MARKED) && levelMark(file.level),
    fits(box, NAMED_WITH_RISK) && element("b", {}, levelMark(file.level), file.percent));
  return styled(tile, { "--shade": `${Math.round(shade * 100)}%` });
}

function folderTile(folder, box) {
  return element("div", { class: "folder" }, fits(box, TITLED) && element("span", {}, folder.name));
}

function contentsBox(box) {
  if (!fits(box, TITLED)) return box;
  return {
    x: box.x + FOLDER_PADDING,
    y: box.y + FOLDER_TITLE,
    width: box.width - 2 * FOLDER_PADDING,
    height: box.height - FOLDER_TITLE - FOLDER_PADDING,
  };
}

// Everything under a folder with its box, each folder before its contents.
function* laidOut(folder, box) {
  const boxes = squarify(folder.children.map((child) => child.area), box);
  for (const [index, child] of folder.children.entries()) {
    yield [child, boxes[index]];
    if (isFolder(child)) yield* laidOut(child, contentsBox(boxes[index]));
  }
}

function createTreemap({ files, isChange, levels }, { onZoom, onChoose }) {
  const [map, readout] = [byId("map"), byId("readout")];
  const shadeOf = shading(files);
  const nodes = new WeakMap();
  let tiles = new Map();
  let view, drawnWidth, drawnHeight;

  function draw() {
    const focused = nodes.get(document.activeElement);
    [drawnWidth, drawnHeight] = [map.clientWidth, map.clientHeight];
    const box = { x: 0, y: 0, width: drawnWidth, height: drawnHeight };
    const fragment = new DocumentFragment();
    tiles = new Map();
    for (const [node, place] of laidOut(view.folder, box)) {
      const tile = placed(isFolder(node) ? folderTile(node, place) : fileTile(node, place, shadeOf(node)), place);
      tile.ariaHidden = "true";
      nodes.set(tile, node);
      tiles.set(node, tile);
      fragment.append(tile);
    }
    // The keyboard and screen readers go one level at a time.
    for (const [index, child] of view.folder.children.entries()) {
      const access = { role: "button", ariaHidden: null, ariaLabel: describe(child, isChange) };
      Object.assign(tiles.get(child), access, { tabIndex: index ? -1 : 0 });
    }
    map.replaceChildren(fragment);
    readout.textContent = "";
    tiles.get(focused)?.focus({ preventScroll: true });
  }

  function drawTrail() {
    byId("trail").replaceChildren(...trailTo(view.folder).map((folder) => (folder === view.folder
      ? element("h2", {}, folder.name)
      : button({ class: "link" }, () => zoom(folder), folder.name))));
  }

  function mark() {
    for (const file of view.folder.files) {
      const { classList } = tiles.get(file);
      classList.toggle("filtered-out", !view.matches(file));
      classList.toggle("chosen", file === view.chosen);
    }
  }

  // Zooming removes whatever had the focus. On the way out, it goes to the folder just left.
  function zoom(folder) {
    const cameFrom = trailTo(view.folder).find((step) => step.parent === folder);
    onZoom(folder);
    tiles.get(cameFrom ?? folder.children[0]).focus({ preventScroll: true });
  }

  const nodeAt = ({ target }) => nodes.get(target.closest(".tile, .folder"));

  function open(node) {
    if (node) (isFolder(node) ? zoom : onChoose)(node);
  }

  function read(node) {
    readout.textContent = node ? describe(node, isChange) : "";
  }

  moveWithArrows(map);
  map.addEventListener("click", (event) => open(nodeAt(event)));
  map.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    open(nodeAt(event));
  });
  document.addEventListener("keydown", ({ key, target }) => {
    const inMap = map.contains(target) || target === document.body; // a click on a nested tile focuses nothing
    if (key === "Escape" && inMap && !document.querySelector(":modal") && view.folder.parent) zoom(view.folder.parent);
  });
  for (const type of ["pointerover", "focusin"]) map.addEventListener(type, (event) => read(nodeAt(event)));
  map.addEventListener("pointerleave", () => read(null));
  map.addEventListener("focusout", () => read(nodes.get(map.querySelector(":scope > :hover"))));
  styled(map, { "--files": files.length });
  new ResizeObserver(() => {
    if (map.clientWidth === drawnWidth && map.clientHeight === drawnHeight) return;
    draw();
    mark();
  }).observe(map);

  byId("legend").append(
    element("span", {}, `Area: ${isChange ? "changed lines" : "lines of code"}`),
    ...levels.toReversed().map(({ level }) => element("span", { class: `swatch ${level}` }, levelMark(level), level)));

  return (next) => {
    const zoomed = next.folder !== view?.folder;
    view = next;
    if (zoomed) {
      draw();
      drawTrail();
    }
    mark();
  };
}
