"""Applying a user's accepted and rejected patterns to a model's predictions."""

from collections.abc import Sequence
from dataclasses import replace

from hybrid_ie.events.builder import EventBuilder
from hybrid_ie.models.evidence import ACCEPTED_PATTERN_LAYER
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.patterns.document_matcher import DocumentMatcher
from hybrid_ie.patterns.generator import generate_patterns
from hybrid_ie.patterns.matcher import Matcher
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.patterns.rule import ACCEPTED, NEW, RejectedPatterns
from hybrid_ie.predictions import ArgumentPrediction, DocumentPrediction
from hybrid_ie.records import UNLABELED_ROLE


def select_reviewed_rules(patterns: PatternSet) -> PatternSet:
    """Return the accepted and rejected rules of `patterns`, with its scenario."""
    return PatternSet(tuple(rule for rule in patterns if rule.status != NEW), patterns.scenario)


def merge_reviews(stored: PatternSet, latest: PatternSet | None) -> PatternSet:
    """Return the reviewed rules of both sets. `latest` wins where both review a pattern."""
    if not latest:
        return stored
    rules = select_reviewed_rules(latest).rules
    overridden = {rule.pattern for rule in rules}
    remaining = (rule for rule in stored if rule.pattern not in overridden)
    return PatternSet((*rules, *remaining), latest.scenario)


class RuleOverrides:
    """Drops the arguments of rejected patterns, and adds those of accepted ones.

    Args:
        reviewed: The accepted and rejected rules. Their role words come from its scenario, if any.
        builder: The event builder that will receive the arguments.
    """

    def __init__(self, reviewed: PatternSet, builder: EventBuilder) -> None:
        self._builder, self._rejected = builder, RejectedPatterns(reviewed)
        scenario = reviewed.scenario or builder.scenario
        self._accepted = [
            replace(rule, confidence=1) for rule in reviewed if rule.status == ACCEPTED
        ]
        self._matcher = DocumentMatcher(Matcher(self._accepted, scenario, builder.preprocessor))

    @property
    def roles(self) -> list[str]:
        """The roles of the accepted rules."""
        return [rule.role or UNLABELED_ROLE for rule in self._accepted]

    def is_rejected(self, argument: ArgumentPrediction) -> bool:
        """Return whether a pattern that is rejected in the argument's role matches it."""
        return bool(self._rejected) and any(
            self._rejected.is_rejected(match.pattern_id, argument.role)
            for match in generate_patterns(argument.sentence).get(argument.head, ())
        )

    def revise_predictions(
        self, documents: Sequence[ParsedDocument], predictions: list[DocumentPrediction]
    ) -> list[DocumentPrediction]:
        """Return the prediction for each of `documents`, as the reviewed rules correct it."""
        if self._rejected:
            predictions = [
                DocumentPrediction(
                    relevance,
                    [argument for argument in arguments if not self.is_rejected(argument)],
                )
                for relevance, arguments in predictions
            ]
        if not self._accepted:
            return predictions
        matches = self._matcher.predict_arguments(
            documents, self._builder.qualifiers.negation_exempt_stems, match_without_event=True
        )
        return list(map(self._add_matches, predictions, matches, strict=True))

    def _add_matches(
        self, prediction: DocumentPrediction, matches: list[ArgumentPrediction]
    ) -> DocumentPrediction:
        """Let each accepted match set its phrase's role. The model still sets the event type."""
        type_probabilities = {
            (argument.position, argument.role): argument.type_probabilities
            for argument in prediction.arguments
            if argument.type_probabilities
        }
        matched_positions = {match.position for match in matches}
        arguments = [
            argument
            for argument in prediction.arguments
            if argument.position not in matched_positions
            or argument.event_type in self._builder.scenario.subevent_types
        ]
        for match in matches:
            argument = replace(
                match, evidence=replace(match.evidence, layer=ACCEPTED_PATTERN_LAYER)
            )
            if probabilities := type_probabilities.get((match.position, match.role)):
                argument = replace(argument, event_type=None, type_probabilities=probabilities)
            elif type_probabilities and _has_role_without_event_type(match):
                # With no type of its own, the argument joins one of the model's events.
                argument = replace(argument, event_type=None)
            arguments.append(argument)
        has_accepted_event = any(map(self._builder.can_start_event, matches))
        return DocumentPrediction(1.0 if has_accepted_event else prediction.relevance, arguments)


def _has_role_without_event_type(match: ArgumentPrediction) -> bool:
    has_declared_type = match.rule_source is not None and bool(match.rule_source.event_type)
    return match.role != UNLABELED_ROLE and not has_declared_type
