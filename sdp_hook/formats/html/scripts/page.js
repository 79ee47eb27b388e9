// Starts the page. Every action writes the address, and the page then shows what the address says.

// Returns a function that shows an item, from wherever the page then stands.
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
    const changed = !view || next.chosen !== view.chosen || next.missing !== view.missing || next.lifted !== view.lifted;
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
    if (changed || !sheet.isOpen()) sheet.show(detailOf(view, { skipped, onOpen, total: table.totalToChosen() }));
  }

  function closeSheet() {
    if (history.state?.openedSheet) history.back();
    else go({ item: "", page: view.page > 1 ? String(view.page) : "" }, { replace: true });
  }

  // Closing the sheet then goes back to wherever the item was chosen, which may be its folder's own sheet.
  const choose = (changes) => go(changes, { state: { openedSheet: !panel.checkVisibility() } });
  const onChoose = (item) => choose({ item: item.key });

  // The nearest matches win: those in the folder on show, then in its list, then in another.
  function onEnter() {
    const terms = termsOf(view.address.q);
    if (!terms.length) return;
    if (view.listed.length) return onChoose(bestMatch(view.listed, terms));
    const [list, items] = [[view.list, view.matches], ...matchesInOtherLists(lists, view)].find(([, found]) => found.length) ?? [];
    if (list) leaveFor(list, bestMatch(items, terms));
  }

  // Another list has its own tones and columns, so only the filter's words go along to it.
  function leaveFor(list, item) {
    const kept = list === view.list ? {} : { ...BLANK_ADDRESS, list: list.id, q: view.address.q };
    choose({ ...kept, in: "", item: item?.key ?? "" });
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

  function onLeave(list, item) {
    leaveFor(list, item);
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
  addEventListener("popstate", () => show(linkedView(lists, readAddress(), view)));
  addEventListener("keydown", (event) => {
    if (sheet.isOpen() || event.isComposing) return;
    if (event.key === "Escape") stepOut(event.target);
    else if (event.key === "/" && event.target !== search) search.focus();
    else return;
    event.preventDefault();
  });
  show(linkedView(lists, readAddress()));

  return (list, item) => {
    choose({ ...BLANK_ADDRESS, list: list.id, item: item.key });
    if (sheet.isOpen()) return;
    byId("findings").scrollIntoView();
    panel.focus({ preventScroll: true });
  };
}

function showPage(report) {
  showSummary(report);
  indexLists(report);
  const showItem = report.lists.length && showFindings(report);
  const list = report.lists.at(-1);

  function linkTo({ path, line }, label) {
    const name = element("code", {}, ...breakable(label));
    const item = list && bestMatch(list.items.filter((each) => each.path === path && holdsLine(each, { line })), [{ text: "", line }]);
    return item ? button({ class: "link" }, () => showItem(list, item), name) : name;
  }

  showNotices(report.notices, linkTo);
  if (report.probe) showProbe(report.probe, linkTo);
  ignoreSecondClicks();
}

showPage(JSON.parse(byId("report").textContent));
