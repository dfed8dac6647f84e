// The components that every page shares. Each page's own script is appended to this one.
"use strict";

const pageData = JSON.parse(document.getElementById("data").textContent);

const ROW_BATCH_SIZE = 200;
const MISSING_VALUE_SORT_KEY = -1;
const PERCENT_TICKS = [0, 25, 50, 75, 100];
const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const SVG_TAGS = new Set(["svg", "circle", "line", "polyline", "text", "title"]);

// In degrees. Steps of the golden angle keep any number of hues well separated.
const FIRST_HUE = 210;
const HUE_STEP = 137.5;

// In pixels.
const FIGURE_WIDTH = 460;
const FIGURE_HEIGHT = 280;
const PLOT_AREA = { left: 48, right: FIGURE_WIDTH - 14, top: 10, bottom: FIGURE_HEIGHT - 38 };
const TICK_LABEL_OFFSET = { belowAxis: 15, leftOfAxis: 6 };
const AXIS_TITLE_POSITION = { x: 11, y: FIGURE_HEIGHT - 4 };
const TEXT_BASELINE_OFFSET = 4;
const POINT_RADIUS = 3;
const FIRST_SERIES_STROKE_WIDTH = 2.5;

/**
 * Return a new HTML or SVG element. An attribute named "on..." is added as an event listener.
 * A string child becomes a text node, and is never parsed as markup.
 */
function createElement(tag, attributes = {}, ...children) {
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS(SVG_NAMESPACE, tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice("on".length), value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) element.append(child ?? "");
  return element;
}

const getHue = (index) => (FIRST_HUE + index * HUE_STEP) % 360;
const getForegroundColor = (index) => `hsl(${getHue(index)} 65% 42%)`;
const getBackgroundColor = (index) => `hsl(${getHue(index)} 85% 86%)`;
const formatPercent = (fraction) => (fraction == null ? "" : `${Math.round(100 * fraction)}%`);

/** Return the distinct, non-empty `values` in sorted order. */
const listDistinctValues = (values) => [...new Set(values)].filter(Boolean).sort();

/** Return the attributes that make an element run `onActivate` on a click, Enter or Space. */
function createButtonAttributes(onActivate) {
  const handleKeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onActivate(event);
  };
  return { role: "button", tabindex: 0, onclick: onActivate, onkeydown: handleKeydown };
}

/**
 * Create a search box and drop-down menus that filter `rows`.
 *
 * @param getSearchText Returns the text of a row that the search matches, ignoring case.
 * @param menus For each menu's label, a function that returns a row's values in that menu.
 * @param onChange Called whenever a control changes.
 * @returns The controls' `element`, and the predicate `isMatch(row)`.
 */
function createFilters(rows, getSearchText, menus, onChange) {
  const searchInput = createElement("input", { type: "search", oninput: onChange });
  const menuControls = Object.entries(menus).map(([label, getValues]) => {
    const options = listDistinctValues(rows.flatMap(getValues))
      .map((value) => createElement("option", { value }, value));
    const allOption = createElement("option", { value: "" }, "all");
    return { label, getValues, select: createElement("select", { onchange: onChange }, allOption, options) };
  });

  const searchTextCache = new Map();
  function getLowercaseSearchText(row) {
    if (!searchTextCache.has(row)) searchTextCache.set(row, getSearchText(row).toLowerCase());
    return searchTextCache.get(row);
  }

  function isMatch(row) {
    const query = searchInput.value.toLowerCase();
    return (
      menuControls.every(({ getValues, select }) => !select.value || getValues(row).includes(select.value)) &&
      (!query || getLowercaseSearchText(row).includes(query))
    );
  }

  const element = createElement("div", { class: "controls" },
    createElement("label", {}, "Search", searchInput),
    menuControls.map(({ label, select }) => createElement("label", {}, label, select)));
  return { element, isMatch };
}

/** Return the table column that shows the property `key` of each row. */
const createColumn = (heading, key = heading) => ({ heading, getValue: (row) => row[key] });

/**
 * Create a sortable table that renders ROW_BATCH_SIZE rows at a time.
 *
 * @param columns Each has a `heading`, `getValue(row)` to sort by, and optionally
 *     `renderCell(row)`, whose result is shown instead of the value.
 * @param onSelect If given, rows are selectable, and it is called with the selected row.
 * @returns The table's `element`, and `setRows(rows)`, which replaces its content.
 */
