// What holds for the whole report: its heading, the count at each level, its notes and the skipped files.

const SKIPPED_SHOWN_AT_ONCE = 10;

function levelCard({ level, count, fixRate }) {
  return element("li", { class: "card" },
    element("span", {}, levelMark(level), level),
    element("strong", {}, grouped(count)),
    fixRate && element("span", { class: "muted" }, `In the model's data, ${fixRate} got a fix`));
}

function skippedGroup({ reason, byRule, paths }) {
  const group = element("details", {},
    element("summary", {}, reason, " ", element("span", { class: "muted" }, counted(paths.length, "file"))),
    element("pre", {}, paths.join("\n")));
  group.open = !byRule && paths.length <= SKIPPED_SHOWN_AT_ONCE;
  return group;
}

function showSummary({ isChange, facts, levels, notes, files, skipped }) {
  const title = isChange ? "Defect risk of this change" : "Defect risk by file";
  const event = isChange ? "rewrites the change" : "touches the file";
  document.title = `${title} · sdp-scan`;
  byId("title").textContent = title;
  byId("facts").textContent = ["sdp-scan", ...facts].join(" · ");
  byId("meaning").textContent = files.length
    ? `A percentage is the chance that a bug fix ${event} within a year.`
    : `No ${isChange ? "changed files" : "files"} to judge.`;
  if (files.length) byId("levels").append(...levels.map(levelCard));
  byId("notes").append(...notes.map((note) => element("li", {}, note)));
  byId("skipped").hidden = !skipped.length;
  for (const group of skipped) byId("skipped").append(skippedGroup(group));
}
