// What it costs to read the listed items in order, and how many of the coming fixes that should meet.

function runningTotals(items) {
  let [lines, fixes] = [0, 0];
  return items.map((item) => ({ lines: (lines += item.area), fixes: (fixes += cellValue(item.cells[0])) }));
}

const fixesText = (fixes) => fixes.toLocaleString("en", { minimumFractionDigits: 1, maximumFractionDigits: fixes < 1 ? 2 : 1 });

function shareOf(part, whole) {
  const percent = (100 * part) / (whole || 1);
  if (percent > 99.999) return "100%";
  return part && percent < 0.5 ? "<1%" : `${Math.min(Math.round(percent), 99)}%`;
}

const soFar = ({ lines, fixes }) => [element("span", {}, counted(lines, "line")), " ", element("span", {}, `${fixesText(fixes)} fixes`)];

// Of the rows down to the `last` one.
function totalSentence({ list: { whole }, listed }, totals, last) {
  const count = listed.indexOf(last) + 1;
  if (!count) return "";
  const { lines, fixes } = totals[count - 1];
  const which = count === 1 ? "the first" : `${count === listed.length ? "these" : "the first"} ${grouped(count)}`;
  return `Reading ${which} costs ${counted(lines, "line")} (${shareOf(lines, whole.lines)} of all), `
    + `and should meet ${fixesText(fixes)} expected fixes (${shareOf(fixes, whole.fixes)} of all).`;
}
