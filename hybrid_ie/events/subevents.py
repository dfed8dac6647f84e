"""Deciding whether a sub-event belongs to an essential event, and to which."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from hybrid_ie.events.event_cluster import EventCluster
from hybrid_ie.events.trigger_lexicon import TriggerLexicon
from hybrid_ie.nlp.english.causes import CAUSAL_PREPOSITIONS
from hybrid_ie.nlp.grammar import find_prepositional_objects, find_subjects, get_first_conjunct
from hybrid_ie.nlp.semantic_classes import SemanticClasses
from hybrid_ie.predictions import ArgumentPrediction

MAX_HARD_SENTENCE_DISTANCE = 4
"""The greatest distance from a sub-event to its parent event, under Conditioning.HARD."""
MIN_TWO_STAGE_PROBABILITY = 0.2
"""The least joint probability of a sub-event and its context, under Conditioning.TWO_STAGE."""
DISTANCE_DECAY = 0.9
"""The factor by which each sentence of distance lowers the probability of an event context."""


class Conditioning(StrEnum):
    """The condition under which a sub-event is reported.

    Attributes:
        NONE: Always, even with no essential event. This is a baseline for comparison.
        HARD: An essential event is within MAX_HARD_SENTENCE_DISTANCE or, for an argument that a
            model scored, has the same filler.
        TWO_STAGE: P(event context) × P(filler | event context) reaches MIN_TWO_STAGE_PROBABILITY
            (Patwardhan & Riloff 2009).
    """

    NONE = "none"
    HARD = "hard"
    TWO_STAGE = "two-stage"


def find_nearest_event(
    argument: ArgumentPrediction, clusters: Sequence[EventCluster]
) -> EventCluster | None:
    """Return the cluster nearest to `argument` in sentences and then in tokens, if there is any."""
    return min(
        clusters,
        key=lambda cluster: (
            cluster.compute_sentence_distance(argument),
            cluster.compute_token_distance(argument),
        ),
        default=None,
    )


def find_parent_event(
    argument: ArgumentPrediction, clusters: Sequence[EventCluster], conditioning: Conditioning
) -> EventCluster | None:
    """Return the cluster nearest to a sub-event's `argument`, if it satisfies `conditioning`."""
    parent = find_nearest_event(argument, clusters)
    if parent is None or conditioning == Conditioning.NONE:
        return parent
    distance = parent.compute_sentence_distance(argument)
    if conditioning == Conditioning.TWO_STAGE:
        context_probability = (
            argument.attachment_probability or parent.confidence * DISTANCE_DECAY**distance
        )
        is_accepted = context_probability * argument.confidence >= MIN_TWO_STAGE_PROBABILITY
    elif argument.attachment_probability is not None:
        is_accepted = parent.has_filler(argument)
    else:
        is_accepted = distance <= MAX_HARD_SENTENCE_DISTANCE
    return parent if is_accepted else None


def has_competing_cause(
    argument: ArgumentPrediction, lexicon: TriggerLexicon, semantic_classes: SemanticClasses
) -> bool:
    """Return whether the clause of a sub-event's `argument` attributes it to another kind of event.

    A cause counts if it is a noun of the semantic class "event", or is like one of the scenario's
    `competing_causes`: "closed after a flood", "the storm closed". It does not count if it is a
    generic term, or if any cause in the clause describes an essential event.
    """
    sentence = argument.sentence
    cause_words = []
    for cause in _find_cause_tokens(argument):
        noun = sentence.lower[cause]
        if cause != argument.head and (
            semantic_classes.classify_noun(noun) == "event" or lexicon.is_competing_cause(noun)
        ):
            compounds = sentence.find_children(cause, "compound")
            cause_words += [noun, *(sentence.lower[token] for token in compounds)]
    specific_words = [word for word in cause_words if not lexicon.is_generic_term(word)]
    return bool(specific_words) and not any(map(lexicon.is_essential_term, specific_words))


def _find_cause_tokens(argument: ArgumentPrediction) -> Iterator[int]:
    """Yield the tokens in the syntactic positions of a cause of the trigger of `argument`."""
    sentence, trigger = argument.sentence, argument.trigger
    if trigger is None:
        return
    first_conjunct = get_first_conjunct(sentence, trigger)
    conjuncts = sentence.find_children(first_conjunct, "conj")
    # The parser may attach a cause to any of the coordinated verbs, or to the filler.
    for token in {trigger, first_conjunct, *conjuncts, argument.head}:
        for preposition, noun in find_prepositional_objects(sentence, token):
            if preposition in CAUSAL_PREPOSITIONS:
                yield noun
        if token != argument.head:
            yield from find_subjects(sentence, token)
        for clause_verb in sentence.find_children(token, "advcl"):
            yield clause_verb
            yield from sentence.find_children(clause_verb, "nsubj", "nsubjpass")
