// The results page: a table of events, beside the selected event's document and evidence.

const eventRows = pageData.results.flatMap((result) => (result.events ?? []).map((event) => ({ result, event })));
const failedResults = pageData.results.filter((result) => result.error);

const thresholdSlider = createElement("input",
  { type: "range", min: 0, max: 1, step: 0.01, value: 0, oninput: applyFilters });
const thresholdOutput = createElement("output");
const statusLabel = createElement("span", { class: "muted", role: "status" });
const documentHeading = createElement("h2");
const textPane = createElement("div", { class: "document-text" });
const evidencePane = createElement("div", { class: "evidence", "aria-live": "polite" });

/** Return whether an event or mention reaches the slider's threshold. No confidence counts as 1. */
const isAboveThreshold = ({ confidence }) => (confidence ?? 1) >= thresholdSlider.valueAsNumber;
const formatWithNotes = (text, notes = []) => (notes.length ? `${text} (${notes.join(", ")})` : `${text}`);
const getRoleStyle = (role) => `background:${getBackgroundColor(pageData.roles.indexOf(role))}`;

/** Return the entities in `role` that have a mention at or above the threshold. */
function getVisibleEntities(event, role) {
  // A role may have the name of an inherited property, such as "constructor".
  const entities = Object.hasOwn(event.roles, role) ? event.roles[role] : [];
  return entities.filter((entity) => entity.some(isAboveThreshold));
}

/** Return the value or text of each visible filler of `role`, with its qualifiers. */
function formatFillers(event, role) {
  return getVisibleEntities(event, role)
    .map(([mention]) => formatWithNotes(mention.value ?? mention.text, mention.qualifiers));
}

function createRoleColumn(role) {
  return {
    heading: role,
    getValue: ({ event }) => formatFillers(event, role).join(),
    renderCell: ({ event }) => formatFillers(event, role)
      .flatMap((filler) => [createElement("mark", { style: getRoleStyle(role) }, filler), " "]),
  };
}

/** Show the document of `row` with its event's mentions highlighted, or clear it if `row` is undefined. */
function showDocument(row) {
  documentHeading.textContent = row?.result.id ?? "No events";
  textPane.replaceChildren();
  evidencePane.replaceChildren(
    createElement("p", { class: "muted" }, "Select a highlighted filler to see its evidence."));
  if (!row) return;

  // Offsets count code points, whereas JavaScript strings are indexed by UTF-16 code units.
  const characters = Array.from(row.result.text);
  const roleMentions = pageData.roles.flatMap((role) =>
    getVisibleEntities(row.event, role).flat().map((mention) => ({ role, mention })));
  // Mentions may overlap, so the text is split into segments at every start and end.
  const mentionOffsets = roleMentions.flatMap(({ mention }) => [mention.start, mention.end]);
  const boundaries = [...new Set([0, characters.length, ...mentionOffsets])].sort((left, right) => left - right);
  for (let index = 1; index < boundaries.length; index++) {
    const end = boundaries[index];
    const segmentText = characters.slice(boundaries[index - 1], end).join("");
    const coveringMentions = roleMentions.filter(({ mention }) => mention.start < end && end <= mention.end);
    textPane.append(coveringMentions.length ? renderHighlight(segmentText, row.event, coveringMentions) : segmentText);
  }
  textPane.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

/** Return a button in the color of the last of `roleMentions`, which shows the evidence of all. */
function renderHighlight(text, event, roleMentions) {
  const { role } = roleMentions.at(-1);
  const showEvidence = () =>
    evidencePane.replaceChildren(...roleMentions.flatMap((roleMention) => renderEvidence(event, roleMention)));
  return createElement("mark",
    { title: role, style: getRoleStyle(role), ...createButtonAttributes(showEvidence) }, text);
}

/** Return paragraphs with a mention's role and sub-events, and its layer, patterns and scores. */
function renderEvidence(event, { role, mention }) {
  const { layer = "", patterns = [], scores = {} } = mention.evidence ?? {};
  const subeventTypes = (event.subevents ?? [])
    .filter((subevent) => getVisibleEntities(subevent, role).flat().some(({ start }) => start === mention.start))
    .map((subevent) => subevent.type);
  const formattedScores = Object.entries({ ...scores, confidence: mention.confidence })
    .map(([name, score]) => `${name} ${score?.toFixed(2)}`);
  const roleLabel = createElement("mark", { style: getRoleStyle(role) }, formatWithNotes(role, subeventTypes));
  return [
    createElement("p", {}, roleLabel, " ", createElement("b", {}, mention.text)),
    createElement("p", {}, `Accepted by layer: ${layer}`),
    createElement("p", {}, `Patterns: ${patterns.join("; ") || "none"}`),
    createElement("p", {}, `Scores: ${formattedScores.join(", ")}`),
  ];
}

function renderErrorList() {
  return createElement("details", { class: "error" },
    createElement("summary", {}, `Documents with errors: ${failedResults.length}`),
    failedResults.map((result) => createElement("div", {}, result.error)));
}

const eventTable = createTable([
  { heading: "document", getValue: ({ result }) => result.id },
  { heading: "event", getValue: ({ event }) => formatWithNotes(event.type, event.qualifiers) },
  ...pageData.roles.map(createRoleColumn),
  {
    heading: "confidence",
    getValue: ({ event }) => event.confidence,
    renderCell: ({ event }) => event.confidence?.toFixed(2),
  },
], showDocument);
const filters = createFilters(eventRows, ({ result, event }) => `${result.id} ${event.type} ${result.text}`, {
  Event: ({ event }) => [event.type],
  "Has role": ({ event }) => Object.keys(event.roles),
}, applyFilters);

function applyFilters() {
  const visibleRows = eventRows.filter((row) => isAboveThreshold(row.event) && filters.isMatch(row));
  thresholdOutput.textContent = thresholdSlider.valueAsNumber.toFixed(2);
  statusLabel.textContent =
    `${visibleRows.length} of ${eventRows.length} events, from ${pageData.document_count} documents`;
  eventTable.setRows(visibleRows);
}

filters.element.append(createElement("label", {}, "Minimum confidence", thresholdSlider, thresholdOutput), statusLabel);
document.body.append(filters.element);
if (failedResults.length) document.body.append(renderErrorList());
const documentPane = createElement("div", { class: "document-pane" }, documentHeading, textPane, evidencePane);
document.body.append(createElement("div", { class: "panes" }, eventTable.element, documentPane));
applyFilters();
