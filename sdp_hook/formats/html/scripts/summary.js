// What holds for the whole report: its heading, the count at each level, its notes, the tests to run and the skipped files.

const SKIPPED_SHOWN_AT_ONCE = 10;
const TESTS_SHOWN_AT_ONCE = 3;
const TEST_FILES = { first: 5, noun: "file" };
const CASES = { first: 2, noun: "case" };

function levelCard({ level, count, range, fixRate }) {
  return element("li", { class: "card" },
    element("span", {}, element("strong", {}, grouped(count)), toneMark(level), level, range && muted(` ${range}`)),
    fixRate && element("small", { class: "muted" }, `In the model's tests, ${fixRate} got a fix`));
}

function skippedGroup({ reason, expected, paths }) {
  const group = element("details", {},
    element("summary", {}, reason, " ", muted(counted(paths.length, "file"))),
    element("pre", {}, paths.join("\n")));
  group.open = !expected && paths.length <= SKIPPED_SHOWN_AT_ONCE;
  return group;
}

function testToRun({ path, why, cases }) {
  return [
    element("p", { class: "place" }, element("code", {}, ...breakable(path)), muted(`: ${why}`)),
    cases.length && element("div", { class: "cases" }, foldedList(cases, CASES, (name) => [element("code", {}, name)])),
  ];
}

function showSummary({ repository, title, facts, headline: [first, ...rest], levels, remarks, otherMoves, testsToRun, skipped }) {
  const heading = repository ? `${repository}: ${title[0].toLowerCase()}${title.slice(1)}` : title;
  document.title = `${heading} · sdp-scan`;
  byId("title").textContent = heading;
  byId("facts").textContent = ["sdp-scan", ...facts].join(" · ");
  byId("headline").append(rest.length ? element("strong", {}, first) : first, ["", ...rest].join(" "));
  byId("levels").append(...levels.map(levelCard));
  for (const [id, lines] of Object.entries({ remarks, "other-moves": otherMoves })) {
    byId(id).append(...lines.map((line) => element("li", {}, ...sentence(line))));
  }
  byId("to-run").hidden = !testsToRun.length;
  byId("to-run").open = testsToRun.length <= TESTS_SHOWN_AT_ONCE;
  byId("to-run").querySelector("span").append(counted(testsToRun.length, "file"));
  byId("to-run").append(foldedList(testsToRun, TEST_FILES, testToRun));
  byId("skipped").hidden = !skipped.length;
  for (const group of skipped) byId("skipped").append(skippedGroup(group));
}
