"""Applying rules to documents, parsing only the sentences in which a rule could match."""

from collections.abc import Container, Sequence

from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.pronouns import PERSONAL_PRONOUN_REGEX
from hybrid_ie.patterns.matcher import Matcher
from hybrid_ie.patterns.prefilter import KeywordPrefilter
from hybrid_ie.patterns.rule import Rule
from hybrid_ie.predictions import ArgumentPrediction

type _ArgumentsBySentence = dict[int, list[ArgumentPrediction]]


class DocumentMatcher:
    """Applies a `Matcher` to batches of documents, in two passes.

    The first pass parses the sentences in which a rule could start an event. The second parses
    those in which any other rule could match, but only in documents where an event was found.
    """

    def __init__(self, matcher: Matcher) -> None:
        self.matcher = matcher
        self._event_prefilter = KeywordPrefilter(filter(self._can_start_event, matcher.rules))
        self._context_prefilter = KeywordPrefilter(
            rule for rule in matcher.rules if not self._can_start_event(rule)
        )

    def predict_arguments(
        self,
        documents: Sequence[ParsedDocument],
        negation_exempt_stems: Container[str] = (),
        *,
        match_without_event: bool = False,
    ) -> list[list[ArgumentPrediction]]:
        """Return the arguments that the rules extract from each document, in sentence order.

        Args:
            documents: Distinct documents. Their sentences are parsed as needed.
            negation_exempt_stems: The stems of verbs that do not negate their complement.
            match_without_event: Whether to run the second pass on documents with no event too.
        """
        arguments: dict[ParsedDocument, _ArgumentsBySentence] = {
            document: {} for document in documents
        }
        self._add_arguments(arguments, self._event_prefilter, negation_exempt_stems)
        second_pass_arguments = {
            document: by_sentence
            for document, by_sentence in arguments.items()
            if match_without_event or self._has_event(by_sentence)
        }
        self._add_arguments(second_pass_arguments, self._context_prefilter, negation_exempt_stems)
        return [
            [argument for index in sorted(by_sentence) for argument in by_sentence[index]]
            for by_sentence in arguments.values()
        ]

    def _can_start_event(self, rule: Rule) -> bool:
        return not rule.in_context and rule.event not in self.matcher.scenario.subevent_types

    def _has_event(self, arguments_by_sentence: _ArgumentsBySentence) -> bool:
        """Return whether some argument signals an event that is not a sub-event."""
        subevent_types = self.matcher.scenario.subevent_types
        return any(
            argument.can_start_event(subevent_types)
            for arguments in arguments_by_sentence.values()
            for argument in arguments
        )

    def _add_arguments(
        self,
        arguments: dict[ParsedDocument, _ArgumentsBySentence],
        prefilter: KeywordPrefilter,
        negation_exempt_stems: Container[str],
    ) -> None:
        """Match the sentences that pass `prefilter` and are not yet in `arguments`, in place."""
        selected_sentences = [
            (document, index)
            for document, by_sentence in arguments.items()
            for index in prefilter.select_sentences(document)
            if index not in by_sentence
        ]
        self.matcher.preprocessor.parse_sentences(selected_sentences)
        antecedent_sentences = [
            (document, index - 1)
            for document, index in selected_sentences
            if index > 0
            and PERSONAL_PRONOUN_REGEX.search(document.get_sentence_text(index))
            and self.matcher.needs_antecedent(document.sentences[index])
        ]
        self.matcher.preprocessor.parse_sentences(antecedent_sentences)
        for document, index in selected_sentences:
            arguments[document][index] = list(
                self.matcher.predict_arguments(document, index, negation_exempt_stems)
            )
