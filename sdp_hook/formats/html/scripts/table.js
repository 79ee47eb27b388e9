// The table of files. It sorts all that match, and draws them a batch at a time.

const FIRST_ROWS = 25;
const MORE_ROWS = 100;
const ASCENDING = 1;
const DESCENDING = -1;

const compareText = new Intl.Collator("en", { numeric: true }).compare;

function numberColumn(title, value, { kind = "", sign = "", first = DESCENDING } = {}) {
  const cell = (file) => [(value(file) ? sign : "") + grouped(value(file))];
  return { title, kind: `number ${kind}`, first, cell, compare: (a, b) => value(a) - value(b) };
}

function pathCell({ path }) {
  return [element("button", { type: "button", tabindex: -1 }, folderLabel(path), element("b", {}, fileName(path)))];
}

function riskCell({ level, percent }) {
  return [levelMark(level), element("b", {}, percent), " ", element("span", { class: "muted" }, level)];
}

function columnsFor({ files, isChange }) {
  const ranks = new Map(files.map((file, index) => [file, index + 1]));
  const sizes = isChange
    ? [
      numberColumn("Added", (file) => file.change.added, { sign: "+" }),
      numberColumn("Removed", (file) => file.change.removed, { sign: "−", kind: "optional" }),
    ]
    : [numberColumn("Lines", (file) => file.lines)];
  return [
    numberColumn("Rank", (file) => ranks.get(file), { kind: "rank optional", first: ASCENDING }),
    { title: "File", kind: "path", first: ASCENDING, cell: pathCell, compare: (a, b) => compareText(a.path, b.path) },
    { title: "Risk", kind: "risk", first: DESCENDING, cell: riskCell, compare: (a, b) => a.risk - b.risk },
    ...sizes,
    numberColumn("Complexity", (file) => file.complexity, { kind: "optional" }),
  ];
}

function createTable(report, { onChoose }) {
  const { tHead: head, tBodies: [body] } = byId("files");
  const more = byId("more-files");
  const columns = columnsFor(report);
  let order = { column: columns[0], direction: ASCENDING };
  let listed = [];
  let view;

  function row(file) {
    const cells = columns.map((column) => element("td", { class: column.kind }, ...column.cell(file)));
    return element("tr", {}, ...cells);
  }

  function markChosen() {
    for (const [index, tr] of [...body.rows].entries()) tr.ariaCurrent = listed[index] === view.chosen ? "true" : null;
  }

  function extend(count) {
    body.append(...listed.slice(body.rows.length, body.rows.length + count).map(row));
    const left = listed.length - body.rows.length;
    more.hidden = !left;
    more.textContent = left > MORE_ROWS ? `Show ${MORE_ROWS} more of ${grouped(left)}` : `Show ${left} more`;
    markChosen();
  }

  function draw() {
    const { column, direction } = order;
    listed = view.folder.files.filter(view.matches).sort((a, b) => direction * column.compare(a, b));
    body.replaceChildren();
    extend(FIRST_ROWS);
    body.querySelector("button")?.setAttribute("tabindex", 0);
    for (const [index, th] of [...head.rows[0].cells].entries()) {
      th.ariaSort = columns[index] === column ? (direction === ASCENDING ? "ascending" : "descending") : null;
    }
    const total = counted(report.files.length, "file");
    byId("matches").textContent = listed.length < report.files.length ? `${grouped(listed.length)} of ${total}` : total;
  }

  function sortBy(column) {
    order = { column, direction: column === order.column ? -order.direction : column.first };
    draw();
  }

  head.append(element("tr", {}, ...columns.map((column) =>
    element("th", { scope: "col", class: column.kind }, button({}, () => sortBy(column), column.title)))));
  moveWithArrows(body);
  body.addEventListener("click", ({ target }) => {
    const tr = target.closest("tr");
    if (tr) onChoose(listed[tr.sectionRowIndex]);
  });
  more.addEventListener("click", () => {
    const firstNew = body.rows.length;
    extend(MORE_ROWS);
    body.rows[firstNew].querySelector("button").focus();
  });

  return (next) => {
    const sameFiles = next.folder === view?.folder && next.matches === view.matches;
    view = next;
    if (sameFiles) markChosen();
    else draw();
  };
}
