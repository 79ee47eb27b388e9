// The table. Choosing an item turns it to the page of rows that holds the item.

function itemLabel(item) {
  const name = element("b", {}, ...nameLabel(item));
  if (!item.function) return [pathLabel(folderName(item.path)), name, ...flagsOf(item)];
  return [name, ...flagsOf(item), " ", element("span", { class: "muted where" }, ...breakable(placeOf(item)))];
}

function writtenLabel({ written, writtenPlace }) {
  return written && element("p", { class: "muted written" }, ...sentence(writtenPlace ? `${writtenPlace}: ${written}` : written));
}

// Figures sort largest first. The running total follows the order, so it cannot set one.
function columnsOf({ noun, columns, tonedColumn, whole }, totalAt) {
  const figures = columns.map((title, index) => ({
    title,
    kind: title === tonedColumn ? "rating" : "number",
    descending: true,
    cell: ({ tone, cells }) => (title === tonedColumn ? rating(tone, cellText(cells[index])) : [cellText(cells[index])]),
  }));
  return [
    { title: "Rank", kind: "number rank", cell: ({ rank }) => [grouped(rank)] },
    {
      title: capitalised(noun),
      kind: "path",
      cell: (item) => [element("button", { type: "button", tabindex: -1 }, ...itemLabel(item)), writtenLabel(item)],
    },
    ...figures,
    ...(whole ? [{ title: "So far", kind: "number so-far", isFixed: true, cell: (_, row) => soFar(totalAt(row)) }] : []),
  ];
}

function createTable({ onChoose, onSort, onPage }) {
  const { tHead: head, tBodies: [body] } = byId("items");
  let view, columns, totals;

  const sort = () => view.address.sort || "Rank";

  function sortBy({ title, descending }) {
    const [first, second] = descending ? [`-${title}`, title] : [title, `-${title}`];
    onSort(sort() === first ? second : first);
  }

  function drawHead() {
    columns = columnsOf(view.list, (row) => totals[(view.page - 1) * PAGE_ROWS + row]);
    styled(byId("items"), { "--figures": view.list.columns.length });
    head.replaceChildren(element("tr", {}, ...columns.map((column) => element("th", { scope: "col", class: column.kind },
      column.isFixed ? column.title : button({ tabindex: column.kind === "path" ? 0 : -1 }, () => sortBy(column), column.title)))));
  }

  function drawOrder() {
    const { order, note = "" } = view.list;
    const isSorted = columns.some(({ title }) => [title, `-${title}`].includes(view.address.sort));
    const restore = button({ class: "link" }, () => {
      onSort("Rank");
      focus();
    }, `Rank by ${order} again`);
    byId("order").replaceChildren(...(isSorted ? [restore, "."] : [`Ranked by ${order}.`]), note && ` ${note}`);
  }

  // Down to the row that the reader chose, if this page has it, and else to the end of the page.
  function drawTotal() {
    const { address, rows, chosen } = view;
    const isChosen = address.item && rows.includes(chosen);
    const said = totals ? totalSentence(view, totals, isChosen ? chosen : rows.at(-1)) : "";
    byId("total").textContent = said && isChosen ? `${said} That is down to ${chosen.name}.` : said;
  }

  function drawRows() {
    const { list, listed, rows, page, pages } = view;
    body.replaceChildren(...rows.map((item, row) =>
      element("tr", {}, ...columns.map(({ kind, cell }) => element("td", { class: kind }, ...cell(item, row))))));
    const total = counted(list.items.length, list.noun);
    byId("matches").textContent = listed.length < list.items.length ? `${grouped(listed.length)} of ${total}` : total;
    const before = (page - 1) * PAGE_ROWS;
    byId("rows").textContent = `${grouped(before + 1)} to ${grouped(before + rows.length)}`;
    byId("pager").hidden = pages < 2;
    [byId("previous").disabled, byId("next").disabled] = [page === 1, page === pages];
  }

  const focus = () => body.querySelector("[tabindex='0']")?.focus();

  moveWithArrows(head);
  moveWithArrows(body);
  body.addEventListener("click", ({ target }) => {
    const tr = target.closest("tr");
    if (tr) onChoose(view.rows[tr.sectionRowIndex]);
  });
  for (const [id, step] of [["previous", -1], ["next", 1]]) {
    byId(id).addEventListener("click", () => {
      onPage(view.page + step);
      byId("table-card").scrollIntoView();
      focus();
    });
  }

  function show(next) {
    const earlier = view;
    view = next;
    if (view.list !== earlier?.list) drawHead();
    if (view.listed !== earlier?.listed) totals = view.list.whole && runningTotals(view.listed);
    drawOrder();
    drawTotal();
    if (view.listed !== earlier?.listed || view.page !== earlier.page) drawRows();
    for (const [index, { title }] of columns.entries()) {
      head.rows[0].cells[index].ariaSort = { [title]: "ascending", [`-${title}`]: "descending" }[sort()] ?? null;
    }
    for (const [index, item] of view.rows.entries()) body.rows[index].ariaCurrent = item === view.chosen ? "true" : null;
    makeTabStop(body, body.querySelector("[aria-current] button") ?? body.querySelector("button"));
  }

  const totalToChosen = () => (totals ? totalSentence(view, totals, view.chosen) : "");

  return { show, focus, totalToChosen };
}
