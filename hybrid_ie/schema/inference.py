"""The scenario that a set of annotations implies."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from hybrid_ie.schema.scenario import NAME_CLASSES, EventType, Role, Scenario

MAX_TRIGGERS = 10
MIN_TRIGGER_COUNT = 5
MAX_ROLE_WORDS = 60
MIN_ROLE_WORD_COUNT = 2
MIN_ROLE_WORD_FRACTION = 0.12
"""The fraction of a word's occurrences in which it must fill a role, to become a role word."""
MIN_NAME_CLASS_FRACTION = 0.05
"""The fraction of a role's fillers that must be names of one class, for the role to accept it."""


@dataclass(frozen=True)
class AnnotationStatistics:
    """What annotations show of their event types and roles. Counts that were not taken are empty.

    Attributes:
        event_types: The types of the top-level events.
        roles: The roles that have a filler.
        subevent_types: The types of the sub-events.
        trigger_counts: For each event type, how often each word governs one of its fillers.
        head_word_counts: For each role, how often each word is the head of a filler.
        name_class_counts: For each role, how often a filler is a name of each semantic class.
        corpus_word_counts: How often each word is the head of any phrase, filler or not.
    """

    event_types: Sequence[str]
    roles: Sequence[str]
    subevent_types: Sequence[str] = ()
    trigger_counts: Mapping[str, Counter[str]] = field(default_factory=dict)
    head_word_counts: Mapping[str, Counter[str]] = field(default_factory=dict)
    name_class_counts: Mapping[str, Counter[str]] = field(default_factory=dict)
    corpus_word_counts: Counter[str] = field(default_factory=Counter)


def infer_scenario(statistics: AnnotationStatistics, declared: Scenario | None) -> Scenario:
    """Return the user's `declared` scenario, extended with what `statistics` show.

    A declared event type is left unchanged. A declared role gains words and name classes.
    """
    declared = declared or Scenario()
    events, roles = dict(declared.events), dict(declared.roles)
    for name in statistics.event_types:
        counts = statistics.trigger_counts.get(name, Counter()).most_common(MAX_TRIGGERS)
        triggers = tuple(word for word, count in counts if count >= MIN_TRIGGER_COUNT)
        events.setdefault(name, EventType(triggers=triggers))
    for name in statistics.subevent_types:
        events.setdefault(name, EventType(requires=tuple(statistics.event_types)))
    for name in statistics.roles:
        roles[name] = _extend_role(roles.get(name, Role()), name, statistics)
    return msgspec.structs.replace(declared, roles=roles, events=events)


def _extend_role(role: Role, name: str, statistics: AnnotationStatistics) -> Role:
    """Return `role` with its most specific head words and its frequent name classes added."""
    if not (counts := statistics.head_word_counts.get(name)):
        return role
    totals = statistics.corpus_word_counts
    frequent_words = [
        word
        for word, count in counts.items()
        if count >= max(MIN_ROLE_WORD_COUNT, MIN_ROLE_WORD_FRACTION * totals[word])
    ]
    words = sorted(
        frequent_words or counts, key=lambda word: -(counts[word] ** 2) / (totals[word] + 1)
    )
    class_counts = statistics.name_class_counts.get(name, Counter())
    name_classes = (
        name_class
        for name_class in NAME_CLASSES
        if class_counts[name_class] >= MIN_NAME_CLASS_FRACTION * counts.total()
    )
    return msgspec.structs.replace(
        role,
        words=_concatenate_unique(role.words, words[:MAX_ROLE_WORDS]),
        names=_concatenate_unique(role.names, name_classes),
    )


def _concatenate_unique(first: Iterable[str], second: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*first, *second]))
