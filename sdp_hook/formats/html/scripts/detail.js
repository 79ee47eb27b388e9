// One file: its risk, its reasons, its waterfall and its functions.

const FIRST_FEATURES = 7;
const FIRST_FUNCTIONS = 8;

function fileFacts({ language, lines, complexity, change }) {
  const facts = [language, counted(lines, "line"), `complexity ${grouped(complexity)}`];
  if (change) facts.push(`${grouped(change.added)} added, ${grouped(change.removed)} removed`);
  if (change?.isNew) facts.push("new file");
  if (change?.renamedFrom) facts.push(`renamed from ${change.renamedFrom}`);
  return facts.join(" · ");
}

function fileHeading(file) {
  return element("header", {},
    element("div", {},
      element("h2", {}, folderLabel(file.path), fileName(file.path)),
      element("p", { class: "muted" }, fileFacts(file))),
    element("p", { class: `verdict ${file.level}` },
      element("strong", {}, file.percent), element("span", {}, levelMark(file.level), file.level)));
}

function reasonsSection({ change, place, reasons }) {
  if (change && !change.added && !change.removed) {
    return element("section", {}, "Adds and removes no code, apart from punctuation, layout and moved lines.");
  }
  const items = reasons.map(({ text, advice }) => element("li", {}, text, element("p", { class: "muted" }, advice)));
  return element("section", {},
    element("p", { class: "place" }, place),
    items.length && element("ul", { class: "reasons" }, ...items));
}

// A section that draws the first few of its items, and all of them on request.
function foldedSection({ title, caption, total, first, noun, draw }) {
  // The button takes as much room as the one item that it would hide.
  const folds = total > first + 1;
  let content = draw(folds ? first : total);
  const showAll = `Show all ${counted(total, noun)}`;
  const toggle = button({ class: "link", "aria-expanded": "false" }, () => {
    const expand = toggle.ariaExpanded === "false";
    const drawn = draw(expand ? total : first);
    content.replaceWith(drawn);
    content = drawn;
    toggle.ariaExpanded = String(expand);
    toggle.textContent = expand ? "Show fewer" : showAll;
  }, showAll);
  return element("section", {},
    element("div", { class: "section-head" }, element("h3", {}, title), folds && toggle),
    element("p", { class: "muted" }, caption),
    content);
}

function functionTable(functions) {
  const numberCell = (value) => element("td", { class: "number" }, grouped(value));
  const heading = (title) => element("th", { scope: "col", class: title === "Function" ? "" : "number" }, title);
  const body = element("tbody", {});
  for (const [index, [name, line, ...measures]] of functions.entries()) {
    body.append(element("tr", {},
      numberCell(index + 1),
      element("th", { scope: "row" }, element("code", {}, name), element("span", { class: "muted" }, ` line\u00a0${line}`)),
      ...measures.map(numberCell)));
  }
  const headings = ["Rank", "Function", "Lines", "Complexity", "Nesting"].map(heading);
  return element("table", { class: "functions" }, element("thead", {}, element("tr", {}, ...headings)), body);
}

function fileDetail(file, labels) {
  return element("article", {},
    fileHeading(file),
    reasonsSection(file),
    foldedSection({
      title: "How the risk adds up",
      caption: "Each bar is one feature's SHAP contribution.",
      total: labels.length,
      first: FIRST_FEATURES,
      noun: "feature",
      draw: (limit) => waterfall(file, labels, limit),
    }),
    file.functions.length && foldedSection({
      title: "Functions",
      caption: "Ranked by their own code, the most suspect first.",
      total: file.functions.length,
      first: FIRST_FUNCTIONS,
      noun: "function",
      draw: (limit) => functionTable(file.functions.slice(0, limit)),
    }));
}
