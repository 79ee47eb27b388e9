// Items as a tree, a level at a time. Among functions, a file is a folder too.

const CHAIN_SHARE = 0.8;

const isFolder = (node) => "items" in node;
const totalArea = (items) => items.reduce((sum, item) => sum + item.area, 0);
const largestFirst = (nodes) => nodes.sort((a, b) => b.area - a.area);

// A chain such as src/main/java, with nothing else on the way, is one folder.
function sharedHome(items) {
  let path = items[0].home;
  for (const { home } of items) {
    while (!home.startsWith(path)) path = folderName(path.slice(0, -1));
  }
  return path;
}

function childrenOf({ path, items }) {
  const groups = Map.groupBy(items, ({ home }) => home.slice(0, home.indexOf("/", path.length) + 1));
  return largestFirst([...groups].flatMap(([subfolder, members]) => {
    if (!subfolder) return members;
    const home = sharedHome(members);
    return { path: home, name: home.slice(path.length, -1) || "/", items: members, area: totalArea(members) };
  }));
}

// A chain is nearly one folder if little else lies on the way. Its titles would fill the map, so its links are
// left out, and what lies beside them goes with its last.
function withoutChain(children) {
  const leader = (nodes) => isFolder(nodes[0]) && nodes[0].area > CHAIN_SHARE * totalArea(nodes) && nodes[0];
  const link = leader(children);
  const inner = link && childrenOf(link);
  if (!link || !leader(inner)) return children;
  const renamed = inner.map((node) => (isFolder(node) ? { ...node, name: `${link.name}/${node.name}` } : node));
  return withoutChain(largestFirst([...renamed, ...children.slice(1)]));
}

// The folders from the top down to a path. Each holds more than the next, so each step out shows more.
function trailTo(path, items) {
  const trail = [{ path: "", items }];
  for (const above of foldersAbove(path)) {
    const last = trail.at(-1);
    const inside = last.items.filter(({ home }) => home.startsWith(above));
    if (inside.length < last.items.length) trail.push({ path: above, items: inside });
    else if (last.path) last.path = above;
  }
  return trail.map(({ path }) => path);
}
