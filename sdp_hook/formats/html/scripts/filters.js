// The choice of list, the filters, and word of what matches outside the folder or the list on show.

const NAMED_ELSEWHERE = 3;

function otherMatches(items, where, onLeave) {
  const links = items.slice(0, NAMED_ELSEWHERE).map((item) => button({ class: "link" }, () => onLeave(item), titleOf(item)));
  return items.length && element("p", {},
    `${grouped(items.length)} ${where}: `,
    ...links.flatMap((link, index) => [index && ", ", link]),
    items.length > links.length ? ", … " : ". ",
    button({ class: "link" }, () => onLeave(), element("b", {}, "Show all matches")));
}

// Each other list, with those of its items that the filter's words find there and not here.
function matchesInOtherLists(lists, { list, address: { q }, matches }) {
  if (!q.trim()) return [];
  const here = new Set(matches.map(titleOf));
  return lists.filter((other) => other !== list)
    .map((other) => [other, filtered(other.items, { q }).filter((item) => !here.has(titleOf(item)))]);
}

function elsewhere(lists, view, onLeave) {
  const { address, list, matches, inside } = view;
  const outside = address.q || !inside.length ? matches.filter(({ home }) => !home.startsWith(address.in)) : [];
  const more = inside.length ? "more " : "";
  return [
    otherMatches(outside, `${more}outside ${address.in.slice(0, -1)}`, (item) => onLeave(list, item)),
    ...matchesInOtherLists(lists, view).map(([other, items]) => otherMatches(items, `${more}in ${other.name}`, (item) => onLeave(other, item))),
  ].filter(Boolean);
}

function createFilters(lists, { onList, onFilter, onEnter, onLeave }) {
  const [search, tones, language] = [byId("search"), byId("tones"), byId("language")];
  let shownList;

  byId("lists").hidden = lists.length < 2;
  byId("lists").append(...lists.map((list) => button({}, () => onList(list), list.name)));
  byId("filters").addEventListener("input", () => onFilter({
    q: search.value,
    hide: [...tones.querySelectorAll("input:not(:checked)")].map(({ value }) => value).join(),
    language: language.value,
  }));

  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();  // or the key would go on to press the sheet's Close button
    onEnter();
  });

  function drawChoices(list) {
    tones.replaceChildren(...list.tones.map((tone) => element("label", {}, element("input", { type: "checkbox", value: tone }), tone)));
    const languages = [...new Set(list.items.map((item) => item.language))].sort();
    language.replaceChildren(new Option("All languages", ""), ...languages.map((name) => new Option(name)));
    language.hidden = languages.length < 2;
    for (const [index, each] of lists.entries()) byId("lists").children[index].ariaPressed = each === list;
  }

  return (view) => {
    const { list, address } = view;
    if (list !== shownList) drawChoices(shownList = list);
    if (search.value !== address.q) search.value = address.q;
    language.value = address.language;
    for (const box of tones.querySelectorAll("input")) box.checked = !address.hide.split(",").includes(box.value);
    byId("elsewhere").replaceChildren(...elsewhere(lists, view, onLeave));
  };
}
