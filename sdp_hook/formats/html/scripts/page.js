// Starts the page, and keeps the map, the table and the chosen file in step.

function watchFilters({ files, levels }, onChange) {
  const [search, language] = [byId("search"), byId("language")];
  const boxes = new Map(levels.map(({ level }) => [level, element("input", { type: "checkbox", checked: "" })]));
  byId("level-filters").append(...[...boxes].map(([level, box]) => element("label", {}, box, level)));
  const languages = [...new Set(files.map((file) => file.language))].sort();
  language.append(...languages.map((name) => new Option(name)));
  language.hidden = languages.length < 2;

  search.parentElement.addEventListener("input", () => {
    const words = search.value.toLowerCase().split(/\s+/);
    onChange((file) => boxes.get(file.level).checked
      && (!language.value || file.language === language.value)
      && words.every((word) => file.path.toLowerCase().includes(word)));
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.focus();
  });
}

function showFindings(report) {
  const [panel, sheet] = [byId("panel"), byId("sheet")];
  let view = { folder: folderOf(report.files, null), matches: () => true, chosen: report.files[0] };

  function update(changes) {
    view = { ...view, ...changes };
    showMap(view);
    showTable(view);
  }

  function onChoose(file) {
    update({ chosen: file });
    panel.replaceChildren(fileDetail(file, report.labels));
    panel.scrollTop = 0;
    // A narrow window has no room for the panel.
    if (!panel.checkVisibility()) {
      byId("sheet-body").replaceChildren(fileDetail(file, report.labels));
      sheet.showModal();
      sheet.scrollTop = 0;
    }
  }

  byId("findings").hidden = false;
  const showMap = createTreemap(report, { onChoose, onZoom: (folder) => update({ folder }) });
  const showTable = createTable(report, { onChoose });
  watchFilters(report, (matches) => update({ matches }));
  byId("close-sheet").addEventListener("click", () => sheet.close());
  panel.append(fileDetail(view.chosen, report.labels));
  update({});
}

const report = JSON.parse(byId("report").textContent);
showSummary(report);
if (report.files.length) showFindings(report);
