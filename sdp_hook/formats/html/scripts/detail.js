// The chosen item: where to read, what is known of it, why the model gave its risk, and what it holds.

const FIRST_FEATURES = 7;
const FIRST_ROWS = 8;

function itemHeading(item, { unit }) {
  const place = pathLabel(item.function ? placeOf(item) : folderName(item.path));
  return element("header", {},
    element("div", {}, element("h2", {}, place, ...nameLabel(item)), element("p", { class: "muted" }, item.about)),
    element("p", { class: `badge ${unit ? "low" : item.tone}` },
      element("strong", {}, item.shown), element("span", {}, !unit && toneMark(item.tone), unit ?? item.tone)));
}

// An entry is a sentence, or a sentence and then some lesser ones about it.
function listEntry(entry) {
  const [line, ...lesser] = [entry].flat();
  return element("li", {}, ...sentence(line), ...lesser.map((each) => element("p", { class: "muted" }, ...sentence(each))));
}

function listSection(kind, title, entries, { tag = "ul", foot } = {}) {
  return entries?.length && element("section", { class: kind }, element("h3", {}, title), element(tag, {}, ...entries.map(listEntry)), foot);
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
    caption && element("p", { class: "muted" }, caption),
    content);
}

function smallTable(kind, headings, rows) {
  const cell = (tag, content, index) => element(tag, { class: index && !Array.isArray(content) ? "number" : "" },
    ...(Array.isArray(content) ? content : [typeof content === "number" ? grouped(content) : content]));
  const body = element("tbody", {});
  for (const row of rows) body.append(element("tr", {}, ...row.map((content, index) => cell(index ? "td" : "th", content, index))));
  const head = element("tr", {}, ...headings.map((title, index) => cell("th", Array.isArray(rows[0][index]) ? [title] : title, index)));
  return styled(element("table", { class: `small-table ${kind}` }, element("thead", {}, head), body), { "--figures": headings.length - 2 });
}

function functionsSection({ functions }, { functionMeaning }) {
  const row = ([order, name, line, changed, level, risk, ...figures]) => [
    [
      order && element("span", { class: "order" }, String(order)),
      element("code", {}, name), muted(` line\u00a0${line} `),
      changed && element("span", { class: "changed" }, "changed"),
    ],
    rating(level, risk),
    ...figures,
  ];
  const headings = () => ["Function", "Risk", "Lines", "Complexity", "Covered"].slice(0, row(functions[0]).length);
  return functions?.length && foldedSection({
    title: "Functions",
    caption: functionMeaning,
    total: functions.length,
    first: FIRST_ROWS,
    noun: "function",
    draw: (limit) => smallTable("functions", headings(), functions.slice(0, limit).map(row)),
  });
}

function filesSection(folder, list, onOpen) {
  const path = isRoot(folder) ? "" : `${folder.path}/`;
  const files = list.items.filter(({ home }) => home === path);
  const row = (file) => [
    [button({ class: "link" }, () => onOpen(list, file), file.name)],
    rating(file.tone, file.shown),
    ...file.cells.slice(1).map(cellText),
  ];
  return files.length && foldedSection({
    title: "Its own files",
    total: files.length,
    first: 2 * FIRST_ROWS,
    noun: "file",
    draw: (limit) => smallTable("own-files", ["File", ...list.columns], files.slice(0, limit).map(row)),
  });
}

function sectionsOf(item, list, context) {
  // A movement is followed by its causes, and then by what moved, as it stands now.
  if (list.next?.noun === list.noun) {
    const now = item.tone !== "went" && list.next.byKey.get(item.key);
    const standing = now ? sectionsOf(now, list.next, { ...context, whyTitle: "Why it stands where it does" }) : [];
    return [listSection("causes", "Why it moved", item.why), ...standing];
  }
  if (list.noun === "folder") return [list.next && filesSection(item, list.next, context.onOpen)];
  if (!item.contributions) return [element("section", { class: "muted" }, list.unexplained)];
  const next = item.next && element("p", { class: "next" }, ...sentence(item.next));
  return [
    item.aside && element("section", {}, item.aside),
    listSection("places", item.leadIn, item.places, { tag: "ol", foot: next }),
    listSection("fixes", "History", item.fixes),
    listSection("tests", "Tests", item.tests),
    listSection("reasons", context.whyTitle ?? "Why", item.reasons, { foot: list.howLinesCount && element("p", { class: "muted" }, list.howLinesCount) }),
    functionsSection(item, list),
    foldedSection({
      title: "How the risk adds up",
      caption: "Each bar is one feature's SHAP contribution.",
      total: list.labels.length,
      first: FIRST_FEATURES,
      noun: "feature",
      draw: (limit) => waterfall(item, list.labels, limit),
    }),
  ];
}

function missingSection(name, { list }, { skipped }) {
  const reason = skipped.find(({ paths }) => paths.includes(name))?.reason;
  const why = reason ? `was not judged: ${reason}.` : `is not in this report. ${list.note ?? ""}`;
  return element("section", { class: "missing" }, element("code", {}, name), ` ${why}`.trimEnd());
}

function detailOf(view, context) {
  const { chosen, list, missing } = view;
  if (missing) return missingSection(missing, view, context);
  return chosen
    ? element("article", {}, itemHeading(chosen, list), ...sectionsOf(chosen, list, context))
    : element("section", { class: "muted" }, `No ${list.noun} here matches the filter.`);
}
