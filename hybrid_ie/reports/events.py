"""Terminal output for extracted events, and for the explanations of `why`."""

from collections.abc import Iterable, Iterator

from rich.table import Table
from rich.text import Text

from hybrid_ie.explanation import Explanation
from hybrid_ie.io.rows import format_with_notes, get_filler_notes
from hybrid_ie.records import Event, Mention, Result
from hybrid_ie.reports.terminal import make_cell, make_table

MIN_ROWS_PER_TABLE = 200
"""The number of rows after which `render_event_tables` starts a new table."""

_HEADINGS = ("document", "event", "role", "filler", ">conf.", "why")


def render_event_tables(results: Iterable[Result]) -> Iterator[Table]:
    """Yield tables with one row per filler, so that a long run displays results as they arrive."""
    rows: list[list[str]] = []
    for result in results:
        rows += _build_result_rows(result)
        if len(rows) >= MIN_ROWS_PER_TABLE:
            yield make_table(_HEADINGS, rows)
            rows = []
    if rows:
        yield make_table(_HEADINGS, rows)


def _build_result_rows(result: Result) -> Iterator[list[str]]:
    """Yield one document's rows. Its id and each event's type appear in their first row only."""
    document_label = result.id
    for event in result.events:
        event_label = format_with_notes(event.type, event.qualifiers)
        for filler_cells in _build_filler_cells(event):
            yield [document_label, event_label, *filler_cells]
            document_label = event_label = ""


def _build_filler_cells(event: Event) -> list[list[str]]:
    """Return [role, text, confidence, evidence] for each filler, or else for the first trigger."""
    rows = []
    for role, entity in event.fillers():
        mention = entity[0]
        text = format_with_notes(_format_mention(mention), get_filler_notes(event, role, entity))
        rows.append([role, text, f"{mention.confidence or 0:.2f}", _format_evidence(mention)])
    if not rows and event.triggers:
        rows.append(["(trigger)", event.triggers[0].text, f"{event.confidence or 0:.2f}", ""])
    return rows


def _format_mention(mention: Mention) -> str:
    """Return the mention's text, followed by its normalized value unless the text contains it."""
    if mention.value is None or str(mention.value).lower() in mention.text.lower():
        return mention.text
    return f"{mention.text} = {mention.value}"


def _format_evidence(mention: Mention) -> str:
    """Return the mention's strongest pattern, or else the layer that accepted it."""
    if mention.evidence is None:
        return ""
    return mention.evidence.patterns[0] if mention.evidence.patterns else mention.evidence.layer


def render_explanation(explanation: Explanation) -> Iterator[Text]:
    """Yield four lines: the phrase and its sentence, the outcome, the scores and the patterns."""
    layer = explanation.dropped_by
    outcome = f"Dropped by the {layer} layer" if layer else "Reported"
    scores = ", ".join(f"{name} {score:.2f}" for name, score in explanation.scores.items())
    indent = Text("  ")
    yield make_cell(f"“{explanation.mention.text}” in: {explanation.sentence}", "bold")
    yield indent + make_cell(f"{outcome}: {explanation.reason}.")
    yield indent + make_cell(f"Scores: {scores or 'none'}")
    yield indent + make_cell(f"Patterns: {'; '.join(explanation.patterns) or 'none'}")
