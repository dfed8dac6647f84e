// The patterns page: plots of the rules' statistics, the graph of event types, and a table of rules.

const SUPPORT_TICK_BASE = 4;
const MIN_SUPPORT_AXIS_LIMIT = 2;
const LINEAR_TICK_INTERVAL_COUNT = 4;

// In pixels.
const GRAPH_RADIUS = { x: 130, y: 105 };
const NODE_RADIUS = 8;
const NODE_LABEL_OFFSET = 12;
const MIN_EDGE_WIDTH = 0.3;
const EDGE_WIDTH_PER_WEIGHT = 8;

const { rules } = pageData;
const isBootstrapped = rules.some((rule) => rule.round != null);

/** Return the number of documents that `rule` matched. */
const getSupport = (rule) => rule.relevant + rule.irrelevant;
const getRoleLabel = (rule) => rule.role ?? "no role";

/** Return an example sentence, with its bracketed filler highlighted. */
function renderExample({ text, filler }) {
  const bracketedFiller = `[${filler}]`;
  const start = text.indexOf(bracketedFiller);
  if (start < 0) return createElement("div", {}, text);
  return createElement("div", {},
    text.slice(0, start), createElement("mark", {}, filler), text.slice(start + bracketedFiller.length));
}

/** Return evenly spaced integer ticks, from 0 to at least `maximum`. */
function createLinearTicks(maximum) {
  const step = Math.ceil(maximum / LINEAR_TICK_INTERVAL_COUNT);
  return Array.from({ length: LINEAR_TICK_INTERVAL_COUNT + 1 }, (_, index) => index * step);
}

function createPrecisionPlot() {
  const matchedRules = rules.filter((rule) => getSupport(rule) > 0);
  const maxSupport = matchedRules.reduce(
    (maximum, rule) => Math.max(maximum, getSupport(rule)), MIN_SUPPORT_AXIS_LIMIT);
  const maxExponent = Math.ceil(Math.log(maxSupport) / Math.log(SUPPORT_TICK_BASE));
  const ticks = Array.from({ length: maxExponent + 1 }, (_, exponent) => SUPPORT_TICK_BASE ** exponent);
  const series = listDistinctValues(matchedRules.map(getRoleLabel)).map((roleLabel) => ({
    name: roleLabel,
    points: matchedRules
      .filter((rule) => getRoleLabel(rule) === roleLabel)
      .map((rule) => ({ x: getSupport(rule), y: 100 * rule.precision, tooltip: rule.pattern })),
  }));
  return createPlot({
    caption: "Precision against support",
    xAxis: { title: "documents matched", ticks, transform: Math.log },
    yAxis: { title: "relevant, %", ticks: PERCENT_TICKS },
    series,
  });
}

/** Return a plot of the cumulative number of rules after each round of bootstrapping. */
function createBootstrappingPlot() {
  const lastRound = rules.reduce((maximum, rule) => Math.max(maximum, rule.round ?? 0), 1);
  const points = Array.from({ length: lastRound + 1 }, (_, round) => {
    const ruleCount = rules.filter((rule) => rule.round != null && rule.round <= round).length;
    return { x: round, y: ruleCount, tooltip: `round ${round}: ${ruleCount} patterns` };
  });
  return createPlot({
    caption: "Bootstrapping",
    xAxis: { title: "round", ticks: createLinearTicks(lastRound) },
    yAxis: { title: "patterns selected", ticks: createLinearTicks(points.at(-1).y) },
    series: [{ name: "patterns", points }],
    connectPoints: true,
  });
}

/** Return the co-occurrence graph, with its nodes on an ellipse and each community contiguous. */
function createGraphFigure({ types, links }) {
  const center = { x: FIGURE_WIDTH / 2, y: FIGURE_HEIGHT / 2 };
  const nodes = types.toSorted((left, right) => left.community - right.community);
  const positionByType = new Map(nodes.map(({ type }, index) => {
    const angle = (2 * Math.PI * index) / nodes.length;
    const x = center.x + GRAPH_RADIUS.x * Math.sin(angle);
    const y = center.y - GRAPH_RADIUS.y * Math.cos(angle);
    return [type, { x, y }];
  }));
  const edgeShapes = links.map(({ types: [sourceType, targetType], weight, documents }) => {
    const { x: x1, y: y1 } = positionByType.get(sourceType);
    const { x: x2, y: y2 } = positionByType.get(targetType);
    const strokeWidth = MIN_EDGE_WIDTH + EDGE_WIDTH_PER_WEIGHT * weight;
    return createElement("line", { class: "edge", x1, y1, x2, y2, "stroke-width": strokeWidth },
      createElement("title", {}, `${sourceType} and ${targetType}: ${documents} documents`));
  });
  const nodeShapes = nodes.flatMap(({ type, community, documents }) => {
    const { x, y } = positionByType.get(type);
    const isLeftOfCenter = Math.round(x) < center.x;
    const labelAttributes = {
      x: isLeftOfCenter ? x - NODE_LABEL_OFFSET : x + NODE_LABEL_OFFSET,
      y: y + TEXT_BASELINE_OFFSET,
      "text-anchor": isLeftOfCenter ? "end" : "start",
    };
    return [
      // Communities are numbered from 1.
      createElement("circle", { cx: x, cy: y, r: NODE_RADIUS, fill: getForegroundColor(community - 1) }),
      createElement("text", labelAttributes, `${type} (${documents})`),
    ];
  });
  const caption = "Natural scenarios: event types that co-occur share a color";
  return createFigure(caption, [...edgeShapes, ...nodeShapes]);
}

const ruleTable = createTable([
  ...["rank", "pattern", "role", "event", "status", "relevant", "irrelevant"].map((key) => createColumn(key)),
  { ...createColumn("precision"), renderCell: (rule) => formatPercent(rule.precision) },
  ...(isBootstrapped ? [createColumn("round"), createColumn("because")] : []),
  {
    heading: "examples",
    getValue: (rule) => rule.fillers.join(", "),
    renderCell: (rule) => (rule.examples.length ? rule.examples.map(renderExample) : rule.fillers.join(", ")),
  },
]);
const filters = createFilters(rules, (rule) => `${rule.pattern} ${rule.fillers}`, {
  Role: (rule) => [rule.role],
  Event: (rule) => [rule.event],
  Status: (rule) => [rule.status],
}, applyFilters);

function applyFilters() {
  ruleTable.setRows(rules.filter(filters.isMatch));
}

const figures = [createPrecisionPlot()];
if (isBootstrapped) figures.push(createBootstrappingPlot());
if (pageData.graph) figures.push(createGraphFigure(pageData.graph));
document.body.append(createElement("div", { class: "figures" }, figures), filters.element, ruleTable.element);
applyFilters();
