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
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const muted = (...children) => element("span", { class: "muted" }, ...children);

function* foldersAbove(path) {
  for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) yield path.slice(0, end + 1);
}

// It wraps between the parts of a path or a qualified name, rather than inside one.
const breakable = (name, after = /(?<=\/)/) => name.split(after).flatMap((part) => [part, element("wbr", {})]);
const pathLabel = (path) => muted(...breakable(path));
const nameLabel = (item) => (item.function ? breakable(item.name, /(?<=\.|::)/) : [item.name]);

// In a sentence of the report, what lies between two tabs is a name.
const sentence = (text) => text.split("\t").map((part, index) => (index % 2 ? element("code", {}, part) : part));

// A tone is a level, or a kind of movement. Each has its own shape as well as its own colour.
const toneMark = (tone) => element("span", { class: `mark ${tone}`, "aria-hidden": "true" });
const rating = (tone, figure) => [toneMark(tone), figure && element("b", {}, figure), " ", muted(tone)];
