"""Serialization of results as JSON Lines. `jsonl_parsing` has the inverse."""

import json
from collections.abc import Iterable
from typing import Any, TextIO

import msgspec

from hybrid_ie.io.columns import get_kept_values
from hybrid_ie.records import Event, Mention, Result

_RELEVANCE_DECIMALS = 4


def write_results(results: Iterable[Result], stream: TextIO) -> None:
    """Write each result to `stream` as one line of JSON."""
    for result in results:
        stream.write(json.dumps(serialize_result(result), ensure_ascii=False) + "\n")


def serialize_result(result: Result) -> dict[str, Any]:
    """Return the JSON object of `result`, without the document's text or unset optional fields."""
    record: dict[str, Any] = {
        "id": result.id,
        "relevance": round(result.relevance, _RELEVANCE_DECIMALS),
    }
    if result.events or result.error is None:
        record["events"] = [_serialize_event(event) for event in result.events]
    if result.error is not None:
        record["error"] = result.error
    if kept := get_kept_values(result):
        record["kept"] = dict(kept)
    record["made_by"] = dict(result.made_by)
    return record


def _serialize_event(event: Event) -> dict[str, Any]:
    record: dict[str, Any] = {
        "type": event.type,
        "triggers": [_serialize_mention(trigger) for trigger in event.triggers],
        "roles": {
            role: [[_serialize_mention(mention) for mention in entity] for entity in entities]
            for role, entities in event.roles.items()
        },
    }
    if event.confidence is not None:
        record["confidence"] = event.confidence
    if event.qualifiers:
        record["qualifiers"] = event.qualifiers
    if event.subevents:
        record["subevents"] = [_serialize_event(subevent) for subevent in event.subevents]
    return record


def _serialize_mention(mention: Mention) -> dict[str, Any]:
    record: dict[str, Any] = msgspec.to_builtins(mention)
    return {name: value for name, value in record.items() if value not in (None, ())}
