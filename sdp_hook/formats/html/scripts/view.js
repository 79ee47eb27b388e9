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

// A key holds no line, so that a link outlives edits above its function. Namesakes are numbered down their file.
function keyed(items) {
  const byKey = new Map();
  for (const [key, namesakes] of Map.groupBy(items, (item) => (item.function ? `${item.path}:${item.function}` : item.path))) {
    for (const [index, item] of namesakes.sort((a, b) => a.line - b.line).entries()) {
      item.key = index ? `${key}:${index + 1}` : key;
      byKey.set(item.key, item);
    }
  }
  return byKey;
}

// Gives each item its `key` in addresses, its `home` on the map (a function's is its file), and its evidence.
function indexLists({ lists, notices, probe }) {
  const [noticesOf, gapsOf] = [evidenceFinder(notices), evidenceFinder(probe?.gaps ?? [])];
  for (const [index, list] of lists.entries()) {
    const ofFolders = list.noun === "folder";
    const parents = new Set(ofFolders ? list.items.flatMap(({ path }) => [...foldersAbove(path)]) : []);
    for (const [position, item] of list.items.entries()) {
      item.rank ??= position + 1;
      item.name = item.function ?? (isRoot(item) ? ROOT_NAME : fileName(item.path));
      item.home = item.function || parents.has(`${item.path}/`) ? `${item.path}/` : folderName(item.path);
      item.words = `${item.path}${ofFolders ? "/" : ""} ${item.name}`.toLowerCase().replaceAll("\\", "/");
      item.notices = noticesOf(item, list);
      item.gaps = gapsOf(item, list);
    }
    Object.assign(list, { byKey: keyed(list.items), id: index ? list.name.toLowerCase() : "", next: lists[index + 1] });
  }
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

function filtered(items, { q = "", hide = "", language = "" }) {
  const [terms, hidden] = [termsOf(q), hide.split(",")];
  return items.filter((item) => !hidden.includes(item.tone)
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
  const matches = same("q", "hide", "language") ? earlier.matches : filtered(list.items, address);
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
  return { address, list, matches, inside, listed, page, pages, rows, chosen, missing, linked };
}

// A link's own folder or filters may now hide its item. The item is what the link is for, so they are `lifted`.
function linkedView(lists, asked, earlier) {
  const view = viewOf(lists, asked, earlier);
  const { linked, address } = view;
  if (!linked || linked === view.chosen) return view;
  const hides = (name) => (name === "in" ? !linked.home.startsWith(address.in) : !filtered([linked], { [name]: address[name] }).length);
  const lifted = ["in", "q", "hide", "language"].filter(hides);
  const cleared = Object.fromEntries(lifted.map((name) => [name, ""]));
  return { ...viewOf(lists, { ...asked, ...cleared, page: "" }, earlier), lifted };
}
