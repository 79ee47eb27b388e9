// Starts the page. Every action writes the address, and the page then shows what the address says.

function showFindings({ lists, skipped }) {
  const [panel, search] = [byId("panel"), byId("search")];
  let view, typing;

  function go(changes, options = {}) {
    const item = view.missing ? "" : view.address.item;
    const next = viewOf(lists, { ...view.address, page: "", item, ...changes }, view);
    writeAddress(next.address, options);
    show(next);
  }

  function show(next) {
    const changed = !view || next.chosen !== view.chosen || next.missing !== view.missing;
    [view, typing] = [next, false];
    showFilters(view);
    table.show(view);
    map.show(view);
    if (changed) {
      panel.replaceChildren(detailOf(view, { skipped, onOpen }));
      panel.scrollTop = 0;
    }
    showSheet(changed);
  }

  function showSheet(changed) {
    if (!view.address.item || panel.checkVisibility()) return sheet.close();
    if (changed || !sheet.isOpen()) sheet.show(detailOf(view, { skipped, onOpen }));
  }

  function closeSheet() {
    if (history.state?.openedSheet) history.back();
    else go({ item: "", page: view.page > 1 ? String(view.page) : "" }, { replace: true });
  }

  // Closing the sheet then goes back to wherever the item was chosen, which may be its folder's own sheet.
  const choose = (changes) => go(changes, { state: { openedSheet: !panel.checkVisibility() } });
  const onChoose = (item) => choose({ item: item.key });

  function onEnter() {
    const match = view.address.q.trim() && bestMatch(view.listed.length ? view.listed : view.matches, termsOf(view.address.q));
    if (match) choose({ item: match.key, in: view.listed.length ? view.address.in : "" });
  }

  function onOpen(list, item) {
    choose({ ...BLANK_ADDRESS, list: list.id, in: item.home, item: item.key });
    panel.focus();
  }

  // Zooming removes whatever had the focus. On the way out, it goes to the folder just left.
  function onZoom(path) {
    const left = view.address.in;
    go({ in: path });
    map.focus(left.length > path.length ? (node) => isFolder(node) && left.startsWith(node.path) : undefined);
  }

  function onFilter(filters) {
    // All the letters of a word are one step for Back.
    const isTyped = filters.q !== view.address.q;
    go(filters, { replace: isTyped && typing });
    typing = isTyped;
    const { top } = byId("items").getBoundingClientRect();
    if (top > innerHeight * 0.8) byId("filters").scrollIntoView();
  }

  function onLeave(item) {
    choose({ in: "", item: item?.key ?? "" });
    table.focus();
  }

  // Out of the filter's text, else the folder, else the other filters; and at the top, back to the map.
  function stepOut(from) {
    const { q, hide, language, in: path } = view.address;
    const isFiltered = q || hide || language;
    const staysInTable = (path || isFiltered) && byId("table-card").contains(from);
    if (from === search && q) return go({ q: "" });
    if (path) onZoom(trailTo(path, view.list.items).at(-2) ?? "");
    else if (isFiltered) go({ q: "", hide: "", language: "" });
    if (staysInTable) table.focus();
    else if (!path) map.focus();
  }

  byId("findings").hidden = false;
  lists.forEach(indexed);
  const sheet = createSheet({ onClose: closeSheet });
  const map = createTreemap({ onChoose, onZoom });
  const table = createTable({
    onChoose,
    // A new order is read from its start, wherever the chosen item now lies.
    onSort: (sort) => go({ sort: sort === "Rank" ? "" : sort, page: view.address.item && view.pages > 1 ? "1" : "" }),
    onPage: (page) => go({ page: String(page) }),
  });
  const showFilters = createFilters(lists, {
    onFilter,
    onEnter,
    onLeave,
    onList: (list) => go({ ...BLANK_ADDRESS, list: list.id, in: view.address.in, q: view.address.q }),
  });

  addEventListener("resize", () => showSheet(false));
  addEventListener("popstate", () => show(viewOf(lists, readAddress(), view)));
  addEventListener("keydown", (event) => {
    if (sheet.isOpen() || event.isComposing) return;
    if (event.key === "Escape") stepOut(event.target);
    else if (event.key === "/" && event.target !== search) search.focus();
    else return;
    event.preventDefault();
  });
  show(viewOf(lists, readAddress()));
}

const report = JSON.parse(byId("report").textContent);
showSummary(report);
if (report.lists.length) showFindings(report);
