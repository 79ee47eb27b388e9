// Starts the page. Every action writes the address, and the page then shows what the address says.

function showFindings({ lists, typical }) {
  const [panel, sheet, search] = [byId("panel"), byId("sheet"), byId("search")];
  let view, typing;

  function go(changes, options = {}) {
    const next = viewOf(lists, { ...view.address, page: "", ...changes }, view);
    writeAddress(next.address, options);
    show(next);
  }

  function show(next) {
    const changed = !view || next.chosen !== view.chosen;
    [view, typing] = [next, false];
    showFilters(view);
    table.show(view);
    map.show(view);
    if (changed) {
      panel.replaceChildren(detailOf(view, { typical, onOpen }));
      panel.scrollTop = 0;
    }
    showSheet(changed);
  }

  // A narrow window has no room for the panel, so an item that the reader chose covers the page.
  function showSheet(changed) {
    if (!view.address.item || panel.checkVisibility()) return sheet.close();
    if (sheet.open && !changed) return;
    byId("sheet-body").replaceChildren(detailOf(view, { typical, onOpen }));
    if (!sheet.open) sheet.showModal();
    sheet.scrollTop = 0;
  }

  function closeSheet() {
    if (history.state?.openedSheet) history.back();
    else go({ item: "", page: view.page > 1 ? String(view.page) : "" }, { replace: true });
  }

  const onChoose = (item) => go({ item: item.key }, { state: { openedSheet: !panel.checkVisibility() } });

  function onOpen(list, item) {
    go({ ...BLANK_ADDRESS, list: list.id, in: item.home, item: item.key });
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
    go({ in: "", item: item?.key ?? "" });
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
  const map = createTreemap({ onChoose, onZoom });
  const table = createTable({
    onChoose,
    onSort: (sort) => go({ sort: sort === "Rank" ? "" : sort, item: "" }),
    onPage: (page) => go({ page: String(page), item: "" }),
  });
  const showFilters = createFilters(lists, {
    onFilter,
    onLeave,
    onList: (list) => go({ ...BLANK_ADDRESS, list: list.id, in: view.address.in, q: view.address.q }),
  });

  byId("close-sheet").addEventListener("click", closeSheet);
  sheet.addEventListener("cancel", closeSheet);
  addEventListener("resize", () => showSheet(false));
  addEventListener("popstate", () => show(viewOf(lists, readAddress(), view)));
  addEventListener("keydown", (event) => {
    if (sheet.open || event.isComposing) return;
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
