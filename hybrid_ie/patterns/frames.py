"""Frames: the relation of a pattern's slot to its trigger, whatever the voice or part of speech."""

import re
from functools import lru_cache
from typing import NamedTuple

from hybrid_ie.nlp.morphology import stem_verb

AGENT = "agent"
PATIENT = "patient"
COPULAR = "same"
"""The position of a slot that "be" equates with the trigger, as in `<subject> was a victim`."""

FRAME_CACHE_SIZE = 200_000

# The particle includes its leading space. The word before "<noun>" is a preposition instead.
_TAGGED_WORD_REGEX = re.compile(
    r"(?P<stem>\w+)/(?P<form>\w+)(?P<particle> (?!to |<)[a-z]+(?= |$)(?! <noun>))?"
)


class Frame(NamedTuple):
    """What patterns with the same meaning have in common.

    `<subject> was murdered`, `murdered <object>` and `murder of <noun>` have one frame.

    Attributes:
        trigger: The stem of the main word, with its particle and its fixed object, if any.
        position: AGENT, PATIENT, COPULAR, "possessive", "modifier" or a preposition.
    """

    trigger: str
    position: str


class _TaggedWord(NamedTuple):
    """A verb or noun of a pattern id. `particle` is empty, or starts with a space."""

    stem: str
    form: str
    particle: str


@lru_cache(FRAME_CACHE_SIZE)
def get_frame(pattern_id: str) -> Frame:
    """Return the frame of a pattern. Its main word is its last verb, or else its noun."""
    words = _parse_tagged_words(pattern_id)
    if not words:
        adjective = pattern_id.rpartition(" ")[2]
        return Frame(stem_verb(adjective), PATIENT)
    verbs = [word for word in words if word.form != "noun"]
    if not verbs:
        return Frame(stem_verb(words[-1].stem), _get_noun_slot_position(pattern_id))
    verb = verbs[-1]
    trigger = verb.stem + verb.particle
    if remove_object(pattern_id) != pattern_id:
        return Frame(f"{trigger} {words[-1].stem}", AGENT)
    return Frame(trigger, _get_verb_slot_position(pattern_id, is_passive=verb.form == "participle"))


def remove_object(pattern_id: str) -> str:
    """Return the id without its fixed object: `<subject> threw grenade` gives `<subject> threw`.

    The id of any other shape is returned unchanged.
    """
    has_fixed_object = "/past" in pattern_id and pattern_id.endswith("/noun")
    return pattern_id.rpartition(" ")[0] if has_fixed_object else pattern_id


def has_verb(pattern_id: str) -> bool:
    """Return whether the pattern contains a verb other than "be"."""
    return any(word["form"] != "noun" for word in _TAGGED_WORD_REGEX.finditer(pattern_id))


def list_voice_variants(pattern_id: str) -> list[str]:
    """Return `pattern_id`, followed by the other active and passive ids that have its frame.

    Only a pattern whose single content word is a verb has variants.
    """
    words = _parse_tagged_words(pattern_id)
    if len(words) != 1 or words[0].form == "noun":
        return [pattern_id]
    verb = words[0]
    active = f"{verb.stem}/past{verb.particle}"
    passive = f"was {verb.stem}/participle{verb.particle}"
    position = get_frame(pattern_id).position
    if position == AGENT:
        variants = [f"<subject> {active}", f"{passive} by <noun>"]
    elif position == PATIENT:
        variants = [f"{active} <object>", f"<subject> {passive}"]
    else:
        variants = [f"{active} {position} <noun>", f"{passive} {position} <noun>"]
    return list(dict.fromkeys([pattern_id, *variants]))


def _parse_tagged_words(pattern_id: str) -> list[_TaggedWord]:
    return list(map(_TaggedWord._make, _TAGGED_WORD_REGEX.findall(pattern_id)))


def _get_noun_slot_position(pattern_id: str) -> str:
    if preposition := _get_preposition(pattern_id):
        return {"of": PATIENT, "by": AGENT}.get(preposition, preposition)
    if "was " in pattern_id:
        return COPULAR
    slot_name, _, _ = pattern_id.removeprefix("<").partition(">")
    return slot_name


def _get_verb_slot_position(pattern_id: str, *, is_passive: bool) -> str:
    if preposition := _get_preposition(pattern_id):
        return AGENT if is_passive and preposition == "by" else preposition
    return PATIENT if is_passive or pattern_id.endswith("<object>") else AGENT


def _get_preposition(pattern_id: str) -> str | None:
    """Return the word before a `<noun>` slot, or None if the pattern has another slot."""
    return pattern_id.split()[-2] if pattern_id.endswith("<noun>") else None
