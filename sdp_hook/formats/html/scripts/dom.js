// Building elements. Strings only ever become text nodes, so no name can turn into markup.

const byId = (id) => document.getElementById(id);

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

function button(attributes, onClick, ...children) {
  const node = element("button", { type: "button", ...attributes }, ...children);
  node.addEventListener("click", onClick);
  return node;
}

// The page's policy forbids style attributes, but not the style object.
function styled(node, properties) {
  for (const [name, value] of Object.entries(properties)) node.style.setProperty(name, value);
  return node;
}

const grouped = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);
const folderName = (path) => path.slice(0, path.lastIndexOf("/") + 1);

// The folders of a path, wrapping after a slash rather than inside a name.
function folderLabel(path) {
  const parts = folderName(path).split(/(?<=\/)/);
  return element("span", { class: "muted" }, ...parts.flatMap((part) => [part, element("wbr", {})]));
}

// Each level has its own shape as well as its own colour.
const levelMark = (level) => element("span", { class: `mark ${level}`, "aria-hidden": "true" });

const STEPS = {
  ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1,
  PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity,
};

// A list of thousands is one stop for the Tab key; the arrow keys move inside it.
function moveWithArrows(container) {
  container.addEventListener("focusin", ({ target }) => {
    container.querySelector("[tabindex='0']").tabIndex = -1;
    target.tabIndex = 0;
  });
  container.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(STEPS, event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const stops = [...container.querySelectorAll("[tabindex]")];
    const next = stops.indexOf(event.target) + STEPS[event.key];
    stops[Math.max(0, Math.min(stops.length - 1, next))].focus();
  });
}
