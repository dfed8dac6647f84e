"""Dividing arguments into event mentions: the single-clause clusters that clustering joins."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from datetime import date

from hybrid_ie.events.event_cluster import EventCluster, EventMention, is_anaphoric
from hybrid_ie.events.time_and_location import find_time_and_location
from hybrid_ie.nlp.english.event_cues import (
    NEW_EVENT_ADVERBS,
    NEW_EVENT_MODIFIERS,
    NEW_EVENT_PREPOSITION,
    NEWS_ITEM_NOUNS,
)
from hybrid_ie.nlp.semantic_classes import SemanticClasses
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.predictions import ArgumentPrediction

ANAPHORIC_TYPE_WEIGHT = 0.5
"""The weight of an anaphoric argument in the type scores, since it names the event loosely."""
LEADING_TOKEN_COUNT = 3
"""The number of tokens at the start of a sentence in which a cue introduces a new event."""


def build_event_mentions(
    arguments: Iterable[ArgumentPrediction],
    entity_ids: Mapping[ArgumentPrediction, int],
    reference_date: date | None,
    semantic_classes: SemanticClasses,
    *,
    split_by_trigger: bool,
) -> list[EventMention]:
    """Return one cluster for each main clause and event type among `arguments`, in text order.

    Args:
        arguments: The arguments that can start an event.
        entity_ids: The entity of each argument.
        reference_date: The date against which relative dates are resolved, if known.
        semantic_classes: The classifier of nouns and names, for finding places.
        split_by_trigger: Whether to return a cluster for each trigger instead of each main clause.
    """
    arguments_by_mention: dict[tuple[int, str, int], list[ArgumentPrediction]] = defaultdict(list)
    for argument in sorted(arguments, key=lambda argument: argument.position):
        root = (argument.trigger or 0) if split_by_trigger else _find_main_clause_root(argument)
        mention_id = (argument.sentence.index, argument.event_type or "", root)
        arguments_by_mention[mention_id].append(argument)
    return [
        _build_event_mention(mention_arguments, entity_ids, reference_date, semantic_classes)
        for mention_arguments in arguments_by_mention.values()
    ]


def _build_event_mention(
    arguments: Sequence[ArgumentPrediction],
    entity_ids: Mapping[ArgumentPrediction, int],
    reference_date: date | None,
    semantic_classes: SemanticClasses,
) -> EventCluster:
    """Return the cluster of `arguments`, which are all in one sentence."""
    sentence = arguments[0].sentence
    triggers = {argument.trigger for argument in arguments if argument.trigger is not None}
    anchor_indices = triggers | {argument.head for argument in arguments}
    candidates = find_time_and_location(sentence, anchor_indices, reference_date, semantic_classes)
    mention = EventCluster(time_and_location={sentence.index: candidates})
    if _introduces_new_event(sentence, triggers):
        mention.new_event_sentence_index = sentence.index
    for argument in arguments:
        mention.add_argument(argument, entity_ids[argument])
        weight = argument.confidence
        if is_anaphoric(argument):
            weight *= ANAPHORIC_TYPE_WEIGHT
        type_probabilities = (
            {argument.event_type: 1.0} if argument.event_type else argument.type_probabilities
        )
        for event_type, probability in type_probabilities.items():
            # Counter's type hints allow only int values, but it adds floats as well.
            mention.type_scores[event_type] += probability * weight  # type: ignore[assignment]
    return mention


def _find_main_clause_root(argument: ArgumentPrediction) -> int:
    """Return the nearest ancestor that is a conjunct with its own subject, or else the root."""
    sentence, token = argument.sentence, argument.head
    while sentence.heads[token] != token:
        if sentence.deps[token] == "conj" and sentence.find_child(token, "nsubj") is not None:
            break
        token = sentence.heads[token]
    return token


def _introduces_new_event(sentence: Sentence, triggers: Container[int]) -> bool:
    """Return whether `sentence` has a cue such as "Meanwhile," or "in a separate incident"."""
    if not NEW_EVENT_ADVERBS.isdisjoint(sentence.lower[:LEADING_TOKEN_COUNT]):
        return True
    for token, word in enumerate(sentence.lower):
        noun = sentence.heads[token]
        if word not in NEW_EVENT_MODIFIERS or sentence.tags[noun] != "NN":
            continue
        is_event_noun = noun in triggers or sentence.lower[noun] in NEWS_ITEM_NOUNS
        is_in_leading_phrase = (
            token < LEADING_TOKEN_COUNT and sentence.lower[0] == NEW_EVENT_PREPOSITION
        )
        if is_event_noun or is_in_leading_phrase:
            return True
    return False
