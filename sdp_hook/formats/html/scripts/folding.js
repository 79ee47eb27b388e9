// Long lists show their first few entries, and the rest on request. None scrolls inside a box of its own.

// `draw` is told how many entries to show. There is no `toggle` if they all fit.
function folded({ total, first, noun, draw }) {
  // The button takes as much room as the one entry that it would hide.
  if (total <= first + 1) return { content: draw(total) };
  let content = draw(first);
  const showAll = `Show all ${counted(total, noun)}`;
  const toggle = button({ class: "link", "aria-expanded": "false" }, () => {
    const expand = toggle.ariaExpanded === "false";
    const drawn = draw(expand ? total : first);
    content.replaceWith(drawn);
    content = drawn;
    toggle.ariaExpanded = String(expand);
    toggle.textContent = expand ? "Show fewer" : showAll;
    toggle.scrollIntoView({ block: "nearest" });
  }, showAll);
  return { content, toggle };
}

function foldedSection({ title, caption, ...fold }) {
  const { content, toggle } = folded(fold);
  return element("section", {},
    element("div", { class: "section-head" }, element("h3", {}, title), toggle),
    caption && element("p", { class: "muted" }, caption),
    content);
}

function foldedList(entries, { first, noun }, drawEntry) {
  const draw = (limit) => element("ul", {}, ...entries.slice(0, limit).map((entry) => element("li", {}, ...drawEntry(entry))));
  const { content, toggle } = folded({ total: entries.length, first, noun, draw });
  return element("div", { class: "entries" }, content, toggle);
}

// What it holds is drawn when it is first opened.
function disclosure(summary, drawBody) {
  const details = element("details", {}, element("summary", {}, ...summary));
  details.firstChild.addEventListener("click", () => details.append(...drawBody().filter(Boolean)), { once: true });
  return details;
}
