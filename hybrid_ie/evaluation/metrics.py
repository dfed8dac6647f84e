"""The match counts of each measure for one document."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from hybrid_ie.evaluation.records import MatchCounts
from hybrid_ie.nlp.english.postmodifiers import POSTMODIFIER_START_WORDS
from hybrid_ie.nlp.mentions import normalize_mention
from hybrid_ie.nlp.segmentation import split_sentences
from hybrid_ie.records import Entity, Event, list_accepted_types

type NormalizedEntity = frozenset[str]
"""The normalized texts of the mentions by which an entity is compared."""


class Measure(NamedTuple):
    """A measure such as "entity" or "event", and the role to which it is restricted, if any."""

    name: str
    role: str | None = None

    def __str__(self) -> str:
        """Return the name of the measure's score, such as "event" or "entity/Victim"."""
        return self.name if self.role is None else f"{self.name}/{self.role}"


class _Template(NamedTuple):
    """An event reduced to what is scored: its type, and its normalized entities by role."""

    type: str
    roles: Mapping[str, list[NormalizedEntity]]


def normalize_entity(entity: Entity) -> NormalizedEntity:
    """Return the normalized texts of all the mentions of `entity`."""
    return frozenset(normalize_mention(mention.text) for mention in entity)


def is_same_entity(left: NormalizedEntity, right: NormalizedEntity) -> bool:
    """Return whether the mentions of one entity are a subset of the mentions of the other."""
    return left <= right or left >= right


def get_head_word(normalized_text: str) -> str:
    """Return the last word before any postmodifier, such as "mayor" for "mayor of lima"."""
    words = normalized_text.split(" ")
    for index in range(1, len(words) - 1):
        if words[index] in POSTMODIFIER_START_WORDS:
            return words[index - 1]
    return words[-1]


def is_accepted_type(gold_type: str, predicted_type: str) -> bool:
    """Return whether `predicted_type` is `gold_type` or an alternative in it, ignoring case."""
    return predicted_type.strip().lower() in list_accepted_types(gold_type.lower())


def find_best_alignment(gains: list[list[int]]) -> dict[int, int]:
    """Return the one-to-one alignment of rows with columns that maximizes the total gain.

    Args:
        gains: The gain of each pair, of shape (row count, column count).

    Returns:
        The column index of each aligned row index. Pairs with no gain are omitted.
    """
    if not gains or not gains[0]:
        return {}
    rows, columns = linear_sum_assignment(np.array(gains), maximize=True)
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return {row: column for row, column in pairs if gains[row][column]}


def count_matches(
    gold_events: Sequence[Event],
    predicted_events: Sequence[Event],
    roles: Sequence[str],
    subevent_roles: Sequence[tuple[str, str]],
) -> Iterator[tuple[Measure, MatchCounts]]:
    """Yield one document's counts for every measure except "sentence".

    A measure may be yielded several times, and its counts are to be summed.

    Args:
        gold_events: The document's annotated events.
        predicted_events: The events to score.
        roles: The roles to score.
        subevent_roles: The (sub-event type, role) pairs to score as "subevent" and "linked".
    """
    gold_templates = _deduplicate_templates(map(_build_gold_template, gold_events))
    predicted_templates = _deduplicate_templates(map(_build_predicted_template, predicted_events))
    for role in roles:
        gold_entities = _collect_entities(gold_templates, role)
        predicted_entities = _collect_entities(predicted_templates, role)
        match_count = _count_entity_matches(gold_entities, predicted_entities)
        yield (
            Measure("entity", role),
            _build_one_to_one_counts(match_count, len(predicted_entities), len(gold_entities)),
        )
        yield Measure("head", role), _count_head_matches(gold_entities, predicted_entities)

    shared_slot_counts = _count_shared_slots_pairwise(gold_templates, predicted_templates)
    alignment = find_best_alignment(shared_slot_counts)
    yield (
        Measure("event"),
        _build_one_to_one_counts(len(alignment), len(predicted_templates), len(gold_templates)),
    )
    yield (
        Measure("template"),
        _build_one_to_one_counts(
            sum(shared_slot_counts[row][column] for row, column in alignment.items()),
            _count_slots(predicted_templates, roles),
            _count_slots(gold_templates, roles),
        ),
    )

    if subevent_roles:
        for counts in _count_subevent_matches(gold_events, predicted_events, subevent_roles):
            yield Measure("subevent"), counts
        for gold_parents, predicted_parents in _pair_events(gold_events, predicted_events):
            for counts in _count_subevent_matches(gold_parents, predicted_parents, subevent_roles):
                yield Measure("linked"), counts


def count_sentence_matches(
    text: str, gold_events: Sequence[Event], predicted_events: Sequence[Event]
) -> MatchCounts:
    """Count the sentences of `text` that contain a trigger, as in Table 1 of Grishman 2010."""
    if not gold_events and not predicted_events:
        return MatchCounts()
    sentence_starts = [start for start, _ in split_sentences(text)]

    def find_trigger_sentences(events: Sequence[Event]) -> set[int]:
        triggers = (trigger for event in events for trigger in event.triggers)
        return {bisect_right(sentence_starts, trigger.start or 0) for trigger in triggers}

    gold_sentences = find_trigger_sentences(gold_events)
    predicted_sentences = find_trigger_sentences(predicted_events)
    return _build_one_to_one_counts(
        len(gold_sentences & predicted_sentences), len(predicted_sentences), len(gold_sentences)
    )


def _build_one_to_one_counts(
    match_count: int, prediction_count: int, gold_count: int
) -> MatchCounts:
    return MatchCounts(match_count, prediction_count, match_count, gold_count)


