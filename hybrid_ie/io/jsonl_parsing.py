"""Parsing of JSON Lines, in which each line is a document, its annotations or its result.

A record is the decoded JSON object of one line. A `location`, such as "news.jsonl:12", prefixes
error messages, and is the id of a record that has none.
"""

import json
from dataclasses import replace
from typing import Any

import msgspec

from hybrid_ie.errors import InputError
from hybrid_ie.io.columns import RELEVANCE_BY_LABEL, Columns
from hybrid_ie.records import Document, Event, Evidence, InvalidDocument, Mention, Result

type Record = dict[str, Any]

_LEGACY_KIND_LAYERS = ("date", "place", "number")
_EXAMPLE_LINE = '{"id": "d1", "text": "..."}'
_EXAMPLE_EVENT = (
    '{"type": "bombing", "roles": {"Victim": [["Ana Ruiz", "the mayor"], ["a guard"]]}}'
)


class _MentionSchema(msgspec.Struct):
    """The JSON object of a mention. Unknown fields are ignored.

    Another system's results may use "evidence" and "kind" differently, so any value is accepted
    for those two, and a value of the wrong form is dropped.
    """

    text: str
    start: int | None = None
    end: int | None = None
    confidence: float | None = None
    evidence: Any = None
    value: str | int | float | None = None
    qualifiers: tuple[str, ...] = ()
    kind: Any = None


class _EventSchema(msgspec.Struct):
    """The JSON object of an event, in which a mention may be a bare string."""

    type: str | None = None
    roles: dict[str, list[list[str | _MentionSchema]]] = {}
    triggers: list[str | _MentionSchema] = []
    subevents: list[_EventSchema] | None = None
    qualifiers: tuple[str, ...] = ()
    confidence: float | None = None


def decode_record(line: str, location: str) -> Record:
    """Return the JSON object on `line`, with each field also under its lowercase name.

    Raises:
        InputError: The line is not one JSON object.
    """
    try:
        record = json.loads(line, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{location}: not valid JSON ({error.msg.removesuffix(' at')}, column {error.colno}). "
            f"Each line must be one complete object, such as {_EXAMPLE_LINE}."
        ) from None
    except RecursionError:
        raise InputError(f"{location}: not valid JSON (it is nested too deeply).") from None
    except ValueError:
        raise InputError(f"{location}: not valid JSON (an integer has too many digits).") from None
    if not isinstance(record, dict):
        raise InputError(f"{location}: each line must be one object, such as {_EXAMPLE_LINE}.")
    return {name.strip().lower(): value for name, value in record.items()} | record


def parse_document_line(line: str, location: str, columns: Columns) -> Document | InvalidDocument:
    """Return the document on `line`, read with `columns`, or an InvalidDocument with the error."""
    document_id = location
    try:
        record = decode_record(line, location)
        mapped_record = record | {
            "relevant" if field_name == "label" else field_name: record.get(column_name.lower())
            for field_name, column_name in columns.names.items()
        }
        document_id = _parse_id(mapped_record, location)
        kept = {name: _format_kept_value(record.get(name.lower())) for name in columns.keep}
        return replace(parse_document(mapped_record, location), kept=kept)
    except InputError as error:
        return InvalidDocument(document_id, str(error))


def parse_document(record: Record, location: str) -> Document:
    """Return the document in `record`, with its relevance label and annotations if it has them.

    Raises:
        InputError: "text" is missing, or a field has an invalid value.
    """
    text = record.get("text")
    if not isinstance(text, str):
        raise InputError(
            f'{location}: no "text" field with a string value. Add one, or select another field '
            "with --column text=NAME."
        )
    relevant = _parse_relevant(record, location)
    return Document(
        _parse_id(record, location),
        text,
        relevant=relevant,
        events=_parse_events(record, location),
        source_location=location,
        date=str(record.get("date") or "").strip() or None,
    )