function createTable(columns, onSelect) {
  const tableBody = createElement("tbody");
  const showMoreButton = createElement("button", { class: "show-more", onclick: renderNextBatch }, "Show more");
  const headerCells = columns.map(createHeaderCell);
  let rows = [];
  let compareRows = null;

  function createHeaderCell(column) {
    const button = createElement("button", { onclick: () => toggleSort(column, headerCell) }, column.heading);
    const headerCell = createElement("th", { scope: "col" }, button);
    return headerCell;
  }

  function toggleSort(column, headerCell) {
    const isAscending = headerCell.getAttribute("aria-sort") !== "ascending";
    for (const cell of headerCells) cell.removeAttribute("aria-sort");
    headerCell.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
    const direction = isAscending ? 1 : -1;
    compareRows = (leftRow, rightRow) => {
      const leftKey = column.getValue(leftRow) ?? MISSING_VALUE_SORT_KEY;
      const rightKey = column.getValue(rightRow) ?? MISSING_VALUE_SORT_KEY;
      if (leftKey < rightKey) return -direction;
      return leftKey > rightKey ? direction : 0;
    };
    setRows(rows);
  }

  function renderRow(row) {
    const cells = columns.map(({ getValue, renderCell = getValue }) =>
      createElement("td", typeof getValue(row) === "number" ? { class: "number" } : {}, renderCell(row)));
    if (!onSelect) return createElement("tr", {}, cells);
    const rowElement = createElement("tr", {
      tabindex: row === rows[0] ? 0 : -1,
      onfocus: () => selectRow(row, rowElement),
      onkeydown: (event) => handleArrowKey(event, rowElement),
    }, cells);
    return rowElement;
  }

  // A roving tabindex: only the selected row is a tab stop, and arrow keys move between rows.
  function selectRow(row, rowElement) {
    tableBody.querySelector('[tabindex="0"]').tabIndex = -1;
    rowElement.tabIndex = 0;
    tableBody.querySelector("[aria-current]")?.removeAttribute("aria-current");
    rowElement.setAttribute("aria-current", "true");
    onSelect(row);
  }

  function handleArrowKey(event, rowElement) {
    if (event.key === "ArrowDown" && !rowElement.nextSibling) renderNextBatch();
    const targetRow = { ArrowDown: rowElement.nextSibling, ArrowUp: rowElement.previousSibling }[event.key];
    if (!targetRow) return;
    event.preventDefault();
    targetRow.focus();
  }

  function renderNextBatch() {
    const renderedCount = tableBody.childElementCount;
    tableBody.append(...rows.slice(renderedCount, renderedCount + ROW_BATCH_SIZE).map(renderRow));
    showMoreButton.hidden = tableBody.childElementCount === rows.length;
  }

  function setRows(newRows) {
    rows = compareRows ? newRows.toSorted(compareRows) : newRows;
    tableBody.replaceChildren();
    renderNextBatch();
    onSelect?.(rows[0]);
  }

  const tableHead = createElement("thead", {}, createElement("tr", {}, headerCells));
  const element = createElement("div", {}, createElement("table", {}, tableHead, tableBody), showMoreButton);
  return { element, setRows };
}

/** Return a captioned figure with an SVG image of `shapes`, and optionally a `legend` element. */
function createFigure(caption, shapes, legend) {
  const attributes = { width: FIGURE_WIDTH, height: FIGURE_HEIGHT, role: "img", "aria-label": caption };
  return createElement("figure", {},
    createElement("figcaption", {}, caption), createElement("svg", attributes, shapes), legend);
}

/** Return a function that maps the range of an axis's ticks to the pixels from `start` to `end`. */
function createScale({ ticks, transform = (value) => value }, start, end) {
  const minimum = transform(ticks[0]);
  const range = transform(ticks.at(-1)) - minimum || 1;
  return (value) => start + ((transform(value) - minimum) / range) * (end - start);
}

/**
 * Return a scatter plot, or a line plot if `connectPoints` is true.
 *
 * An axis has a `title`, ascending `ticks`, and optionally a `transform` such as Math.log.
 * Each of `series` has a `name`, and `points` of the form { x, y, tooltip }.
 */
function createPlot({ caption, xAxis, yAxis, series, connectPoints = false }) {
  const { left, right, top, bottom } = PLOT_AREA;
  const scaleX = createScale(xAxis, left, right);
  const scaleY = createScale(yAxis, bottom, top);
  const createLabel = (text, anchor, position) =>
    createElement("text", { ...position, "text-anchor": anchor }, text);

  const axisShapes = [
    ...xAxis.ticks.map((tick) =>
      createLabel(tick, "middle", { x: scaleX(tick), y: bottom + TICK_LABEL_OFFSET.belowAxis })),
    ...yAxis.ticks.flatMap((tick) => [
      createElement("line", { class: "grid", x1: left, x2: right, y1: scaleY(tick), y2: scaleY(tick) }),
      createLabel(tick, "end", { x: left - TICK_LABEL_OFFSET.leftOfAxis, y: scaleY(tick) + TEXT_BASELINE_OFFSET }),
    ]),
    createLabel(xAxis.title, "middle", { x: (left + right) / 2, y: AXIS_TITLE_POSITION.y }),
    createLabel(yAxis.title, "middle", { transform: `translate(${AXIS_TITLE_POSITION.x} ${bottom / 2}) rotate(-90)` }),
  ];
  const seriesShapes = series.flatMap(({ points }, seriesIndex) => {
    const color = getForegroundColor(seriesIndex);
    const circles = points.map(({ x, y, tooltip }) =>
      createElement("circle", { class: "point", cx: scaleX(x), cy: scaleY(y), r: POINT_RADIUS, fill: color },
        createElement("title", {}, tooltip)));
    if (!connectPoints) return circles;
    const polyline = createElement("polyline", {
      points: points.map(({ x, y }) => `${scaleX(x)},${scaleY(y)}`).join(" "),
      fill: "none",
      stroke: color,
      "stroke-width": seriesIndex === 0 ? FIRST_SERIES_STROKE_WIDTH : 1,
    });
    return [polyline, ...circles];
  });
  const legendItems = series.map(({ name }, seriesIndex) =>
    createElement("span", { style: `color:${getForegroundColor(seriesIndex)}` }, `● ${name}`));
  const legend = createElement("div", { class: "legend" }, legendItems);
  return createFigure(caption, [...axisShapes, ...seriesShapes], legend);
}