def _build_gold_template(event: Event) -> _Template:
    """Return a template in which any mention of an entity is an acceptable answer."""
    return _Template(
        event.type,
        {role: list(map(normalize_entity, entities)) for role, entities in event.roles.items()},
    )


def _build_predicted_template(event: Event) -> _Template:
    """Return a template in which an entity is judged by its first mention alone."""
    return _Template(
        event.type,
        {
            role: [normalize_entity(entity[:1]) for entity in entities]
            for role, entities in event.roles.items()
        },
    )


def _deduplicate_templates(templates: Iterable[_Template]) -> list[_Template]:
    unique_templates: list[_Template] = []
    for template in templates:  # templates are unhashable
        if template not in unique_templates:
            unique_templates.append(template)
    return unique_templates


def _collect_entities(templates: Iterable[_Template], role: str) -> list[NormalizedEntity]:
    """Return the distinct fillers of `role`: an entity that is in several events counts once."""
    unique_entities: list[NormalizedEntity] = []
    for template in templates:
        for entity in template.roles.get(role, ()):
            if not any(is_same_entity(entity, earlier) for earlier in unique_entities):
                unique_entities.append(entity)
    return unique_entities


def _count_entity_matches(
    gold_entities: Sequence[NormalizedEntity], predicted_entities: Sequence[NormalizedEntity]
) -> int:
    """Return the size of the best one-to-one matching of entities (CEAF-REE)."""
    gains = [[int(predicted <= gold) for predicted in predicted_entities] for gold in gold_entities]
    return len(find_best_alignment(gains))


def _count_head_matches(
    gold_entities: Sequence[NormalizedEntity], predicted_entities: Sequence[NormalizedEntity]
) -> MatchCounts:
    """Count distinct predicted head words for precision, and gold entities for recall."""
    predicted_heads = {get_head_word(text) for entity in predicted_entities for text in entity}
    matched_heads_by_entity = [
        predicted_heads.intersection(map(get_head_word, entity)) for entity in gold_entities
    ]
    return MatchCounts(
        correct_prediction_count=len(set().union(*matched_heads_by_entity)),
        prediction_count=len(predicted_heads),
        matched_gold_count=sum(1 for heads in matched_heads_by_entity if heads),
        gold_count=len(gold_entities),
    )


def _count_slots(templates: Iterable[_Template], roles: Sequence[str]) -> int:
    """Count one slot for each template's type, and one for each of its fillers in `roles`."""
    return sum(
        1 + sum(len(template.roles.get(role, ())) for role in roles) for template in templates
    )


def _count_shared_slots(gold: _Template, predicted: _Template) -> int:
    """Count the matching slots of two templates. None match unless the type does."""
    if not is_accepted_type(gold.type, predicted.type):
        return 0
    return 1 + sum(
        _count_entity_matches(gold_entities, predicted.roles.get(role, ()))
        for role, gold_entities in gold.roles.items()
    )


def _count_shared_slots_pairwise(
    gold_templates: Sequence[_Template], predicted_templates: Sequence[_Template]
) -> list[list[int]]:
    """Return the counts of matching slots, of shape (gold count, prediction count)."""
    return [
        [_count_shared_slots(gold, predicted) for predicted in predicted_templates]
        for gold in gold_templates
    ]


def _count_subevent_matches(
    gold_parents: Iterable[Event],
    predicted_parents: Iterable[Event],
    subevent_roles: Sequence[tuple[str, str]],
) -> Iterator[MatchCounts]:
    """Yield the head-word counts of each (sub-event type, role), pooled over the parent events."""
    predicted_templates = [
        _build_predicted_template(subevent)
        for parent in predicted_parents
        for subevent in parent.subevents
    ]
    gold_templates = [
        _choose_alternative(_build_gold_template(subevent), predicted_templates)
        for parent in gold_parents
        for subevent in parent.subevents
    ]
    for subevent_type, role in subevent_roles:
        gold_entities, predicted_entities = (
            _collect_entities(
                (template for template in templates if template.type == subevent_type), role
            )
            for templates in (gold_templates, predicted_templates)
        )
        yield _count_head_matches(gold_entities, predicted_entities)


def _choose_alternative(gold: _Template, predicted_templates: Sequence[_Template]) -> _Template:
    """Return `gold` with the accepted type under which the most of its fillers are predicted.

    In a tie, a type that is predicted at all wins, and then the one that is listed first.
    """

    def rank_type(event_type: str) -> tuple[int, bool]:
        templates = [template for template in predicted_templates if template.type == event_type]
        match_count = sum(
            _count_head_matches(entities, _collect_entities(templates, role)).matched_gold_count
            for role, entities in gold.roles.items()
        )
        return match_count, bool(templates)

    return _Template(max(list_accepted_types(gold.type), key=rank_type), gold.roles)


def _pair_events(
    gold_events: Sequence[Event], predicted_events: Sequence[Event]
) -> Iterator[tuple[list[Event], list[Event]]]:
    """Yield ([gold], [predicted]) for aligned events, with [] opposite an unaligned event."""
    alignment = find_best_alignment(
        _count_shared_slots_pairwise(
            list(map(_build_gold_template, gold_events)),
            list(map(_build_predicted_template, predicted_events)),
        )
    )
    for gold_index, gold_event in enumerate(gold_events):
        if gold_index in alignment:
            yield [gold_event], [predicted_events[alignment[gold_index]]]
        else:
            yield [gold_event], []
    aligned_indices = set(alignment.values())
    for predicted_index, predicted_event in enumerate(predicted_events):
        if predicted_index not in aligned_indices:
            yield [], [predicted_event]
