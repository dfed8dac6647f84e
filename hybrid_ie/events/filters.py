"""The scenario's corrections to individual arguments, before they are clustered into events."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from hybrid_ie.events.qualifiers import QualifierDetector
from hybrid_ie.events.subevents import Conditioning, has_competing_cause
from hybrid_ie.events.trigger_lexicon import TriggerLexicon
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.grammar import is_reporting_verb, is_verb
from hybrid_ie.nlp.negation import is_negated, is_negating_subject, is_negative_phrase
from hybrid_ie.nlp.semantic_classes import SemanticClasses
from hybrid_ie.predictions import ArgumentPrediction
from hybrid_ie.schema.scenario import Scenario

MIN_TRIGGER_TYPE_PROBABILITY = 0.3
"""The probability that a model must give a trigger's event type, for the trigger to decide it."""


class ArgumentFilter:
    """Corrects the event types of arguments, and removes those that report no actual event.

    Args:
        scenario: Declares the sub-event types.
        conditioning: If NONE, a sub-event is kept whatever its cause.
        lexicon: The scenario's triggers and competing causes.
        qualifiers: The scenario's qualifiers, whose cues do not count as negation.
        semantic_classes: The classifier of nouns.
    """

    def __init__(
        self,
        scenario: Scenario,
        conditioning: Conditioning,
        lexicon: TriggerLexicon,
        qualifiers: QualifierDetector,
        semantic_classes: SemanticClasses,
    ) -> None:
        self._subevent_types = scenario.subevent_types
        self._is_conditioned = conditioning != Conditioning.NONE
        self._lexicon = lexicon
        self._qualifiers = qualifiers
        self._semantic_classes = semantic_classes

    def apply_trigger_types(
        self, arguments: Iterable[ArgumentPrediction]
    ) -> list[ArgumentPrediction]:
        """Return `arguments` with types that fit their triggers, then their implied sub-events."""
        typed_arguments = [self._resolve_event_type(argument) for argument in arguments]
        implied_subevents = [
            subevent
            for argument in typed_arguments
            for subevent in self._build_implied_subevents(argument)
        ]
        return typed_arguments + implied_subevents

    def filter_arguments(self, arguments: Sequence[ArgumentPrediction]) -> list[ArgumentPrediction]:
        """Return the `arguments` that are not negated, unrealized, or due to a competing cause.

        A filler whose sub-event has a competing cause is removed from all of its roles.
        """
        unrelated_positions = {
            argument.position
            for argument in arguments
            if self._is_conditioned
            and argument.event_type in self._subevent_types
            and has_competing_cause(argument, self._lexicon, self._semantic_classes)
        }
        return [
            argument
            for argument in arguments
            if argument.position not in unrelated_positions
            and not self._is_unrealized_subevent(argument)
            and not self._is_negated(argument)
        ]

    def has_only_subevents(
        self, arguments: Sequence[ArgumentPrediction], document: ParsedDocument
    ) -> bool:
        """Return whether a model found only sub-events, in a document with no essential trigger.

        Such a document reports effects with no cause, and so has no event. Under
        Conditioning.NONE, the result is always False.
        """
        if not self._is_conditioned:
            return False
        subevent_positions = {
            argument.position
            for argument in arguments
            if argument.is_subevent
            and (argument.trigger is None or self._get_implied_types(argument))
        }
        if any(argument.position not in subevent_positions for argument in arguments):
            return False
        return not any(
            self._lexicon.get_essential_types(word)
            for words in document.sentence_words
            for word in words
        )

    def _resolve_event_type(self, argument: ArgumentPrediction) -> ArgumentPrediction:
        """Return a model's `argument`, with its type decided by its trigger where possible.

        A model scores types from the whole document, which may report several. A trigger of only
        sub-events, or a reporting verb, marks the argument as a continuation of some other event.
        """
        sentence, trigger = argument.sentence, argument.trigger
        if trigger is None or not argument.type_probabilities:
            return argument
        word = sentence.lower[trigger]
        match self._lexicon.get_essential_types(word):
            case [event_type] if is_verb(sentence, trigger):
                probability = argument.type_probabilities.get(event_type, 0)
                if probability >= MIN_TRIGGER_TYPE_PROBABILITY:
                    return replace(argument, type_probabilities={event_type: probability})
            case [] if is_reporting_verb(sentence, trigger) or self._lexicon.is_trigger(word):
                return replace(argument, is_continuation=True)
        return argument

    def _build_implied_subevents(
        self, argument: ArgumentPrediction
    ) -> Iterator[ArgumentPrediction]:
        """Yield a copy of a rule's `argument` for each sub-event type that its trigger names.

        A rule has only one event type, whereas a model predicts sub-events itself.
        """
        if not argument.type_probabilities and argument.event_type not in self._subevent_types:
            for subevent_type in self._get_implied_types(argument):
                yield replace(argument, event_type=subevent_type)

    def _get_implied_types(self, argument: ArgumentPrediction) -> list[str]:
        if argument.trigger is None:
            return []
        trigger_word = argument.sentence.lower[argument.trigger]
        return self._lexicon.get_implied_subevents(trigger_word, argument.role)

    def _is_unrealized_subevent(self, argument: ArgumentPrediction) -> bool:
        """Return whether a model's sub-event is qualified: a planned event has no effects."""
        return argument.is_subevent and bool(self._qualifiers.find_event_qualifiers([argument]))

    def _is_negated(self, argument: ArgumentPrediction) -> bool:
        """Return whether the filler or its trigger is negated, or the filler prevents the event."""
        sentence, exempt_stems = argument.sentence, self._qualifiers.negation_exempt_stems
        if is_negative_phrase(sentence, argument.head):
            return True
        if argument.type_probabilities and is_negating_subject(
            sentence, argument.head, exempt_stems
        ):
            return True
        return argument.trigger is not None and is_negated(sentence, argument.trigger, exempt_stems)