def parse_result(record: Record, location: str) -> Result:
    """Return the result in `record`, or its annotations as a result.

    Without "relevance", the relevance is 1 if there are events and 0 otherwise. The result has a
    document only if the record has "text".

    Raises:
        InputError: The record has neither "events" nor "error", or a field has an invalid value.
    """
    events, error = _parse_events(record, location), record.get("error")
    if events is None and error is None:
        raise InputError(
            f'{location}: no "events" field. Use "events": [] for a document without events.'
        )
    relevance, made_by = record.get("relevance"), record.get("made_by")
    return Result(
        _parse_id(record, location),
        relevance=relevance if isinstance(relevance, int | float) else float(bool(events)),
        events=events or (),
        error=None if error is None else str(error),
        made_by=made_by if isinstance(made_by, dict) else {},
        document=parse_document(record, location) if isinstance(record.get("text"), str) else None,
        kept=_parse_kept_columns(record),
    )


def _parse_id(record: Record, location: str) -> str:
    document_id = record.get("id")
    if document_id is None or document_id == "":
        return location
    if isinstance(document_id, bool) or not isinstance(document_id, str | int):
        raise InputError(f'{location}: "id" must be a string or an integer.')
    return str(document_id)


def _parse_relevant(record: Record, location: str) -> bool | None:
    label = record.get("relevant")
    if label is None:
        return None
    relevant = RELEVANCE_BY_LABEL.get(str(label).strip().lower())
    if relevant is None:
        raise InputError(f'{location}: "relevant" is {label!r}. Use true or false, or omit it.')
    return relevant


def _parse_kept_columns(record: Record) -> dict[str, str]:
    """Return the "kept" field: the input columns that --keep copied to a result."""
    kept = record.get("kept")
    if not isinstance(kept, dict):
        return {}
    return {name: _format_kept_value(value) for name, value in kept.items()}


def _format_kept_value(value: object) -> str:
    """Return a copied column's value as text. An array or an object stays JSON."""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _parse_events(record: Record, location: str) -> tuple[Event, ...] | None:
    """Return the record's events, or None if "events" is missing or null."""
    try:
        stored_events = msgspec.convert(record.get("events"), list[_EventSchema] | None)
    except msgspec.ValidationError as error:
        raise InputError(
            f'{location}: invalid "events" ({error}). An event has the form {_EXAMPLE_EVENT}.'
        ) from None
    return None if stored_events is None else tuple(map(_build_event, stored_events))


def _build_event(stored_event: _EventSchema) -> Event:
    return Event(
        stored_event.type or "",
        roles={
            role: tuple(tuple(map(_build_mention, entity)) for entity in entities if entity)
            for role, entities in stored_event.roles.items()
        },
        triggers=tuple(map(_build_mention, stored_event.triggers)),
        subevents=tuple(map(_build_event, stored_event.subevents or ())),
        qualifiers=stored_event.qualifiers,
        confidence=stored_event.confidence,
    )


def _build_mention(stored_mention: str | _MentionSchema) -> Mention:
    if isinstance(stored_mention, str):
        return Mention(stored_mention)
    try:
        evidence = msgspec.convert(stored_mention.evidence, Evidence | None)
    except msgspec.ValidationError:
        evidence = None
    kind = stored_mention.kind if isinstance(stored_mention.kind, str) else _migrate_kind(evidence)
    fields: dict[str, Any] = msgspec.structs.asdict(stored_mention)
    fields.update(evidence=evidence, kind=kind)
    return Mention(**fields)


def _migrate_kind(evidence: Evidence | None) -> str | None:
    """Return the kind of a mention that was stored without "kind", from its evidence.

    Earlier releases did not write "kind". They recorded a date, a place or a number only in
    `evidence.layer`. No other code may derive anything from that field.
    """
    return evidence.layer if evidence and evidence.layer in _LEGACY_KIND_LAYERS else None
