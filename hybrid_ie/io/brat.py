"""The parser of brat standoff annotations (.ann files)."""

import re
from collections.abc import Mapping
from string import digits

from hybrid_ie.errors import InputError
from hybrid_ie.records import Entity, Event, Mention

# A discontinuous span lists its fragments as "0 4;9 12". Only the outermost offsets are captured.
_SPAN_LINE = re.compile(
    r"(?P<id>T\d+)\s+\S+ (?P<start>\d{1,12}) (?:[\d ;]*[ ;])?(?P<end>\d{1,12})(?:\t(?P<text>.*))?"
)
_EVENT_LINE = re.compile(
    r"(?P<id>E\d+)\s+(?P<type>\S+):(?P<trigger>T\d+)(?P<arguments>(?: +\S+:[TE]\d+)*)\s*"
)
_EQUIVALENCE_PREFIX = "*"

# Relations, attributes, modifications, normalizations and notes.
_IGNORED_PREFIXES = ("R", "A", "M", "N", "#")


def parse_events(standoff: str, text: str, source_name: str) -> tuple[Event, ...]:
    """Return an event for each E line. The mentions on one equivalence line form one entity.

    Args:
        standoff: The content of the .ann file.
        text: The text that it annotates.
        source_name: The name of the .ann file in messages.

    Raises:
        InputError: A line is malformed, refers to an undefined id, or does not match `text`.
    """
    mention_by_id: dict[str, Mention] = {}
    equivalent_ids: dict[str, list[str]] = {}
    event_match_by_location: dict[str, re.Match[str]] = {}
    for line_number, line in enumerate(re.split(r"\r\n?|\n", standoff), 1):
        location = f"{source_name}:{line_number}"
        if span_match := _SPAN_LINE.fullmatch(line):
            mention_by_id[span_match["id"]] = _parse_mention(span_match, text, location)
        elif event_match := _EVENT_LINE.fullmatch(line):
            event_match_by_location[location] = event_match
        elif line.startswith(_EQUIVALENCE_PREFIX):
            member_ids = line.split()[2:]  # after "*" and the relation type
            equivalent_ids.update(dict.fromkeys(member_ids, member_ids))
        elif line.strip() and not line.startswith(_IGNORED_PREFIXES):
            raise InputError(f"{location}: not a valid brat annotation. Correct or delete it.")

    # An event that is an argument of another event is represented by its trigger.
    mention_by_id |= {
        match["id"]: mention_by_id[match["trigger"]]
        for match in event_match_by_location.values()
        if match["trigger"] in mention_by_id
    }
    return tuple(
        _build_event(match, mention_by_id, equivalent_ids, location)
        for location, match in event_match_by_location.items()
    )


def _build_event(
    event_match: re.Match[str],
    mention_by_id: Mapping[str, Mention],
    equivalent_ids: Mapping[str, list[str]],
    location: str,
) -> Event:
    def resolve_entity(mention_id: str) -> Entity:
        member_ids = dict.fromkeys([mention_id, *equivalent_ids.get(mention_id, ())])
        try:
            return tuple(mention_by_id[member_id] for member_id in member_ids)
        except KeyError as error:
            raise InputError(
                f"{location}: the annotation id {error} is not defined. Correct the reference."
            ) from None

    roles: dict[str, tuple[Entity, ...]] = {}
    for argument in event_match["arguments"].split():
        role, _, mention_id = argument.rpartition(":")
        # brat appends a number to a repeated role: Victim, Victim2.
        if (base_role := role.rstrip(digits)) in roles:
            role = base_role
        roles[role] = (*roles.get(role, ()), resolve_entity(mention_id))
    trigger = resolve_entity(event_match["trigger"])[0]
    return Event(event_match["type"], roles, (trigger,))


def _parse_mention(span_match: re.Match[str], text: str, location: str) -> Mention:
    """Return the span of a T line, after checking its first and last words against `text`."""
    start, end = int(span_match["start"]), int(span_match["end"])
    expected_words = (span_match["text"] or "").split()
    if expected_words and not (
        text.startswith(expected_words[0], start) and text.endswith(expected_words[-1], 0, end)
    ):
        start, end = _adjust_offset_for_crlf(text, start), _adjust_offset_for_crlf(text, end)
    actual_words = text[start:end].split()
    if not actual_words or (
        expected_words
        and (actual_words[0], actual_words[-1]) != (expected_words[0], expected_words[-1])
    ):
        raise InputError(
            f"{location}: the offsets {span_match['start']} to {span_match['end']} do not match "
            "the annotated text. Check that the .txt file is the one that was annotated."
        )
    return Mention(text[start:end], start, end)


def _adjust_offset_for_crlf(text: str, offset: int) -> int:
    """Convert a brat offset, which counts any line end as one character, to one into `text`."""
    for line_end in re.finditer("\r\n", text):
        if line_end.start() < offset:
            offset += 1
    return offset
