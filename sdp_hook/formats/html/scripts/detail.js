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

function smallTable(kind, headings, rows) {
  const cell = (tag, content, index) => element(tag, { class: index && !Array.isArray(content) ? "number" : "" },
    ...(Array.isArray(content) ? content : [typeof content === "number" ? grouped(content) : content]));
  const body = element("tbody", {});
  for (const row of rows) body.append(element("tr", {}, ...row.map((content, index) => cell(index ? "td" : "th", content, index))));
  const head = element("tr", {}, ...headings.map((title, index) => cell("th", Array.isArray(rows[0][index]) ? [title] : title, index)));
  return styled(element("table", { class: `small-table ${kind}` }, element("thead", {}, head), body), { "--figures": headings.length - 2 });
}

function functionsSection({ functions, gaps }, { functionMeaning }) {
  // Of several functions with one name, a gap lies in the last to start above it.
  const startOf = (gap) => Math.max(...functions.filter(([, name, line]) => name === gap.function && line <= gap.line).map(([, , line]) => line));
  function gapsFlag(name, line) {
    const own = gaps.filter((gap) => gap.function === name && startOf(gap) === line);
    return own.length ? [" ", flag(gapsLabel(own))] : [];
  }
  const row = ([order, name, line, changed, level, risk, ...figures]) => [
    [
      order && element("span", { class: "order" }, String(order)),
      element("code", {}, name), muted(` line\u00a0${line} `),
      changed && element("span", { class: "changed" }, "changed"),
      ...gapsFlag(name, line),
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
    [button({ class: "link" }, () => onOpen(list, file), file.name), ...flagsOf(file)],
    rating(file.tone, file.shown),
    ...file.cells.slice(1).map(cellText),
  ];
  return foldedSection({
    title: "Its own files",
    caption: files.length < folder.files && `${counted(folder.files - files.length, "more file")} not shown (--top N).`,
    total: files.length,
    first: 2 * FIRST_ROWS,
    noun: "file",
    draw: (limit) => limit && smallTable("own-files", ["File", ...list.columns], files.slice(0, limit).map(row)),
  });
}

function sectionsOf(item, list, context) {
  // A movement is followed by its causes, and then by what moved, as it stands now.
  if (list.next?.noun === list.noun) {
    const now = item.tone !== "went" && list.next.items.find((each) => titleOf(each) === titleOf(item));
    const standing = now ? sectionsOf(now, list.next, { ...context, whyTitle: "Why it stands where it does" }) : [];
    return [listSection("causes", "Why it moved", item.why), ...standing];
  }
  if (list.noun === "folder") return [list.next && filesSection(item, list.next, context.onOpen)];
  const written = item.function && item.written && element("section", {}, ...sentence(item.written));
  if (!item.contributions) return [written, element("section", { class: "muted" }, list.unexplained)];
  const next = item.next && element("p", { class: "next" }, ...sentence(item.next));
  const places = item.places?.map((place, index) => (item.written && !index ? [place, item.written] : place));
  return [
    written,
    item.aside && element("section", {}, item.aside),
    listSection("places", item.leadIn, places, { tag: "ol", foot: next }),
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

const LIFTED = { in: "folder", q: "filter", hide: "choice of what to show", language: "language" };

function liftedSection(lifted, { noun }) {
  const names = new Intl.ListFormat("en").format(lifted.map((name) => LIFTED[name]));
  return element("p", { class: "lifted", role: "status" }, `To show this ${noun}, the page has dropped the link's ${names}.`);
}

function detailOf(view, context) {
  const { chosen, list, missing, lifted } = view;
  if (missing) return missingSection(missing, view, context);
  return chosen
    ? element("article", {}, lifted && liftedSection(lifted, list), itemHeading(chosen, list),
      context.total && element("section", { class: "total muted" }, context.total),
      ...evidenceSections(chosen, list), ...sectionsOf(chosen, list, context))
    : element("section", { class: "muted" }, `No ${list.noun} here matches the filter.`);
}
