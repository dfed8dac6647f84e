"""Conversion of results to table rows: one row per event, or one per filler."""

import pickle
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from tempfile import SpooledTemporaryFile
from typing import Literal, NamedTuple

from hybrid_ie.errors import InputError
from hybrid_ie.io.columns import get_kept_values
from hybrid_ie.nlp.segmentation import split_sentences
from hybrid_ie.records import Entity, Event, Mention, Result

type Cell = str | float | None
type RowUnit = Literal["events", "fillers"]

_FILLER_COLUMNS = ("role", "filler", "value", "start", "end")
_CONFIDENCE_DECIMALS = 2
_MAX_SPOOL_MEMORY_BYTES = 10_000_000


class _RowContent(NamedTuple):
    """The parts of a row that depend on the row unit.

    Attributes:
        qualifiers: The names for the "qualifiers" column.
        unit_cells: A cell for each role of an event, or the cells of _FILLER_COLUMNS.
        confidence: The confidence of the event or filler.
        mentions: The mentions that supply "patterns". The first also supplies "sentence".
    """

    qualifiers: Sequence[str]
    unit_cells: list[Cell]
    confidence: float | None
    mentions: Sequence[Mention]


def build_rows(
    results: Iterable[Result], unit: RowUnit = "events", roles: Sequence[str] = ()
) -> Iterator[list[Cell]]:
    """Yield a header, then a row for each event or filler, and one for each failed document.

    The header lists the kept columns of all `results`, so they are all read first.

    Args:
        results: The results to tabulate.
        unit: Whether a row is an event ("events") or a filler ("fillers").
        roles: The role columns of a table of events. If empty, every role in `results` gets a
            column, which requires holding `results` in memory.
    """
    if unit not in ("events", "fillers"):
        raise InputError(f'rows is {unit!r}. It must be "events" or "fillers".')
    if unit == "events" and not roles:
        results = list(results)
        events = (event for result in results for event in result.events)
        roles = sorted({role for event in events for role in event.roles})
    unit_columns = roles if unit == "events" else _FILLER_COLUMNS
    columns = ["id", "event", "qualifiers", *unit_columns, "confidence", "sentence", "patterns"]

    # Any result may add a kept column to the header, so the rows are spooled until all are seen.
    kept_columns: dict[str, None] = {}
    row_count = 0
    with SpooledTemporaryFile(_MAX_SPOOL_MEMORY_BYTES) as spool:
        for result in results:
            kept = dict(get_kept_values(result))
            kept_columns |= dict.fromkeys(kept)
            for cells, error in _build_result_rows(result, unit, roles, len(columns)):
                pickle.dump((cells, kept, error), spool)
                row_count += 1
        yield [*columns, *kept_columns, "error"]
        spool.seek(0)
        for _ in range(row_count):
            cells, kept, error = pickle.load(spool)
            yield [*cells, *map(kept.get, kept_columns), error]


def get_filler_notes(event: Event, role: str, entity: Entity) -> list[str]:
    """Return a filler's qualifiers, then the types of the sub-events in which it has `role`.

    Sub-event types tell a role's fillers apart, such as the dead from the injured. They are
    omitted for a date, a place or a number.
    """
    notes = list(entity[0].qualifiers)
    if entity[0].kind is None:
        notes += [
            subevent.type for subevent in event.subevents if entity in subevent.roles.get(role, ())
        ]
    return notes


def format_with_notes(text: str, notes: Sequence[str]) -> str:
    """Return `text` with any `notes` in parentheses, as in "guard (suspected, death)"."""
    return f"{text} ({', '.join(notes)})" if notes else text


def _build_result_rows(
    result: Result, unit: RowUnit, roles: Sequence[str], column_count: int
) -> Iterator[tuple[list[Cell], str | None]]:
    """Yield each row's `column_count` cells from "id" to "patterns", with its "error" cell."""
    if result.error:
        yield [result.id, *[None] * (column_count - 1)], result.error
    text = result.document.text if result.document and result.events else ""
    sentence_bounds = split_sentences(text)
    for event in result.events:
        contents = [_describe_event(event, roles)] if unit == "events" else _describe_fillers(event)
        for qualifiers, unit_cells, confidence, mentions in contents:
            cells = [
                result.id,
                event.type,
                ", ".join(qualifiers),
                *unit_cells,
                None if confidence is None else round(confidence, _CONFIDENCE_DECIMALS),
                _find_sentence(text, sentence_bounds, mentions[0]) if mentions else "",
                _format_top_patterns(mentions),
            ]
            yield cells, None


def _describe_event(event: Event, roles: Sequence[str]) -> _RowContent:
    # The most confident participant is the best evidence, so dates, places and numbers sort last.
    ranked_mentions = sorted(
        (entity[0] for _, entity in event.fillers()),
        key=lambda mention: (mention.kind is not None, -(mention.confidence or 0)),
    )
    role_cells = [_build_role_cell(event, role) for role in roles]
    mentions = ranked_mentions or event.triggers
    return _RowContent(event.qualifiers, role_cells, event.confidence, mentions)


def _describe_fillers(event: Event) -> Iterator[_RowContent]:
    for role, entity in event.fillers():
        mention = entity[0]
        qualifiers = [*event.qualifiers, *get_filler_notes(event, role, entity)]
        text = _collapse_whitespace(mention.text)
        cells = [role, text, mention.value, mention.start, mention.end]
        yield _RowContent(qualifiers, cells, mention.confidence, entity)


def _build_role_cell(event: Event, role: str) -> Cell:
    """Return the sum of a role's values if all are numbers, or else a list of its fillers."""
    entities = event.roles.get(role, ())
    values = [entity[0].value for entity in entities]
    numeric_values = [value for value in values if isinstance(value, int | float)]
    if numeric_values and len(numeric_values) == len(values):
        return sum(numeric_values)
    return "; ".join(
        format_with_notes(
            str(entity[0].value or _collapse_whitespace(entity[0].text)),
            get_filler_notes(event, role, entity),
        )
        for entity in entities
    )


def _find_sentence(text: str, sentence_bounds: Sequence[tuple[int, int]], mention: Mention) -> str:
    """Return the sentence of `text` in which `mention` starts, or "" if there is none."""
    index = bisect_right(sentence_bounds, mention.start or 0, key=lambda bounds: bounds[0]) - 1
    if index < 0:
        return ""
    start, end = sentence_bounds[index]
    return _collapse_whitespace(text[start:end])


def _format_top_patterns(mentions: Iterable[Mention]) -> str:
    """Return the strongest pattern of each mention, without duplicates."""
    top_patterns = (
        mention.evidence.patterns[0]
        for mention in mentions
        if mention.evidence and mention.evidence.patterns
    )
    return "; ".join(dict.fromkeys(top_patterns))


def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split())
