// The choice of list, the filters, and word of what matches outside the folder on show.

const NAMED_ELSEWHERE = 3;

function elsewhere({ address, matches, inside }, onLeave) {
  const others = address.q || !inside.length ? matches.filter(({ home }) => !home.startsWith(address.in)) : [];
  if (!others.length) return [];
  const links = others.slice(0, NAMED_ELSEWHERE).map((item) => button({ class: "link" }, () => onLeave(item), titleOf(item)));
  return [
    `${grouped(others.length)} ${inside.length ? "more " : ""}outside ${address.in.slice(0, -1)}: `,
    ...links.flatMap((link, index) => [index ? ", " : "", link]),
    others.length > links.length ? ", … " : ". ",
    button({ class: "link" }, () => onLeave(), element("b", {}, "Show all matches")),
  ];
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
    byId("elsewhere").replaceChildren(...elsewhere(view, onLeave));
  };
}
