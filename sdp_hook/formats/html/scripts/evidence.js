// Harm to past fixes, and a probe's gaps. Each stands at the top of the page, and again with its file and function.

const NOTICES_IN_FULL = 3;
const NOTICES = { first: 4, noun: "warning" };
const NOTICED_FILES = { first: 4, noun: "file" };
const GAPS = { first: 4, noun: "gap" };
const FIRST_PATCH_LINES = 30;

// A folder has what lies in its own files. A gap knows its function, and a notice only its line.
function evidenceFinder(facts) {
  const placed = facts.filter(({ path }) => path);
  const byFile = Map.groupBy(placed, ({ path }) => path);
  const byFolder = Map.groupBy(placed, ({ path }) => folderName(path).slice(0, -1) || ".");
  const isIn = (item, fact) => holdsLine(item, fact) && (fact.function === undefined || fact.function === item.function);
  return (item, { noun }) => {
    if (item.tone === "went") return [];
    const found = (noun === "folder" ? byFolder : byFile).get(item.path) ?? [];
    return item.function ? found.filter((fact) => isIn(item, fact)) : found;
  };
}

const flag = (text) => element("span", { class: "flag" }, text);
const gapsLabel = (gaps) => counted(gaps.length, "test gap");
const evidenceLabels = ({ notices, gaps }) => [...new Set(notices.map(({ label }) => label)), ...(gaps.length ? [gapsLabel(gaps)] : [])];
const flagsOf = (item) => evidenceLabels(item).flatMap((label) => [" ", flag(label)]);

function noticeLines({ lines }) {
  return lines.map(({ text, lead, code }) => (lead
    ? element("p", { class: "quoted" }, muted(lead), element("code", {}, code))
    : element("p", {}, ...sentence(text))));
}

function patchLine(line) {
  const kind = { "+": "added", "-": "removed" }[line[0]];
  return element("span", { class: /^(?:diff |@@|(?:---|\+\+\+) "?(?:[ab]|\/dev)\/)/.test(line) ? "muted" : kind ?? "" }, `${line}\n`);
}

// What is shown has its invisible characters spelled out. What is copied or saved is exactly what was run.
function patchOf({ patch, patchLines, path, line }) {
  return disclosure(["Patch"], () => {
    const draw = (limit) => {
      const pre = element("pre", { class: "patch" });
      for (const each of patchLines.slice(0, limit)) pre.append(patchLine(each));
      return pre;
    };
    const { content, toggle } = folded({ total: patchLines.length, first: FIRST_PATCH_LINES, noun: "line", draw });
    const name = path ? `${fileName(path)}-${line}.patch` : "change.patch";
    const save = element("a", { class: "link", download: name, href: URL.createObjectURL(new Blob([patch])) }, "Save");
    const copy = navigator.clipboard && button({ class: "link" }, async () => {
      copy.textContent = await navigator.clipboard.writeText(patch).then(() => "Copied", () => "Could not copy");
    }, "Copy");
    const hint = muted("The tests passed with this applied. To try it: ", element("code", {}, "git apply"));
    return [content, element("p", { class: "actions" }, toggle, copy, save, hint)];
  });
}

const gapLines = (gap) => [element("p", {}, ...sentence(gap.text)), gap.patch && patchOf(gap)];

// `linkTo` makes a label lead to the file or function at a place, if the page lists it.
function noticeEntry(notice, linkTo) {
  return [element("p", { class: "place" }, linkTo({ ...notice, path: notice.about }, notice.about)), ...noticeLines(notice)];
}

// Deleting one old file of tests can touch hundreds of fixes, so past a few they take one line for each file.
function noticesOfOneKind(notices, linkTo) {
  if (notices.length <= NOTICES_IN_FULL) return foldedList(notices, NOTICES, (notice) => noticeEntry(notice, linkTo));
  return foldedList([...Map.groupBy(notices, ({ about }) => about)], NOTICED_FILES, ([about, own]) => [disclosure(
    [element("code", {}, ...breakable(about)), " ", muted(counted(own.length, NOTICES.noun))],
    () => [foldedList(own, NOTICES, noticeLines)])]);
}

function showNotices(notices, linkTo) {
  byId("notices").hidden = !notices.length;
  for (const [title, own] of Map.groupBy(notices, (notice) => notice.title)) {
    byId("notices").append(element("section", {},
      element("h2", {}, title, " ", own.length > 1 && muted(counted(own.length, NOTICES.noun))),
      noticesOfOneKind(own, linkTo)));
  }
}

function showProbe({ notes, gaps }, linkTo) {
  const place = (gap) => element("p", { class: "place" }, linkTo(gap, gap.function ? `${gap.function} in ${gap.path}` : gap.path));
  byId("probe").hidden = false;
  byId("probe").classList.toggle("alarming", gaps.length > 0);
  byId("probe").append(element("section", {},
    gaps.length && element("h2", {}, `${counted(gaps.length, "gap")} in the tests`),
    gaps.length && foldedList(gaps, GAPS, (gap) => [gap.path && place(gap), ...gapLines(gap)]),
    ...notes.map((note) => element("p", { class: "note" }, note))));
}

function evidenceSections(item, { noun }) {
  const place = (name) => name && element("p", { class: "place" }, element("code", {}, name));
  const inFolder = ({ path }) => noun === "folder" && fileName(path);
  const section = (kind, title, entries, fold, draw) => entries.length
    && element("section", { class: `evidence ${kind}` }, element("h3", {}, title), foldedList(entries, fold, draw));
  return [
    section("notices", "Past fixes at stake", item.notices, NOTICES, noticeLines),
    section("gaps", "Gaps in the tests", item.gaps, GAPS, (gap) => [place(inFolder(gap) || (!item.function && gap.function)), ...gapLines(gap)]),
  ];
}
