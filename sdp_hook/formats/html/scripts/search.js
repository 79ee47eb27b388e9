// What the words in the filter, or the name in a link, stand for. People paste places from editors and stack traces.

// A word is a part of a name, or a path in any spelling, perhaps with a line and a column after it.
function termOf(word) {
  const [, text, line] = word.toLowerCase().replaceAll("\\", "/").match(/^(?:\.\/)*(.*?)(?::(\d+)(?::\d+)?)?:?$/s);
  return { text, line: Number(line) };
}

const termsOf = (query) => query.split(/\s+/).filter(Boolean).map(termOf);

// The term may be an absolute path, which has more at its front than the item's.
const endsIn = ({ text }, path) => `/${text}`.endsWith(`/${path.toLowerCase()}`);
const isPathOf = (item, term) => endsIn(term, item.path) || endsIn(term, `${item.path}/`);
const isFolderOf = (item, term) => [...foldersAbove(item.path)].some((folder) => endsIn(term, folder));
const holdsLine = (item, { line }) => !line || !item.end || (item.line <= line && line <= item.end);

function matchesTerm(item, term) {
  const isAbsolute = /^(?:[a-z]:)?\//.test(term.text);
  return (item.words.includes(term.text) || (isAbsolute && (isPathOf(item, term) || isFolderOf(item, term)))) && holdsLine(item, term);
}

// A whole path beats a whole name, which beats a part of one. Of the functions around a line, the innermost wins.
function bestMatch(items, terms) {
  const exactness = (item, term) => {
    if (isPathOf(item, term)) return 1 + item.path.length;
    return Number(item.name.toLowerCase() === term.text);
  };
  const score = (item) => terms.reduce((sum, term) => sum + exactness(item, term), 0);
  const size = (item) => (item.end && terms.some(({ line }) => line) ? item.end - item.line : 0);
  return items.reduce((best, item) => ((score(item) - score(best) || size(best) - size(item)) > 0 ? item : best), items[0]);
}

// A link names an item by its key or, if somebody typed it, by its place. A function's name outranks its line.
function linkedItem(list, name) {
  if (list.byKey.has(name)) return list.byKey.get(name);
  const [, path, line, called] = name.match(/^(.*?):(\d+):(\D.*)$/s) ?? [];
  if (called) {
    const namesakes = list.items.filter((item) => item.path === path && item.function === called);
    return namesakes.sort((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line))[0];
  }
  const term = termOf(name);
  const isThere = (item) => item.path.toLowerCase() === term.text.replace(/\/$/, "") && holdsLine(item, term);
  return bestMatch(list.items.filter(isThere), [term]);
}
