// A SHAP waterfall: from the model's starting point to a risk, a feature at a time, in log-odds.

function signed(logOdds) {
  const size = Math.abs(logOdds).toFixed(2);
  return size === "0.00" ? size : (logOdds < 0 ? "−" : "+") + size;
}

// The strongest features first. Those past the limit share one step, so the steps always add up.
function waterfallSteps(item, labels, limit) {
  const steps = labels
    .map((label, index) => ({ label, value: item.values[index], change: item.contributions[index] }))
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
  const rest = steps.splice(limit);
  if (rest.length) {
    const change = rest.reduce((sum, step) => sum + step.change, 0);
    steps.push({ label: counted(rest.length, "other feature"), change });
  }
  let total = item.base;
  return steps.map((step) => ({ ...step, from: total, to: (total += step.change) }));
}

function waterfall(item, labels, limit) {
  const steps = waterfallSteps(item, labels, limit);
  const totals = [item.base, ...steps.map((step) => step.to)];
  const least = Math.min(...totals);
  const range = Math.max(...totals) - least || 1;
  const position = (logOdds) => `${((100 * (logOdds - least)) / range).toFixed(2)}%`;

  function row(kind, { label, value, from, to }, logOdds) {
    const track = styled(element("div", { class: "track" }, element("div", { class: "bar" })), {
      "--left": position(Math.min(from, to)), "--right": position(Math.max(from, to)), "--to": position(to),
    });
    return element("tr", { class: kind },
      element("th", { scope: "row" }, label),
      element("td", { class: "number value" }, value),
      element("td", { class: "plot" }, track),
      element("td", { class: "number log-odds" }, signed(logOdds)));
  }

  const end = totals.at(-1);
  return element("table", { class: "waterfall" },
    element("thead", {}, element("tr", {},
      element("th", { scope: "col" }, "Feature"),
      element("th", { scope: "col", class: "number value" }, "Value"),
      element("th", { scope: "col", class: "plot" }, "Riskier →"),
      element("th", { scope: "col", class: "number" }, "Log-odds"))),
    element("tbody", {},
      row("start", { label: "The model's starting point", from: item.base, to: item.base }, item.base),
      ...steps.map((step) => row(step.change < 0 ? "lowers" : "raises", step, step.change)),
      row("end", { label: "In all, a risk of", value: item.shown, from: end, to: end }, end)));
}
