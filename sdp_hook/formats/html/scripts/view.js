// What an address shows. The map, the table and the detail all draw this one value, so they cannot disagree.

const PAGE_ROWS = 50;

const compareText = new Intl.Collator("en", { numeric: true }).compare;
const cellValue = (cell) => (Array.isArray(cell) ? cell[0] : cell);
const cellText = (cell) => (Array.isArray(cell) ? cell[1] : grouped(cell));
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);
const isRoot = ({ path }) => path === ".";
const ROOT_NAME = "(top level)";
const placeOf = ({ path, line }) => (line ? `${path}:${line}` : path);
const titleOf = (item) => (item.function ? `${item.function} in ${placeOf(item)}` : isRoot(item) ? ROOT_NAME : item.path);

function* foldersAbove(path) {
  for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) yield path.slice(0, end + 1);
}

// Gives each item its `key` in addresses, and its `home` on the map: a function's is its file.
function indexed(list, index, lists) {
  const parents = new Set(list.noun === "folder" ? list.items.flatMap(({ path }) => [...foldersAbove(path)]) : []);
  const byKey = new Map();
  const namesakes = new Map();
  for (const [position, item] of list.items.entries()) {
    const key = item.function ? `${placeOf(item)}:${item.function}` : item.path;
    const earlier = namesakes.get(key) ?? 0;
    namesakes.set(key, earlier + 1);
    item.key = earlier ? `${key}:${earlier + 1}` : key;
    item.rank = position + 1;
    item.name = item.function ?? (isRoot(item) ? ROOT_NAME : fileName(item.path));
    item.home = item.function || parents.has(`${item.path}/`) ? `${item.path}/` : folderName(item.path);
    item.words = `${item.path} ${item.name}`.toLowerCase().replaceAll("\\", "/");
    byKey.set(item.key, item);
  }
  return Object.assign(list, { byKey, id: index ? list.name.toLowerCase() : "", next: lists[index + 1] });
}

function sorted(items, list, sort) {
  const [title, direction] = sort.startsWith("-") ? [sort.slice(1), -1] : [sort, 1];
  const column = list.columns.indexOf(title);
  if (title === "Rank" && direction < 0) return items.toReversed();
  if (title === capitalised(list.noun)) {
    return items.toSorted((a, b) => direction * (compareText(a.path, b.path) || a.line - b.line || 0));
  }
  if (column < 0) return items;
  // What was not measured comes last either way.
  const value = (item) => direction * (cellValue(item.cells[column]) ?? direction * Number.MAX_SAFE_INTEGER);
  return items.toSorted((a, b) => value(a) - value(b));
}

function filtered(list, { q, hide, language }) {
  const [terms, hidden] = [termsOf(q), hide.split(",")];
  return list.items.filter((item) => !hidden.includes(item.tone)
    && (!language || item.language === language)
    && terms.every((term) => matchesTerm(item, term)));
}

// Anyone can edit an address, and it may come from an older report: a folder or language that it names in vain is
// left out. An item that it names in vain is `missing`, since showing another in its place would mislead.
function viewOf(lists, asked, earlier) {
  const named = lists.find(({ id }) => id === asked.list) ?? lists[0];
  const list = (asked.item && [named, ...lists].find((each) => linkedItem(each, asked.item))) || named;
  const linked = asked.item && linkedItem(list, asked.item);
  const address = {
    ...asked,
    list: list.id,
    item: linked ? linked.key : asked.item,
    in: asked.in.endsWith("/") && list.items.some(({ home }) => home.startsWith(asked.in)) ? asked.in : "",
    language: list.items.some(({ language }) => language === asked.language) ? asked.language : "",
  };
  const same = (...names) => list === earlier?.list && names.every((name) => address[name] === earlier.address[name]);
  const matches = same("q", "hide", "language") ? earlier.matches : filtered(list, address);
  const inside = same("q", "hide", "language", "in")
    ? earlier.inside
    : matches.filter(({ home }) => home.startsWith(address.in));
  const listed = inside === earlier?.inside && same("sort") ? earlier.listed : sorted(inside, list, address.sort);

  const position = listed.indexOf(linked);
  const missing = linked ? "" : asked.item;
  const pages = Math.ceil(listed.length / PAGE_ROWS);
  const page = clamp(parseInt(address.page) || Math.floor(position / PAGE_ROWS) + 1, 1, pages);
  const rows = listed.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS);
  if (position < 0) address.item = missing;
  const chosen = missing ? undefined : listed[position] ?? rows[0];
  return { address, list, matches, inside, listed, page, pages, rows, chosen, missing };
}
