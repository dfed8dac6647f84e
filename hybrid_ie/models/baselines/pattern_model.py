"""The prediction step that the AutoSlog-TS and semantic affinity baselines share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from hybrid_ie.models.estimator import Estimator
from hybrid_ie.models.fitted import store_as
from hybrid_ie.models.importance import FeatureImportance
from hybrid_ie.models.protocols import MIN_CANDIDATE_CONFIDENCE
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.patterns.document_matcher import DocumentMatcher
from hybrid_ie.patterns.matcher import Matcher
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.predictions import ArgumentPrediction, DocumentPrediction
from hybrid_ie.schema.scenario import Scenario


class PatternModel(Estimator):
    """Extracts with learned rules. Those that fire only in context are its secondary patterns."""

    patterns_: PatternSet = store_as("patterns")

    def predict(
        self,
        documents: Sequence[ParsedDocument],
        *,
        min_confidence: float = MIN_CANDIDATE_CONFIDENCE,
    ) -> list[DocumentPrediction]:
        predictions = []
        matches = self._matcher.predict_arguments(documents, match_without_event=True)
        for document, matched in zip(documents, matches, strict=True):
            arguments, secondary = [], []
            for argument in matched:
                source = argument.rule_source
                if source and source.requires_event_context:
                    secondary.append(replace(argument, event_type=source.event_type))
                else:
                    arguments.append(argument)
            arguments += self._accept_secondary_arguments(document, secondary)
            relevance = max((argument.confidence for argument in arguments), default=0)
            predictions.append(DocumentPrediction(relevance, arguments))
        return predictions

    def list_feature_importances(self, top_k: int) -> Iterator[FeatureImportance]:
        for role in dict.fromkeys(rule.role for rule in self.patterns_):
            scores = [
                (str(rule.pattern), rule.score) for rule in self.patterns_ if rule.role == role
            ]
            yield FeatureImportance("rules", role, "patterns", scores[:top_k])

    def _accept_secondary_arguments(
        self, document: ParsedDocument, arguments: Sequence[ArgumentPrediction]
    ) -> list[ArgumentPrediction]:
        """Return the matches of secondary patterns to report. By default, none."""
        return []

    @cached_property
    def _matcher(self) -> DocumentMatcher:
        scenario = self.patterns_.scenario or Scenario()
        return DocumentMatcher(Matcher(self.patterns_, scenario, self.preprocessor_))
