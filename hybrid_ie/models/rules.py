"""Predicting arguments with the rules of a pattern file alone."""

import math
from collections.abc import Sequence

from hybrid_ie.events.builder import EventBuilder
from hybrid_ie.events.subevents import Conditioning
from hybrid_ie.models.protocols import MIN_CANDIDATE_CONFIDENCE, ScoredPhrase
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.phrases import build_phrase
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.patterns.document_matcher import DocumentMatcher
from hybrid_ie.patterns.generator import generate_patterns
from hybrid_ie.patterns.matcher import RULES_LAYER, Matcher
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.predictions import ArgumentPrediction, DocumentPrediction, Omission
from hybrid_ie.records import UNLABELED_ROLE, Evidence


class RulePredictor:
    """An `ArgumentPredictor` that runs every rule that is not rejected.

    Args:
        patterns: The rules.
        builder: The event builder that will receive the arguments. Its scenario and conditioning
            determine where rules may fire.
    """

    def __init__(self, patterns: PatternSet, builder: EventBuilder) -> None:
        self._patterns, self._builder = patterns, builder
        self._matcher = Matcher(patterns, builder.scenario, builder.preprocessor)
        self._document_matcher = DocumentMatcher(self._matcher)

    @property
    def roles(self) -> list[str]:
        """The distinct roles of the rules that can fire."""
        return list(dict.fromkeys(rule.role or UNLABELED_ROLE for rule in self._matcher.rules))

    def predict(
        self,
        documents: Sequence[ParsedDocument],
        *,
        min_confidence: float = MIN_CANDIDATE_CONFIDENCE,
    ) -> list[DocumentPrediction]:
        """Return every match in each document, whatever its confidence."""
        matches = self._document_matcher.predict_arguments(
            documents,
            self._builder.qualifiers.negation_exempt_stems,
            match_without_event=self._builder.conditioning == Conditioning.NONE,
        )
        return [
            DocumentPrediction(self._compute_relevance(arguments), arguments)
            for arguments in matches
        ]

    def explain_phrase(
        self, document: ParsedDocument, sentence: Sentence, head: int
    ) -> ScoredPhrase | Omission:
        """Return the most confident rule's argument, or the reason why no rule fires."""
        phrase = build_phrase(sentence, head, self._builder.preprocessor.semantic_classes)
        matches = generate_patterns(sentence).get(head, ())
        pattern_ids = {match.pattern_id for match in matches}
        rules = [rule for rule in self._patterns if rule.pattern.id in pattern_ids]
        scores = {
            f"{rule.pattern} ({rule.role or UNLABELED_ROLE})": rule.confidence for rule in rules
        }
        if not matches:
            return Omission("patterns", "it is in no pattern", scores)
        if not rules:
            return Omission("patterns", "its patterns are not in the file", scores)
        if not any(rule in self._matcher.rules for rule in rules):
            return Omission("patterns", "its patterns are rejected", scores)
        if not (matched_rules := [rule for rule, _ in self._matcher.match_phrase(phrase, matches)]):
            reason = f"its patterns do not take this filler (class: {phrase.semantic_class})"
            return Omission("role words", reason, scores)
        best = max(matched_rules, key=lambda rule: rule.confidence)
        evidence = Evidence(RULES_LAYER, (str(best.pattern),))
        argument = ArgumentPrediction(
            phrase, best.role or UNLABELED_ROLE, best.confidence, evidence
        )
        return ScoredPhrase(argument, 1.0, scores)

    def _compute_relevance(self, arguments: Sequence[ArgumentPrediction]) -> float:
        """Return the probability that at least one pattern is right (Yangarber et al. 2000)."""
        confidence_by_pattern = {
            argument.rule_patterns[0]: argument.confidence
            for argument in arguments
            if self._builder.can_start_event(argument)
        }
        return 1 - math.prod(1 - confidence for confidence in confidence_by_pattern.values())
