// The map of what matches in the folder on show, with its trail of folders, its legend and its readout.

function describe(node, { noun, area, unit, tones: [worst] }) {
  const size = `${area}: ${grouped(node.area)}`;
  if (!isFolder(node)) {
    return [titleOf(node), unit ? `${node.shown} ${unit}` : `${node.tone}, ${node.shown}`, ...evidenceLabels(node), size].join(" · ");
  }
  const count = node.items.filter(({ tone }) => tone === worst).length;
  return `${node.path.slice(0, -1)} · ${counted(node.items.length, noun)}, ${grouped(count)} ${worst} · ${size}`;
}

function legend({ area, tones, unit, tonedColumn }) {
  return [
    element("span", {}, `Area: ${area}`, unit && ` · Colour: ${tonedColumn.toLowerCase()}`),
    ...tones.map((tone) => element("span", { class: `swatch ${tone}` }, toneMark(tone), tone)),
  ];
}

const holds = (node, item) => node === item || (isFolder(node) && item?.home.startsWith(node.path));

function createTreemap({ onZoom, onChoose }) {
  const [map, readout] = [byId("map"), byId("readout")];
  let nodes = new Map();
  let view, shadeOf, drawnWidth, drawnHeight;

  function draw() {
    const { inside, address, list } = view;
    const focused = nodes.get(document.activeElement);
    [drawnWidth, drawnHeight] = [map.clientWidth, map.clientHeight];
    let children = childrenOf({ path: address.in, items: inside });
    // Zooming in on the only folder would show the same again, unless a filter hides the others.
    if (children.length === 1 && isFolder(children[0]) && view.matches.length === list.items.length) {
      children = childrenOf(children[0]);
    }
    nodes = new Map(mapTiles(children, { x: 0, y: 0, width: drawnWidth, height: drawnHeight }, shadeOf));
    // The keyboard and screen readers go one level at a time.
    const [reachable, fragment] = [new Set(children), new DocumentFragment()];
    for (const [tile, node] of nodes) {
      if (reachable.delete(node)) Object.assign(tile, { role: "button", ariaLabel: describe(node, list), tabIndex: -1 });
      else tile.ariaHidden = "true";
      fragment.append(tile);
    }
    map.replaceChildren(fragment);
    readout.textContent = "";
    if (focused) focus((node) => node === focused || (isFolder(node) && node.path === focused.path));
  }

  const stopFor = (wanted) => [...map.querySelectorAll("[tabindex]")].find((tile) => wanted(nodes.get(tile)));

  function focus(wanted = (node) => holds(node, view.chosen)) {
    (stopFor(wanted) ?? map.querySelector("[tabindex]"))?.focus();
  }

  // An item too small to draw is ringed through the smallest folder around it.
  function ring() {
    map.querySelector(".chosen")?.classList.remove("chosen");
    const around = [...nodes].filter(([tile, node]) => holds(node, view.chosen) && !(isFolder(node) && tile.matches(".tile")));
    around.at(-1)?.[0].classList.add("chosen");
    if (!map.contains(document.activeElement)) makeTabStop(map, around[0]?.[0] ?? map.querySelector("[tabindex]"));
  }

  function drawTrail() {
    const trail = trailTo(view.address.in, view.list.items);
    const name = (path, index) => (path ? path.slice(trail[index - 1].length, -1) || "/" : `All ${view.list.name.toLowerCase()}`);
    byId("trail").replaceChildren(...trail.map((path, index) => (path === trail.at(-1)
      ? element("h2", {}, name(path, index))
      : button({ class: "link" }, () => onZoom(path), name(path, index)))));
  }

  const nodeAt = ({ target }) => nodes.get(target.closest(".tile, .folder"));

  function open(node) {
    if (node && isFolder(node)) onZoom(node.path);
    else if (node) onChoose(node);
  }

  function read(node) {
    readout.textContent = node ? describe(node, view.list) : "";
  }

  moveWithArrows(map);
  map.addEventListener("click", (event) => open(nodeAt(event)));
  map.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    open(nodeAt(event));
  });
  for (const type of ["pointerover", "focusin"]) map.addEventListener(type, (event) => read(nodeAt(event)));
  map.addEventListener("pointerleave", () => read(null));
  map.addEventListener("focusout", () => read(nodes.get(map.querySelector(":scope > :hover"))));
  new ResizeObserver(() => {
    if (map.clientWidth === drawnWidth && map.clientHeight === drawnHeight) return;
    draw();
    ring();
  }).observe(map);

  function show(next) {
    const earlier = view;
    view = next;
    if (view.list !== earlier?.list) {
      shadeOf = shading(view.list.items);
      byId("legend").replaceChildren(...legend(view.list));
    }
    if (view.inside !== earlier?.inside) {
      styled(map, { "--items": view.matches.length });
      drawTrail();
      draw();
    }
    ring();
  }

  return { show, focus };
}
