// The evaluation page: precision-recall curves, scores, the cost of each kind of mistake, and mistakes.

const ROLE_SCORE_PREFIX = "entity/";

/** Return a column that shows the numeric property `key` with one decimal. */
const createDecimalColumn = (heading, key = heading) => ({
  ...createColumn(heading, key),
  renderCell: (row) => row[key].toFixed(1),
});

/** Return a mistake's context with its bracketed filler highlighted, or else plain text. */
function renderContext({ context, filler }) {
  // The text may have brackets of its own, so the search includes the filler's first word.
  const [firstWord] = filler.toLowerCase().split(/\s/);
  const openIndex = context.toLowerCase().indexOf(`[${firstWord}`);
  const closeIndex = context.indexOf("]", openIndex);
  if (openIndex < 0 || closeIndex < 0) return context || filler;
  const highlight = createElement("mark", {}, context.slice(openIndex + 1, closeIndex));
  return [context.slice(0, openIndex), highlight, context.slice(closeIndex + 1)];
}

function createPrecisionRecallPlot() {
  const series = Object.entries(pageData.curves).map(([scoreName, points]) => ({
    name: scoreName.startsWith(ROLE_SCORE_PREFIX) ? scoreName.slice(ROLE_SCORE_PREFIX.length) : "all roles",
    points: points.map(({ threshold, precision, recall }) => (
      { x: recall, y: precision, tooltip: `confidence threshold ${threshold.toFixed(2)}` })),
  }));
  return createPlot({
    caption: "Entity precision against recall, at several confidence thresholds",
    xAxis: { title: "recall, %", ticks: PERCENT_TICKS },
    yAxis: { title: "precision, %", ticks: PERCENT_TICKS },
    series,
    connectPoints: true,
  });
}

const scoreTable = createTable([
  createColumn("measure"),
  createDecimalColumn("precision", "p"),
  createDecimalColumn("recall", "r"),
  createDecimalColumn("F1", "f1"),
  { heading: "95% interval", getValue: (score) => score.interval.map((bound) => bound.toFixed(1)).join("–") },
  createColumn("predicted", "prediction_count"),
  createColumn("annotated", "gold_count"),
]);
const costTable = createTable([
  createColumn("kind"),
  createColumn("count"),
  createDecimalColumn("head"),
  createDecimalColumn("entity"),
  createDecimalColumn("template"),
]);
const mistakeTable = createTable([
  createColumn("document", "id"),
  createColumn("mistake", "side"),
  createColumn("kind"),
  createColumn("role"),
  { ...createColumn("context", "filler"), renderCell: renderContext },
]);
const statusLabel = createElement("span", { class: "muted", role: "status" });
const filters = createFilters(pageData.mistakes, ({ id, filler, context }) => `${id} ${filler} ${context}`, {
  Mistake: (mistake) => [mistake.side],
  Kind: (mistake) => [mistake.kind],
  Role: (mistake) => [mistake.role || "(event)"],
}, applyFilters);

function applyFilters() {
  const visibleMistakes = pageData.mistakes.filter(filters.isMatch);
  statusLabel.textContent = `${visibleMistakes.length} of ${pageData.mistakes.length}`;
  mistakeTable.setRows(visibleMistakes);
}

filters.element.append(statusLabel);
document.body.append(
  createElement("div", { class: "figures" }, createPrecisionRecallPlot(), scoreTable.element),
  createElement("h2", {}, "F1 cost of each kind of mistake"),
  costTable.element,
  createElement("h2", {}, "Mistakes"),
  filters.element,
  mistakeTable.element,
);
scoreTable.setRows(pageData.scores);
costTable.setRows(pageData.costs);
applyFilters();
